/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_BINDER_H
#define _KERNEL_EVENTS_USER_DATA_BINDER_H

#include <linux/perf_event.h>

/**
 * struct perf_user_data_binder - which events of a set may read a file's description
 * @opener: The event must have been opened with these credentials. %NULL allows all.
 * @task: The event must also have been opened on this task. %NULL allows all.
 */
struct perf_user_data_binder {
	const struct cred	*opener;
	struct task_struct	*task;
};

void perf_user_data_allow_files(struct perf_event *event, struct task_struct *task);
bool perf_user_data_exec_files(struct perf_event *event, struct linux_binprm *bprm);
int perf_user_data_get_binder(struct perf_user_data_binder *binder, struct perf_event *event,
			      bool window);
void perf_user_data_put_binder(struct perf_user_data_binder *binder);

#endif /* _KERNEL_EVENTS_USER_DATA_BINDER_H */
