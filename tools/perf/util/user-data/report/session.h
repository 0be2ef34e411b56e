/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_SESSION_H
#define __PERF_USER_DATA_REPORT_SESSION_H

struct perf_session;

/* Run @process, with what every tool needs for waits and for --user-data-filter. */
int perf_session__with_user_data(struct perf_session *session,
				 int (*process)(struct perf_session *session));

#endif /* __PERF_USER_DATA_REPORT_SESSION_H */
