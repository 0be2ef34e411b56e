/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers that prepare what a test samples. They end the test when they fail. */
#ifndef _PERF_EVENTS_UTIL_H
#define _PERF_EVENTS_UTIL_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/param.h>
#include <sys/types.h>

#include "../kselftest.h"

void __noreturn __printf(2, 3) leave(int code, const char *fmt, ...);

#define fail(...)	leave(KSFT_FAIL, __VA_ARGS__)
#define skip(...)	leave(KSFT_SKIP, __VA_ARGS__)

/* For helpers and child processes, which have no harness to assert with. */
#define check(cond) \
	((cond) ? (void)0 : fail("%s:%d: not true: %s (errno: %m)", __FILE__, __LINE__, #cond))

/* A plain store: an emulator can fault twice for an atomic exchange. */
static inline void touch(void *addr)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	__atomic_store_n((char *)addr, 1, __ATOMIC_RELAXED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Anonymous memory that has not been touched. */
char *map_pages(size_t count);
/* A page that faults when it is next touched; the same one for each call. */
char *absent_page(void);

/* Column @nr of /proc/@pid/stat, counted as in proc(5). */
unsigned long proc_stat(pid_t pid, int nr);
/* The number in a file, or LONG_MIN if that cannot be read. */
long read_number(const char *path);
void write_text(const char *path, const char *text);
void write_number(const char *path, long number);
/* The number in an environment variable, if that is set. */
unsigned long env_number(const char *name, unsigned long otherwise);

/* Make @attr sample each hit of a tracepoint such as "sched/sched_switch", or of a kprobe. */
void use_tracepoint(struct perf_event_attr *attr, const char *name);
void use_kprobe(struct perf_event_attr *attr, const char *function);

void need_root(void);
void pin_to_cpu(int cpu);
double seconds(void);

/* Like fork(), for a child that must not outlive the test. */
pid_t fork_child(void);
/* Like fork_child(), but the child waits for finish_child(). */
pid_t fork_stopped(void);
/* Let a child run, and expect it to exit with 0. */
void finish_child(pid_t pid);
void kill_child(pid_t pid);

/* The path of a program in the directory of this one; skips if there is none. */
char *sibling_program(const char *name);

#endif /* _PERF_EVENTS_UTIL_H */
