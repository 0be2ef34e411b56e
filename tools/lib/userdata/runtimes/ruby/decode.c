// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file makes the frames of a Ruby thread, or of its fiber, out of the items of a sample. */
#include "runtimes/ruby/ruby.h"

#define TYPE_METHOD	1
#define FLAGS_LENGTH(flags)	((flags) >> 14 & 31)
#define RANK_BITS	7
/* The bits of a block come after two words of counts, which we do not need. */
#define BLOCK_BITS_AT	16

bool ruby__is_internal(struct bytes path)
{
	return !path.state && path.size > strlen(RUBY_INTERNAL) &&
	       !memcmp(path.data, RUBY_INTERNAL, strlen(RUBY_INTERNAL));
}

struct bytes ruby__c_method(const struct location *location, u64 id)
{
	return bytes__of(enum__name(&location->names, id) ?: "[C method]");
}

/* What should be a string and is none gives no item. */
static struct bytes read_text(const struct items *block, const u8 *slots, size_t limit)
{
	struct bytes text = items__get(block, slots[RUBY_TEXT_BYTES]);
	u64 length = items__integer(block, slots[RUBY_TEXT_LENGTH]) ?:
		     FLAGS_LENGTH(items__integer(block, slots[RUBY_TEXT_FLAGS]));

	text.cut = text.size == limit && length > limit;
	return text.state == USERDATA_NOT_RECORDED ? bytes__missing(USERDATA_FAULT) : text;
}

/* Put the class into @name, at @at, as Ruby 3.4 does: "block in Cart#total" or "Cart.new". */
static struct bytes add_owner(const struct location *location, const struct items *block,
			      struct bytes name, size_t at, char buf[PERF_USER_DATA_MAX_SIZE])
{
	const u8 *slots = location->reading.slots;
	struct bytes owner = read_text(block, &slots[RUBY_OWNER], location->limit);
	u8 marked[PERF_USER_DATA_MAX_SIZE / 2];

	/* An anonymous class can have a name such as "#<Module:0x7f12>::Cart". */
	if (name.state || owner.state || !owner.size || *owner.data == '#')
		return name;

	owner = bytes__mark(owner, marked, sizeof(marked));
	name.cut |= owner.size + 1 + name.size >= PERF_USER_DATA_MAX_SIZE;
	name.size = scnprintf(buf, PERF_USER_DATA_MAX_SIZE, "%.*s%.*s%c%.*s", (int)at, name.data,
			      (int)owner.size, owner.data,
			      items__state(block, slots[RUBY_SINGLETON]) ? '#' : '.',
			      (int)(name.size - at), name.data + at);
	name.data = (const u8 *)buf;
	return name;
}

static void make_c_method(const struct location *location, struct items *block, struct code *code)
{
	u64 id = items__integer(block, location->reading.slots[RUBY_METHOD_ID]);
	char buf[PERF_USER_DATA_MAX_SIZE];

	code->builtin = true;
	code__name(code, add_owner(location, block, ruby__c_method(location, id), 0, buf),
		   bytes__of(""));
}

/* Returns the index of code with @size positions, in memory for free(), or NULL. */
static u8 *read_index(const struct items *block, const u8 *slots, u64 size, struct code *code)
{
	size_t in_table = size / (RUBY_BLOCK_BITS / 2) * RUBY_HALF_SIZE, used = 0;
	size_t needed = size <= RUBY_RANKS ? DIV_ROUND_UP(size, RUBY_RANKS_PER_WORD) * sizeof(u64) :
			RUBY_RANK_WORDS * sizeof(u64) +
			DIV_ROUND_UP(size - RUBY_RANKS, RUBY_BLOCK_BITS) * RUBY_BLOCK_SIZE;
	struct bytes table = code__table(code, block, slots[RUBY_INDEX_TABLE], in_table);
	u8 *index = table.cut ? NULL : malloc(needed);

	for (int i = 0; index && i <= RUBY_INDEX_PARTS; i++) {
		struct bytes part = i < RUBY_INDEX_PARTS ?
				    items__get(block, slots[RUBY_INDEX + i]) :
							   table;

		if (part.size && used + part.size <= needed)
			memcpy(index + used, part.data, part.size);
		used += part.size;
	}

	free((void *)table.data);
	if (used != needed)
		zfree(&index);
	return index;
}

