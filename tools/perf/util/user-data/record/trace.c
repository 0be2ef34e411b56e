// SPDX-License-Identifier: GPL-2.0
/*
 * Making a workload wait for its bindings, so that it has values from main() on.
 *
 * It is traced from system call to system call while it starts up. There is no
 * breakpoint and no single step, and no stop is ever reaped, so nothing is left
 * to undo: if the tracing thread ends, or perf is killed, each task just runs on,
 * with any signal that it was stopped for.
 *
 * The dynamic linker need not make a system call between being done and main().
 * But it protects each object that it has relocated, by when it has loaded all.
 */
#include <errno.h>
#include <limits.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <linux/audit.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/ptrace.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/time-utils.h"
#include "user-data/record/process.h"
#include "user-data/record/trace.h"
#include "user-data/record/wait.h"
#include "user-data/record/watch.h"

#define OPTIONS		(PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD)
#define FOLLOW		(PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE)
#define SYSCALL_STOP	(SIGTRAP | 0x80)

/* How many system calls a runtime is given to set itself up, or a library to be loaded. */
#define MAX_CALLS	4000
/* How many a program that has its values is given to execute itself again. */
#define LAST_CALLS	64
/* A program that waits this long in one is no longer starting up. */
#define LONG_CALL	(100 * NSEC_PER_MSEC)
/* Wrappers are let go when they have started nothing of interest for this long. */
#define PATIENCE	(10 * NSEC_PER_SEC)

/**
 * struct starter - a process that is being followed through its system calls
 * @list: in the trace
 * @pid: its id
 * @calls: how many more
 * @entered: when it was let into the last one
 * @state: from the last look at it
 * @done: it has its values, and is to be let go after @calls
 */
struct starter {
	struct list_head		list;
	pid_t				pid;
	unsigned int			calls;
	u64				entered;
	struct user_data_process	state;
	bool				done;
};

struct user_data_trace {
	struct user_data_watch	*watch;
	struct user_data_waits	*waits;
	pid_t			workload;
	enum user_data_reach	reach;
	pthread_t		thread;
	pid_t			tid;
	sem_t			seized;
	bool			stop;
	u64			deadline;
	struct list_head	starters;
};

static long request(int what, pid_t pid, unsigned long addr, unsigned long data)
{
	return ptrace(what, pid, (void *)addr, (void *)data);
}

static int options(const struct user_data_trace *trace)
{
	return OPTIONS | (trace->reach == USER_DATA_REACH_ITSELF ? 0 : FOLLOW);
}

static bool is_relocating(const struct ptrace_syscall_info *call)
{
	u64 mprotect = call->arch == AUDIT_ARCH_X86_64 ? 10 :
		       call->arch == AUDIT_ARCH_AARCH64 ? 226 : 125;

	return call->entry.nr == mprotect && call->entry.args[2] == PROT_READ;
}

static struct starter *find_starter(struct user_data_trace *trace, pid_t pid)
{
	struct starter *starter;

	list_for_each_entry(starter, &trace->starters, list) {
		if (starter->pid == pid)
			return starter;
	}
	return NULL;
}

static void forget(struct starter *starter)
{
	if (starter)
		list_del(&starter->list);
	free(starter);
}

static void look(struct user_data_trace *trace, struct starter *starter, bool relocating)
{
	const struct user_data_process *state = &starter->state;

	user_data_watch__look(trace->watch, starter->pid, relocating, &starter->state);
	if (state->pending)
		return;

	/* What it forks has its binding, and what they execute can be left to the watcher. */
	if (!starter->done && (state->has_values || trace->reach == USER_DATA_REACH_ITSELF)) {
		starter->done = true;
		trace->deadline = rdclock() + PATIENCE;
		request(PTRACE_SETOPTIONS, starter->pid, 0, OPTIONS);
	}

	if (!state->awaits)
		starter->calls = min(starter->calls, starter->done ? LAST_CALLS : 0U);
}

static struct starter *at_exec(struct user_data_trace *trace, pid_t pid)
{
	struct starter *starter = zalloc(sizeof(*starter));

	forget(find_starter(trace, pid));
	if (!starter)
		return NULL;

	starter->pid = pid;
	starter->calls = MAX_CALLS;
	starter->entered = rdclock();
	list_add(&starter->list, &trace->starters);

	request(PTRACE_SETOPTIONS, pid, 0, options(trace));
	look(trace, starter, false);
	return starter;
}

static void at_syscall(struct user_data_trace *trace, struct starter *starter)
{
	struct ptrace_syscall_info call = { };

	request(PTRACE_GET_SYSCALL_INFO, starter->pid, sizeof(call), (unsigned long)&call);
	if (call.op != PTRACE_SYSCALL_INFO_ENTRY) {
		if (starter->done && !starter->state.pending && !starter->state.awaits &&
		    rdclock() - starter->entered > LONG_CALL)
			starter->calls = 0;
		return;
	}

	starter->calls--;
	if (starter->state.pending || is_relocating(&call))
		look(trace, starter, is_relocating(&call));
	starter->entered = rdclock();
}

static bool is_group_stop(int status)
{
	return status >> 8 == PTRACE_EVENT_STOP && (status & 0xff) != SIGTRAP;
}

