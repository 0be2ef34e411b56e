/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_DECODE_ITEMS_H
#define __USERDATA_DECODE_ITEMS_H

#include <byteswap.h>

#include "decode/util.h"

#define HOST_IS_BIG_ENDIAN	(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* No description has this many nodes. It is the node of an item that sifting has added. */
#define MADE_NODE	255

/**
 * struct bytes - some bytes of a sample, or bytes that were made from those
 * @state: why there are none
 * @cut: they are only the start of a text
 * @data: the bytes
 * @size: their number
 */
struct bytes {
	enum userdata_state	state;
	bool			cut;
	const u8		*data;
	size_t			size;
};

static inline struct bytes bytes__missing(enum userdata_state state)
{
	return (struct bytes) { .state = state, .data = (const u8 *)"" };
}

static inline struct bytes bytes__of(const char *string)
{
	return (struct bytes) { .data = (const u8 *)string, .size = strlen(string) };
}

/*
 * Returns the first @limit bytes of @text, of which the kernel was asked for more; or for a
 * @limit of 0, all of it. A fault after those bytes may hide more of the text, so it is cut.
 */
static inline struct bytes bytes__limit(struct bytes text, size_t limit)
{
	bool cut = text.state == USERDATA_FAULT ? text.size >= limit :
						  !text.state && text.size > limit;

	return limit && cut ? (struct bytes) { USERDATA_OK, true, text.data, limit } : text;
}

/* Returns @text as it is shown. If it is cut or has over @size bytes, @buf gets it, and a mark. */
struct bytes bytes__mark(struct bytes text, void *buf, size_t size);

struct definitions;

/**
 * struct items - the items of one sample, by node
 * @data: all of them, as the kernel wrote them
 * @size: the bytes of those that are whole
 * @swapped: the program's integers are in the other byte order
 * @id: the id of their binding
 * @definitions: what their keys stand for
 * @lacks_key: items__code() has met a key that is not there
 * @kept: set only while the sample is sifted. It starts as @size zeros. As far as an item
 *	is read, its size and its bytes are copied to where @data has them.
 * @made: with @kept, room for the item of %MADE_NODE. Its node is 0 until it is made.
 * @has_key: with @kept, tells whether attribute @index of a record has a name
 * @again: one more than where the item with the key of a second reading is, or 0
 * @at_size: beyond this many bytes, @at has only zeros. Most samples use few nodes.
 * @at: one more than where each node's item is, or 0. For a node of a list or an array,
 *	that is the item in the current element, which is the first to begin with.
 *
 * A sample is sifted by reading its values, and then writing only the bytes that were read.
 * The other items keep their status, and are empty. So a decoder must come to the same result
 * from those bytes alone, and must not read what it will not show.
 */
struct items {
	const u8			*data;
	size_t				size;
	bool				swapped;
	u32				id;
	const struct definitions	*definitions;
	bool				lacks_key;
	u8				*kept;
	struct perf_user_data_item	*made;
	bool				(*has_key)(const struct items *items, u8 index);
	u16				again;
	size_t				at_size;
	u16				at[256];
};

/* Find the items in the @size bytes at @data. Before its first use, @items must be zeros. */
void items__index(struct items *items, const u8 *data, size_t size);

/* Returns the state for @status, which is an &enum perf_user_data_status unless it is damaged. */
static inline enum userdata_state state_of_status(u8 status)
{
	if (status <= PERF_USER_DATA_FAULT)
		return status;
	if (status == PERF_USER_DATA_SKIPPED)
		return USERDATA_SKIPPED;
	return status == PERF_USER_DATA_CUT ? USERDATA_CUT : USERDATA_FAULT;
}

/* Returns the distance from the start of @item to that of the next. */
static inline size_t item_span(const struct perf_user_data_item *item)
{
	/*
	 * A stack has hundreds of these two sizes. With a branch for each, the CPU can go on to
	 * the next item before it has loaded this one.
	 */
	if (likely(item->size == sizeof(u32)))
		return sizeof(*item) + sizeof(u32);
	if (likely(item->size == sizeof(u64)))
		return sizeof(*item) + sizeof(u64);

	return sizeof(*item) + PERF_ALIGN((size_t)item->size, sizeof(*item));
}

