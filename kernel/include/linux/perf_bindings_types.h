/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_PERF_BINDINGS_TYPES_H
#define _LINUX_PERF_BINDINGS_TYPES_H

#include <linux/types.h>

/**
 * struct perf_second_chance - a task's request to have its user data read again
 * @work: does that; see kernel/events/user_data_again.c
 * @first_key: identifies the description and the mm, or is 0 if there is no request
 * @ip: the user's instruction pointer at the time of the request
 * @sp: the user's stack pointer at that time
 * @nr_taken: how many requests have ended
 */
struct perf_second_chance {
	struct callback_head	work;
	u64			first_key;
	unsigned long		ip, sp;
	u32			nr_taken;
};

#endif /* _LINUX_PERF_BINDINGS_TYPES_H */
