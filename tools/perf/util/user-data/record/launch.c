// SPDX-License-Identifier: GPL-2.0
/*
 * An event's chains are fixed when it is opened, but only the dynamic linker
 * knows where a library's variables will be. So run a program under ptrace up
 * to the dynamic linker's hook for debuggers, which comes before any
 * constructor, and stop it there to be asked.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "user-data/program/mappings.h"
#include "user-data/program/pids.h"
#include "user-data/program/target.h"
#include "user-data/record/launch.h"

#define fail(error, ...) user_data_error__set(error, -EIO, -1, __VA_ARGS__)

#define HELD_OPTIONS	(PTRACE_O_EXITKILL | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC)
#define FOLLOW_OPTIONS	(PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | \
			 PTRACE_O_TRACECLONE)
#define SYSCALL_STOP	(SIGTRAP | 0x80)
/* How many interpreters deep the kernel goes. */
#define MAX_SCRIPTS	5

static bool is_executable(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode) && !access(path, X_OK);
}

static bool search_path(const char *command, char *path, size_t size)
{
	const char *dir = getenv("PATH") ?: "/bin:/usr/bin";

	if (strchr(command, '/')) {
		scnprintf(path, size, "%s", command);
		return is_executable(path);
	}

	do {
		int len = strcspn(dir, ":");

		scnprintf(path, size, "%.*s/%s", len ?: 1, len ? dir : ".", command);
		if (is_executable(path))
			return true;
		dir += len;
	} while (*dir++);

	return false;
}

/* The command that runs the script @path, looking through a plain "env". */
static bool read_interpreter(const char *path, char command[256])
{
	char line[256] = "", arg[256] = "";
	FILE *file = fopen(path, "re");
	const char *base;
	bool script;

	if (!file)
		return false;

	script = fgets(line, sizeof(line), file) && sscanf(line, "#!%255s %255s", command, arg) > 0;
	fclose(file);

	base = script ? strrchr(command, '/') : NULL;
	if (base && !strcmp(base, "/env") && arg[0] && arg[0] != '-')
		memcpy(command, arg, sizeof(arg));
	return script;
}

int user_data_launch__find_program(const char *command, char *path, size_t size,
				   struct user_data_error *error)
{
	char interpreter[256];

	for (int i = 0; i <= MAX_SCRIPTS; i++, command = interpreter) {
		if (!search_path(command, path, size))
			return fail(error, "cannot find an executable file '%s'", command);
		if (!read_interpreter(path, interpreter))
			break;
	}
	return 0;
}

static long trace(int request, pid_t pid, unsigned long data)
{
	return ptrace(request, pid, NULL, (void *)data);
}

static pid_t wait_for(pid_t pid, int *status)
{
	pid_t got;

	do {
		got = waitpid(pid, status, __WALL);
	} while (got < 0 && errno == EINTR);

	return got;
}

/* The signal that a stop is holding back from the task, if any. */
static int pending_signal(int status)
{
	return status >> 16 || WSTOPSIG(status) == SYSCALL_STOP ? 0 : WSTOPSIG(status);
}

static int cannot_trace(struct user_data_error *error)
{
	return fail(error, "no permission to trace the program, to ask it about its libraries:\n%s",
		    user_data_pid__ptrace_hint());
}

pid_t user_data_launch__spawn(const char *path, struct user_data_error *error)
{
	pid_t pid = fork();
	int status = 0;

	if (pid < 0)
		return fail(error, "cannot fork: %m");

	if (!pid) {
		/* The output may be perf.data. */
		dup2(STDERR_FILENO, STDOUT_FILENO);
		if (trace(PTRACE_TRACEME, 0, 0))
			_exit(0);
		execl(path, path, NULL);
		_exit(errno);
	}

	while (wait_for(pid, &status) == pid && WIFSTOPPED(status)) {
		if (WSTOPSIG(status) == SIGTRAP) {
			trace(PTRACE_SETOPTIONS, pid, HELD_OPTIONS);
			return pid;
		}
		trace(PTRACE_CONT, pid, 0);
	}

	if (WIFEXITED(status) && !WEXITSTATUS(status))
		return cannot_trace(error);
	return fail(error, "cannot execute %s: %s", path,
		    strerror(WIFEXITED(status) ? WEXITSTATUS(status) : EINTR));
}

