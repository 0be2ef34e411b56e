// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file makes the frames of a Ruby thread, or of its fiber, out of the items of a sample. */
#include "runtimes/ruby/ruby.h"

/* The flags of a frame say what kind of frame it is. */
#define MAGIC_MASK	0x7fff0001
#define MAGIC_METHOD	0x11110001
#define MAGIC_BLOCK	0x22220001
#define MAGIC_CLASS	0x33330001
#define MAGIC_TOP	0x44440001
#define MAGIC_C_METHOD	0x55550001
#define MAGIC_C_BLOCK	0x66660001
#define MAGIC_EVAL	0x77770001
#define MAGIC_RESCUE	0x78880001
#define MAGIC_DUMMY	0x79990001

static struct bytes read_text(const struct items *items, const u8 *slots, size_t limit)
{
	u64 flags = items__integer(items, slots[RUBY_TEXT_FLAGS]);
	u8 node = slots[flags & RUBY_FL_USER1 ? RUBY_TEXT_APART : RUBY_TEXT_EMBEDDED];

	if ((flags & RUBY_TYPE_MASK) != RUBY_T_STRING)
		return bytes__missing(USERDATA_FAULT);
	return items__text(items, node, limit);
}

static void read_ruby_frame(const struct location *location,
			    const struct items *items, struct frame *frame)
{
	static const char internal[] = "<internal:";
	const struct reading *r = &location->reading;
	u64 flags = items__integer(items, r->slots[RUBY_PATH + RUBY_TEXT_FLAGS]);
	bool is_pair = (flags & RUBY_TYPE_MASK) == RUBY_T_ARRAY && (flags & RUBY_FL_USER1);

	frame->file = read_text(items, &r->slots[is_pair ? RUBY_FIRST_PATH : RUBY_PATH],
				FRAMES_FILE_SIZE);

	/* Each version has moved more of its methods from C to such files. */
	frame->builtin = !frame->file.state && frame->file.size > strlen(internal) &&
			 !memcmp(frame->file.data, internal, strlen(internal));

	/* Only a stack shows builtin methods. */
	if (!frame->builtin || r->part == FRAMES_STACK)
		frame->function = read_text(items, &r->slots[RUBY_LABEL], location->limit);
}

static struct bytes name_c_method(const struct location *location, const struct items *items)
{
	u64 id = items__integer(items, location->reading.slots[RUBY_METHOD_ID]);

	return bytes__of(enum__name(&location->names, id) ?: "[C method]");
}

static enum userdata_state walk_frames(const struct location *location, struct items *items,
				       frame_fn fn, void *arg)
{
	const u8 *slots = location->reading.slots;
	u64 size = location->reading.params[RUBY_FRAME_SIZE], context[3], left;

	for (int i = 0; i < 3; i++)
		context[i] = items__field(items, slots[RUBY_CONTEXT], i * sizeof(u64), sizeof(u64));
	if (!context[0] || !context[2])
		return items__state(items, slots[RUBY_CONTEXT]) ?: USERDATA_NULL;

	/* The sample may have gone on past the last frame. */
	left = context[0] + context[1] * sizeof(u64) - context[2];
	if (!size || context[2] < context[0] || left > context[1] * sizeof(u64) || left % size)
		return USERDATA_FAULT;

	items__for_each(items, slots[RUBY_FLAGS]) {
		struct frame frame = { .line_state = USERDATA_NOT_RECORDED };

		if (!left)
			break;
		left -= size;

		switch (items__integer(items, slots[RUBY_FLAGS]) & MAGIC_MASK) {
		case MAGIC_METHOD:
		case MAGIC_BLOCK:
		case MAGIC_CLASS:
		case MAGIC_TOP:
		case MAGIC_EVAL:
		case MAGIC_RESCUE:
			read_ruby_frame(location, items, &frame);
			break;
		case MAGIC_C_METHOD:
			frame.function = name_c_method(location, items);
			frame.builtin = true;
			break;
		case MAGIC_C_BLOCK:
		case MAGIC_DUMMY:
			continue;
		default:
			return USERDATA_FAULT;
		}

		if (!fn(&frame, arg))
			return USERDATA_OK;
	}

	/* The last frame is always a dummy. */
	if (left <= size)
		return USERDATA_OK;
	return items__state(items, slots[RUBY_FRAMES]) ?: USERDATA_FAULT;
}

static const char * const entries[] = { "vm_exec", "rb_vm_exec", NULL };

const struct decoder ruby_decoder = {
	.walk_frames	= walk_frames,
	.entries	= entries,
};