/* @status is a signal, and above that any PTRACE_EVENT_*. */
static void at_stop(struct user_data_trace *trace, pid_t pid, int status)
{
	int how = PTRACE_CONT, signal = status >> 8 || status == SYSCALL_STOP ? 0 : status;
	struct starter *starter;

	starter = status >> 8 == PTRACE_EVENT_EXEC ? at_exec(trace, pid) : find_starter(trace, pid);
	if (starter && status == SYSCALL_STOP)
		at_syscall(trace, starter);

	if (is_group_stop(status)) {
		how = PTRACE_LISTEN;
	} else if (starter && starter->calls) {
		how = PTRACE_SYSCALL;
	} else if (starter) {
		how = starter->done ? PTRACE_DETACH : PTRACE_CONT;
		forget(starter);
	}

	if (how != PTRACE_LISTEN)
		user_data_waits__excuse(trace->waits, pid);
	request(how, pid, 0, signal);
}

static bool has_ended(const siginfo_t *info)
{
	return info->si_pid && (info->si_code == CLD_EXITED || info->si_code == CLD_KILLED ||
				info->si_code == CLD_DUMPED);
}

/* Only here can user_data_trace__stop() interrupt the thread. */
static int wait_for_tracee(siginfo_t *info)
{
	sigset_t wakeup;
	int err = 0;

	sigemptyset(&wakeup);
	sigaddset(&wakeup, SIGRTMIN);

	pthread_sigmask(SIG_UNBLOCK, &wakeup, NULL);
	if (waitid(P_ALL, 0, info, WEXITED | WSTOPPED | WNOWAIT | __WALL | __WNOTHREAD))
		err = errno;
	pthread_sigmask(SIG_BLOCK, &wakeup, NULL);
	return err;
}

static void *run(void *arg)
{
	struct user_data_trace *trace = arg;
	int err = request(PTRACE_SEIZE, trace->workload, 0, options(trace)) ? errno : 0;
	siginfo_t info;

	if (err)
		pr_debug("user data: cannot trace the workload: %m\n");
	trace->tid = syscall(__NR_gettid);
	sem_post(&trace->seized);

	while ((!err || err == EINTR) && !__atomic_load_n(&trace->stop, __ATOMIC_RELAXED)) {
		err = wait_for_tracee(&info);
		if (err)
			continue;

		/* The workload's status is for perf's main thread. */
		if (rdclock() > trace->deadline ||
		    (has_ended(&info) && info.si_pid == trace->workload))
			break;

		if (has_ended(&info)) {
			forget(find_starter(trace, info.si_pid));
			waitpid(info.si_pid, NULL, __WALL | __WNOTHREAD);
		} else {
			at_stop(trace, info.si_pid, info.si_status);
		}
	}

	while (!list_empty(&trace->starters))
		forget(list_first_entry(&trace->starters, struct starter, list));
	return NULL;
}

static pid_t filtered_child;
static struct sigaction filtered_action;

/* perf record takes any SIGCHLD for the end of its workload. */
static void filter_sigchld(int signal)
{
	siginfo_t info = { };
	int saved = errno;

	if (!waitid(P_PID, filtered_child, &info, WEXITED | WNOHANG | WNOWAIT) && has_ended(&info))
		filtered_action.sa_handler(signal);
	errno = saved;
}

static void ignore_signal(int signal __maybe_unused)
{
}

struct user_data_trace *user_data_trace__start(struct user_data_watch *watch,
					       struct user_data_waits *waits, pid_t workload,
					       enum user_data_reach reach)
{
	struct sigaction filter = {
		.sa_handler	= filter_sigchld,
		.sa_flags	= SA_NOCLDSTOP | SA_RESTART,
	};
	struct user_data_trace *trace = zalloc(sizeof(*trace));

	if (!trace)
		return NULL;

	trace->watch = watch;
	trace->waits = waits;
	trace->workload = workload;
	trace->reach = reach;
	trace->deadline = reach == USER_DATA_REACH_PROGRAM ? ULLONG_MAX : rdclock() + PATIENCE;
	INIT_LIST_HEAD(&trace->starters);
	sem_init(&trace->seized, 0, 0);

	/* For good, since a signal from a tracee can be delivered after the tracing is over. */
	filtered_child = workload;
	sigaction(SIGCHLD, NULL, &filtered_action);
	if (filtered_action.sa_handler != SIG_DFL && filtered_action.sa_handler != SIG_IGN)
		sigaction(SIGCHLD, &filter, NULL);
	sigaction(SIGRTMIN, &(struct sigaction) { .sa_handler = ignore_signal }, NULL);

	if (user_data__start_thread(&trace->thread, run, trace)) {
		sem_destroy(&trace->seized);
		free(trace);
		return NULL;
	}

	while (sem_wait(&trace->seized))
		;
	return trace;
}

void user_data_trace__stop(struct user_data_trace *trace)
{
	char task[64];

	if (!trace)
		return;

	__atomic_store_n(&trace->stop, true, __ATOMIC_RELAXED);

	/* Not only until it can be joined: its tracees are let go after that. */
	snprintf(task, sizeof(task), "/proc/self/task/%d", trace->tid);
	while (!access(task, F_OK)) {
		pthread_kill(trace->thread, SIGRTMIN);
		usleep(1000);
	}

	pthread_join(trace->thread, NULL);
	sem_destroy(&trace->seized);
	free(trace);
}
