/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_PROCESS_H
#define __USERDATA_BIND_PROCESS_H

#include "bind/binder.h"
#include "bind/examiner.h"

#define MAX_MOUNTS	4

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
 * @copy: the executable that it was last known to run, or %NULL
 * @thread: the thread that it was read through. This and the rest are from its last update.
 * @gone: it has ended
 * @waits: nothing has been done, because an examiner has to finish first
 * @progress: how far it had come
 * @watches: the words in its memory whose change calls for another update
 * @stall: if it has a request but is not ready, the reason
 * @problem: has the reason why it could not be opened, or is %NULL
 * @mounts: those of its first files, as far as the update has needed the files
 */
struct process {
	pid_t			pid;
	struct layout		*layout;
	bool			owns_layout;
	struct exe_copy		*copy;
	pid_t			thread;
	bool			gone, waits;
	struct progress		progress;
	struct watches		watches;
	char			*stall;
	struct layout		*problem;
	u64			mounts[MAX_MOUNTS];
};

/**
 * struct update_opts - how to update a process
 * @relocating: as for &struct program
 * @examiners: if not %NULL, the update leaves a large executable to these
 * @rings: is woken when one of those has finished
 */
struct update_opts {
	bool		relocating;
	struct examiner	*examiners;
	struct rings	*rings;
};

/* Has the executable of @program been left to an examiner? */
bool program__hand_over(struct program *program, struct binder *binder,
			const struct update_opts *opts);
/* Bring the binding of @process up to date. */
void process__update(struct process *process, struct binder *binder,
		     const struct update_opts *opts);
void process__exit(struct process *process);
/* Is @process known to keep @mount busy? */
bool process__uses_mount(const struct process *process, u64 mount);
/* Before there is a set of bindings: tell the diagnosis what the process @pid has. */
void process__examine(pid_t pid, struct binder *binder);

#endif /* __USERDATA_BIND_PROCESS_H */
