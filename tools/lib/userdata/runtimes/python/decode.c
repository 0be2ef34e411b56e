// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file makes the frames of a CPython thread out of the items of a sample. */
#include "decode/unicode.h"
#include "runtimes/python/python.h"

/* The kinds of entry in a table of lines; see Objects/locations.md in CPython. */
#define ENTRY_START	0x80
#define ENTRY_ONE_LINE	10
#define ENTRY_DELTA	13
#define ENTRY_NO_LINE	15

static struct bytes read_text(const struct items *block, const u8 *slots, u8 buf[PYTHON_UTF8_SIZE])
{
	u64 length = items__integer(block, slots[PYTHON_TEXT_HEAD]);

	for (u8 slot = PYTHON_TEXT_ASCII; slot < PYTHON_TEXT_SLOTS; slot++) {
		size_t width = slot == PYTHON_TEXT_ASCII ? 1 : 1 << (slot - PYTHON_TEXT_WIDE);
		struct bytes text = items__get(block, slots[slot]);

		if (text.state == USERDATA_NOT_RECORDED)
			continue;

		text.cut = text.size < length * width;
		return slot == PYTHON_TEXT_ASCII ? text :
		       items__unicode(block, text, width, buf, PYTHON_UTF8_SIZE);
	}
	return bytes__missing(USERDATA_FAULT);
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

bool python__next_line(const u8 **pos, const u8 *end, s64 *unit, u64 *line)
{
	const u8 *entry = *pos;
	u8 kind = *entry >> 3 & 0xf;

	*unit += (*entry & 7) + 1;
	for (++*pos; *pos < end && !(**pos & ENTRY_START);)
		++*pos;

	if (kind >= ENTRY_DELTA && kind != ENTRY_NO_LINE)
		*line += signed_varint(entry + 1, *pos);
	else if (kind >= ENTRY_ONE_LINE && kind != ENTRY_NO_LINE)
		*line += kind - ENTRY_ONE_LINE;
	return kind != ENTRY_NO_LINE;
}

/* Position 0 is before the first instruction, where a frame of 3.11 or 3.12 starts. */
static void read_lines(const struct items *block, const u8 *slots, struct code *code)
{
	struct bytes table = code__table(code, block, slots[PYTHON_LINES_TABLE],
					 items__integer(block, slots[PYTHON_LINES_SIZE]));
	u64 line = code->first_line;
	s64 unit = 1;

	code__add_line(code, unit, line);
	for (const u8 *pos = table.data, *end = pos + table.size; pos < end;) {
		bool has_line = python__next_line(&pos, end, &unit, &line);

		if (pos < end || !table.cut)
			code__add_line(code, unit, has_line ? line : 0);
	}
	free((void *)table.data);
}

static bool is(struct bytes text, const char *string)
{
	return text.size == strlen(string) && !memcmp(text.data, string, text.size);
}

bool python__is_shim(struct bytes function, struct bytes file)
{
	return (function.cut || is(function, "__init__")) && is(file, "__init__");
}

static void make_code(const struct location *location, struct items *block, struct code *code)
{
	const struct reading *r = &location->reading;
	u8 function[PYTHON_UTF8_SIZE], file[PYTHON_UTF8_SIZE];
	u64 address = items__integer(block, r->slots[PYTHON_CODE]);

	if (!address || items__state(block, r->slots[PYTHON_HEAD])) {
		code->state = USERDATA_FAULT;
		return;
	}

	code->start = (address >> PYTHON_TAG_BITS << PYTHON_TAG_BITS) + r->params[PYTHON_BYTECODE] -
		      PYTHON_CODE_UNIT;
	code->size = items__integer(block, r->slots[PYTHON_HEAD]);
	code->first_line = items__integer(block, r->slots[PYTHON_LINES + PYTHON_LINES_FIRST]);
	code__name(code, read_text(block, &r->slots[PYTHON_NAME], function),
		   read_text(block, &r->slots[PYTHON_FILE], file));
	code->hidden = python__is_shim(code->function, code->file);
	read_lines(block, &r->slots[PYTHON_LINES], code);

	/* After four billion code objects, all have the version 0, and keys tell none apart. */
	if (!code->hidden && !items__state(block, r->slots[PYTHON_VERSION]) &&
	    !items__integer(block, r->slots[PYTHON_VERSION]))
		code->state = USERDATA_UNBOUND;
}

/*
 * Before 3.13, a call from C publishes its _PyCFrame before it fills that in. Meanwhile the
 * _PyCFrame often points to the frame of an earlier call, which looks valid. But such a frame
 * has been popped, or no longer leads to the frame that the call is made from.
 */
bool python__first_is_stale(const struct reading *r, const struct items *items)
{
	u64 first = items__integer(items, r->slots[PYTHON_FIRST]);
	u64 outer = items__integer(items, r->slots[PYTHON_OUTER]);
	u8 owner = items__field(items, r->slots[PYTHON_FRAME], r->params[PYTHON_OWNER], 1);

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

/* Fill in @frame for the item of its @key. @address has the low half of its instruction's. */
static enum userdata_state read_frame(const struct location *location, struct items *items,
				      const struct perf_user_data_item *key, u32 address,
				      struct frame *frame)
{
	struct code *code = items__code(items, location, key, make_code);
	u32 position = (u32)(address - code->start) / PYTHON_CODE_UNIT;

	/* If a frame is not valid, neither is its link to the next frame. */
	if (code->state || position > code->size)
		return code->state ?: USERDATA_FAULT;

	frame->code = code->hidden ? NULL : code;
	frame->is_entry = false;
	frame->line_state = code__line(code, position, &frame->line);
	return USERDATA_OK;
}

/* A frame is passed on only at the next, since the mark of an entry from C comes after it. */
static enum userdata_state walk_frames(const struct location *location, struct items *items,
				       frame_fn fn, void *arg)
{
	const struct reading *r = &location->reading;
	enum userdata_state state = USERDATA_FAULT;
	struct frame frame = { };
	u32 address = 0;

	if (python__first_is_stale(r, items))
		return USERDATA_FAULT;

	items__for_all(items, item) {
		if (item->node < r->slots[PYTHON_LIST] || item->node > location->index)
			continue;

		if (item->status || item->node == r->slots[PYTHON_LIST]) {
			state = state_of_status(item->status);
			break;
		}

		if (item->node == r->slots[PYTHON_ENTRY]) {
			frame.is_entry = true;
		} else if (item->node == r->slots[PYTHON_POSITION]) {
			address = item__integer(items, item);
		} else {
			if (frame.code && !fn(&frame, arg))
				return USERDATA_OK;

			state = read_frame(location, items, item, address, &frame);
			if (state)
				return state;
			state = USERDATA_FAULT;
		}
	}
	return frame.code && !fn(&frame, arg) ? USERDATA_OK : state;
}

static enum userdata_state read_gil(const struct location *location, struct items *items,
				    struct decoded *out)
{
	const u8 *slots = location->reading.slots;
	enum userdata_state state = items__state(items, slots[PYTHON_STATUS]);
	u64 status = items__integer(items, slots[PYTHON_STATUS]);

	if (slots[PYTHON_HOLDER]) {
		out->num = status && status == items__integer(items, slots[PYTHON_HOLDER]);
		state = state ?: items__state(items, slots[PYTHON_HOLDER]);
	} else {
		out->num = !!(status & PYTHON_ACTIVE);
	}

	/* A thread that has no state cannot hold the GIL. */
	return state == USERDATA_NULL ? USERDATA_OK : state;
}

static const char *name_futex(const struct reading *r, struct items *items, u64 futex)
{
	u64 gil = r->params[PYTHON_LOCK_ADDRESS] ?: items__integer(items, r->slots[PYTHON_LOCK]);

	return gil && futex - gil < PYTHON_GIL_SIZE ? "gil" : NULL;
}

const struct entry python_entries[] = {
	{ "_PyEval_EvalFrameDefault",	USERDATA_ROLE_LOOP },
	{ "_TAIL_CALL_",		USERDATA_ROLE_IN_LOOP },
	{ "_PyEval_EvalFrame",		USERDATA_ROLE_CALLS_LOOP },
	{ "py_trampoline_evaluator",	USERDATA_ROLE_CALLS_LOOP },
	{ "py::",			USERDATA_ROLE_CALLS_LOOP },
	{ "_PyEval_Vector",		USERDATA_ROLE_CALLS_LOOP },
	{ "_PyFunction_Vectorcall",	USERDATA_ROLE_CALLS_LOOP },
	{ "PyEval_EvalCode",		USERDATA_ROLE_CALLS_LOOP },
	{ "gen_send_ex",		USERDATA_ROLE_CALLS_LOOP },
	{ }
};

const struct decoder python_decoder = {
	.read		= read_gil,
	.walk_frames	= walk_frames,
	.entries	= python_entries,
	.name_futex	= name_futex,
};
