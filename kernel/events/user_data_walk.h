/* SPDX-License-Identifier: GPL-2.0 */
/* PERF_SAMPLE_USER_DATA: the state of a description that is being read. */
#ifndef _KERNEL_EVENTS_USER_DATA_WALK_H
#define _KERNEL_EVENTS_USER_DATA_WALK_H

#include <linux/unaligned.h>

#include "user_data_keys.h"
#include "user_data_rules.h"

#define USER_DATA_MAX_MISSED	16

/**
 * struct perf_user_data_missed - what a second chance could make up for
 * @nr: entries in @pages
 * @late: a repeat or a table was cut for lack of time
 * @sent: how many keys have been sent
 * @pages: the addresses of the first pages that could not be read
 */
struct perf_user_data_missed {
	u8		nr;
	bool		late;
	u16		sent;
	unsigned long	pages[USER_DATA_MAX_MISSED];
};

/* Can reading again give more? It takes less time once the keys have been sent. */
static inline bool perf_user_data_has_missed(const struct perf_user_data_missed *missed)
{
	return missed->nr || (missed->late && missed->sent);
}

/**
 * struct perf_user_data_loop - a repeat that is being run
 * @left: how many more elements it may have
 * @full: the place in the items at which its budget is spent
 * @key: the key that each of its elements starts from
 * @key_status: the status of that key
 * @at_max: the status that it gets if it has all those elements
 */
struct perf_user_data_loop {
	unsigned long	left;
	void		*full;
	u64		key;
	u8		key_status;
	u8		at_max;
};

/**
 * struct perf_user_data_walk - the state of a description that is being read
 * @addr: for each node, the pointer that it has loaded, or else its address. This is
 *	0 if the node has failed.
 * @status: for each node whose @addr is 0, the node's status
 * @count: for each node that is a count, its integer, or else its status negated
 * @key: what has been mixed into the key so far
 * @key_status: why something that @key depends on could not be read
 * @once_key: the key of the ONCE whose block is being run
 * @once_items: the first item of that block
 * @once_status: why that block will have to be run again
 * @loop: the innermost repeat that is being run. The block of a ONCE counts as one.
 * @loops: all of those, from the second entry on
 * @task: the caller sets it to the task that is read
 * @sender: the caller sets its event
 * @missed: for the caller
 * @items: the result
 *
 * This is too large for the stack of an NMI. No step reads what an earlier one has not
 * written, so it need not be cleared.
 */
struct perf_user_data_walk {
	unsigned long			addr[USER_DATA_NO_NODE + 1];
	u8				status[USER_DATA_NO_NODE + 1];
	long				count[PERF_USER_DATA_MAX_NODES + 1];
	u64				key, once_key;
	void				*once_items;
	u8				key_status, once_status;
	struct perf_user_data_loop	*loop, loops[PERF_USER_DATA_MAX_NESTING + 2];
	struct task_struct		*task;
	struct perf_user_data_sender	sender;
	struct perf_user_data_missed	missed;
	u8				items[] __aligned(8);
};

/* The bytes that a walk needs for @size bytes of items, a last key, and a u32 after that. */
#define USER_DATA_WALK_SIZE(size) \
	ALIGN(sizeof(struct perf_user_data_walk) + (size) + USER_DATA_KEY_ITEM + sizeof(u32), 8)

/* Finish @item, whose @size bytes are in place, and return the next. */
static __always_inline void *add_item(struct perf_user_data_item *item, u8 node, u8 status,
				      unsigned long size)
{
	item->node = node;
	item->status = status;
	item->size = size;
	if (!__builtin_constant_p(size) || size % sizeof(u32))
		put_unaligned(0, (u32 *)(item->data + size));

	return (void *)item + ALIGN(sizeof(*item) + size, sizeof(*item));
}

static __always_inline void *add_key_item(struct perf_user_data_item *item, u8 node, u64 key)
{
	put_unaligned(key, (u64 *)item->data);
	return add_item(item, node, PERF_USER_DATA_OK, sizeof(key));
}

#endif /* _KERNEL_EVENTS_USER_DATA_WALK_H */
