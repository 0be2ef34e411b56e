// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Taking out of a sample what no value shows.
 *
 * The kernel copies an optional value that is empty, the neighbours of a bit field, and the
 * last statement of an idle server. Someone who checks a report before sharing a recording
 * would not know that those bytes are in it. So each value is read, and the sample is written
 * anew with only the bytes that this has taken.
 */
#include <stdint.h>

#include "decode/otel.h"
#include "decode/read.h"

#define HEAD_SIZE	sizeof(struct perf_user_data_item)

/**
 * struct sieve - a reader's memory for sifting
 * @record: the record that is being read, with the keys that are known so far
 * @asked: the process that was last asked for its keys
 * @batch: that of the sample for which it was asked, or 0
 * @nr_keys: how many keys that process had
 * @kept: for &struct items
 * @made: for &struct items
 */
struct sieve {
	const struct location	*record;
	u32			asked, batch, nr_keys;
	u8			kept[1 << 16] __aligned(HEAD_SIZE);
	u8			made[HEAD_SIZE + PERF_USER_DATA_MAX_SIZE] __aligned(HEAD_SIZE);
};

/* A process publishes a key before it uses it, but the schema hears of that only by polling. */
static bool has_key(const struct items *items, u8 index)
{
	const struct userdata_reader *reader = container_of(items, struct userdata_reader, items);
	const struct userdata_sample *sample = &reader->sample;
	u32 (*count_keys)(pid_t pid) = sample->schema->count_keys;
	struct sieve *sieve = reader->sieve;
	u32 nr = location__nr_keys(sieve->record);

	/* Without any keys, attributes are shown by their numbers. */
	if (!nr || index < nr)
		return true;

	if (!sample->batch || sieve->batch != sample->batch || sieve->asked != sample->pid) {
		sieve->asked = sample->pid;
		sieve->batch = sample->batch;
		sieve->nr_keys = count_keys ? count_keys(sample->pid) : 0;
	}
	return index < sieve->nr_keys || index < location__nr_keys(sieve->record);
}

/* Returns the value for which field @index is sifted, or NULL if some value shows all of it. */
static const struct location *value_of_field(const struct userdata_reader *reader, u8 index)
{
	const struct userdata_schema *schema = reader->sample.schema;
	const struct location *found = NULL;

	for (u32 i = 0; i < schema->nr_values; i++) {
		if (schema->values[i].source != SOURCE_FIELD || schema->values[i].index != index)
			continue;
		if (!location__can_hide(&schema->values[i]))
			return NULL;

		/* A layout can give it keys. */
		found = &schema->values[i];
		if (reader->layout && reader->layout->values[i].source == SOURCE_FIELD)
			found = &reader->layout->values[i];
	}
	return found;
}

/* @kept is a copy of @field. Leave only what @l shows, and return the size of that. */
static size_t sift_field(struct userdata_reader *reader, const struct location *l,
			 struct bytes field, u8 *kept)
{
	struct bytes text = bytes__limit(field, l->limit);

	memset(kept, 0, field.size);
	reader->sieve->record = l;
	if (l->type == USERDATA_TYPE_OTEL)
		return otel__sift(&reader->items, field, kept);
	if (text.state)
		return 0;

	memcpy(kept, text.data, text.size);
	return min(field.size, text.size + text.cut);
}

/* @out has a copy of the fields, which keep their sizes. */
static void sift_fields(struct userdata_reader *reader, u8 *out)
{
	const struct perf_event_attr *attr = reader->sample.attr;

	for (u8 i = 0; i < PERF_USER_DATA_MAX_FIELDS; i++) {
		struct perf_user_data_result *end;
		const struct location *l;

		l = reader->fields[i].size ? value_of_field(reader, i) : NULL;
		if (!l)
			continue;

		end = (void *)(out + userdata_attr__fields_size(attr, i + 1));
		end[-1].copied = sift_field(reader, l, reader->fields[i],
					    out + userdata_attr__fields_size(attr, i));
	}
}

/* Keep the items of the nodes @first to @last as they are. */
static void keep_whole(const struct items *items, u8 first, u8 last)
{
	items__for_all(items, item) {
		if (item->node >= first && item->node <= last)
			memcpy(items->kept + ((const u8 *)item - items->data), item,
			       item_span(item));
	}
}

