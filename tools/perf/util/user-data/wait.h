/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_FORMAT_WAIT_H
#define __PERF_USER_DATA_FORMAT_WAIT_H

/*
 * A wait is the time that a thread spends off the CPU. The kernel samples waits with
 * PERF_COUNT_SW_OFF_CPU. Documentation/perf.data-file-format.txt says what perf record adds.
 */
#include <stdbool.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/perf_event.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "util/off_cpu.h"

struct strbuf;

/* The name of the value that says whether a thread was running, and why not. */
#define USER_DATA_WAIT_VALUE		"offcpu"
/* What the event of the waits is called once the running time has been added to it. */
#define USER_DATA_WALL_CLOCK		"wall-clock"

/* In a PERF_RECORD_LOST_SAMPLES whose count is 0, and is followed by a time in nanoseconds. */
#define USER_DATA_MISC_LOST_TIME	BIT(14)

struct user_data_lost_time {
	struct perf_record_lost_samples	samples;
	__u64				time;
};

/* Earlier versions recorded each context switch. migrate/waits.c turns those into waits. */
static inline bool evsel__samples_switches(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	u64 needed = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
		     PERF_SAMPLE_REGS_USER;

	return attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES &&
	       attr->type == PERF_TYPE_SOFTWARE && (attr->sample_type & needed) == needed &&
	       evsel->name &&
	       (!strcmp(evsel->name, OFFCPU_EVENT) || !strcmp(evsel->name, USER_DATA_WALL_CLOCK));
}

/* Returns the first such event of @evlist, or NULL if it has no switch records. */
static inline struct evsel *evlist__samples_switches(struct evlist *evlist)
{
	struct evsel *evsel, *found = NULL;
	bool switches = false;

	evlist__for_each_entry(evlist, evsel) {
		switches |= evsel->core.attr.context_switch;
		if (!found && evsel__samples_switches(evsel))
			found = evsel;
	}
	return switches ? found : NULL;
}

static inline bool evsel__samples_waits(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	return (attr->config == PERF_COUNT_SW_OFF_CPU && attr->type == PERF_TYPE_SOFTWARE) ||
	       evsel__samples_switches(evsel);
}

/* Returns the first event of @evlist that samples waits, or NULL. */
static inline struct evsel *evlist__samples_waits(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__samples_waits(evsel))
			return evsel;
	}
	return NULL;
}

static inline bool evlist__is_wait_value(struct evlist *evlist, const char *name)
{
	return evlist && !strcmp(name, USER_DATA_WAIT_VALUE) && evlist__samples_waits(evlist);
}

/* Add a line to @sb for each kind of work, such as goroutines, whose waits @evsel cannot see. */
void evsel__describe_parked(const struct evsel *evsel, struct strbuf *sb);

#endif /* __PERF_USER_DATA_FORMAT_WAIT_H */
