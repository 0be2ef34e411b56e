// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file makes the frames of a PHP process out of the items of a sample. */
#include "runtimes/php/php.h"

/* No sample has room for more generators that delegate to each other. */
#define MAX_GENERATORS	512

/* The name of an anonymous class goes on after a NUL, so its length alone does not say enough. */
static struct bytes read_text(const struct items *block, const u8 *slots, size_t limit)
{
	struct bytes text = items__get(block, slots[PHP_TEXT_BYTES]);

	text.cut = text.size == limit && items__integer(block, slots[PHP_TEXT_LENGTH]) > limit;
	return text;
}

/* A name is as in PHP's own traces, except that a method always has "::". */
static struct bytes read_name(const struct items *block, const u8 *slots, size_t limit,
			      char buf[PERF_USER_DATA_MAX_SIZE])
{
	struct bytes name = read_text(block, &slots[PHP_NAME], limit);
	struct bytes class = read_text(block, &slots[PHP_CLASS], limit);
	u8 marked[PERF_USER_DATA_MAX_SIZE / 2];

	if (name.state == USERDATA_NOT_RECORDED)
		return bytes__of("{main}");
	if (name.state || class.state == USERDATA_NOT_RECORDED)
		return name;
	if (class.state)
		return class;

	class = bytes__mark(class, marked, sizeof(marked));
	name.cut |= class.size + strlen("::") + name.size >= PERF_USER_DATA_MAX_SIZE;
	name.size = scnprintf(buf, PERF_USER_DATA_MAX_SIZE, "%.*s::%.*s", (int)class.size,
			      class.data, (int)name.size, name.data);
	name.data = (const u8 *)buf;
	return name;
}

static void make_code(const struct location *location, struct items *block, struct code *code)
{
	const u8 *slots = &location->reading.slots[PHP_CALLED];
	char name[PERF_USER_DATA_MAX_SIZE];
	struct bytes file;
	u64 type;

	if (items__state(block, slots[PHP_TYPE]) == USERDATA_NOT_RECORDED)
		slots = &location->reading.slots[PHP_DELEGATING];

	type = items__integer(block, slots[PHP_TYPE]);
	code->builtin = type == PHP_BUILTIN;
	file = code->builtin ? bytes__of("") : read_text(block, &slots[PHP_FILE], FRAMES_FILE_SIZE);

	/* The code of include and eval is freed just before its frame ends. */
	if ((!code->builtin && type != PHP_USER && type != PHP_EVAL) ||
	    file.state == USERDATA_NOT_RECORDED) {
		code->state = USERDATA_FAULT;
		return;
	}

	/* The bottom of a fiber is a builtin function that has no name. */
	code->hidden = code->builtin &&
		       items__state(block,
				    slots[PHP_NAME + PHP_TEXT_BYTES]) == USERDATA_NOT_RECORDED;
	code->first_line = items__integer(block, slots[PHP_FIRST_LINE]);
	code__name(code, read_name(block, slots, location->limit, name), file);
}

/**
 * struct call - the items of one frame, each of which can be %NULL
 * @line: its line
 * @mark: the item of %PHP_ENTRY or of %PHP_GENERATOR
 * @key: the key of its function
 */
struct call {
	const struct perf_user_data_item *line, *mark, *key;
};

/**
 * struct walk - the frames of one sample, as they are being passed on
 * @location: the value that they are for
 * @items: the sample
 * @fn: gets them
 * @arg: for @fn
 * @state: why the walk has ended
 */
struct walk {
	const struct location	*location;
	struct items		*items;
	frame_fn		fn;
	void			*arg;
	enum userdata_state	state;
};

/* Returns whether to go on. */
static bool give(struct walk *walk, const struct call *call, bool is_entry)
{
	struct frame frame = { .is_entry = is_entry };

	if (call->key->status == PERF_USER_DATA_NULL)
		return true;

	/* A name that cannot be read does not hide the frames beyond it. */
	if (call->key->status) {
		frame.function = bytes__missing(state_of_status(call->key->status));
		frame.file = frame.function;
	} else {
		frame.code = items__code(walk->items, walk->location, call->key, make_code);
		walk->state = frame.code->state;
		if (walk->state || frame.code->hidden)
			return !walk->state;
	}

	frame.line = call->line ? item__integer(walk->items, call->line) : 0;
	if (!frame.line)
		frame.line_state = state_of_status(call->line ? call->line->status : 0) ?:
				   USERDATA_NULL;
	return walk->fn(&frame, walk->arg);
}

/*
 * The sample has @nr @generators from the outermost. Just after "yield from", they include the
 * generator that is still running, whose frame has had the mark @running.
 */
static bool give_generators(struct walk *walk, const struct call *generators, size_t nr,
			    u64 running)
{
	for (size_t i = 0; running && i < nr; i++) {
		if (generators[i].mark && item__integer(walk->items, generators[i].mark) == running)
			nr = i;
	}

	while (nr) {
		if (!give(walk, &generators[--nr], false))
			return false;
	}
	return true;
}

static enum userdata_state walk_frames(const struct location *location, struct items *items,
				       frame_fn fn, void *arg)
{
	const u8 *slots = location->reading.slots;
	const u8 *called = &slots[PHP_CALLED], *delegating = &slots[PHP_DELEGATING];
	u64 stack_end = items__integer(items, slots[PHP_STACK_END]), running = 0;
	struct walk walk = { location, items, fn, arg, USERDATA_OK };
	struct call call = { }, generators[MAX_GENERATORS];
	size_t nr = 0;

	if (items__state(items, slots[PHP_LIST]) != USERDATA_NULL &&
	    (!stack_end || stack_end != items__integer(items, slots[PHP_PAGE_END])))
		return USERDATA_FAULT;

	items__for_all(items, item) {
		if (item->node < slots[PHP_LIST])
			continue;

		if (item->node == called[PHP_KEY]) {
			call.key = item;
			if (!give(&walk, &call, call.mark))
				return walk.state;

			running = call.mark ? item__integer(items, call.mark) : 0;
			call = (struct call) { };
		} else if (item->node == called[PHP_LINE] || item->node == delegating[PHP_LINE]) {
			call.line = item;
		} else if (item->node == slots[PHP_ENTRY] || item->node == slots[PHP_GENERATOR]) {
			call.mark = item;
		} else if (item->node == delegating[PHP_KEY]) {
			if (nr == MAX_GENERATORS)
				return USERDATA_CUT;

			call.key = item;
			generators[nr++] = call;
			call = (struct call) { };
		} else if (item->node == slots[PHP_GENERATORS] && !item->status) {
			if (!give_generators(&walk, generators, nr, running))
				return walk.state;
			nr = 0;
		} else if (item->node == slots[PHP_LIST] || item->node == slots[PHP_IS_USER] ||
			   (item->node > slots[PHP_NO_FUNCTION] &&
			    item->node <= slots[PHP_DELEGATES])) {
			return state_of_status(item->status);
		}
	}
	return USERDATA_FAULT;
}

const struct entry php_entries[] = {
	{ "execute_ex",			USERDATA_ROLE_LOOP },
	{ "zend_execute",		USERDATA_ROLE_CALLS_LOOP },
	{ "zend_call_function",		USERDATA_ROLE_CALLS_LOOP },
	{ "zend_generator_resume",	USERDATA_ROLE_CALLS_LOOP },
	{ }
};

const struct decoder php_decoder = {
	.walk_frames	= walk_frames,
	.entries	= php_entries,
};
