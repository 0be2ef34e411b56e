// SPDX-License-Identifier: GPL-2.0
/* The bytes of PERF_SAMPLE_USER_DATA in attrs and samples, in either byte order. */
#include <byteswap.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>

#include "util/event.h"
#include "util/evsel.h"
#include "util/memswap.h"
#include "util/sample.h"
#include "user-data/sample.h"

void perf_event_attr__swap_user_data(struct perf_event_attr *attr)
{
	for (int i = 0; i < PERF_USER_DATA_MAX_FIELDS; i++) {
		struct perf_user_data_field *field = &attr->sample_user_data[i];

		field->size = bswap_16(field->size);
		field->offset = bswap_64(field->offset);
		mem_bswap_32(field->load_offset, sizeof(field->load_offset));
	}
}

static size_t fields_size(const struct perf_event_attr *attr)
{
	return userdata_attr__fields_size(attr, userdata_attr__nr_fields(attr));
}

static void swap_bound(struct perf_user_data_bound *bound)
{
	bound->id = bswap_32(bound->id);
	bound->size = bswap_16(bound->size);
}

/* perf has swapped a sample of the other byte order as if it were all u64s. */
size_t perf_event_attr__user_data_size(const struct perf_event_attr *attr, const void *data,
				       const void *end, bool swapped)
{
	struct perf_user_data_bound bound = { };
	size_t offset = fields_size(attr);

	if (!userdata_attr__has_bindings(attr))
		return offset;

	if (end - data >= (ssize_t)(offset + sizeof(bound)))
		memcpy(&bound, data + offset, sizeof(bound));
	if (swapped) {
		mem_bswap_64(&bound, sizeof(bound));
		swap_bound(&bound);
	}
	return offset + sizeof(bound) + PERF_ALIGN((size_t)bound.size, sizeof(u64));
}

/* Returns the head of the binding in the user @data of @sample, or NULL. */
static struct perf_user_data_bound *find_bound(const struct perf_sample *sample, const void *data)
{
	const struct perf_event_attr *attr = &sample->user_data.evsel->core.attr;

	return sample->user_data.size > fields_size(attr) ? (void *)data + fields_size(attr) : NULL;
}

/* Returns the item after @item, or the first for NULL. Its head is within the binding. */
static struct perf_user_data_item *next_item(const struct perf_user_data_bound *bound,
					     struct perf_user_data_item *item)
{
	item = item ? item + 1 + DIV_ROUND_UP(item->size, sizeof(*item)) : (void *)(bound + 1);
	return (void *)(item + 1) <= (void *)(bound + 1) + bound->size ? item : NULL;
}

static void swap_items(struct perf_user_data_bound *bound)
{
	for (struct perf_user_data_item *item = NULL; (item = next_item(bound, item));)
		item->size = bswap_16(item->size);
}

/* After its key, a record is laid out as the binding of a sample is. */
static struct perf_user_data_bound *bound_of(const struct perf_user_data_record *record)
{
	return (void *)&record->id;
}

const struct perf_user_data_record *
perf_event__user_data_record(const union perf_event *event, bool swapped,
			     struct user_data_copy *copy)
{
	struct perf_user_data_record *record = (void *)(&event->header + 1);
	size_t size = event->header.size - sizeof(event->header);

	if (event->header.size < sizeof(event->header) + sizeof(*record))
		return NULL;

	if (swapped) {
		record = memcpy(copy, record, size);
		record->key = bswap_64(record->key);
		swap_bound(bound_of(record));
	}

	if (record->size > size - sizeof(*record))
		return NULL;
	if (swapped)
		swap_items(bound_of(record));
	return record;
}

