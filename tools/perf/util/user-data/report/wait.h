/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_WAIT_H
#define __PERF_USER_DATA_REPORT_WAIT_H

struct perf_session;

/*
 * Run @process. If the tool has its events ordered, it gets each sample of 'perf record
 * --off-cpu --user-data' when the sample's wait ends, with the length of the wait as the
 * period.
 */
int perf_session__weigh_waits(struct perf_session *session,
			      int (*process)(struct perf_session *session));

#endif /* __PERF_USER_DATA_REPORT_WAIT_H */
