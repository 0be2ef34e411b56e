// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping out of perf.data what no report would show. On its way from the ring to the
 * output, the user data of each sample goes through userdata_reader__sift().
 */
#include <stdlib.h>
#include <string.h>
#include <userdata.h>
#include <linux/kernel.h>

#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mmap.h"
#include "util/sample.h"
#include "user-data/record/sift.h"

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
	size_t			batch_size, wrapped_size;
};

static bool needs_sifting(const struct evsel *evsel)
{
	return evsel->user_data && userdata_schema__needs_sifting(evsel->user_data);
}

/* Write to @out what is shown of the sample @event, and return the size of that. */
static size_t sift_sample(struct userdata_reader *reader, const union perf_event *event,
			  const struct perf_sample *sample, const struct evsel *evsel, u8 *out)
{
	/* The user data is the last part of a sample. */
	size_t before = event->header.size - sample->user_data.size, size;

	userdata_reader__load(reader, &(struct userdata_sample) {
		.sz	= sizeof(struct userdata_sample),
		.schema	= evsel->user_data,
		.attr	= &evsel->core.attr,
		.data	= sample->user_data.data,
		.size	= sample->user_data.size,
		.pid	= sample->pid,
		.batch	= 1,
	});

	size = userdata_reader__sift(reader, out + before, MAX_RECORD - before);
	memcpy(out, event, before);
	((struct perf_event_header *)out)->size = before + size;
	return size ? before + size : 0;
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

	if (event->header.type == PERF_RECORD_SAMPLE)
		evsel = evlist__event2evsel(sieve->evlist, event);

	if (evsel && needs_sifting(evsel)) {
		/* No report would show a sample that cannot be parsed. */
		if (!evsel__parse_sample(evsel, event, &sample))
			sieve->batch_size += sift_sample(sieve->reader, event, &sample, evsel, out);
		perf_sample__exit(&sample);
	} else {
		memcpy(out, event, event->header.size);
		sieve->batch_size += event->header.size;
	}

	return sieve->batch_size >= BATCH_SIZE ? flush(sieve, map) : 0;
}

/* Only once the ring's head has been read are the layouts of its samples sure to be known. */
static int start(struct sieve *sieve)
{
	struct evsel *evsel;

	sieve->started = true;
	evlist__for_each_entry(sieve->evlist, evsel) {
		if (!needs_sifting(evsel))
			continue;

		sieve->room = malloc(sizeof(*sieve->room));
		sieve->reader = userdata_reader__new();
		return sieve->room && sieve->reader ? 0 : -1;
	}
	return 0;
}

/* This gets what the ring has up to its end, and then any rest. A header never wraps. */
static int take_part(struct mmap *map, void *arg, void *buf, size_t size)
{
	struct sieve *sieve = arg;
	union perf_event *event;

	if (!sieve->started && start(sieve))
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