const void *perf_sample__user_data(const struct perf_sample *sample, struct user_data_copy *copy)
{
	const struct evsel *evsel = sample->user_data.evsel;
	struct perf_user_data_bound *bound;

	/* A sample that perf has made up has no data. */
	if (!evsel->needs_swap || !sample->user_data.size)
		return sample->user_data.data;

	memcpy(copy, sample->user_data.data, sample->user_data.size);
	mem_bswap_64(copy, sample->user_data.size);

	for (unsigned int i = userdata_attr__nr_fields(&evsel->core.attr); i; i--) {
		struct perf_user_data_result *end;

		end = (void *)copy + userdata_attr__fields_size(&evsel->core.attr, i);
		end[-1].addr = bswap_64(end[-1].addr);
		end[-1].copied = bswap_16(end[-1].copied);
	}

	bound = find_bound(sample, copy);
	if (bound) {
		swap_bound(bound);
		swap_items(bound);
	}
	return copy;
}

const void *perf_sample__user_data_field(const struct perf_sample *sample, unsigned int index,
					 struct perf_user_data_result *result,
					 struct user_data_copy *copy)
{
	const struct perf_event_attr *attr;
	const void *data;

	if (!sample->user_data.size)
		return NULL;

	attr = &sample->user_data.evsel->core.attr;
	if (index >= userdata_attr__nr_fields(attr))
		return NULL;

	data = perf_sample__user_data(sample, copy);
	memcpy(result, data + userdata_attr__fields_size(attr, index + 1) - sizeof(*result),
	       sizeof(*result));

	/* That is so only in a damaged file. */
	if (result->copied > attr->sample_user_data[index].size) {
		result->copied = 0;
		result->status = PERF_USER_DATA_FAULT;
	}
	return data + userdata_attr__fields_size(attr, index);
}

static void dump_status(const char *what, unsigned int number, unsigned int status)
{
	static const char * const statuses[] = {
		[PERF_USER_DATA_OK]		= "OK",
		[PERF_USER_DATA_NO_USER]	= "NO_USER",
		[PERF_USER_DATA_DENIED]		= "DENIED",
		[PERF_USER_DATA_NULL]		= "NULL",
		[PERF_USER_DATA_FAULT]		= "FAULT",
		[PERF_USER_DATA_CUT]		= "CUT",
		[PERF_USER_DATA_SKIPPED]	= "SKIPPED",
	};

	printf("... user data %s%u: status ", what, number);
	if (status < ARRAY_SIZE(statuses))
		printf("%s", statuses[status]);
	else
		printf("%u", status);
}

static void dump_bytes(const u8 *data, unsigned int size)
{
	printf(", copied %u\n", size);
	for (unsigned int i = 0; i < size; i++)
		printf("%s %02x%s", i % 16 ? "" : ".....", data[i],
		       i % 16 == 15 || i + 1 == size ? "\n" : "");
}

static void dump_bound(const struct perf_user_data_bound *bound)
{
	dump_status("binding ", bound->id, bound->status);
	printf("\n");

	for (struct perf_user_data_item *item = NULL; (item = next_item(bound, item));) {
		if (item->data + item->size > (const u8 *)(bound + 1) + bound->size)
			break;

		dump_status("node ", item->node, item->status);
		dump_bytes(item->data, item->size);
	}
}

void perf_user_data_record__dump(const struct perf_user_data_record *record)
{
	printf(": key %#" PRIx64 " of node %u\n", (u64)record->key, record->node);
	dump_bound(bound_of(record));
}

void perf_sample__dump_user_data(const struct perf_sample *sample)
{
	struct perf_user_data_result result;
	struct perf_user_data_bound *bound;
	struct user_data_copy copy;
	const void *data;

	for (int i = 0; (data = perf_sample__user_data_field(sample, i, &result, &copy)); i++) {
		dump_status("", i, result.status);
		printf(", loads %u, addr %#" PRIx64, result.loads, (u64)result.addr);
		dump_bytes(data, result.copied);
	}

	bound = sample->user_data.size ? find_bound(sample, perf_sample__user_data(sample, &copy)) :
					 NULL;
	if (bound)
		dump_bound(bound);
}