int user_data_launch__seize(pid_t workload, struct user_data_error *error)
{
	return trace(PTRACE_SEIZE, workload, FOLLOW_OPTIONS) ? cannot_trace(error) : 0;
}

/* Keep @traced up to date with what @tid has reported. Returns a new task, or 0. */
static pid_t note_event(struct user_data_pids *traced, pid_t tid, int status)
{
	int event = WIFSTOPPED(status) ? status >> 16 : 0;
	unsigned long other = 0;

	if (!WIFSTOPPED(status))
		user_data_pids__remove(traced, tid);

	if (!event || event == PTRACE_EVENT_STOP || ptrace(PTRACE_GETEVENTMSG, tid, NULL, &other))
		return 0;
	if (event != PTRACE_EVENT_EXEC)
		return other;

	/* A thread that executes takes over the id of its leader. */
	if ((pid_t)other != tid)
		user_data_pids__remove(traced, other);
	return 0;
}

/* A task can be let go only while it is stopped, and may fork before it stops. */
static void release_all(struct user_data_pids *traced)
{
	int status;
	pid_t tid;

	for (unsigned int i = traced->nr; i--;) {
		if (trace(PTRACE_INTERRUPT, traced->pids[i], 0))
			user_data_pids__remove(traced, traced->pids[i]);
	}

	while (traced->nr && (tid = wait_for(-1, &status)) > 0) {
		pid_t child = note_event(traced, tid, status);

		if (child && !trace(PTRACE_INTERRUPT, child, 0))
			user_data_pids__add(traced, child);

		if (WIFSTOPPED(status)) {
			trace(PTRACE_DETACH, tid, pending_signal(status));
			user_data_pids__remove(traced, tid);
		}
	}
	user_data_pids__exit(traced);
}

pid_t user_data_launch__await(pid_t workload, const char *path, bool by_name,
			      struct user_data_error *error)
{
	struct user_data_pids traced = { };
	pid_t tid, found = 0;
	int status;

	user_data_pids__add(&traced, workload);
	while (!found && (tid = wait_for(-1, &status)) > 0) {
		pid_t child = note_event(&traced, tid, status);

		if (child)
			user_data_pids__add(&traced, child);

		if (!WIFSTOPPED(status)) {
			if (tid == workload)
				break;
		} else if (status >> 16 == PTRACE_EVENT_EXEC &&
			   (by_name ? user_data_pid__runs_named(tid, path) :
				      user_data_pid__runs(tid, path))) {
			found = tid;
		} else {
			trace(PTRACE_CONT, tid, pending_signal(status));
		}
	}

	user_data_pids__remove(&traced, found);
	release_all(&traced);
	if (!found)
		return fail(error, "the workload ended without running %s", path);

	trace(PTRACE_SETOPTIONS, found, HELD_OPTIONS);
	return found;
}

/* Resume until the stop @awaited, passing other signals on. */
static int run_until(struct user_data_target *target, int request, int awaited)
{
	int status, signal = 0;

	while (!trace(request, target->pid, signal) && wait_for(target->pid, &status) > 0 &&
	       WIFSTOPPED(status) && status >> 16 != PTRACE_EVENT_EXEC) {
		signal = pending_signal(status);
		if (status >> 8 == awaited)
			return 0;
	}

	return fail(&target->error, "%s ended before it had started up",
		    user_data_target__path(target));
}

int user_data_launch__step(struct user_data_target *target)
{
	return run_until(target, PTRACE_SYSCALL, SYSCALL_STOP);
}

