// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file makes the frames of a Ruby thread out of a sample that has their names. */
#include "runtimes/ruby/ruby.h"

/* These numbers are in stored schemas. Each string has these slots. */
enum {
	TEXT_FLAGS,
	TEXT_EMBEDDED,
	TEXT_APART,
	TEXT_SLOTS,
};

enum inline_slot {
	/* These three are as in &enum ruby_slot. */
	INLINE_CONTEXT,
	INLINE_FRAMES,
	INLINE_FLAGS,
	INLINE_METHOD_ID,
	INLINE_LABEL,
	/* The path is a string, or an array that starts with the string. */
	INLINE_PATH = INLINE_LABEL + TEXT_SLOTS,
	INLINE_FIRST_PATH = INLINE_PATH + TEXT_SLOTS,
};

static struct bytes read_text(const struct items *items, const u8 *slots, size_t limit)
{
	u64 flags = items__integer(items, slots[TEXT_FLAGS]);
	u8 node = slots[flags & RUBY_FL_USER1 ? TEXT_APART : TEXT_EMBEDDED];

	if ((flags & RUBY_TYPE_MASK) != RUBY_T_STRING)
		return bytes__missing(USERDATA_FAULT);
	return items__text(items, node, limit);
}

static void read_ruby_frame(const struct location *location,
			    const struct items *items, struct frame *frame)
{
	const struct reading *r = &location->reading;
	u64 flags = items__integer(items, r->slots[INLINE_PATH + TEXT_FLAGS]);
	bool is_pair = (flags & RUBY_TYPE_MASK) == RUBY_T_ARRAY && (flags & RUBY_FL_USER1);

	frame->file = read_text(items, &r->slots[is_pair ? INLINE_FIRST_PATH : INLINE_PATH],
				FRAMES_FILE_SIZE);
	frame->builtin = ruby__is_internal(frame->file);

	/* Only a stack shows builtin methods. */
	if (!frame->builtin || r->part == FRAMES_STACK)
		frame->function = read_text(items, &r->slots[INLINE_LABEL], location->limit);
}

static enum userdata_state walk_frames(const struct location *location, struct items *items,
				       frame_fn fn, void *arg)
{
	const u8 *slots = location->reading.slots;
	enum userdata_state state;
	u64 left;

	/* The sample may have gone on past the last frame. */
	state = ruby__count_frames(location, items, &left);
	if (state)
		return state;

	items__for_each(items, slots[INLINE_FLAGS]) {
		struct frame frame = { .line_state = USERDATA_NOT_RECORDED };

		if (!left)
			break;
		left--;

		switch (items__integer(items, slots[INLINE_FLAGS]) & RUBY_KIND_MASK) {
		case RUBY_METHOD:
		case RUBY_BLOCK:
		case RUBY_CLASS:
		case RUBY_TOP:
		case RUBY_EVAL:
		case RUBY_RESCUE:
			read_ruby_frame(location, items, &frame);
			break;
		case RUBY_C_METHOD:
			frame.function = ruby__c_method(location,
							items__integer(items,
								       slots[INLINE_METHOD_ID]));
			frame.builtin = true;
			break;
		case RUBY_C_BLOCK:
		case RUBY_DUMMY:
			continue;
		default:
			return USERDATA_FAULT;
		}

		if (!fn(&frame, arg))
			return USERDATA_OK;
	}

	/* The last frame is always a dummy. */
	if (left <= 1)
		return USERDATA_OK;
	return items__state(items, slots[INLINE_FRAMES]) ?: USERDATA_FAULT;
}

const struct decoder ruby_inline_decoder = {
	.walk_frames	= walk_frames,
	.entries	= ruby_entries,
};
