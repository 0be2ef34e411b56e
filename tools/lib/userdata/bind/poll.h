/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_POLL_H
#define __USERDATA_BIND_POLL_H

#include "bind/task.h"

/* With few processes, the pauses between two checks grow up to this. */
#define LAST_PAUSE	(100 * NSEC_PER_MSEC)

/* A moment, by the clock on the wall and by the CPU time that one process has used. */
struct moment {
	u64	wall, cpu;
};

/**
 * struct polling - when to look whether a process has changed in a way that no record announces
 * @pause: the time until the next check; the caller sets the first
 * @first: when the process was updated because of a record
 * @looked: when it was last looked at
 * @checked: when it was last checked whether that is worthwhile
 * @cost: the CPU time that the last look has taken
 * @busy_pause: how long the process takes to use %LAST_PAUSE of CPU time, at its recent rate
 */
struct polling {
	u64		pause;
	struct moment	first, looked, checked;
	u64		cost, busy_pause;
};

/* The process @pid is about to be updated because of a record. */
void polling__start(struct polling *polling, pid_t pid);
/* Returns whether the process has run since it was last looked at, or has gone. */
bool polling__check(struct polling *polling, pid_t pid);
/* After that, returns whether a look is worth its cost. @nr processes are being polled. */
bool polling__is_worthwhile(const struct polling *polling, unsigned int nr);
/* Put a look between these two. */
u64 polling__begin_look(struct polling *polling);
void polling__end_look(struct polling *polling, u64 begun);
/* Returns the time of the next check. */
u64 polling__next(struct polling *polling, unsigned int nr);

#endif /* __USERDATA_BIND_POLL_H */