/* Returns how many entries there are up to @position. Up to the one before, there are @rank. */
static u64 next_rank(const struct items *block, const u8 *index, u64 position, u64 rank)
{
	u64 bit = (position - RUBY_RANKS) % RUBY_BLOCK_BITS;

	if (position < RUBY_RANKS)
		return items__load(block, index + position / RUBY_RANKS_PER_WORD * sizeof(u64),
				   sizeof(u64)) >>
		       position % RUBY_RANKS_PER_WORD * RANK_BITS & ((1 << RANK_BITS) - 1);

	index += RUBY_RANK_WORDS * sizeof(u64) + BLOCK_BITS_AT +
		 (position - RUBY_RANKS) / RUBY_BLOCK_BITS * RUBY_BLOCK_SIZE;
	index += bit / 64 * sizeof(u64);
	return rank + (items__load(block, index, sizeof(u64)) >> bit % 64 & 1);
}

/* A frame's position is after the instruction that it runs, or 0 before the first. */
static void read_lines(const struct items *block, const u8 *slots, struct code *code)
{
	u64 nr = items__integer(block, slots[RUBY_NR_ENTRIES]), rank = 0;
	struct bytes entries = code__table(code, block, slots[RUBY_ENTRIES], nr * RUBY_ENTRY_SIZE);
	u8 *index = nr ? read_index(block, slots, code->size, code) : NULL;

	if (nr && !index)
		code->lines_state = code->lines_state ?: USERDATA_FAULT;

	for (u64 position = 0; index && position < code->size; position++) {
		s32 line = 0;

		rank = next_rank(block, index, position, rank);
		if (rank * RUBY_ENTRY_SIZE > entries.size)
			break;
		if (rank)
			line = items__load(block, entries.data + (rank - 1) * RUBY_ENTRY_SIZE,
					   sizeof(line));
		code__add_line(code, position + 2, max(line, 0));
	}

	free(index);
	free((void *)entries.data);
}

static void make_code(const struct location *location, struct items *block, struct code *code)
{
	const struct reading *r = &location->reading;
	struct bytes label = read_text(block, &r->slots[RUBY_LABEL], location->limit);
	struct bytes path = read_text(block, &r->slots[RUBY_PATH], FRAMES_FILE_SIZE);
	s32 line = items__integer(block, r->slots[RUBY_FIRST_LINE]);
	char buf[PERF_USER_DATA_MAX_SIZE];
	size_t at = label.size;

	/* The name of the method is the last word, unless the label is cut before that. */
	while (at && label.data[at - 1] != ' ')
		at--;
	if (items__integer(block, r->slots[RUBY_CODE_TYPE]) == TYPE_METHOD ||
	    memmem(label.data, at, " in ", strlen(" in ")))
		label = add_owner(location, block, label, at, buf);

	code->builtin = ruby__is_internal(path);
	code->first_line = max(line, 0) >> !!r->params[RUBY_LINE_SHIFT];
	code->start = items__integer(block, r->slots[RUBY_CODE_START]);
	code->size = items__integer(block, r->slots[RUBY_CODE_SIZE]);
	code__name(code, label, path);
	read_lines(block, r->slots, code);
}

enum userdata_state ruby__count_frames(const struct location *location, const struct items *items,
				       u64 *nr)
{
	u64 size = location->reading.params[RUBY_FRAME_SIZE], context[3], left;
	u8 node = location->reading.slots[RUBY_CONTEXT];

	for (int i = 0; i < 3; i++)
		context[i] = items__field(items, node, i * sizeof(u64), sizeof(u64));
	if (!context[0] || !context[2])
		return items__state(items, node) ?: USERDATA_NULL;

	left = context[0] + context[1] * sizeof(u64) - context[2];
	if (!size || context[2] < context[0] || left > context[1] * sizeof(u64) || left % size)
		return USERDATA_FAULT;

	*nr = left / size;
	return USERDATA_OK;
}

