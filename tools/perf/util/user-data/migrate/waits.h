/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_MIGRATE_WAITS_H
#define __PERF_USER_DATA_MIGRATE_WAITS_H

struct perf_session;

/*
 * Run @process. If the recording has a sample for each context switch, and the tool has its
 * events ordered, the tool gets each such sample as that of a wait.
 */
int perf_session__weigh_waits(struct perf_session *session,
			      int (*process)(struct perf_session *session));

#endif /* __PERF_USER_DATA_MIGRATE_WAITS_H */
