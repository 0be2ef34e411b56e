// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file makes the pprof labels of a goroutine out of the items of a sample. */
#include "runtimes/go/go.h"

/* A smaller hash than this says that a slot is empty, or has moved to another bucket. */
#define MIN_HASH	5

static struct bytes read_string(const struct items *items, u8 size, u8 text,
				u8 buf[USERDATA_MAX_NAME])
{
	struct bytes string = items__get(items, text);
	u64 length = items__integer(items, size);

	/* An empty string has no pointer. */
	if (!items__state(items, size) && !length)
		string.state = USERDATA_OK;

	string.cut = !string.state && length > string.size;
	return bytes__mark(string, buf, USERDATA_MAX_NAME);
}

/* Returns why there may be more labels than @fn has been given. */
static enum userdata_state walk(const u8 *slots, struct items *items,
				userdata_value_fn fn, void *arg)
{
	enum userdata_state end = items__state(items, slots[GO_LABELS]);
	u8 key_buf[USERDATA_MAX_NAME], text_buf[USERDATA_MAX_NAME];
	unsigned int i = 0;

	if (items__integer(items, slots[GO_BUCKETS]))
		end = USERDATA_CUT;

	items__for_each(items, slots[GO_KEY_SIZE]) {
		struct bytes key, text;
		struct userdata_value label;

		if (slots[GO_HASHES] && items__field(items, slots[GO_HASHES], i++, 1) < MIN_HASH)
			continue;

		/* The label that a reader is looking for may be the one whose key is cut. */
		key = read_string(items, slots[GO_KEY_SIZE], slots[GO_KEY], key_buf);
		if (key.state || key.cut)
			end = key.state ? USERDATA_FAULT : USERDATA_CUT;
		if (key.state || !key.size)
			continue;

		text = read_string(items, slots[GO_VALUE_SIZE], slots[GO_VALUE], text_buf);
		label = (struct userdata_value) {
			.name		= (const char *)key.data,
			.name_len	= key.size,
			.state		= text.state,
		};

		if (!text.state) {
			label.type = USERDATA_TYPE_STRING;
			label.cut = text.cut;
			label.data = text.data;
			label.len = text.size;
		}
		fn(&label, arg);
	}
	return end;
}

static void walk_labels(const struct location *location, struct items *items,
			userdata_value_fn fn, void *arg)
{
	walk(location->reading.slots, items, fn, arg);
}

static void count_label(const struct userdata_value *label __maybe_unused, void *nr)
{
	++*(u64 *)nr;
}

static enum userdata_state read_labels(const struct location *location, struct items *items,
				       struct decoded *out)
{
	out->num = 0;
	return walk(location->reading.slots, items, count_label, &out->num) ?:
	       out->num ? USERDATA_OK : USERDATA_NULL;
}

static const char *parked(const struct reading *reading __maybe_unused)
{
	return "goroutines";
}

const struct decoder go_decoder = {
	.read		= read_labels,
	.walk_labels	= walk_labels,
	.parked		= parked,
};
