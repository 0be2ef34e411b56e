/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_FILTER_H
#define __PERF_USER_DATA_REPORT_FILTER_H

#include <stdbool.h>

struct evlist;
struct option;
struct perf_sample;

#define OPT_USER_DATA_FILTER()							\
	OPT_CALLBACK(0, "user-data-filter", NULL, "name=value",			\
		     "only consider samples with this user data (=, != or ~glob)",	\
		     user_data_filter__parse_option)

int user_data_filter__parse_option(const struct option *opt, const char *str, int unset);
/* Refuse a term whose name @evlist lacks, or whose text does not suit the type of its value. */
int user_data_filter__check(struct evlist *evlist);
/* For each name, a sample must match one of the = and ~ terms, and no != or !~ term. */
bool user_data_filter__skips(struct perf_sample *sample);
/* After the last sample of @path, say if the filter or one of its terms has matched nothing. */
void user_data_filter__explain(const char *path);
/* Has the user been told that the filter is why there are no samples? */
bool user_data_filter__left_nothing(void);

#endif /* __PERF_USER_DATA_REPORT_FILTER_H */
