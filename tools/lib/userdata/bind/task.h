/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_TASK_H
#define __USERDATA_BIND_TASK_H

#include <pthread.h>
#include <linux/time64.h>

#include "decode/util.h"

/* Returns the nanoseconds of CLOCK_MONOTONIC. */
u64 clock__now(void);

/* Like pthread_create(), for a thread that takes no signal. */
int thread__start(pthread_t *thread, void *(*run)(void *arg), void *arg);

/*
 * Start a child process that does nothing until @fd can be read, or for ever if @fd is -1.
 * It sends no SIGCHLD, a plain wait() does not see it, and it dies with the calling thread.
 */
pid_t child__start_idle(int fd);
/* Kill any child of this thread, traced or not, and return its status. */
int child__end(pid_t pid);

#endif /* __USERDATA_BIND_TASK_H */
