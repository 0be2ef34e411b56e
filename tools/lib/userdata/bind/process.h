/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_PROCESS_H
#define __USERDATA_BIND_PROCESS_H

#include "bind/binder.h"

/**
 * struct progress - how far a process has come
 * @has_values: it has given some request
 * @not_ready: it has to run further first, and should be updated again soon
 * @awaits: it lacks something that it may yet load
 */
struct progress {
	bool	has_values, not_ready, awaits;
};

/**
 * struct process - what the library has done about one process
 * @pid: its id
 * @layout: the layout of its own binding, as far as the library knows, or %NULL
 * @owns_layout: that layout is not shared, so it can take the keys of this process
 * @thread: the thread that it was read through. This and the rest are from its last update.
 * @gone: it has ended
 * @progress: how far it had come
 * @watches: the words in its memory whose change calls for another update
 * @stall: if it has a request but is not ready, its program and the reason
 */
struct process {
	pid_t			pid;
	const struct layout	*layout;
	bool			owns_layout;
	pid_t			thread;
	bool			gone;
	struct progress		progress;
	struct watches		watches;
	struct {
		const char	*program;
		char		*why;
	}			stall;
};

/* Bring the binding of @process up to date. @relocating is as for &struct program. */
void process__update(struct process *process, struct binder *binder, bool relocating);
void process__exit(struct process *process);
/* Before there is a set of bindings: tell the diagnosis what the process @pid has. */
void process__examine(pid_t pid, struct binder *binder);

#endif /* __USERDATA_BIND_PROCESS_H */
