/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_WATCH_H
#define __PERF_USER_DATA_RECORD_WATCH_H

#include <stdbool.h>

struct evlist;
struct target;
struct user_data_watch;

/* Start the watchers of the runtimes. The other two accept the NULL that this can return. */
struct user_data_watch *user_data_watch__start(struct evlist *evlist, const struct target *target);
/* Give the events what has been learnt so far. Returns whether any of it is new. */
bool user_data_watch__update(struct user_data_watch *watch);
/* Take a last look, update the events, and free @watch. */
void user_data_watch__stop(struct user_data_watch *watch);

#endif /* __PERF_USER_DATA_RECORD_WATCH_H */
