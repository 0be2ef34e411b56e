/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_SIDEBAND_H
#define __PERF_USER_DATA_RECORD_SIDEBAND_H

#include <stdbool.h>

struct user_data_pids;
struct user_data_sideband;
union perf_event;

/* Hear of forks, execs, exits and new code in @pids and their descendants; with NULL, in all. */
struct user_data_sideband *user_data_sideband__open(const struct user_data_pids *pids);
void user_data_sideband__close(struct user_data_sideband *sideband);

/* Pass on what has been heard. Returns false if that may not be all that has happened. */
bool user_data_sideband__read(struct user_data_sideband *sideband,
			      void (*cb)(const union perf_event *event, void *arg), void *arg);
/* Wait for more, or for user_data_sideband__wake(), for at most @msecs if that is not negative. */
void user_data_sideband__wait(struct user_data_sideband *sideband, int msecs);
void user_data_sideband__wake(struct user_data_sideband *sideband);

/* The kernel has refused some of the events, so there is more than is heard. */
bool user_data_sideband__is_deaf(const struct user_data_sideband *sideband);

#endif /* __PERF_USER_DATA_RECORD_SIDEBAND_H */
