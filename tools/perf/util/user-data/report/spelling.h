/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_SPELLING_H
#define __PERF_USER_DATA_REPORT_SPELLING_H

#include <stdbool.h>

struct evlist;
struct perf_data;
struct perf_sample;

/* Rewrite the names in sort_order and field_order as udata:NAME. @file may be NULL. */
int user_data_keys__respell(struct evlist *evlist, const struct perf_data *file);
/*
 * Look in @sample for a label whose key the user has typed, but which perf has taken for
 * something else. Returns true if it has found a new one.
 */
bool user_data_keys__watch(struct perf_sample *sample);
/* Tell the user of the labels that have been found in that way since the last call. */
void user_data_keys__warn(void);
void user_data_keys__forget(void);

#endif /* __PERF_USER_DATA_REPORT_SPELLING_H */
