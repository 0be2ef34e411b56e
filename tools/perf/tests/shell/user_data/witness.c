// SPDX-License-Identifier: GPL-2.0
/*
 * Prints what a process can find out about whoever runs it. It skips any argument but these:
 *
 *	tracer		its tracer, as seen in a constructor and in main()
 *	parent		the tracer of its parent
 *	traceme		whether it can ask to be traced
 *	attach		whether it can trace its child
 *	ids		its effective user, group and capabilities
 *	epoll, sigwait	whether a signal that it ignores ends such a call
 *	write		how much of a long write such a signal lets through
 *	stops		what it sees of a child that is stopped, continued and killed
 *	inherited	its signals, limits, files and environment
 *	leak		lose some memory
 *	exit N		end with that status
 *	abort		end with that signal
 *
 * If $WITNESS_LOG names a file, each start of the program adds to it.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/epoll.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>

long witness_global;

static void status_line(pid_t pid, const char *key, char line[256])
{
	FILE *file;

	sprintf(line, "/proc/%d/status", pid);
	file = fopen(line, "r");
	while (file && fgets(line, 256, file) && strncmp(line, key, strlen(key)))
		;
	if (file)
		fclose(file);
}

static void show(pid_t pid, const char *key)
{
	char line[256];

	status_line(pid, key, line);
	fputs(line, stdout);
}

static void note_start(const char *text)
{
	int fd = open(getenv("WITNESS_LOG"), O_WRONLY | O_APPEND | O_CREAT, 0600);

	if (write(fd, text, strlen(text)) < 0)
		abort();
	close(fd);
}

static void __attribute__((constructor)) construct(int argc, char **argv)
{
	if (getenv("WITNESS_LOG"))
		note_start("constructor\n");
	if (argc > 1 && !strcmp(argv[1], "tracer"))
		show(getpid(), "TracerPid");
}

/* In a child: once the parent sleeps in its call, send it a signal that it ignores. */
static void disturb_parent(void)
{
	pid_t parent = getppid();
	char line[256];

	/* Not by way of /proc at first, or perf would have gone before the signal is sent. */
	for (int i = 0; i < 10; i++) {
		usleep(20000);
		kill(parent, SIGURG);
	}

	do {
		status_line(parent, "State", line);
	} while (!strstr(line, "sleeping"));
	kill(parent, SIGURG);
}

static void disturbed(const char *call)
{
	static char bytes[1 << 20];
	struct epoll_event event = { .events = EPOLLIN };
	int ends[2], poller = epoll_create1(0);
	sigset_t set;
	long result;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	if (pipe(ends) || sigprocmask(SIG_BLOCK, &set, NULL) ||
	    epoll_ctl(poller, EPOLL_CTL_ADD, ends[0], &event))
		abort();

	if (!fork()) {
		disturb_parent();
		kill(getppid(), SIGUSR1);
		if (!strcmp(call, "epoll"))
			_exit(write(ends[1], "", 1) != 1);

		close(ends[1]);
		while (read(ends[0], bytes, sizeof(bytes)) > 0)
			;
		_exit(0);
	}

	if (!strcmp(call, "epoll"))
		result = epoll_wait(poller, &event, 1, -1);
	else if (!strcmp(call, "sigwait"))
		result = sigwaitinfo(&set, NULL);
	else
		result = write(ends[1], bytes, sizeof(bytes));

	printf("%s: %ld\n", call, result);
	close(ends[1]);
	wait(NULL);
}

static pid_t idle_child(void)
{
	pid_t child = fork();

	while (!child)
		pause();
	return child;
}

static void stops(void)
{
	static const int signals[] = { SIGSTOP, SIGCONT, SIGTERM };
	pid_t child = idle_child();
	int status = -1;

	for (int i = 0; i < 3; i++) {
		kill(child, signals[i]);
		waitpid(child, &status, WUNTRACED | WCONTINUED);
		printf("status: %#x\n", status);
	}
}

static void try_attach(void)
{
	pid_t child = idle_child();

	printf("attach: %ld\n", ptrace(PTRACE_SEIZE, child, NULL, NULL));
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

/* In a child, so that the witness's own parent is not made a tracer. */
static void try_traceme(void)
{
	int status = -1;

	if (!fork())
		_exit(!!ptrace(PTRACE_TRACEME, 0, NULL, NULL));
	wait(&status);
	printf("traceme: %#x\n", status);
}

static void inherited(void)
{
	struct sigaction action;
	struct rlimit files;

	/* sigaction() refuses the signals that libc keeps for its threads, which perf may have. */
	printf("ignored:");
	for (int sig = 1; sig < NSIG; sig++) {
		if (!sigaction(sig, NULL, &action) && action.sa_handler == SIG_IGN)
			printf(" %d", sig);
	}
	putchar('\n');

	show(getpid(), "SigBlk");
	show(getpid(), "ShdPnd");
	show(getpid(), "NoNewPrivs");
	show(getpid(), "Cpus_allowed:");
	getrlimit(RLIMIT_NOFILE, &files);
	printf("files: %ld\n", (long)files.rlim_cur);

	for (int fd = 0; fd < 1024; fd++) {
		char link[32], path[4096] = "";

		sprintf(link, "/proc/self/fd/%d", fd);
		if (readlink(link, path, sizeof(path) - 1) > 0)
			printf("open: %.*s\n", (int)strcspn(path, "["), path);
	}

	/* These two name the perf that was run. */
	for (char **each = environ; *each; each++) {
		if (strncmp(*each, "_=", 2) && strncmp(*each, "PATH=", 5))
			puts(*each);
	}
}

int main(int argc, char **argv)
{
	setvbuf(stdout, NULL, _IONBF, 0);

	for (char **args = argv + 1; *args; args++) {
		const char *word = *args;

		if (!strcmp(word, "tracer")) {
			show(getpid(), "TracerPid");
		} else if (!strcmp(word, "parent")) {
			show(getppid(), "TracerPid");
		} else if (!strcmp(word, "traceme")) {
			try_traceme();
		} else if (!strcmp(word, "attach")) {
			try_attach();
		} else if (!strcmp(word, "ids")) {
			printf("user %d, group %d, ", geteuid(), getegid());
			show(getpid(), "CapEff");
		} else if (!strcmp(word, "stops")) {
			stops();
		} else if (!strcmp(word, "inherited")) {
			inherited();
		} else if (!strcmp(word, "leak")) {
			for (int i = 0; i < 8; i++)
				witness_global = !!strdup(word);
		} else if (!strcmp(word, "exit")) {
			return atoi(args[1]);
		} else if (!strcmp(word, "abort")) {
			abort();
		} else if (!strcmp(word, "epoll") || !strcmp(word, "sigwait") ||
			   !strcmp(word, "write")) {
			disturbed(word);
		}
	}
	return 0;
}
