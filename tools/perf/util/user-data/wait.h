/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_FORMAT_WAIT_H
#define __PERF_USER_DATA_FORMAT_WAIT_H

/*
 * A wait is the time that a thread spends off the CPU. perf record stores a sample
 * of context-switches as the thread leaves, and the switch records. A reader puts
 * them together. Documentation/perf.data-file-format.txt has the details.
 */
#include <stdbool.h>
#include <string.h>
#include <linux/perf_event.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "util/off_cpu.h"

/* The name of the value that tells "blocked" from "preempted". */
#define USER_DATA_WAIT_VALUE		"offcpu"

/* In the misc of a sample that has been given the length of its wait. */
#define USER_DATA_MISC_WAIT		PERF_RECORD_MISC_SWITCH_OUT
#define USER_DATA_MISC_PREEMPTED	PERF_RECORD_MISC_SWITCH_OUT_PREEMPT

static inline bool evsel__samples_waits(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	u64 needed = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
		     PERF_SAMPLE_REGS_USER;

	return attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES &&
	       attr->type == PERF_TYPE_SOFTWARE && (attr->sample_type & needed) == needed &&
	       evsel->name && !strcmp(evsel->name, OFFCPU_EVENT);
}

/* Returns the first event of @evlist that samples waits, or NULL if it has no switch records. */
static inline struct evsel *evlist__samples_waits(struct evlist *evlist)
{
	struct evsel *evsel, *found = NULL;
	bool switches = false;

	evlist__for_each_entry(evlist, evsel) {
		switches |= evsel->core.attr.context_switch;
		if (!found && evsel__samples_waits(evsel))
			found = evsel;
	}
	return switches ? found : NULL;
}

static inline bool evlist__is_wait_value(struct evlist *evlist, const char *name)
{
	return evlist && !strcmp(name, USER_DATA_WAIT_VALUE) && evlist__samples_waits(evlist);
}

#endif /* __PERF_USER_DATA_FORMAT_WAIT_H */
