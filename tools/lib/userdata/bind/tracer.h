/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_TRACER_H
#define __USERDATA_BIND_TRACER_H

#include <linux/list.h>

#include "bind/calls.h"
#include "bind/task.h"

/**
 * struct tracee - a thread that is traced
 * @list: in the tracer
 * @tid: its id
 * @is_main: it is the main thread of its process
 * @at_call: its last stop was before or after a system call
 * @event: the PTRACE_EVENT_* of that stop, or 0
 * @signal: the signal that it has stopped for, or 0
 * @call: its last system call
 * @in_call: it has been let into a system call, and stops next when that call is over
 */
struct tracee {
	struct list_head	list;
	pid_t			tid;
	bool			is_main, at_call;
	int			event, signal;
	struct call		call;
	bool			in_call;
};

/**
 * struct tracer - follows a process and its descendants from one system call to the next
 * @root: from the caller: the process, which is never reaped here
 * @tracee_size: from the caller: the size of a structure that starts with a &struct tracee
 * @on_resume: optional, from the caller: is told of each thread that is let go on
 * @arg: is passed to @on_resume
 * @tracees: those that have stopped so far, and have not ended
 * @deadline: see tracer__set_deadline()
 * @timer: a timerfd that expires then
 * @alarm: a child that exits when @timer expires, or 0
 * @interrupted: tracer__interrupt() has been called
 *
 * The tracing is done by a thread that has no other children, and that ends afterwards.
 */
struct tracer {
	pid_t			root;
	size_t			tracee_size;
	void			(*on_resume)(pid_t tid, void *arg);
	void			*arg;
	struct list_head	tracees;
	u64			deadline;
	int			timer;
	pid_t			alarm;
	bool			interrupted;
};

/* Any thread can call these three. The first returns an errno. */
int tracer__init(struct tracer *tracer);
void tracer__exit(struct tracer *tracer);
/* Make tracer__next() return NULL, now and from now on. */
void tracer__interrupt(struct tracer *tracer);

/* @deadline is by clock__now(), or 0 for none. */
void tracer__set_deadline(struct tracer *tracer, u64 deadline);
bool tracer__is_overdue(const struct tracer *tracer);
/* Wait for the next stop. Returns NULL at the deadline, or if there is nothing more to follow. */
struct tracee *tracer__next(struct tracer *tracer);
/* Let @tracee go on to its next stop and return NULL, or else return why it must not. */
const char *tracer__resume(struct tracer *tracer, struct tracee *tracee);
/* Bring each tracee to where it can be let go unnoticed. The thread has to end right after. */
void tracer__leave(struct tracer *tracer);

#endif /* __USERDATA_BIND_TRACER_H */
