/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_COUNTS_H
#define __PERF_USER_DATA_REPORT_COUNTS_H

#include <stddef.h>

struct evsel;
struct perf_sample;

void evsel__count_user_data(struct evsel *evsel, struct perf_sample *sample);
/* Write @prefix and a text such as "id: 98 ok, 2 [null]; sql: 100 ok", if there are counts. */
int evsel__scnprintf_user_data_counts(struct evsel *evsel, const char *prefix, char *buf,
				      size_t size);

#endif /* __PERF_USER_DATA_REPORT_COUNTS_H */
