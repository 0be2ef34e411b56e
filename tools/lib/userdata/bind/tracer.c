// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Tracing a process in such a way that it cannot tell. Both a trial run and the holding of a
 * command are built on this.
 *
 * All processes of a command are traced, or none is, since each could ask about any other.
 * Before the first system call that calls.c takes for a risk, the tracing thread has to end.
 * That lets all tracees go at once, and for good.
 *
 * There is no breakpoint and no single step, and no stop is ever reaped. So nothing is left
 * to undo, even if the tracer is killed: each task runs on, with any signal that it had
 * stopped for.
 *
 * waitid() has no timeout, and only a signal handler could interrupt it. So the thread has
 * one more child, which exits when a timer expires.
 */
#include <errno.h>
#include <signal.h>
#include <unistd.h>
#include <sys/ptrace.h>
#include <sys/timerfd.h>
#include <sys/wait.h>

#include "bind/tracer.h"
#include "resolve/pids.h"

#define SYSCALL_STOP	(SIGTRAP | 0x80)
#define ANY_CHANGE	(WEXITED | WSTOPPED | WNOWAIT | __WALL | __WNOTHREAD)
/* Before it leaves, the tracer waits this long for the running tasks to make a call. */
#define SETTLING	(10 * NSEC_PER_MSEC)

int tracer__init(struct tracer *tracer)
{
	INIT_LIST_HEAD(&tracer->tracees);
	tracer->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	return tracer->timer < 0 ? errno : 0;
}

void tracer__exit(struct tracer *tracer)
{
	if (tracer->timer >= 0)
		close(tracer->timer);
}

static void set_timer(struct tracer *tracer, u64 when)
{
	struct itimerspec spec = { .it_value = { when / NSEC_PER_SEC, when % NSEC_PER_SEC } };

	timerfd_settime(tracer->timer, TFD_TIMER_ABSTIME, &spec, NULL);
}

/* If a new deadline overwrites this timer, tracer__next() sees the flag before it waits. */
void tracer__interrupt(struct tracer *tracer)
{
	__atomic_store_n(&tracer->interrupted, true, __ATOMIC_SEQ_CST);
	set_timer(tracer, clock__now());
}

void tracer__set_deadline(struct tracer *tracer, u64 deadline)
{
	tracer->deadline = deadline;
	set_timer(tracer, deadline);
}

bool tracer__is_overdue(const struct tracer *tracer)
{
	return tracer->deadline && clock__now() >= tracer->deadline;
}

static void end_alarm(struct tracer *tracer)
{
	if (tracer->alarm > 0)
		child__end(tracer->alarm);
	tracer->alarm = 0;
}

static struct tracee *get_tracee(struct tracer *tracer, pid_t tid)
{
	struct tracee *tracee;

	list_for_each_entry(tracee, &tracer->tracees, list) {
		if (tracee->tid == tid)
			return tracee;
	}

	tracee = zalloc(tracer->tracee_size);
	if (tracee) {
		tracee->tid = tid;
		tracee->is_main = pid__process(tid) == tid;
		list_add(&tracee->list, &tracer->tracees);
	}
	return tracee;
}

static void forget(struct tracee *tracee)
{
	list_del(&tracee->list);
	free(tracee);
}

static bool has_ended(const siginfo_t *info)
{
	return info->si_pid && (info->si_code == CLD_EXITED || info->si_code == CLD_KILLED ||
				info->si_code == CLD_DUMPED);
}

/* @status has a signal in its low byte, and any PTRACE_EVENT_* above that. */
static void read_stop(struct tracee *tracee, int status)
{
	int signal = status & 0xff, event = status >> 8;

	tracee->at_call = signal == SYSCALL_STOP;
	tracee->event = event == PTRACE_EVENT_STOP ? 0 : event;
	tracee->signal = tracee->at_call || (event && signal == SIGTRAP) ? 0 : signal;
	call__read(&tracee->call, tracee->tid);
}

struct tracee *tracer__next(struct tracer *tracer)
{
	while (!__atomic_load_n(&tracer->interrupted, __ATOMIC_SEQ_CST) &&
	       !tracer__is_overdue(tracer)) {
		struct tracee *tracee;
		siginfo_t info;

		tracer->alarm = tracer->alarm ?: child__start_idle(tracer->timer);
		if (tracer->alarm < 0 || waitid(P_ALL, 0, &info, ANY_CHANGE))
			break;

		if (info.si_pid == tracer->alarm) {
			end_alarm(tracer);
			continue;
		}

		tracee = get_tracee(tracer, info.si_pid);
		if (!tracee || (has_ended(&info) && tracee->tid == tracer->root))
			break;

		if (!has_ended(&info)) {
			read_stop(tracee, info.si_status);
			return tracee;
		}

		forget(tracee);
		waitpid(info.si_pid, NULL, __WALL | __WNOTHREAD);
	}
	return NULL;
}

static void announce(struct tracer *tracer, const struct tracee *tracee)
{
	if (tracer->on_resume)
		tracer->on_resume(tracee->tid, tracer->arg);
}

static void run_to_next_stop(struct tracer *tracer, struct tracee *tracee)
{
	tracee->in_call = tracee->call.entering || tracee->event;
	announce(tracer, tracee);
	ptrace(PTRACE_SYSCALL, tracee->tid, NULL, (void *)(long)tracee->signal);
}

const char *tracer__resume(struct tracer *tracer, struct tracee *tracee)
{
	if (tracee->signal && tracee->signal != SIGCHLD)
		return "a process has a signal";
	if (call__risk(&tracee->call, tracee->tid) != RISK_NONE)
		return "a process could notice it";

	run_to_next_stop(tracer, tracee);
	return NULL;
}

/*
 * A task that is let go while it is stopped before a call enters that call as if it had a
 * signal, and so may get EINTR. Returns whether @tracee is past that danger, which it is
 * inside a call, and in a stop that it can be let go from.
 */
static bool settle(struct tracer *tracer, struct tracee *tracee)
{
	siginfo_t info = { };

	if (waitid(P_PID, tracee->tid, &info, ANY_CHANGE | WNOHANG) || has_ended(&info))
		return true;
	if (!info.si_pid)
		return tracee->in_call;

	/* An exit has to wait, or its SIGCHLD could cut short a call of the parent. */
	read_stop(tracee, info.si_status);
	if (tracee->call.entering && !call__is_exit(&tracee->call) &&
	    call__risk(&tracee->call, tracee->tid) != RISK_BEFORE)
		run_to_next_stop(tracer, tracee);
	else
		announce(tracer, tracee);
	return true;
}

void tracer__leave(struct tracer *tracer)
{
	struct tracee *tracee, *next;
	u64 end;

	end_alarm(tracer);

	/* A task that makes no call during SETTLING is unlikely to make one just afterwards. */
	end = clock__now() + SETTLING;
	list_for_each_entry(tracee, &tracer->tracees, list) {
		while (!settle(tracer, tracee) && clock__now() < end)
			usleep(200);
	}

	list_for_each_entry_safe(tracee, next, &tracer->tracees, list) {
		settle(tracer, tracee);
		forget(tracee);
	}
}