/* Returns the item of @node without keeping it. A node that has not run is not recorded. */
static inline struct bytes items__peek(const struct items *items, u8 node)
{
	const struct perf_user_data_item *item;

	if (!items->at[node])
		return bytes__missing(USERDATA_NOT_RECORDED);

	item = (const void *)(items->data + items->at[node] - 1);
	return (struct bytes) { state_of_status(item->status), false, item->data, item->size };
}

static inline enum userdata_state items__state(const struct items *items, u8 node)
{
	return items__peek(items, node).state;
}

/*
 * If the sample is being sifted, let the item of @node keep at least @size bytes, which it
 * must have. Returns where to put those that are not to be zeros, or else NULL.
 */
static inline u8 *items__keep(const struct items *items, u8 node, size_t size)
{
	struct perf_user_data_item *item;

	if (!items->kept || !items->at[node])
		return NULL;

	item = (void *)(items->kept + items->at[node] - 1);
	if (item->size < size)
		item->size = size;
	return item->data;
}

/* If the sample is being sifted, add @bytes to it as the item of %MADE_NODE. */
void items__make(const struct items *items, struct bytes bytes);

/* Returns and keeps the item of @node, after bytes__limit(). Unless it is OK, it is empty. */
struct bytes items__text(const struct items *items, u8 node, size_t limit);

static inline struct bytes items__get(const struct items *items, u8 node)
{
	return items__text(items, node, 0);
}

/* Returns the unsigned integer of @size bytes at @data, in the byte order of the program. */
static inline u64 items__load(const struct items *items, const u8 *data, size_t size)
{
	bool big_endian = items->swapped != HOST_IS_BIG_ENDIAN;
	u64 num = 0;

	if (size == 1)
		return *data;
	if (size == sizeof(u32)) {
		u32 half;

		memcpy(&half, data, sizeof(half));
		return items->swapped ? bswap_32(half) : half;
	}
	if (size == sizeof(num)) {
		memcpy(&num, data, sizeof(num));
		return items->swapped ? bswap_64(num) : num;
	}

	for (size_t i = 0; i < size; i++)
		num = num << 8 | data[big_endian ? i : size - 1 - i];
	return num;
}

/* Returns and keeps the integer of @size bytes at @offset in the item of @node, or else 0. */
static __always_inline u64 items__field(const struct items *items, u8 node, u64 offset, size_t size)
{
	struct bytes item = items__peek(items, node);
	u8 *kept;

	if (item.state || offset > item.size || size > item.size - offset)
		return 0;

	kept = items__keep(items, node, offset + size);
	if (kept)
		memcpy(kept + offset, item.data + offset, size);
	return items__load(items, item.data + offset, size);
}

/* The same for an integer that is the whole item. */
static inline u64 items__integer(const struct items *items, u8 node)
{
	size_t size = items__peek(items, node).size;

	/* A stack has hundreds of these, and a constant size needs no call to copy. */
	if (size == sizeof(u64))
		return items__field(items, node, 0, sizeof(u64));
	if (size == 1)
		return items__field(items, node, 0, 1);
	return items__field(items, node, 0, size);
}

/* Make the element at *@pos the current one, if it starts with an item of @first. */
bool items__next(struct items *items, u8 first, size_t *pos);

/* Go once through the list or the array whose first node that copies is @first. */
#define items__for_each(items, first) \
	for (size_t __pos = (items)->at[first] - 1; items__next(items, first, &__pos);)

/* Go through all items in their order. This keeps nothing, so it is for %FORM_KEYED. */
#define items__for_all(items, item) \
	for (const struct perf_user_data_item *item = (const void *)(items)->data; \
	     (const u8 *)item < (items)->data + (items)->size; \
	     item = (const void *)item + item_span(item))

/* Returns the integer that is all of @item, or 0 if the item has failed. */
static inline u64 item__integer(const struct items *items, const struct perf_user_data_item *item)
{
	return item->status || item->size > sizeof(u64) ? 0 :
	       items__load(items, item->data, item->size);
}

#endif /* __USERDATA_DECODE_ITEMS_H */
