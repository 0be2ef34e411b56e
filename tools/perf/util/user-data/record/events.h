/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_EVENTS_H
#define __PERF_USER_DATA_RECORD_EVENTS_H

struct evlist;
struct strlist;
struct userdata_session;

/* @patterns are from --user-data-event, or NULL for all events. This explains a failure. */
int user_data_events__check(struct evlist *evlist, struct strlist *patterns);
void user_data_events__configure(struct evlist *evlist, struct strlist *patterns,
				 const struct userdata_session *session);

#endif /* __PERF_USER_DATA_RECORD_EVENTS_H */
