// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* The library's own threads and child processes, which must not disturb the caller. */
#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "bind/task.h"

u64 clock__now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* A new task inherits the mask, so there is no moment at which it could take a signal. */
static void block_signals(sigset_t *old)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, old);
}

struct thread_start {
	void	*(*run)(void *arg);
	void	*arg;
	sem_t	started;
};

static void *enter_thread(void *arg)
{
	struct thread_start *start = arg, copy = *start;

	/* The caller can enter a mount namespace only while no thread shares its directories. */
	unshare(CLONE_FS);
	sem_post(&start->started);
	return copy.run(copy.arg);
}

int thread__start(pthread_t *thread, void *(*run)(void *arg), void *arg)
{
	struct thread_start start = { .run = run, .arg = arg };
	sigset_t old;
	int err;

	sem_init(&start.started, 0, 0);
	block_signals(&old);

	err = pthread_create(thread, NULL, enter_thread, &start);
	while (!err && sem_wait(&start.started))
		;

	pthread_sigmask(SIG_SETMASK, &old, NULL);
	sem_destroy(&start.started);
	return err;
}

struct idle_start {
	pid_t		parent;
	struct pollfd	until;
};

static int be_idle(void *arg)
{
	struct idle_start *start = arg;

	if (!prctl(PR_SET_PDEATHSIG, SIGKILL) && getppid() == start->parent)
		poll(&start->until, 1, -1);
	return 0;
}

pid_t child__start_idle(int fd)
{
	struct idle_start start = { getpid(), { .fd = fd, .events = POLLIN } };
	char stack[32 * 1024] __aligned(16);
	sigset_t old;
	pid_t pid;

	/* With copies of the caller's descriptors, the child would keep pipes and sockets open. */
	block_signals(&old);
	pid = clone(be_idle, stack + sizeof(stack), CLONE_FILES, &start);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return pid;
}

int child__end(pid_t pid)
{
	int status = 0;

	kill(pid, SIGKILL);
	while (waitpid(pid, &status, __WALL) < 0 ? errno == EINTR : WIFSTOPPED(status))
		;
	return status;
}
