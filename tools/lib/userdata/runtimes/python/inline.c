// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file makes the frames of a CPython thread out of a sample that has their names. Such a
 * sample has each string in all its forms, and a table of lines only for its first frame.
 */
#include "decode/unicode.h"
#include "runtimes/python/python.h"

static struct bytes read_text(const struct items *items, const u8 *slots,
			      size_t limit, u8 buf[PYTHON_UTF8_SIZE])
{
	u8 kind = (items__integer(items, slots[PYTHON_TEXT_HEAD]) >> PYTHON_STATE_LOW) %
		  (1 << PYTHON_STATE_BITS);
	struct bytes wide;

	if (kind == PYTHON_ASCII)
		return items__text(items, slots[PYTHON_TEXT_ASCII], limit);

	for (u8 i = 0, width = 1; width <= sizeof(u32); i++, width *= 2) {
		if (kind != (PYTHON_COMPACT | width))
			continue;

		wide = items__text(items, slots[PYTHON_TEXT_WIDE + i],
				   limit ? PYTHON_WIDE_SIZE(limit) : 0);
		return items__unicode(items, wide, width, buf, PYTHON_UTF8_SIZE);
	}

	return bytes__missing(items__state(items, slots[PYTHON_TEXT_HEAD]) ?: USERDATA_FAULT);
}

/* Find the line of the instruction that is @unit units into its code; -1 is before the first. */
static enum userdata_state read_line(const struct items *items, const u8 *slots,
				     s64 unit, u64 *line)
{
	struct bytes table = items__peek(items, slots[PYTHON_LINES_TABLE]);
	bool whole = table.size == items__integer(items, slots[PYTHON_LINES_SIZE]);
	const u8 *pos = table.data, *end = pos + table.size;
	enum userdata_state state = whole || !table.size ? USERDATA_NULL : USERDATA_CUT;
	size_t used;
	u8 *kept;

	*line = items__integer(items, slots[PYTHON_LINES_FIRST]);
	if (table.state || unit < 0)
		return table.state == USERDATA_NOT_RECORDED ? USERDATA_CUT : table.state;

	for (s64 done = 0; done <= unit && pos < end;) {
		bool has_line = python__next_line(&pos, end, &done, line);

		if (done > unit && (pos < end || whole))
			state = has_line ? USERDATA_OK : USERDATA_NULL;
	}

	/* The start of the next entry shows that the last is complete. */
	used = pos - table.data + (pos < end);
	kept = items__keep(items, slots[PYTHON_LINES_TABLE], used);
	if (kept)
		memcpy(kept, table.data, used);
	return state;
}

/* Does the current frame have a code object, and is its instruction within that code? */
static bool locate(const struct reading *r, const struct items *items, s64 *unit)
{
	struct bytes head = items__peek(items, r->slots[PYTHON_HEAD]);
	u64 code, instruction;

	/* Without the right type this can be any memory, which sifting must not keep. */
	if (head.state || head.size != 2 * sizeof(u64) ||
	    items__load(items, head.data, sizeof(u64)) != r->params[PYTHON_CODE_TYPE])
		return false;

	head = items__get(items, r->slots[PYTHON_HEAD]);
	code = items__integer(items, r->slots[PYTHON_CODE]) >> PYTHON_TAG_BITS << PYTHON_TAG_BITS;
	instruction = items__field(items, r->slots[PYTHON_FRAME], 0, sizeof(u64));

	*unit = (s64)(instruction - code - r->params[PYTHON_BYTECODE]) / PYTHON_CODE_UNIT;
	return *unit >= -1 && *unit < (s64)items__load(items, head.data + sizeof(u64), sizeof(u64));
}

static enum userdata_state walk_frames(const struct location *location, struct items *items,
				       frame_fn fn, void *arg)
{
	const struct reading *r = &location->reading;
	bool wants_line = r->part == FRAMES_LINE || r->part == FRAMES_STACK;
	const u8 *lines = &r->slots[PYTHON_LINES];
	u8 function[PYTHON_UTF8_SIZE], file[PYTHON_UTF8_SIZE];
	unsigned int depth = 0;

	if (python__first_is_stale(r, items))
		return USERDATA_FAULT;

	items__for_each(items, r->slots[PYTHON_CODE]) {
		struct frame frame = { .line_state = USERDATA_CUT };
		s64 unit;

		depth++;
		if (items__field(items, r->slots[PYTHON_FRAME], r->params[PYTHON_OWNER], 1) >=
		    PYTHON_OWNED_BY_C) {
			if (depth == 1)
				lines += PYTHON_LINES_SLOTS;
			else
				wants_line = false;
			continue;
		}

		/* If a frame is not valid, neither is its link to the next frame. */
		if (!locate(r, items, &unit))
			return USERDATA_FAULT;

		frame.function = read_text(items, &r->slots[PYTHON_NAME], location->limit,
					   function);
		frame.file = read_text(items, &r->slots[PYTHON_FILE], FRAMES_FILE_SIZE, file);
		if (wants_line)
			frame.line_state = read_line(items, lines, unit, &frame.line);
		wants_line = false;

		if (!python__is_shim(frame.function, frame.file) && !fn(&frame, arg))
			return USERDATA_OK;
	}
	return items__state(items, r->slots[PYTHON_LIST]);
}

const struct decoder python_inline_decoder = {
	.walk_frames	= walk_frames,
	.entries	= python_entries,
};
