/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_PROCESS_H
#define __PERF_USER_DATA_RECORD_PROCESS_H

#include "user-data/record/binder.h"

/**
 * struct user_data_process - what perf has done about one process
 * @pid: its id
 * @layout: that of its own binding, as far as perf knows; or %NULL
 * @owns_layout: that is not shared, so it can take this process's keys
 * @thread: from the last look, like the rest: the thread that it was read through
 * @gone: it has ended
 * @has_values: some wish is granted in it
 * @pending: it was not ready, and should be looked at again soon
 * @awaits: it lacks something that it may yet load
 * @watches: what else calls for another look
 * @stall: if its program has a wish but is not ready, the program and why
 */
struct user_data_process {
	pid_t				pid;
	const struct user_data_layout	*layout;
	bool				owns_layout;
	pid_t				thread;
	bool				gone, has_values, pending, awaits;
	struct user_data_watches	watches;
	struct {
		const char	*program;
		char		*why;
	}				stall;
};

/* Bring the binding of @process up to date. @relocating is as for &struct user_data_target. */
void user_data_process__look(struct user_data_process *process, struct user_data_binder *binder,
			     bool relocating);
void user_data_process__exit(struct user_data_process *process);

#endif /* __PERF_USER_DATA_RECORD_PROCESS_H */
