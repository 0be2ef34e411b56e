// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file picks the record of the running span out of the Map that node.c has had copied. */
#include "decode/otel.h"
#include "runtimes/otel/node.h"

static enum userdata_state read_record(const struct location *location, struct items *items,
				       struct decoded *out)
{
	const u8 *slots = location->reading.slots, *size = &slots[NODE_SIZES];
	u64 key = items__integer(items, slots[NODE_OWN_KEY]);
	u64 map = items__integer(items, slots[NODE_MAP]);
	enum userdata_state state = items__state(items, slots[NODE_MAP]);
	u64 buckets = items__integer(items, slots[NODE_BUCKETS]), seen = 0;

	if (state || !key || map == items__integer(items, slots[NODE_UNDEFINED]))
		return state ?: USERDATA_NULL;

	for (u64 tried = 2; tried != buckets; tried *= 2, size += NODE_SIZE_SLOTS) {
		if (tried == 1 << NODE_NR_SIZES)
			return buckets > tried ? USERDATA_CUT : USERDATA_FAULT;
	}

	items__for_each(items, size[NODE_KEY]) {
		struct bytes record;

		seen++;
		if (items__integer(items, size[NODE_KEY]) != key)
			continue;

		/* Between spans the value is undefined, which leads to no record. */
		record = otel__get(items, size[NODE_RECORD]);
		decoded__set(out, record);
		if (record.state == USERDATA_SKIPPED)
			return record.state;
		return record.size ? USERDATA_OK : USERDATA_NULL;
	}
	return seen < 2 * buckets ? USERDATA_CUT : USERDATA_NULL;
}

const struct decoder node_decoder = {
	.read		= read_record,
};
