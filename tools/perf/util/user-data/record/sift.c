// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping out of perf.data what no report would show. On its way from the ring to the
 * output, the user data of each sample goes through userdata_reader__sift().
 *
 * A ring that overwrites itself has lost the records of the keys in its oldest samples. Those
 * samples are left out, as if they had been overwritten too.
 */
#include <stdlib.h>
#include <string.h>
#include <userdata.h>
#include <internal/lib.h>
#include <linux/kernel.h>

#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mmap.h"
#include "util/sample.h"
#include "user-data/record/children.h"
#include "user-data/record/rotation.h"
#include "user-data/record/sift.h"
#include "user-data/record/tasks.h"
#include "user-data/record/unwanted.h"

#define MAX_RECORD	(PERF_SAMPLE_MAX_SIZE - sizeof(u64))
/* How much is gathered for one write. */
#define BATCH_SIZE	(256 * 1024)

/* The buffers for reading a ring once. Each thread has its own. */
struct room {
	u8	batch[BATCH_SIZE + PERF_SAMPLE_MAX_SIZE];
	/* A record that wraps around the end of the ring. */
	u8	wrapped[PERF_SAMPLE_MAX_SIZE];
};

/**
 * struct sieve - one reading of one ring
 * @evlist: the events that write to it
 * @to: for @push
 * @push: takes the result
 * @started: the first part of the ring has been seen
 * @room: %NULL if there is nothing to sift
 * @reader: with @room, does the sifting
 * @schema: with @room, that of the events. A recording has only one.
 * @too_old: a sample has lacked a key, and the rest of the ring is older still
 * @batch_size: the bytes in the batch
 * @wrapped_size: those that the first part has of a record that wraps
 */
struct sieve {
	struct evlist		*evlist;
	void			*to;
	user_data_push_fn	push;
	bool			started;
	struct room		*room;
	struct userdata_reader	*reader;
	struct userdata_schema	*schema;
	bool			too_old;
	size_t			batch_size, wrapped_size;
};

/* Write to @out what is shown of the sample @event, and return the size of that. */
static size_t sift_sample(struct sieve *sieve, struct mmap *map, const union perf_event *event,
			  const struct perf_sample *sample, const struct evsel *evsel, u8 *out)
{
	/* The user data is the last part of a sample. */
	size_t before = event->header.size - sample->user_data.size, size;

	userdata_reader__load(sieve->reader, &(struct userdata_sample) {
		.sz	= sizeof(struct userdata_sample),
		.schema	= evsel->user_data,
		.attr	= &evsel->core.attr,
		.data	= sample->user_data.data,
		.size	= sample->user_data.size,
		.pid	= sample->pid,
		.batch	= 1,
	});

	if (map->core.overwrite && userdata_reader__keys(sieve->reader) == USERDATA_KEYS_UNKNOWN) {
		sieve->too_old = true;
		return 0;
	}

	size = userdata_reader__sift(sieve->reader, out + before, MAX_RECORD - before);
	memcpy(out, event, before);
	((struct perf_event_header *)out)->size = before + size;
	return size ? before + size : 0;
}

/* The same for a second reading, which after its key is laid out as a sample's binding is. */
static size_t sift_reading(struct sieve *sieve, const union perf_event *event, u8 *out)
{
	static const struct perf_event_attr attr = {
		.sample_type		= PERF_SAMPLE_USER_DATA,
		.sample_user_data	= { { .base = PERF_USER_DATA_BASE_BOUND } },
	};
	const struct perf_user_data_record *record = (const void *)(&event->header + 1);
	size_t before = sizeof(event->header) + sizeof(record->key);
	size_t size = sizeof(struct perf_user_data_bound) + PERF_ALIGN(record->size, sizeof(u64));
	size_t after = event->header.size - before - size;

	userdata_reader__load(sieve->reader, &(struct userdata_sample) {
		.sz	= sizeof(struct userdata_sample),
		.schema	= sieve->schema,
		.attr	= &attr,
		.data	= &record->id,
		.size	= size,
	});

	size = userdata_reader__sift(sieve->reader, out + before, MAX_RECORD - before - after);
	memcpy(out, event, before);
	memcpy(out + before + size, (const u8 *)event + event->header.size - after, after);
	((struct perf_event_header *)out)->size = before + size + after;
	return size ? before + size + after : 0;
}

static bool is_second_reading(const union perf_event *event)
{
	const struct perf_user_data_record *record = (const void *)(&event->header + 1);

	return event->header.type == PERF_RECORD_USER_DATA && !record->node;
}

static int flush(struct sieve *sieve, struct mmap *map)
{
	for (size_t done = 0, size; done < sieve->batch_size; done += size) {
		size = min_t(size_t, sieve->batch_size - done, (size_t)map->core.mask + 1);
		if (sieve->push(map, sieve->to, sieve->room->batch + done, size) < 0)
			return -1;
	}

	sieve->batch_size = 0;
	return 0;
}

