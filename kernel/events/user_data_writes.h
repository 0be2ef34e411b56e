/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_WRITES_H
#define _KERNEL_EVENTS_USER_DATA_WRITES_H

#include <linux/fsnotify_backend.h>

/**
 * struct perf_user_data_writes - tells whether a file has been written to
 * @seen: it has, since the watch began
 * @mark: is on its inode
 * @rcu: waits for samples that still read @seen
 */
struct perf_user_data_writes {
	bool			seen;
	struct fsnotify_mark	mark;
	struct rcu_head		rcu;
};

struct perf_user_data_writes *perf_user_data_watch_writes(struct inode *inode);
void perf_user_data_unwatch_writes(struct perf_user_data_writes *writes);

#endif /* _KERNEL_EVENTS_USER_DATA_WRITES_H */
