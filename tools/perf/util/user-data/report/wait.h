/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_WAIT_H
#define __PERF_USER_DATA_REPORT_WAIT_H

#include <stdbool.h>

struct evlist;
struct perf_session;

bool evlist__samples_waits(struct evlist *evlist);

/*
 * Run @process. Meanwhile, if the tool has its events ordered, each sample of
 * 'perf record --off-cpu --user-data' gets to it when its wait ends, with the length
 * of that as its period.
 */
int perf_session__weigh_waits(struct perf_session *session,
			      int (*process)(struct perf_session *session));

#endif /* __PERF_USER_DATA_REPORT_WAIT_H */
