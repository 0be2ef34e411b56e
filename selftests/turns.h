/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Two tasks, numbered 0 and 1, that take turns on CPU 0. Each has code of its own, so
 * the IP of a PEBS record tells which task has made the record.
 */
#ifndef _PERF_EVENTS_TURNS_H
#define _PERF_EVENTS_TURNS_H

#include "ring.h"

/* A mark is not a constant, which the compiler might keep in a register of the other task. */
#define MARK(task)	(0x7a5c00000000ULL + task_tid[task])

/* Put @mark in r15 and on the stack, spin, and make the system call @nr. */
typedef void turn_fn(__u64 mark, long spins, long nr);
turn_fn turn0, turn1, turns_end;

/* Each task stores its mark in these too. */
extern __thread __u64 tls_mark;
extern __u64 global_mark;
/* The thread IDs of the two tasks, in memory that all processes of a test share. */
extern pid_t *task_tid;

/* Prepare for the tasks, or skip the test if there is no PEBS. */
void need_turns(void);
void start_task(int task, void (*each_turn)(int task));
void spin_and_yield(int task);
bool in_turn(__u64 ip, int task);

/* End the test if a sample, whose record @task has made, has anything of the other task. */
typedef void check_fn(const struct sample *s, int task);
check_fn check_owner;

/* Check the samples in @nr rings, until each task has had enough of them. */
void check_rings(struct ring *rings, int nr, check_fn *check_one);

enum scope {
	CPU,
	IN_CGROUP,
	/* Each task has an event, and the two events take turns on one counter. */
	EACH_TASK,
	/* The two tasks trade their events, which keep running. */
	INHERITED,
};

/* Start two tasks that yield to each other, sample them, and check the samples. */
void sample_switches(struct perf_event_attr *attr, enum scope scope, check_fn *check_one);
/* Clean up after that, once the test's process has ended. */
void leave_scope(enum scope scope);

#endif /* _PERF_EVENTS_TURNS_H */
