// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Making a command wait for its bindings, so that it has values from main() on. This file
 * decides at which stops a process is bound, and when there is nothing more to wait for.
 *
 * The dynamic linker need not make a system call between being done and main(). But it
 * protects each object that it has relocated, and by then it has loaded all of them.
 */
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "bind/hold.h"
#include "bind/tracer.h"

#define SEIZE_OPTIONS	(PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | \
			 PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE)

/* A runtime gets this many system calls to set itself up, or to load a library. */
#define START_CALLS	4000
/* A wrapper gets this many to start its next process, which gets as many to end. */
#define WRAPPER_CALLS	1000
/* A program that has its values, and no wrapper, gets this many to execute another program. */
#define LAST_CALLS	64
/* All tasks together get this many, of which only so many may be in further threads. */
#define ALL_CALLS	20000
#define THREAD_CALLS	1000
/* Wrappers get this long to start a program of interest, and that this long for LAST_CALLS. */
#define WRAPPER_PATIENCE	(10ULL * NSEC_PER_SEC)
#define LAST_PATIENCE		NSEC_PER_SEC

/**
 * struct held - a thread of the command
 * @tracee: what the tracer knows of it. Only a main thread is ever waited for.
 * @progress: how far its process was when that was last updated
 * @done: it has its values
 * @nr_calls: since it became @done; before that, since its last exec or fork
 */
struct held {
	struct tracee	tracee;
	struct progress	progress;
	bool		done;
	unsigned int	nr_calls;
};

struct hold {
	struct tracer	tracer;
	struct watcher	*watcher;
	enum reach	reach;
	pthread_t	thread;
	pid_t		tid;
	sem_t		seized;
	unsigned int	nr_calls, nr_thread_calls;
};

static bool is_starting(const struct held *held)
{
	return held->progress.not_ready || held->progress.awaits;
}

/* Does @held have its values, with no other process left that could start a program? */
static bool is_last(const struct hold *hold, const struct held *held)
{
	const struct tracee *other;

	list_for_each_entry(other, &hold->tracer.tracees, list) {
		if (other != &held->tracee && other->is_main)
			return false;
	}
	return held->done && !is_starting(held);
}

static void wait_at_most(struct hold *hold, u64 patience)
{
	tracer__set_deadline(&hold->tracer, clock__now() + patience);
}

static void update(struct hold *hold, struct held *held, bool relocating)
{
	held->progress = watcher__update(hold->watcher, held->tracee.tid, relocating);
	if (held->done || held->progress.not_ready ||
	    (!held->progress.has_values && hold->reach != REACH_ITSELF))
		return;

	held->done = true;
	held->nr_calls = 0;
	wait_at_most(hold, is_last(hold, held) ? LAST_PATIENCE : WRAPPER_PATIENCE);
}

/* This and at_event() return why the tracing has to end, or NULL. */
static const char *at_call(struct hold *hold, struct held *held)
{
	const struct tracee *tracee = &held->tracee;
	bool relocating = call__is_relocating(&tracee->call);
	unsigned int limit;

	/* Calls are counted when they are over, since that is the best time to let a task go. */
	if (tracee->call.entering) {
		if (tracee->is_main && (held->progress.not_ready || relocating))
			update(hold, held, relocating);
		return NULL;
	}

	limit = is_last(hold, held) ? LAST_CALLS : is_starting(held) ? START_CALLS : WRAPPER_CALLS;
	hold->nr_thread_calls += !tracee->is_main;
	if (++held->nr_calls > limit || ++hold->nr_calls > ALL_CALLS ||
	    hold->nr_thread_calls > THREAD_CALLS)
		return "the workload has made enough system calls";
	return NULL;
}

static const char *at_event(struct hold *hold, struct held *held)
{
	if (held->tracee.event == PTRACE_EVENT_EXEC) {
		if (held->done)
			wait_at_most(hold, WRAPPER_PATIENCE);
		held->done = false;
		held->nr_calls = 0;
		update(hold, held, false);
		return NULL;
	}

	if (hold->reach == REACH_ITSELF ||
	    (held->tracee.event == PTRACE_EVENT_CLONE && is_last(hold, held)))
		return "the workload has started another task";

	if (!held->done)
		held->nr_calls = 0;
	return NULL;
}

static const char *follow(struct hold *hold)
{
	struct tracee *tracee;

	if (hold->reach != REACH_PROGRAM)
		wait_at_most(hold, WRAPPER_PATIENCE);

	while ((tracee = tracer__next(&hold->tracer))) {
		struct held *held = container_of(tracee, struct held, tracee);
		const char *why = tracee->at_call ? at_call(hold, held) :
				  tracee->event ? at_event(hold, held) : NULL;

		why = why ?: tracer__resume(&hold->tracer, tracee);
		if (why)
			return why;
	}
	return tracer__is_overdue(&hold->tracer) ? "its time is up" : NULL;
}

static void *run(void *arg)
{
	struct hold *hold = arg;
	struct held *held;
	const char *why;
	bool seized;

	/* System calls stop the child only from its first stop on, which must precede its exec. */
	seized = !ptrace(PTRACE_SEIZE, hold->tracer.root, NULL, (void *)SEIZE_OPTIONS) &&
		 !ptrace(PTRACE_INTERRUPT, hold->tracer.root, NULL, NULL);
	if (!seized)
		log__print(USERDATA_LOG_DEBUG, "cannot trace the workload: %m");
	hold->tid = syscall(__NR_gettid);
	sem_post(&hold->seized);

	why = seized ? follow(hold) : NULL;
	if (why)
		log__print(USERDATA_LOG_DEBUG, "the tracing ends, as %s", why);

	list_for_each_entry(held, &hold->tracer.tracees, tracee.list) {
		if (held->progress.not_ready)
			watcher__hurry(hold->watcher, held->tracee.tid);
	}
	tracer__leave(&hold->tracer);
	return NULL;
}

static void delete_hold(struct hold *hold)
{
	tracer__exit(&hold->tracer);
	sem_destroy(&hold->seized);
	free(hold);
}

struct hold *hold__start(struct watcher *watcher, pid_t child, enum reach reach,
			 const struct userdata_session_opts *opts)
{
	struct hold *hold = zalloc(sizeof(*hold));

	if (!hold)
		return NULL;

	hold->tracer.root = child;
	hold->tracer.tracee_size = sizeof(struct held);
	hold->tracer.on_resume = opts->on_resume;
	hold->tracer.arg = opts->arg;
	hold->watcher = watcher;
	hold->reach = reach;
	sem_init(&hold->seized, 0, 0);

	if (tracer__init(&hold->tracer) || thread__start(&hold->thread, run, hold)) {
		delete_hold(hold);
		return NULL;
	}

	while (sem_wait(&hold->seized))
		;
	return hold;
}

void hold__stop(struct hold *hold)
{
	char task[64];

	if (!hold)
		return;

	/* The kernel lets the tracees go only after the thread has become joinable. */
	tracer__interrupt(&hold->tracer);
	snprintf(task, sizeof(task), "/proc/self/task/%d", hold->tid);
	while (!access(task, F_OK))
		usleep(1000);

	pthread_join(hold->thread, NULL);
	delete_hold(hold);
}
