// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util.h"

void leave(int code, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	printf("# %s", code == KSFT_SKIP ? "SKIP " : "");
	vprintf(fmt, args);
	printf("\n");
	va_end(args);

	fflush(stdout);
	_exit(code);
}

char *map_pages(size_t count)
{
	char *pages = mmap(NULL, count * getpagesize(), PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	check(pages != MAP_FAILED);
	return pages;
}

char *absent_page(void)
{
	static __thread char *page;

	if (!page)
		page = map_pages(1);

	check(!madvise(page, getpagesize(), MADV_DONTNEED));
	return page;
}

static bool read_line(const char *path, char *line, size_t size)
{
	FILE *file = fopen(path, "r");
	bool ok = file && fgets(line, size, file);

	if (file)
		fclose(file);

	return ok;
}

unsigned long proc_stat(pid_t pid, int nr)
{
	char path[32], line[1024], *at;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	if (!read_line(path, line, sizeof(line)))
		return 0;

	/* The second column, the name, can hold spaces. */
	for (at = strrchr(line, ')'); nr > 2; nr--)
		at = strchr(at + 1, ' ');

	return strtoul(at, NULL, 10);
}

long read_number(const char *path)
{
	char line[32];

	return read_line(path, line, sizeof(line)) ? atol(line) : LONG_MIN;
}

void write_text(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	if (!file || fputs(text, file) < 0 || fclose(file))
		fail("%s: %m", path);
}

void write_number(const char *path, long number)
{
	char text[32];

	snprintf(text, sizeof(text), "%ld\n", number);
	write_text(path, text);
}

unsigned long env_number(const char *name, unsigned long otherwise)
{
	const char *text = getenv(name);
	unsigned long number;
	char *end;

	if (!text || !*text)
		return otherwise;

	number = strtoul(text, &end, strpbrk(text, "xX") ? 16 : 10);
	if (end == text || end[strspn(end, " \t\r\n")] || strchr(text, '-'))
		fail("%s=%s is not a whole number", name, text);

	return number;
}

void use_tracepoint(struct perf_event_attr *attr, const char *name)
{
	char path[PATH_MAX];
	long id;

	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/%s/id", name);
	id = read_number(path);
	if (id < 0)
		skip("cannot read %s", path);

	attr->type = PERF_TYPE_TRACEPOINT;
	attr->config = id;
	attr->sample_period = 1;
}

void use_kprobe(struct perf_event_attr *attr, const char *function)
{
	long type = read_number("/sys/bus/event_source/devices/kprobe/type");

	if (type < 0)
		skip("needs kprobe events");

	attr->type = type;
	attr->kprobe_func = (unsigned long)function;
	attr->sample_period = 1;
}

void need_root(void)
{
	if (geteuid())
		skip("needs root");
}

void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		skip("needs CPU %d", cpu);
}

double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

pid_t fork_child(void)
{
	pid_t pid;

	fflush(stdout);
	pid = fork();
	check(pid >= 0);
	if (!pid)
		prctl(PR_SET_PDEATHSIG, SIGKILL);

	return pid;
}

pid_t fork_stopped(void)
{
	pid_t pid = fork_child();

	if (pid)
		check(waitpid(pid, NULL, WUNTRACED) == pid);
	else
		raise(SIGSTOP);

	return pid;
}

void finish_child(pid_t pid)
{
	int status;

	kill(pid, SIGCONT);
	check(waitpid(pid, &status, 0) == pid);
	if (WIFEXITED(status) && WEXITSTATUS(status) == KSFT_SKIP)
		_exit(KSFT_SKIP);
	if (status)
		fail("a child ended with status %#x", status);
}

void kill_child(pid_t pid)
{
	check(!kill(pid, SIGKILL) && waitpid(pid, NULL, 0) == pid);
}

char *sibling_program(const char *name)
{
	char self[PATH_MAX], *path;

	check(realpath("/proc/self/exe", self));
	check(asprintf(&path, "%s/%s", dirname(self), name) > 0);
	if (access(path, X_OK))
		skip("%s was not built", name);

	return path;
}
