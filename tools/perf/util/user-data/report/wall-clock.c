// SPDX-License-Identifier: GPL-2.0
/*
 * --wall-clock: the samples of a clock join those of the waits, so that one event has all the
 * time of each thread.
 *
 * The period of a clock would not add up to a thread's running time. A timer leaves out the time
 * that samples take, and the periods that end while it is held up. So each sample has a clock of
 * its thread as its weight, and stands for the time since the thread's previous sample.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>

#include "util/debug.h"
#include "util/event.h"
#include "util/sample.h"
#include "user-data/intmap.h"
#include "user-data/wait.h"
#include "user-data/report/wall-clock.h"

bool user_data_wall_clock;

/* When a thread has had its last sample, and what its own clock was then. */
struct reading {
	u64	time, run_time;
};

/* Maps an event and a tid to a reading. */
static struct hashmap *readings;

static bool is_same_clock(const struct evsel *a, const struct evsel *b)
{
	return a->core.attr.type == b->core.attr.type && a->core.attr.config == b->core.attr.config;
}

/*
 * Each cgroup has its own events, so the Nth event of the first kind of clock goes with the Nth
 * event of waits. Returns the event of waits that goes with @clock, or NULL.
 */
static struct evsel *find_waits(struct evsel *clock)
{
	struct evsel *evsel, *first = NULL;
	int before = 0;

	if (!clock->evlist || !evsel__is_clock(clock))
		return NULL;

	evlist__for_each_entry(clock->evlist, evsel) {
		if (!first && evsel__is_clock(evsel))
			first = evsel;
		if (evsel == clock)
			break;
		before += first && is_same_clock(evsel, first);
	}
	if (!first || !is_same_clock(clock, first))
		return NULL;

	evlist__for_each_entry(clock->evlist, evsel) {
		if (evsel__samples_waits(evsel) && !before--)
			return evsel;
	}
	return NULL;
}

bool evsel__samples_running(struct evsel *evsel)
{
	return find_waits(evsel);
}

int user_data_wall_clock__check(struct evlist *evlist)
{
	struct evsel *evsel;

	if (!user_data_wall_clock || !evlist || !evlist__nr_entries(evlist))
		return 0;

	evlist__for_each_entry(evlist, evsel) {
		if (find_waits(evsel))
			return 0;
	}

	ui__error("For wall-clock time, record with -e cpu-clock, --off-cpu and --user-data.\n");
	return -EINVAL;
}

static void forget_all(void)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!readings)
		return;

	hashmap__for_each_entry(readings, entry, bucket)
		free(entry->pvalue);
	hashmap__free(readings);
	readings = NULL;
}

/* After a pause or a loss, the time since a thread's previous sample is not one sample's. */
void user_data_wall_clock__track(const union perf_event *event, const struct perf_sample *sample)
{
	if (event->header.type == PERF_RECORD_LOST ||
	    (event->header.type == PERF_RECORD_THROTTLE && (s32)sample->tid < 0))
		forget_all();
}

static struct reading *find_reading(const struct evsel *evsel, u32 tid)
{
	/* A tid has at most 22 bits. */
	long key = tid ^ (unsigned long)evsel->core.idx << 22;
	struct reading *reading = NULL;

	if (!readings) {
		struct hashmap *map = hashmap__new(intmap__hash, intmap__equal, NULL);

		if (IS_ERR(map))
			return NULL;
		readings = map;
	}

	if (hashmap__find(readings, key, &reading))
		return reading;

	reading = calloc(1, sizeof(*reading));
	if (reading && hashmap__add(readings, key, reading)) {
		free(reading);
		return NULL;
	}
	return reading;
}

static void weigh_running(const struct evsel *evsel, struct perf_sample *sample)
{
	bool has_clock = (evsel->core.attr.config1 & PERF_SW_CLOCK_RUN_TIME) && sample->weight;
	struct reading *last = has_clock ? find_reading(evsel, sample->tid) : NULL;

	if (!last)
		return;

	/* The clock of a new thread with the same tid has gained on the time, or has gone back. */
	if (last->time &&
	    sample->weight - last->run_time <= sample->time - last->time + sample->period)
		sample->period = sample->weight - last->run_time;

	*last = (struct reading) { sample->time, sample->weight };
	sample->weight = 0;
}

struct evsel *user_data_wall_clock__weigh(struct evsel *evsel, struct perf_sample *sample)
{
	struct evsel *waits = evsel__samples_waits(evsel) ? evsel : find_waits(evsel);
	char *name;

	/* The time of an idle CPU is nobody's. */
	if (!waits || !sample->tid)
		return NULL;

	if (waits != evsel)
		weigh_running(evsel, sample);

	if (strcmp(evsel__name(waits), USER_DATA_WALL_CLOCK)) {
		name = strdup(USER_DATA_WALL_CLOCK);
		if (!name)
			return NULL;
		free(waits->name);
		waits->name = name;
	}
	return waits;
}

void user_data_wall_clock__end_session(void)
{
	forget_all();
}
