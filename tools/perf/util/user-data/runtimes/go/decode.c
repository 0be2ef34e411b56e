// SPDX-License-Identifier: GPL-2.0
/* --user-data go: the goroutine that a thread works for, and its pprof labels. */
#include "user-data/runtimes/go/go.h"

#define get user_data_items__get
#define integer user_data_items__integer

/* A lower byte of a hash says that the slot is empty, or has moved to another bucket. */
#define MIN_HASH	5

/* An empty string has no pointer. */
static struct user_data_bytes read_string(const struct user_data_items *items, u8 size, u8 text)
{
	struct user_data_bytes string = get(items, text);

	if (!get(items, size).state && !integer(items, size))
		string.state = USER_DATA_OK;
	return string;
}

/* Returns why there may be more labels than @cb has been given. */
static enum user_data_state walk(const u8 *slots, struct user_data_items *items,
				 user_data_item_cb cb, void *arg)
{
	enum user_data_state end = get(items, slots[GO_LABELS]).state;
	unsigned int i = 0;

	if (integer(items, slots[GO_BUCKETS]))
		end = USER_DATA_CUT;

	user_data_items__for_each(items, slots[GO_KEY_SIZE]) {
		struct user_data_bytes key = read_string(items, slots[GO_KEY_SIZE], slots[GO_KEY]);
		struct user_data_bytes text = read_string(items, slots[GO_VALUE_SIZE],
							  slots[GO_VALUE]);
		struct user_data_item item = {
			.name		= (const char *)key.data,
			.name_len	= key.size,
			.state		= text.state,
		};

		if (slots[GO_HASHES] &&
		    user_data_items__field(items, slots[GO_HASHES], i++, 1) < MIN_HASH)
			continue;

		if (!text.state) {
			item.type = USER_DATA_TYPE_STRING;
			item.data = text.data;
			item.len = text.size;
		}

		if (key.state || key.size > USER_DATA_MAX_NAME)
			end = USER_DATA_FAULT;
		else
			cb(&item, arg);
	}
	return end;
}

static void walk_labels(const struct user_data_value *value, struct user_data_items *items,
			user_data_item_cb cb, void *arg)
{
	walk(value->reading.slots, items, cb, arg);
}

static void count_label(const struct user_data_item *item __maybe_unused, void *nr)
{
	++*(u64 *)nr;
}

static enum user_data_state read_labels(const struct user_data_value *value,
					struct user_data_items *items,
					struct user_data_raw *raw __maybe_unused, u64 *num)
{
	*num = 0;
	return walk(value->reading.slots, items, count_label, num) ?:
	       *num ? USER_DATA_OK : USER_DATA_NULL;
}

static const struct user_data_decoder decoder = {
	.id		= USER_DATA_DECODER_GO,
	.read		= read_labels,
	.walk_labels	= walk_labels,
};

const struct user_data_runtime user_data_runtime__go = {
	.name		= "go",
	.value		= "goroutine",
	.label		= "label0",
	.add		= IF_RECORDING(go__add),
	.decoder	= &decoder,
};
