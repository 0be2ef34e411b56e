/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_CLOCK_H
#define __PERF_USER_DATA_RECORD_CLOCK_H

#include <linux/types.h>

struct perf_event_mmap_page;
struct perf_header;
struct record_opts;

/* Zeroed to begin with. Only one thread may read it. */
struct user_data_clock {
	struct perf_event_mmap_page	*ring;
};

/* The time that a sample would have now, or 0 if that cannot be found out. */
u64 user_data_clock__read(struct user_data_clock *clock, const struct record_opts *opts);
void user_data_clock__exit(struct user_data_clock *clock);
/* The same, for a caller that does not ask often. */
u64 user_data_clock__now(const struct record_opts *opts);

/* Put the time of day into @header, unless --clockid has. */
void user_data_clock__stamp(struct perf_header *header, const struct record_opts *opts);

#endif /* __PERF_USER_DATA_RECORD_CLOCK_H */