/*
 * The breakpoints are instructions that fault rather than trap, HLT and UDF.
 * That leaves the program counter on them, so no register has to be touched.
 */
struct breakpoint {
	u64	addr;
	long	saved;
};

static bool breakpoint__insert(struct breakpoint *bp, struct user_data_target *target)
{
	void *addr = (void *)(unsigned long)bp->addr;
	long word;

	errno = 0;
	word = ptrace(PTRACE_PEEKTEXT, target->pid, addr, NULL);
	if (errno)
		return false;

	bp->saved = word;
	if (target->machine == EM_AARCH64)
		memset(&word, 0, sizeof(u32));
	else
		memset(&word, 0xf4, 1);

	return !ptrace(PTRACE_POKETEXT, target->pid, addr, (void *)word);
}

static void breakpoint__remove(struct breakpoint *bp, struct user_data_target *target)
{
	ptrace(PTRACE_POKETEXT, target->pid, (void *)(unsigned long)bp->addr, (void *)bp->saved);
}

static int find_debug_hook(struct user_data_target *target, u64 *addr)
{
	struct user_data_module linker = { };
	struct user_data_mappings mappings;
	struct user_data_symbol symbol;
	const char *path = NULL;
	int err;

	err = user_data_target__auxv(target, AT_BASE, addr);
	if (err)
		return err;

	user_data_mappings__read(&mappings, target->pid);
	for (size_t i = 0; i < mappings.nr; i++) {
		if (mappings.all[i].start == *addr)
			path = mappings.all[i].name;
	}

	if (!path || user_data_module__open(&linker, path) ||
	    user_data_module__find(&linker, "_dl_debug_state", &symbol))
		err = fail(&target->error,
			   "cannot stop the dynamic linker of %s; use -p or --delay",
			   user_data_target__path(target));
	else
		*addr += symbol.value;

	user_data_module__exit(&linker);
	user_data_mappings__exit(&mappings);
	return err;
}

int user_data_launch__link(struct user_data_target *target)
{
	int fault = target->machine == EM_AARCH64 ? SIGILL : SIGSEGV;
	struct breakpoint hook, entry;
	int err;

	err = user_data_target__linked(target);
	if (err != -EAGAIN)
		return err;

	if (target->machine != EM_AARCH64 && target->machine != EM_X86_64 &&
	    target->machine != EM_386)
		return fail(&target->error,
			    "cannot stop a program for machine %u; use -p or --delay",
			    target->machine);

	/* The second breakpoint makes sure that a trial run never reaches main(). */
	err = find_debug_hook(target, &hook.addr) ?:
	      user_data_target__auxv(target, AT_ENTRY, &entry.addr);
	if (err)
		return err;
	if (!breakpoint__insert(&entry, target))
		return cannot_trace(&target->error);

	/* glibc also calls the hook before it loads anything. */
	for (;;) {
		if (!breakpoint__insert(&hook, target))
			return cannot_trace(&target->error);

		err = run_until(target, PTRACE_CONT, fault);
		if (err)
			return err;

		breakpoint__remove(&hook, target);
		err = user_data_target__linked(target);
		if (err != -EAGAIN)
			break;

		err = run_until(target, PTRACE_SINGLESTEP, SIGTRAP);
		if (err)
			return err;
	}

	breakpoint__remove(&entry, target);
	return err;
}

void user_data_launch__release(pid_t pid, bool doomed)
{
	/* Only while it is a tracee is its pid sure to be its own. */
	if (doomed && !trace(PTRACE_SETOPTIONS, pid, HELD_OPTIONS))
		kill(pid, SIGKILL);
	else
		trace(PTRACE_DETACH, pid, 0);
}

void user_data_launch__kill(pid_t pid)
{
	int status;

	/* Once it has been waited for, its pid may be another process's. */
	if (waitpid(pid, &status, __WALL | WNOHANG))
		return;

	kill(pid, SIGKILL);
	wait_for(pid, &status);
}
