/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_UNWANTED_H
#define __PERF_USER_DATA_RECORD_UNWANTED_H

#include <stdbool.h>
#include <sys/types.h>

struct evsel;
struct perf_sample;
struct record_opts;

/* Call these before the first wait is sampled, and after the last has been read. */
void user_data_unwanted__begin(const struct record_opts *opts);
void user_data_unwanted__end(void);

/* For the thread that traces the workload: @tid is waiting only for perf. */
void user_data_unwanted__add(pid_t tid);

/* Any thread may call these two. Can there be a sample for which the second returns true? */
bool user_data_unwanted__are_possible(void);
bool user_data_unwanted__has(const struct evsel *evsel, const struct perf_sample *sample);

#endif /* __PERF_USER_DATA_RECORD_UNWANTED_H */
