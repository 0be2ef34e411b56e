// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file makes the frames of a CPython thread out of the items of a sample. */
#include "decode/unicode.h"
#include "runtimes/python/python.h"

#define CODE_UNIT	2
/* A character of Latin-1 takes two bytes in UTF-8. */
#define UTF8_SIZE	(2 * FRAMES_FILE_SIZE + 4)

/* The kinds of entry in a table of lines; see Objects/locations.md in CPython. */
#define ENTRY_START	0x80
#define ENTRY_ONE_LINE	10
#define ENTRY_DELTA	13
#define ENTRY_NO_LINE	15

static struct bytes read_text(const struct items *items, const u8 *slots,
			      size_t limit, u8 buf[UTF8_SIZE])
{
	u8 kind = (items__integer(items, slots[PYTHON_TEXT_STATE]) >> PYTHON_STATE_LOW) %
		  (1 << PYTHON_STATE_BITS);
	struct bytes wide;

	if (kind == PYTHON_ASCII)
		return items__text(items, slots[PYTHON_TEXT_ASCII], limit);

	for (u8 i = 0, width = 1; width <= sizeof(u32); i++, width *= 2) {
		if (kind != (PYTHON_COMPACT | width))
			continue;

		wide = items__text(items, slots[PYTHON_TEXT_WIDE + i],
				   limit ? PYTHON_WIDE_SIZE(limit) : 0);
		return items__unicode(items, wide, width, buf, UTF8_SIZE);
	}

	return bytes__missing(items__state(items, slots[PYTHON_TEXT_STATE]) ?: USERDATA_FAULT);
}

static s64 signed_varint(const u8 *pos, const u8 *end)
{
	u64 num = 0;

	for (int shift = 0; pos < end && shift < 60; pos++, shift += 6) {
		num |= (u64)(*pos & 0x3f) << shift;
		if (!(*pos & 0x40))
			break;
	}
	return num & 1 ? -(s64)(num >> 1) : (s64)(num >> 1);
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

	while (pos < end) {
		u8 kind = *pos >> 3 & 0xf;
		const u8 *rest = pos + 1;

		unit -= (*pos & 7) + 1;
		for (pos++; pos < end && !(*pos & ENTRY_START);)
			pos++;
		if (pos == end && !whole)
			break;

		if (kind >= ENTRY_DELTA && kind != ENTRY_NO_LINE)
			*line += signed_varint(rest, pos);
		else if (kind >= ENTRY_ONE_LINE && kind != ENTRY_NO_LINE)
			*line += kind - ENTRY_ONE_LINE;

		if (unit < 0) {
			state = kind == ENTRY_NO_LINE ? USERDATA_NULL : USERDATA_OK;
			break;
		}
	}

	/* The start of the next entry shows that the last is complete. */
	used = pos - table.data + (pos < end);
	kept = items__keep(items, slots[PYTHON_LINES_TABLE], used);
	if (kept)
		memcpy(kept, table.data, used);
	return state;
}

static u8 owner_of(const struct reading *r, const struct items *items)
{
	return items__field(items, r->slots[PYTHON_FRAME], r->params[PYTHON_OWNER], 1);
}

/*
 * Before 3.13, a call from C publishes its _PyCFrame before it fills that in. Meanwhile the
 * _PyCFrame often points to the frame of an earlier call, which looks valid. But such a frame
 * has been popped, or no longer leads to the frame that the call is made from.
 */
static bool first_is_stale(const struct reading *r, const struct items *items)
{
	u64 first = items__integer(items, r->slots[PYTHON_FIRST]);
	u64 outer = items__integer(items, r->slots[PYTHON_OUTER]);
	u8 owner = owner_of(r, items);

	if (!first)
		return outer;

	if (owner == PYTHON_OWNED_BY_THREAD &&
	    first >= items__field(items, r->slots[PYTHON_FREE], 0, sizeof(u64)) &&
	    first < items__field(items, r->slots[PYTHON_FREE], sizeof(u64), sizeof(u64)))
		return true;

	if (r->params[PYTHON_IS_ENTRY] ?
	    !items__field(items, r->slots[PYTHON_FRAME], r->params[PYTHON_IS_ENTRY], 1) :
	    owner < PYTHON_OWNED_BY_C)
		return false;

	return items__integer(items, r->slots[PYTHON_SECOND]) != outer;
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

	*unit = (s64)(instruction - code - r->params[PYTHON_BYTECODE]) / CODE_UNIT;
	return *unit >= -1 && *unit < (s64)items__load(items, head.data + sizeof(u64), sizeof(u64));
}

static bool is(const struct bytes *text, const char *string)
{
	return text->size == strlen(string) && !memcmp(text->data, string, text->size);
}

/* From 3.13 on, a frame of this name is between a call of a class and its real __init__. */
static bool is_shim(const struct frame *frame)
{
	return (frame->function.cut || is(&frame->function, "__init__")) &&
	       is(&frame->file, "__init__");
}

static enum userdata_state walk_frames(const struct location *location, struct items *items,
				       frame_fn fn, void *arg)
{
	const struct reading *r = &location->reading;
	bool wants_line = r->part == FRAMES_LINE || r->part == FRAMES_STACK;
	const u8 *lines = &r->slots[PYTHON_LINES];
	u8 function[UTF8_SIZE], file[UTF8_SIZE];
	unsigned int depth = 0;

	if (first_is_stale(r, items))
		return USERDATA_FAULT;

	items__for_each(items, r->slots[PYTHON_CODE]) {
		struct frame frame = { .line_state = USERDATA_CUT };
		s64 unit;

		depth++;
		if (owner_of(r, items) >= PYTHON_OWNED_BY_C) {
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

		if (!is_shim(&frame) && !fn(&frame, arg))
			return USERDATA_OK;
	}
	return items__state(items, r->slots[PYTHON_LIST]);
}

static const char * const entries[] = {
	"_PyEval_EvalFrame", "_TAIL_CALL_", "py_trampoline_evaluator", "py::", "_PyEval_Vector",
	"_PyFunction_Vectorcall", "PyEval_EvalCode", "gen_send_ex", NULL,
};

const struct decoder python_decoder = {
	.walk_frames	= walk_frames,
	.entries	= entries,
};