/**
 * struct call - what a sample has of one frame
 * @flags: its flags
 * @address: the low half of the address of its next instruction
 * @is_compiled: compiled code is running it, which stores @address only when it calls something
 */
struct call {
	u32	flags, address;
	bool	is_compiled;
};

static enum userdata_state read_frame(const struct location *location, struct items *items,
				      const struct perf_user_data_item *key,
				      const struct call *call, struct frame *frame)
{
	bool is_c = call->flags & RUBY_NATIVE;
	u32 position;

	frame->code = items__code(items, location, key, is_c ? make_c_method : make_code);
	frame->line_state = USERDATA_NULL;
	if (frame->code->state || is_c)
		return frame->code->state;

	/* The frame in which an extension is initialized has no position, and no loop. */
	frame->is_entry = (call->flags & RUBY_FINISH) && (call->address || call->is_compiled);
	if (!call->address || call->is_compiled)
		return USERDATA_OK;

	/* A frame that is being pushed can have parts of an earlier frame. */
	position = (u32)(call->address - frame->code->start) / sizeof(u64);
	if (position > frame->code->size)
		return USERDATA_FAULT;

	frame->line_state = code__line(frame->code, position, &frame->line);
	return USERDATA_OK;
}

/* Returns %USERDATA_NULL for a frame that is not shown. Only a stack has the methods of C. */
static enum userdata_state check_kind(const struct location *location, u32 flags)
{
	switch (flags & RUBY_KIND_MASK) {
	case RUBY_METHOD:
	case RUBY_BLOCK:
	case RUBY_CLASS:
	case RUBY_TOP:
	case RUBY_EVAL:
	case RUBY_RESCUE:
		return USERDATA_OK;
	case RUBY_C_METHOD:
		return location->reading.part == FRAMES_STACK ? USERDATA_OK : USERDATA_NULL;
	case RUBY_C_BLOCK:
	case RUBY_DUMMY:
		return USERDATA_NULL;
	default:
		return USERDATA_FAULT;
	}
}

static enum userdata_state walk_frames(const struct location *location, struct items *items,
				       frame_fn fn, void *arg)
{
	const u8 *slots = location->reading.slots;
	bool is_compiled = slots[RUBY_COMPILED] && items__integer(items, slots[RUBY_COMPILED]);
	struct call call = { };
	u64 left;
	enum userdata_state state = ruby__count_frames(location, items, &left);

	if (state)
		return state;

	items__for_all(items, item) {
		struct frame frame = { };

		if (item->node < slots[RUBY_FRAMES] || item->node > location->index)
			continue;
		if (item->node == slots[RUBY_FRAMES])
			return state_of_status(item->status) ?: left ? USERDATA_FAULT : USERDATA_OK;

		if (item->node == slots[RUBY_FLAGS]) {
			call = (struct call) { item__integer(items, item), 0, is_compiled };
			is_compiled = false;
			state = check_kind(location, call.flags);
			if (!left-- || state == USERDATA_FAULT)
				return USERDATA_FAULT;
		} else if (item->node == slots[RUBY_POSITION]) {
			call.address = item__integer(items, item);
		} else if (item->node == slots[RUBY_KEY] && !state) {
			state = read_frame(location, items, item, &call, &frame);
			if (state || !fn(&frame, arg))
				return state == USERDATA_NULL ? USERDATA_FAULT : state;
		} else if (item->status && !state) {
			return state_of_status(item->status);
		}
	}
	return USERDATA_FAULT;
}

const struct entry ruby_entries[] = {
	{ "vm_exec_core",	USERDATA_ROLE_LOOP },
	{ "vm_exec",		USERDATA_ROLE_CALLS_LOOP },
	{ "rb_vm_exec",		USERDATA_ROLE_CALLS_LOOP },
	{ }
};

const struct decoder ruby_decoder = {
	.walk_frames	= walk_frames,
	.entries	= ruby_entries,
};
