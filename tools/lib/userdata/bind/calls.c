// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file knows which system calls go differently for a process that is traced:
 *
 * - ptrace() fails, since a task has only one tracer.
 * - An exec does not give the privileges of its file.
 * - Some files in /proc show the tracer, or the stops that it causes.
 * - A signal that is ignored still wakes the task. Most calls then go on unseen,
 *   but those that signal(7) lists fail with EINTR, and a long transfer ends early.
 */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <linux/audit.h>
#include <linux/magic.h>
#include <linux/ptrace.h>
#include <linux/string.h>

#include "bind/calls.h"
#include "bind/command.h"
#include "resolve/pids.h"

enum kind {
	HARMLESS, PROTECT, OPEN, OPENAT, EXECVE, CLONE, CLONE3, EXIT, READ, WRITE,
	/* These depend on no argument, and are as in enum risk. */
	BEFORE, AFTER,
};

/* These are the ABIs that a kernel with user data has, in the order of the columns below. */
static const u32 abis[] = {
	AUDIT_ARCH_X86_64, AUDIT_ARCH_I386, AUDIT_ARCH_AARCH64, AUDIT_ARCH_ARM,
};

/* x32 has the same AUDIT_ARCH_* as x86-64, and numbers of its own from here on. */
#define X32_CALLS	0x40000000
/* A signal ends a read of /dev/zero early. cat(1) reads this much at a time. */
#define LONG_READ	(256 * 1024)

static const struct {
	short		numbers[ARRAY_SIZE(abis)];
	enum kind	kind;
} calls[] = {
	{ {  10, 125, 226, 125 }, PROTECT },	/* mprotect */
	{ {   2,   5,  -1,   5 }, OPEN },	/* open */
	{ { 257, 295,  56, 322 }, OPENAT },	/* openat */
	{ {  59,  11, 221,  11 }, EXECVE },	/* execve */
	{ {  56, 120, 220, 120 }, CLONE },	/* clone */
	{ { 435, 435, 435, 435 }, CLONE3 },	/* clone3 */
	{ {  60,   1,  93,   1 }, EXIT },	/* exit */
	{ { 231, 252,  94, 248 }, EXIT },	/* exit_group */
	{ {   0,   3,  63,   3 }, READ },	/* read */
	{ {   1,   4,  64,   4 }, WRITE },	/* write */
	{ {  44, 369, 206, 290 }, WRITE },	/* sendto */
	{ {  -1,  -1,  -1, 289 }, WRITE },	/* send */
	{ { 101,  26, 117,  26 }, BEFORE },	/* ptrace */

	/* After these, the tracer cannot tell what a path leads to, or what an exec gives. */
	{ { 322, 358, 281, 387 }, BEFORE },	/* execveat */
	{ { 437, 437, 437, 437 }, BEFORE },	/* openat2 */
	{ { 425, 425, 425, 425 }, BEFORE },	/* io_uring_setup */
	{ { 161,  61,  51,  61 }, BEFORE },	/* chroot */
	{ { 272, 310,  97, 337 }, BEFORE },	/* unshare */
	{ { 308, 346, 268, 375 }, BEFORE },	/* setns */
	{ { 126, 185,  91, 185 }, BEFORE },	/* capset */

	/* These send a signal, or prepare for calls that an ignored one cuts short. */
	{ {  62,  37, 129,  37 }, BEFORE },	/* kill */
	{ { 200, 238, 130, 238 }, BEFORE },	/* tkill */
	{ { 234, 270, 131, 268 }, BEFORE },	/* tgkill */
	{ { 129, 178, 138, 178 }, BEFORE },	/* rt_sigqueueinfo */
	{ { 424, 424, 424, 424 }, BEFORE },	/* pidfd_send_signal */
	{ { 213, 254,  -1, 250 }, BEFORE },	/* epoll_create */
	{ { 291, 329,  20, 357 }, BEFORE },	/* epoll_create1 */
	{ { 206, 245,   0, 243 }, BEFORE },	/* io_setup */
	{ {  54, 366, 208, 294 }, BEFORE },	/* setsockopt */

	/* An ignored signal cuts these short. */
	{ { 128, 177, 137, 177 }, AFTER },	/* rt_sigtimedwait */
	{ {  -1, 421,  -1, 421 }, AFTER },	/* rt_sigtimedwait_time64 */
	{ {  65,  -1, 193, 298 }, AFTER },	/* semop */
	{ { 220,  -1, 192, 312 }, AFTER },	/* semtimedop */
	{ {  -1, 420,  -1, 420 }, AFTER },	/* semtimedop_time64 */
	{ {  -1, 117,  -1,  -1 }, AFTER },	/* ipc */
	{ {  -1, 102,  -1,  -1 }, AFTER },	/* socketcall */
	{ {  20, 146,  66, 146 }, AFTER },	/* writev */
	{ {  46, 370, 211, 296 }, AFTER },	/* sendmsg */
	{ { 307, 345, 269, 374 }, AFTER },	/* sendmmsg */
	{ {  40, 187,  71, 187 }, AFTER },	/* sendfile */
	{ {  -1, 239,  -1, 239 }, AFTER },	/* sendfile64 */
	{ { 275, 313,  76, 340 }, AFTER },	/* splice */
};