static int add_record(struct sieve *sieve, struct mmap *map, union perf_event *event)
{
	u8 *out = sieve->room->batch + sieve->batch_size;
	struct evsel *evsel = NULL;
	struct perf_sample sample;
	size_t size = 0;

	if (event->header.type == PERF_RECORD_SAMPLE) {
		if (sieve->too_old)
			return 0;
		evsel = evlist__event2evsel(sieve->evlist, event);
	}

	if (evsel && evsel->user_data) {
		/* No report would show a sample that cannot be parsed. */
		if (!evsel__parse_sample(evsel, event, &sample) &&
		    !user_data_unwanted__has(evsel, &sample))
			size = sift_sample(sieve, map, event, &sample, evsel, out);
		perf_sample__exit(&sample);
	} else if (is_second_reading(event)) {
		size = sift_reading(sieve, event, out);
	} else {
		size = event->header.size;
		memcpy(out, event, size);
		user_data_tasks__note(event);
		user_data_children__note(event);
	}

	if (size && !map->core.overwrite && user_data_rotation__note((union perf_event *)out))
		return -1;

	sieve->batch_size += size;
	return sieve->batch_size >= BATCH_SIZE ? flush(sieve, map) : 0;
}

/* A ring that overwrites itself is read from its newest record, so a key comes after its use. */
static void learn_keys(struct sieve *sieve, const struct perf_mmap *ring, u64 start)
{
	const struct perf_event_header *header;
	const u8 *data = ring->base + page_size;
	u8 *copy = sieve->room->wrapped;

	for (u64 at = start; at != ring->end; at += header->size) {
		header = (const void *)(data + (at & ring->mask));
		if (header->size < sizeof(*header) || header->size > ring->end - at)
			break;
		if (header->type != PERF_RECORD_USER_DATA)
			continue;

		for (size_t i = sizeof(*header); i < header->size; i += sizeof(u64))
			memcpy(copy + i - sizeof(*header), data + ((at + i) & ring->mask),
			       sizeof(u64));
		userdata_reader__learn(sieve->reader, (void *)copy, header->size - sizeof(*header));
	}
}

/* Only once the ring's head has been read are the layouts of its samples sure to be known. */
static int start(struct sieve *sieve, struct mmap *map, size_t first_part)
{
	struct evsel *evsel;

	sieve->started = true;
	evlist__for_each_entry(sieve->evlist, evsel)
		sieve->schema = evsel->user_data ?: sieve->schema;

	if (!sieve->schema ||
	    (!userdata_schema__needs_sifting(sieve->schema) && !map->core.overwrite &&
	     !user_data_rotation__is_under_way() && !user_data_tasks__are_kept() &&
	     !user_data_children__are_followed() && !user_data_unwanted__are_possible()))
		return 0;

	sieve->room = malloc(sizeof(*sieve->room));
	sieve->reader = userdata_reader__new();
	if (!sieve->room || !sieve->reader)
		return -1;

	/* perf_mmap__push() has already moved the ring's start past the first part. */
	if (map->core.overwrite)
		learn_keys(sieve, &map->core, map->core.start - first_part);
	return 0;
}

/* This gets what the ring has up to its end, and then any rest. A header never wraps. */
static int take_part(struct mmap *map, void *arg, void *buf, size_t size)
{
	struct sieve *sieve = arg;
	union perf_event *event;

	if (!sieve->started && start(sieve, map, size))
		return -1;
	if (!sieve->room)
		return sieve->push(map, sieve->to, buf, size);

	for (size_t pos = 0, taken; pos < size; pos += taken) {
		event = sieve->wrapped_size ? (void *)sieve->room->wrapped : buf + pos;
		if (event->header.size < sizeof(event->header))
			return -1;

		taken = min(event->header.size - sieve->wrapped_size, size - pos);
		if (taken < event->header.size) {
			memcpy(sieve->room->wrapped + sieve->wrapped_size, buf + pos, taken);
			sieve->wrapped_size += taken;
			if (sieve->wrapped_size < event->header.size)
				break;
		}

		sieve->wrapped_size = 0;
		if (add_record(sieve, map, event))
			return -1;
	}

	/* Not later: once the ring of an event that has ended is empty, @map is released. */
	return flush(sieve, map);
}

int evlist__push_sifted(struct evlist *evlist, struct mmap *map, void *to, user_data_push_fn push)
{
	struct sieve sieve = { .evlist = evlist, .to = to, .push = push };
	int ret = perf_mmap__push(map, &sieve, take_part);

	userdata_reader__delete(sieve.reader);
	free(sieve.room);
	return ret;
}
