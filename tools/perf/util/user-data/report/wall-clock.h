/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_WALL_CLOCK_H
#define __PERF_USER_DATA_REPORT_WALL_CLOCK_H

#include <stdbool.h>

struct evlist;
struct evsel;
struct perf_sample;
union perf_event;

/* Show the running time and the waits as one event, and leave out all other events. */
extern bool user_data_wall_clock;

#define OPT_WALL_CLOCK()							\
	OPT_BOOLEAN(0, "wall-clock", &user_data_wall_clock,			\
		    "show running, preempted and blocked time as one event")

/* Does @evsel sample the running time that goes with the waits of its recording? */
bool evsel__samples_running(struct evsel *evsel);

/* The rest is for a session, and does nothing without user_data_wall_clock. */

/* Refuse a recording that lacks one of the two events. A pipe may not have sent any yet. */
int user_data_wall_clock__check(struct evlist *evlist);
/* Note a record that is no sample. */
void user_data_wall_clock__track(const union perf_event *event, const struct perf_sample *sample);
/* Give @sample its time as its period. Returns the event to show it under, or NULL for none. */
struct evsel *user_data_wall_clock__weigh(struct evsel *evsel, struct perf_sample *sample);
void user_data_wall_clock__end_session(void);

#endif /* __PERF_USER_DATA_REPORT_WALL_CLOCK_H */