static void read_values(struct userdata_reader *reader)
{
	const struct layout *layout = reader->layout;
	u8 kept_from = 0;
	struct decoded out;

	if (reader->items.again)
		keep_whole(&reader->items, 0, 0);

	/* A record puts other bytes in the place of some, so it goes before what shows those. */
	for (int records = 1; layout && records >= 0; records--) {
		for (const struct location *l = layout->values;
		     l < layout->values + layout->nr_values; l++) {
			bool is_record = l->type == USERDATA_TYPE_OTEL;

			if (l->source != SOURCE_ITEM || is_record != records)
				continue;

			reader->sieve->record = l;
			if (reader__check(reader, l))
				continue;

			/* The values of an interpreter all have the same nodes. */
			if (l->form != FORM_KEYED) {
				reader__read(reader, l, &out);
			} else if (l->form_node != kept_from) {
				kept_from = l->form_node;
				keep_whole(&reader->items, l->form_node, l->index);
			}
		}
	}
}

/* Write the item @head with the @size bytes at @data. Returns where the next item goes. */
static u8 *put_item(u8 *out, const struct perf_user_data_item *head, const u8 *data, size_t size)
{
	memcpy(out, head, HEAD_SIZE);
	((struct perf_user_data_item *)out)->size = size;
	out += HEAD_SIZE;

	/* Most items have one word or none. @data has zeros up to a multiple of 4 bytes. */
	if (size == sizeof(u64))
		memcpy(out, data, sizeof(u64));
	else if (size > HEAD_SIZE)
		memcpy(out, data, PERF_ALIGN(size, HEAD_SIZE));
	else if (size)
		memcpy(out, data, HEAD_SIZE);
	return out + PERF_ALIGN(size, HEAD_SIZE);
}

/* Write the items from @out on. Returns their end, or NULL if that would be after @limit. */
static u8 *sift_items(struct userdata_reader *reader, u8 *out, const u8 *limit)
{
	struct perf_user_data_item *made = (void *)reader->sieve->made;
	struct items *items = &reader->items;
	const u8 *kept = reader->sieve->kept;

	items->kept = memset(reader->sieve->kept, 0, items->size);
	items->made = made;
	made->node = 0;
	read_values(reader);
	items->kept = NULL;
	items->made = NULL;

	for (const u8 *at = items->data, *end = at + items->size; at < end;) {
		const struct perf_user_data_item *item = (const void *)at;
		const struct perf_user_data_item *left = (const void *)kept;

		out = put_item(out, item, left->data, left->size);
		at += item_span(item);
		kept += item_span(item);
	}

	if (!made->node)
		return out;

	/* A dump of the stack can have taken all the room that the kernel's items have left. */
	if (out + item_span(made) > limit) {
		made->status = PERF_USER_DATA_CUT;
		made->size = 0;
	}
	memset(made->data + made->size, 0, item_span(made) - HEAD_SIZE - made->size);
	return out + HEAD_SIZE > limit ? NULL : put_item(out, made, made->data, made->size);
}

size_t userdata_reader__sift(struct userdata_reader *reader, void *out, size_t room)
{
	const struct userdata_sample *sample = &reader->sample;
	size_t size = sample->size;
	struct perf_user_data_bound *bound;
	u8 *end;

	if (!reader->sieve) {
		reader->sieve = malloc(sizeof(*reader->sieve));
		if (!reader->sieve)
			return 0;
		reader->sieve->batch = 0;
	}

	if (room < sample->size)
		return 0;

	if (reader->again)
		reader__choose(reader, &(struct location) { });
	if (reader->bound)
		size = reader->items.data - (const u8 *)sample->data;

	reader->items.has_key = has_key;
	memcpy(out, sample->data, size);
	sift_fields(reader, out);
	if (!reader->bound)
		return size;

	if (reader->layout && !reader->layout->hides) {
		memcpy(out + size, sample->data + size, sample->size - size);
		return sample->size;
	}

	end = sift_items(reader, out + size, out + round_down(min_t(size_t, room, UINT16_MAX), 8));
	if (!end)
		return 0;

	bound = out + size - sizeof(*bound);
	bound->size = end - (u8 *)(bound + 1);
	if (bound->size % sizeof(u64))
		memset(end, 0, HEAD_SIZE);
	return size + PERF_ALIGN((size_t)bound->size, sizeof(u64));
}
