// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * A trial run finds out which libraries a program has. The program is executed, and is killed
 * once it is linked, before any system call of its own has been carried out.
 */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "bind/process.h"
#include "bind/tracer.h"
#include "bind/trial.h"
#include "resolve/link.h"
#include "resolve/pids.h"

/* The linking may take this long, and a program that makes no calls is checked this often. */
#define TRIAL_PATIENCE	(60ULL * NSEC_PER_SEC)
#define TRIAL_TICK	(10 * NSEC_PER_MSEC)

struct trial {
	struct tracer		tracer;
	struct binder		*binder;
	const char		*path;
	const char * const	*argv;
	/* These say how it has failed. */
	int			err;
	bool			denied;
};

/* The child exits with 0 only if it cannot be traced. */
static void __noreturn be_trial(const struct trial *trial, pid_t parent)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	sigset_t trap;

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);

	/* This is the signal that stops it after the exec. */
	sigemptyset(&trap);
	sigaddset(&trap, SIGTRAP);

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent ||
	    ptrace(PTRACE_TRACEME, 0, NULL, NULL) || sigprocmask(SIG_UNBLOCK, &trap, NULL))
		_exit(0);

	execv(trial->path, (char **)trial->argv);
	_exit(1);
}

static bool is_linked(struct trial *trial)
{
	struct program program;
	int err;

	program__init(&program, &trial->binder->files);
	err = program__open_process(&program, trial->tracer.root) ?: program__linked(&program);
	program__exit(&program);
	return err != USERDATA_ERR_NOT_READY;
}

/* @tracee has stopped after its exec. Returns whether it has got as far as being linked. */
static bool run_until_linked(struct trial *trial, struct tracee *tracee)
{
	u64 end = clock__now() + TRIAL_PATIENCE;
	struct tracer *tracer = &trial->tracer;
	bool seemed_linked = false;

	if (tracee->signal != SIGTRAP)
		return false;

	ptrace(PTRACE_SETOPTIONS, tracee->tid, NULL,
	       (void *)(PTRACE_O_EXITKILL | PTRACE_O_TRACESYSGOOD));
	tracee->signal = 0;

	while ((tracee || tracer__is_overdue(tracer)) && clock__now() < end) {
		bool linked = is_linked(trial);

		/* A main() may make no call. But glibc seems linked for a moment as it begins. */
		if (linked && (tracee || seemed_linked))
			return true;
		seemed_linked = linked;

		/* Even now, a program can run code of its own in the resolver of an IFUNC. */
		if (tracee && (call__writes(&tracee->call) || tracer__resume(tracer, tracee)))
			break;

		tracer__set_deadline(tracer, clock__now() + TRIAL_TICK);
		tracee = tracer__next(tracer);
	}
	return false;
}

static void *run(void *arg)
{
	struct trial *trial = arg;
	pid_t parent = getpid(), pid = fork();
	struct tracee *tracee;

	if (pid < 0) {
		trial->err = errno;
		return NULL;
	}
	if (!pid)
		be_trial(trial, parent);

	trial->tracer.root = pid;
	tracee = tracer__next(&trial->tracer);
	if (tracee && run_until_linked(trial, tracee))
		process__examine(pid, trial->binder);

	trial->denied = !child__end(pid) && !tracee;
	tracer__leave(&trial->tracer);
	return NULL;
}

int trial__run(struct binder *binder, const char *path, const char * const *argv,
	       struct userdata_error *error)
{
	struct trial trial = {
		.tracer.tracee_size	= sizeof(struct tracee),
		.binder			= binder,
		.path			= path,
		.argv			= argv,
	};
	pthread_t thread;
	int err;

	/* An audit library runs before anything is linked, and has a say in what is linked. */
	if (*(getenv("LD_AUDIT") ?: ""))
		return 0;

	err = tracer__init(&trial.tracer) ?: thread__start(&thread, run, &trial) ?:
	      pthread_join(thread, NULL) ?: trial.err;
	tracer__exit(&trial.tracer);

	if (err)
		return error__set(error, USERDATA_ERR_SYSTEM, -1, "cannot try out %s: %s", path,
				  strerror(err));
	if (trial.denied)
		return error__set(error, USERDATA_ERR_DENIED, -1,
				  "no permission to trace the program, to ask it about its libraries:\n%s",
				  pid__ptrace_hint());
	return 0;
}
