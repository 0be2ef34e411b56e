/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_CALLS_H
#define __USERDATA_BIND_CALLS_H

#include "decode/util.h"

/**
 * enum risk - what a tracer has to do so as not to be noticed in a system call
 * @RISK_NONE: nothing
 * @RISK_BEFORE: be gone before the task goes on from this stop
 * @RISK_AFTER: let the call begin, and be gone before the task does anything else
 */
enum risk {
	RISK_NONE,
	RISK_BEFORE,
	RISK_AFTER,
};

/**
 * struct call - the last system call of a traced task
 * @kind: private to calls.c
 * @args: its first arguments
 * @entering: the task has stopped before the call, and not after it or for another reason
 * @result: what the call returns, if the task has stopped after it; otherwise negative
 */
struct call {
	int	kind;
	u64	args[3];
	bool	entering;
	s64	result;
};

/* Bring @call up to date at a stop of @pid, which is traced with PTRACE_O_TRACESYSGOOD. */
void call__read(struct call *call, pid_t pid);
enum risk call__risk(const struct call *call, pid_t pid);

/* Is the task about to do what a dynamic linker does to each object that it has relocated? */
bool call__is_relocating(const struct call *call);
/* Is the task about to end? */
bool call__is_exit(const struct call *call);
/* Is the task about to write, or to open a file for writing? */
bool call__writes(const struct call *call);

#endif /* __USERDATA_BIND_CALLS_H */