static enum kind find_kind(u32 arch, u64 number)
{
	for (size_t abi = 0; number < X32_CALLS && abi < ARRAY_SIZE(abis); abi++) {
		if (abis[abi] != arch)
			continue;

		for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
			if (calls[i].numbers[abi] == (int)number)
				return calls[i].kind;
		}
		return HARMLESS;
	}
	return BEFORE;
}

void call__read(struct call *call, pid_t pid)
{
	struct ptrace_syscall_info info = { };

	ptrace(PTRACE_GET_SYSCALL_INFO, pid, (void *)sizeof(info), &info);
	call->entering = info.op == PTRACE_SYSCALL_INFO_ENTRY;
	call->result = info.op == PTRACE_SYSCALL_INFO_EXIT ? info.exit.rval : -1;
	if (!call->entering)
		return;

	call->kind = find_kind(info.arch, info.entry.nr);
	for (size_t i = 0; i < ARRAY_SIZE(call->args); i++)
		call->args[i] = info.entry.args[i];
}

bool call__is_relocating(const struct call *call)
{
	return call->entering && call->kind == PROTECT && call->args[2] == PROT_READ;
}

bool call__is_exit(const struct call *call)
{
	return call->entering && call->kind == EXIT;
}

bool call__writes(const struct call *call)
{
	if (call->entering && (call->kind == OPEN || call->kind == OPENAT))
		return call->args[call->kind == OPEN ? 1 : 2] & (O_ACCMODE | O_CREAT | O_TRUNC);
	return call->entering && call->kind == WRITE;
}

/* Reads up to @size bytes, as far as there are any. */
static bool peek(pid_t pid, u64 addr, void *buf, size_t size)
{
	int mem = pid__open(pid, "mem");
	bool good = mem >= 0 && pread(mem, buf, size, addr) > 0;

	if (mem >= 0)
		close(mem);
	return good;
}

/* Write the path by which the tracer gets to the file that @pid calls @name. */
static void locate(pid_t pid, const char *name, char *path, size_t size)
{
	if (strstarts(name, "/proc/self/"))
		scnprintf(path, size, "/proc/%d/%s", pid, name + strlen("/proc/self/"));
	else if (strstarts(name, "/dev/fd/"))
		scnprintf(path, size, "/proc/%d/%s", pid, name + strlen("/dev/"));
	else
		scnprintf(path, size, "/proc/%d/%s/%s", pid, name[0] == '/' ? "root" : "cwd", name);
}

/* This is also true if it cannot be told. A script has the privileges of its interpreter. */
static bool may_give_privileges(pid_t pid, u64 name_at)
{
	char name[PATH_MAX] = "", path[PATH_MAX + 64], arg[SCRIPT_LINE];
	struct stat st;

	if (!peek(pid, name_at, name, sizeof(name) - 1))
		return true;

	for (int i = 0; i <= MAX_SCRIPTS; i++) {
		locate(pid, name, path, sizeof(path));
		if (stat(path, &st))
			return errno != ENOENT && errno != ENOTDIR;
		if (!S_ISREG(st.st_mode))
			return false;

		if (st.st_mode & (S_ISUID | S_ISGID) || access(path, R_OK) ||
		    getxattr(path, "security.capability", NULL, 0) >= 0)
			return true;
		if (!script__read(path, name, arg))
			return false;
	}
	return true;
}

/* Will the new task be traced too, and see the same files and processes as its parent? */
static bool is_plain_clone(const struct call *call, pid_t pid)
{
	const u64 others = CLONE_UNTRACED | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWUSER;
	u64 flags = call->args[0];

	return (call->kind == CLONE || peek(pid, call->args[0], &flags, sizeof(flags))) &&
	       !(flags & others);
}

/* The kernel writes the text of these files only when they are read. */
static bool may_show_tracer(pid_t pid, int fd)
{
	static const char * const files[] = { "status", "stat", "wchan", "stack", "syscall" };
	char link[64], path[PATH_MAX] = "";
	struct statfs fs;

	snprintf(link, sizeof(link), "/proc/%d/fd/%d", pid, fd);
	if (readlink(link, path, sizeof(path) - 1) < 0)
		return true;

	for (size_t i = 0; path[0] == '/' && i < ARRAY_SIZE(files); i++) {
		if (!strcmp(strrchr(path, '/') + 1, files[i]))
			return statfs(link, &fs) || fs.f_type == PROC_SUPER_MAGIC;
	}
	return false;
}

enum risk call__risk(const struct call *call, pid_t pid)
{
	if (!call->entering) {
		bool opened = (call->kind == OPEN || call->kind == OPENAT) && call->result >= 0;

		return opened && may_show_tracer(pid, call->result) ? RISK_BEFORE : RISK_NONE;
	}

	switch (call->kind) {
	case EXECVE:
		return may_give_privileges(pid, call->args[0]) ? RISK_BEFORE : RISK_NONE;
	case CLONE:
	case CLONE3:
		return is_plain_clone(call, pid) ? RISK_NONE : RISK_BEFORE;
	case READ:
		return call->args[2] > LONG_READ ? RISK_AFTER : RISK_NONE;
	case WRITE:
		return call->args[2] > PIPE_BUF ? RISK_AFTER : RISK_NONE;
	case BEFORE:
		return RISK_BEFORE;
	case AFTER:
		return RISK_AFTER;
	default:
		return RISK_NONE;
	}
}
