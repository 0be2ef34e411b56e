/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_FORMAT_ITEMS_H
#define __PERF_USER_DATA_FORMAT_ITEMS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#include "user-data/format/item.h"
#include "user-data/format/sample.h"

/* Some bytes of a sample, or made from those; or why there are none. */
struct user_data_bytes {
	enum user_data_state	state;
	const u8		*data;
	size_t			size;
};

/**
 * struct user_data_items - the items of one sample, by node
 * @data: all of them, as the kernel wrote them
 * @size: their bytes
 * @swapped: integers are in the other byte order
 * @copy: has @data, if that had to be put back in order
 * @at: one more than where each node's item is, or 0. For a node of a list or an
 *	array, that is in the element at hand; to begin with, the first.
 */
struct user_data_items {
	const u8	*data;
	size_t		size;
	bool		swapped;
	u8		*copy;
	u16		at[256];
};

/* Returns 0 or -ENOMEM. */
int user_data_items__init(struct user_data_items *items, const struct perf_sample *sample,
			  const struct perf_event_attr *attr, bool swapped);
void user_data_items__exit(struct user_data_items *items);

/* A node that has not run gives %USER_DATA_NOT_RECORDED. */
struct user_data_bytes user_data_items__get(const struct user_data_items *items, u8 node);
/* The unsigned integer of @size bytes at @offset in the item of @node; 0 if that lacks it. */
u64 user_data_items__field(const struct user_data_items *items, u8 node, u64 offset, size_t size);

/* The integer that is all of that item, or 0. */
static inline u64 user_data_items__integer(const struct user_data_items *items, u8 node)
{
	return user_data_items__field(items, node, 0, user_data_items__get(items, node).size);
}

static inline enum user_data_state user_data_items__state(const struct user_data_items *items,
							  u8 node)
{
	return user_data_items__get(items, node).state;
}

/* Make the element at *@pos the one at hand, if it starts with an item of @first. */
bool user_data_items__next(struct user_data_items *items, u8 first, size_t *pos);

/* Go once through the list or the array whose first node that copies is @first. */
#define user_data_items__for_each(items, first)					\
	for (size_t __pos = (items)->at[first] - 1;				\
	     user_data_items__next(items, first, &__pos);)

/* Make @raw a copy of @data, as far as that fits. */
void user_data_raw__set(struct user_data_raw *raw, const void *data, size_t size);

#endif /* __PERF_USER_DATA_FORMAT_ITEMS_H */
