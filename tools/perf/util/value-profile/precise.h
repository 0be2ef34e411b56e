/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_VALUE_PROFILE_PRECISE_H
#define __PERF_VALUE_PROFILE_PRECISE_H

#include <stdbool.h>

struct callchain_param;
struct evlist;
struct record_opts;

/* Should the default event be precise? Not if its samples would mix two moments. */
bool default_event_is_precise(const struct record_opts *opts,
			      const struct callchain_param *callchain, bool user_data);

/* If an event does mix two moments, tell the user what to expect. The events must be open. */
void evlist__warn_precise(struct evlist *evlist);

#endif /* __PERF_VALUE_PROFILE_PRECISE_H */
