/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_EVENTS_H
#define __PERF_USER_DATA_RECORD_EVENTS_H

#include <stdbool.h>

struct evlist;
struct strlist;
struct user_data_desc;
struct user_data_fields;

/* @patterns are from --user-data-event, or NULL for all events. This explains a failure. */
int user_data_events__check(struct evlist *evlist, struct strlist *patterns);
void user_data_events__configure(struct evlist *evlist, struct strlist *patterns,
				 const struct user_data_fields *fields,
				 struct user_data_desc *desc, bool stacks);

#endif /* __PERF_USER_DATA_RECORD_EVENTS_H */
