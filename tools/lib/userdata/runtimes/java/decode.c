// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file makes the name and the id of a Java thread out of the items of a sample. */
#include "decode/unicode.h"
#include "runtimes/java/java.h"

static enum userdata_state read_thread(const struct location *location, struct items *items,
				       struct decoded *out)
{
	const u8 *slots = location->reading.slots;
	u8 buf[sizeof(out->buf)];
	struct bytes name;
	u64 coder;

	/* Some threads, such as those of the collector, run no Java. */
	if (items__state(items, slots[JAVA_ID]) == USERDATA_NOT_RECORDED)
		return USERDATA_NULL;

	/* A thread that is starting has no id yet. */
	out->num = items__integer(items, slots[JAVA_ID]);
	if (!out->num)
		return items__state(items, slots[JAVA_ID]) ?: USERDATA_NULL;
	if (location->reading.part == JAVA_THREAD_ID)
		return USERDATA_OK;

	coder = items__integer(items, slots[JAVA_CODER]);
	if (items__state(items, slots[JAVA_CODER]) || coder > 1)
		return items__state(items, slots[JAVA_CODER]) ?: USERDATA_FAULT;

	name = items__get(items, slots[JAVA_NAME]);
	name.cut = items__integer(items, slots[JAVA_LENGTH]) > name.size;
	decoded__set(out, items__unicode(items, name, coder ? 2 : 1, buf, sizeof(buf)));
	return name.state;
}

static const char *parked(const struct reading *reading)
{
	return reading->params[JAVA_HAS_VIRTUAL] ? "virtual threads" : NULL;
}

const struct decoder java_decoder = {
	.read		= read_thread,
	.parked		= parked,
};
