// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* The items that a binding has put in a sample, for decoders that read many of them. */
#include "decode/escape.h"
#include "decode/items.h"

#define CACHE_LINE	64

void items__index(struct items *items, const u8 *data, size_t size)
{
	size_t pos, end;
	u8 last = 0;

	/* The loop below would wait for one cache line after the other. */
	for (pos = 0; pos < size; pos += CACHE_LINE)
		__builtin_prefetch(data + pos);

	memset(items->at, 0, items->at_size);
	for (pos = 0; pos + sizeof(struct perf_user_data_item) <= size; pos = end) {
		const struct perf_user_data_item *item = (const void *)(data + pos);

		end = pos + item_span(item);
		if (end > size)
			break;

		if (!items->at[item->node]) {
			items->at[item->node] = pos + 1;
			last = max(last, item->node);
		}
	}

	items->again = items->at[0];
	items->at[0] = 0;
	items->at_size = (last + 1) * sizeof(*items->at);
	items->data = data;
	items->size = pos;
}

void items__make(const struct items *items, struct bytes bytes)
{
	if (!items->made)
		return;

	*items->made = (struct perf_user_data_item) {
		.node	= MADE_NODE,
		.size	= min_t(size_t, bytes.size, PERF_USER_DATA_MAX_SIZE),
	};
	memcpy(items->made->data, bytes.data, items->made->size);
}

struct bytes items__text(const struct items *items, u8 node, size_t limit)
{
	struct bytes item = items__peek(items, node);
	struct bytes text = bytes__limit(item, limit);
	u8 *kept;

	if (text.state)
		text.size = 0;

	/* Of the byte that shows it to be cut, it is enough that it is there. */
	kept = items__keep(items, node, min(item.size, text.size + text.cut));
	if (kept)
		memcpy(kept, text.data, text.size);
	return text;
}

bool items__next(struct items *items, u8 first, size_t *pos)
{
	const u8 *data = items->data;
	size_t at = *pos, size = items->size;
	u8 last = 0;

	if (at >= size || !first || data[at + offsetof(struct perf_user_data_item, node)] != first)
		return false;

	/* What follows an element is the next, or the item of the list itself. */
	while (at < size) {
		const struct perf_user_data_item *item = (const void *)(data + at);

		if (item->node <= last)
			break;

		last = item->node;
		items->at[last] = at + 1;
		at += item_span(item);
	}

	*pos = at;
	return true;
}

struct bytes bytes__mark(struct bytes text, void *buf, size_t size)
{
	const size_t mark = strlen(USERDATA_CUT_MARK);
	size_t len;

	if (text.state || (!text.cut && text.size <= size))
		return text;

	len = whole_characters(text.data, min(text.size, size - mark));
	memmove(buf, text.data, len);
	memcpy(buf + len, USERDATA_CUT_MARK, mark);
	return (struct bytes) { USERDATA_OK, true, buf, len + mark };
}
