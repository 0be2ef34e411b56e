/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_VALUE_H
#define __PERF_USER_DATA_REPORT_VALUE_H

#include <stdio.h>
#include <userdata.h>

struct evsel;
struct perf_sample;
union perf_event;

/*
 * Returns the schema of @evsel, or NULL if it has no user data. A recording that was cut
 * short, or made by another tool, has no names, so its fields are called by their numbers.
 */
const struct userdata_schema *evsel__user_data(struct evsel *evsel);

/*
 * Returns the reader with @sample loaded, or NULL if the sample has no user data. There is
 * one reader for all samples, so only one thread may use these functions.
 */
struct userdata_reader *perf_sample__user_data_reader(struct perf_sample *sample);
/*
 * Teach that reader a PERF_RECORD_USER_DATA. Do so before the events are put in order: a record
 * can come after the samples that need it, by up to a round, and no filter must drop it.
 */
int perf_event__learn_user_data(const union perf_event *event, bool swapped);
/* Has the record of a key in @sample been overwritten before it could be learnt? */
bool perf_sample__lacks_user_data_keys(struct perf_sample *sample);
/* Let that reader forget the keys and statements that it has seen, unless the tool is perf diff. */
void user_data_reader__end_session(void);

/* Returns "blocked", "preempted" or "gil" if @sample is a wait, or else NULL. */
const char *perf_sample__wait_kind(struct perf_sample *sample);
/* This is like userdata_reader__walk(), but a wait also has the value USER_DATA_WAIT_VALUE. */
void perf_sample__walk_user_data(struct perf_sample *sample, userdata_value_fn fn, void *arg);
/* The same, but this may leave out values that are not called @name. */
void perf_sample__seek_user_data(struct perf_sample *sample, const char *name,
				 userdata_value_fn fn, void *arg);
/* Returns why perf_sample__walk_user_data() gives no value called @name. */
enum userdata_state perf_sample__absent_user_data(struct perf_sample *sample, const char *name);
/* Print " name=value" for each value of @sample. */
int perf_sample__fprintf_user_data(struct perf_sample *sample, FILE *fp);

#endif /* __PERF_USER_DATA_REPORT_VALUE_H */
