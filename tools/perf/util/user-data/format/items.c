// SPDX-License-Identifier: GPL-2.0
/* Access to the items of a sample for a decoder, which needs many, and those of lists. */
#include <byteswap.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "util/memswap.h"
#include "user-data/format/items.h"

/* Returns where the item at @pos ends, or 0 if there is no whole one. */
static size_t read_head(const struct user_data_items *items, size_t pos,
			struct perf_user_data_item *head)
{
	if (pos >= items->size || items->size - pos < sizeof(*head))
		return 0;

	memcpy(head, items->data + pos, sizeof(*head));
	if (items->swapped)
		head->size = bswap_16(head->size);

	pos += sizeof(*head) + PERF_ALIGN((size_t)head->size, sizeof(*head));
	return pos <= items->size ? pos : 0;
}

int user_data_items__init(struct user_data_items *items, const struct perf_sample *sample,
			  const struct perf_event_attr *attr, bool swapped)
{
	struct perf_user_data_item head;

	*items = (struct user_data_items) { .swapped = swapped };
	items->data = perf_sample__user_data_items(sample, attr, swapped, &items->size);

	if (swapped && items->size) {
		size_t padded = PERF_ALIGN(items->size, sizeof(u64));

		items->copy = malloc(padded);
		if (!items->copy)
			return -ENOMEM;

		items->data = memcpy(items->copy, items->data, padded);
		mem_bswap_64(items->copy, padded);
	}

	for (size_t pos = 0, end; (end = read_head(items, pos, &head)); pos = end) {
		if (head.node && !items->at[head.node])
			items->at[head.node] = pos + 1;
	}
	return 0;
}

void user_data_items__exit(struct user_data_items *items)
{
	free(items->copy);
}

struct user_data_bytes user_data_items__get(const struct user_data_items *items, u8 node)
{
	size_t pos = items->at[node] - 1;
	struct perf_user_data_item head;

	if (!read_head(items, pos, &head))
		return (struct user_data_bytes) { USER_DATA_NOT_RECORDED, (const u8 *)"", 0 };

	return (struct user_data_bytes) {
		.state	= head.status == PERF_USER_DATA_CUT ?
			  USER_DATA_CUT : min_t(u8, head.status, PERF_USER_DATA_FAULT),
		.data	= items->data + pos + sizeof(head),
		.size	= head.size,
	};
}

u64 user_data_items__field(const struct user_data_items *items, u8 node, u64 offset, size_t size)
{
	bool big_endian = (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) != items->swapped;
	struct user_data_bytes item = user_data_items__get(items, node);
	u64 num = 0;

	if (item.state || offset > item.size || size > item.size - offset)
		return 0;

	for (size_t i = 0; i < size; i++)
		num = num << 8 | item.data[offset + (big_endian ? i : size - 1 - i)];
	return num;
}

bool user_data_items__next(struct user_data_items *items, u8 first, size_t *pos)
{
	struct perf_user_data_item head;
	size_t end = read_head(items, *pos, &head);
	u8 last;

	if (!end || !first || head.node != first)
		return false;

	/* What follows an element is the next, or the item of the list itself. */
	do {
		last = head.node;
		items->at[last] = *pos + 1;
		*pos = end;
		end = read_head(items, end, &head);
	} while (end && head.node > last);
	return true;
}

void user_data_raw__set(struct user_data_raw *raw, const void *data, size_t size)
{
	size = min(size, sizeof(raw->unswapped));
	raw->result = (struct perf_user_data_result) { .copied = size };
	raw->data = size ? memcpy(raw->unswapped, data, size) : raw->unswapped;
}
