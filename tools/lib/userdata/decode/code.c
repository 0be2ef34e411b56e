// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * The functions of an interpreter. A frame in a sample has only a key and a position. The
 * block of the key is decoded once, into names and a table of lines that all its frames share.
 */
#include "decode/code.h"

const char *bytes__frame_name(struct bytes text, char name[FRAME_NAME_SIZE])
{
	u8 buf[MAX_FRAME_NAME];

	if (text.state)
		return userdata_state__name(text.state);

	text = bytes__mark(text, buf, sizeof(buf));
	return userdata_escape_name(name, text.data, text.size) ? name : "\"\"";
}

/* The name for display and the bytes share one allocation. */
static char *copy_name(struct bytes *to, struct bytes from)
{
	char buf[FRAME_NAME_SIZE];
	const char *name = bytes__frame_name(from, buf);
	size_t len = strlen(name) + 1;
	char *copy = malloc(len + from.size);

	if (!copy)
		return NULL;

	*to = from;
	to->data = from.size ? memcpy(copy + len, from.data, from.size) : copy;
	return memcpy(copy, name, len);
}

void code__name(struct code *code, struct bytes function, struct bytes file)
{
	code->names[0] = copy_name(&code->function, function);
	code->names[1] = copy_name(&code->file, file);
}

void code__add_line(struct code *code, u32 end, u32 line)
{
	u32 nr = code->nr_lines;

	if (code->failed || end <= (nr ? code->lines[nr - 1].end : 0))
		return;

	if (nr && code->lines[nr - 1].line == line) {
		code->lines[nr - 1].end = end;
		return;
	}

	/* The array has room for the next power of two. */
	if (!(nr & (nr - 1))) {
		void *lines = reallocarray(code->lines, 2 * nr ?: 1, sizeof(*code->lines));

		code->failed = !lines;
		if (!lines)
			return;
		code->lines = lines;
	}

	code->lines[nr].end = end;
	code->lines[nr].line = line;
	code->nr_lines++;
}

struct bytes code__table(struct code *code, const struct items *block, u8 node, u64 size)
{
	struct bytes table = { };

	for (u32 i = 0; table.size < min_t(u64, size, PERF_USER_DATA_MAX_TABLE_SIZE); i++) {
		const struct definition *piece;
		const struct perf_user_data_item *item;
		u8 *data;

		piece = definitions__find(block->definitions,
					  PERF_USER_DATA_PIECE_KEY(code->key, node, i));
		item = piece && piece->size >= sizeof(*item) ? (const void *)piece->items : NULL;
		if (!item || !item->size || item_span(item) > piece->size)
			break;

		data = realloc((void *)table.data, table.size + item->size);
		if (!data)
			break;

		memcpy(data + table.size, item->data, item->size);
		table.data = data;
		table.size += item->size;
	}

	table.cut = table.size < size;
	if (table.cut || items__state(block, node))
		code->lines_state = items__state(block, node) ?: USERDATA_CUT;
	if (table.cut)
		code->changes = block->definitions->changes;
	return table;
}

enum userdata_state code__line(struct code *code, u64 position, u64 *line)
{
	u32 low = code->last, high = code->nr_lines;

	*line = 0;
	if (!high || position >= code->lines[high - 1].end)
		return code->lines_state ?: USERDATA_NULL;

	/* A caller tends to be at the same place as in the last sample. */
	if (position >= code->lines[low].end || (low && position < code->lines[low - 1].end)) {
		for (low = 0, high--; low < high;) {
			u32 middle = low + (high - low) / 2;

			if (position < code->lines[middle].end)
				high = middle;
			else
				low = middle + 1;
		}
	}

	code->last = low;
	*line = code->lines[low].line;
	return *line ? USERDATA_OK : USERDATA_NULL;
}

static void code__clear(struct code *code)
{
	free(code->names[0]);
	free(code->names[1]);
	free(code->lines);
	*code = (struct code) { };
}

void code__delete(void *code)
{
	if (code)
		code__clear(code);
	free(code);
}

static struct code *no_code(enum userdata_state state)
{
	static __thread struct code none;

	none.state = state;
	return &none;
}

struct code *items__make_code(struct items *items, const struct location *location,
			      const struct perf_user_data_item *key, code_fn make)
{
	struct items block = { .swapped = items->swapped, .definitions = items->definitions };
	struct definition *definition;
	struct code *code;

	if (key->status || key->size != sizeof(u64))
		return no_code(state_of_status(key->status) ?: USERDATA_FAULT);

	definition = definitions__find(items->definitions,
				       items__load(items, key->data, key->size));
	if (!definition || definition->id != items->id) {
		items->lacks_key = true;
		return no_code(USERDATA_NOT_RECORDED);
	}

	code = definition->made ?: zalloc(sizeof(*code));
	if (!code || code->changes == items->definitions->changes)
		return code ?: no_code(USERDATA_NOT_RECORDED);

	definition->made = code;
	code__clear(code);
	code->key = definition->key;
	if (definition->status || !definition->size)
		code->changes = items->definitions->changes;

	items__index(&block, definition->items, definition->size);
	make(location, &block, code);
	if (!code->state && (code->failed || !code->names[0] || !code->names[1]))
		code->state = USERDATA_NOT_RECORDED;
	return code;
}
