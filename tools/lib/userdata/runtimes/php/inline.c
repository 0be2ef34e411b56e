// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file makes the frames of a PHP process out of a sample that has their names. */
#include "runtimes/php/php.h"

#define PHP_TYPE_MASK		0xf
#define IS_STRING		6
#define PHP_NAME_SIZE		1024

/* These numbers are in stored schemas. */
enum inline_slot {
	INLINE_LIST,
	/* Each frame has these. The first is the type of its function. */
	INLINE_TYPE,
	INLINE_NAME,
	INLINE_CLASS,
	INLINE_FILE,
	/* This shows whether INLINE_FILE comes from a string at all. */
	INLINE_FILE_TYPE,
	/* These two are as in &enum php_slot. */
	INLINE_STACK_END,
	INLINE_PAGE_END,
};

/* A name is as in PHP's own traces, except that a method always has "::". */
static struct bytes read_name(const struct location *location,
			      const struct items *items, char buf[PHP_NAME_SIZE])
{
	const struct reading *r = &location->reading;
	size_t limit = location->limit, used;
	struct bytes name, class;

	if (items__state(items, r->slots[INLINE_NAME]) == USERDATA_NULL)
		return bytes__of("{main}");
	if (items__state(items, r->slots[INLINE_NAME]) ||
	    items__state(items, r->slots[INLINE_CLASS]) == USERDATA_NULL)
		return items__text(items, r->slots[INLINE_NAME], limit);

	class = items__text(items, r->slots[INLINE_CLASS], limit);
	if (class.state || class.cut)
		return class;

	/* Outside a stack, the limit is for the class and the method together. */
	used = class.size + strlen("::");
	if (limit && r->part != FRAMES_STACK)
		limit = limit > used ? limit - used : 1;

	name = items__text(items, r->slots[INLINE_NAME], limit);
	name.cut |= used + name.size >= PHP_NAME_SIZE;
	name.size = scnprintf(buf, PHP_NAME_SIZE, "%.*s::%.*s", (int)class.size, class.data,
			      (int)name.size, name.data);
	name.data = (const u8 *)buf;
	return name;
}

static struct bytes read_file(const struct items *items, const u8 *slots)
{
	if ((items__integer(items, slots[INLINE_FILE_TYPE]) & PHP_TYPE_MASK) == IS_STRING)
		return items__text(items, slots[INLINE_FILE], FRAMES_FILE_SIZE);
	return bytes__missing(items__state(items, slots[INLINE_FILE]) ?: USERDATA_FAULT);
}

static enum userdata_state walk_frames(const struct location *location, struct items *items,
				       frame_fn fn, void *arg)
{
	const u8 *slots = location->reading.slots;
	enum userdata_state end = items__state(items, slots[INLINE_LIST]);
	u64 stack_end = items__integer(items, slots[INLINE_STACK_END]);
	char name[PHP_NAME_SIZE];

	if (end != USERDATA_NULL &&
	    (!stack_end || stack_end != items__integer(items, slots[INLINE_PAGE_END])))
		return USERDATA_FAULT;

	items__for_each(items, slots[INLINE_TYPE]) {
		u64 type = items__integer(items, slots[INLINE_TYPE]);
		struct frame frame = {
			.builtin	= type == PHP_BUILTIN,
			.line_state	= USERDATA_NOT_RECORDED,
		};

		/* A generator that delegates, and the bottom of a fiber, have no function. */
		if (items__state(items, slots[INLINE_TYPE]) == USERDATA_NULL ||
		    (frame.builtin && items__state(items, slots[INLINE_NAME]) == USERDATA_NULL))
			continue;

		if (!frame.builtin && type != PHP_USER && type != PHP_EVAL)
			return USERDATA_FAULT;

		/* Only a stack shows builtin functions. */
		if (frame.builtin && location->reading.part != FRAMES_STACK)
			continue;

		frame.function = read_name(location, items, name);
		if (!frame.builtin)
			frame.file = read_file(items, slots);

		if (!fn(&frame, arg))
			return USERDATA_OK;
	}
	return end;
}

const struct decoder php_inline_decoder = {
	.walk_frames	= walk_frames,
	.entries	= php_entries,
};
