// SPDX-License-Identifier: GPL-2.0
/*
 * A program, as a file or as a process.
 *
 * A process can execute another program at any moment. Its /proc/PID/mem is
 * opened first and names one address space: once that is gone, reads fail, and
 * so does a bind, whatever else /proc has said meanwhile.
 */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "user-data/program/pids.h"
#include "user-data/program/target.h"

#define fail user_data_target__fail
#define refuse user_data_target__refuse

void user_data_target__init(struct user_data_target *target, struct user_data_files *files)
{
	*target = (struct user_data_target) { .files = files, .mem = -1, .word = sizeof(long) };
}

struct user_data_module *user_data_target__add_module(struct user_data_target *target,
						      const char *path)
{
	struct user_data_module **modules, *module;

	modules = realloc(target->modules, (target->nr_modules + 1) * sizeof(*modules));
	if (!modules)
		return NULL;
	target->modules = modules;

	module = zalloc(sizeof(*module));
	if (!module)
		return NULL;

	module->files = target->files;
	module->path = strdup(path);
	if (!module->path) {
		free(module);
		return NULL;
	}

	modules[target->nr_modules++] = module;
	return module;
}

static void delete_module(struct user_data_module *module)
{
	if (module)
		user_data_module__exit(module);
	free(module);
}

void user_data_target__drop_modules(struct user_data_target *target, unsigned int keep)
{
	while (target->nr_modules > keep)
		delete_module(target->modules[--target->nr_modules]);
}

void user_data_target__exit(struct user_data_target *target)
{
	user_data_target__drop_modules(target, 0);
	delete_module(target->linker);
	free(target->modules);
	if (target->mem >= 0)
		close(target->mem);
}

int user_data_target__open_file(struct user_data_target *target, const char *path,
				const char *source)
{
	struct user_data_module *exe = user_data_target__add_module(target, path);
	int err;

	/* The plain path is better where it is the same file: debug files are found by it. */
	if (source != path && user_data__same_file(path, source))
		source = path;

	err = exe ? user_data_module__open(exe, source) : -ENOMEM;
	if (err == -ENOEXEC)
		return refuse(target, "%s is not an ELF file; name the program with %s",
			      path, "--user-data-exe");
	if (target->pid && (err == -ENOENT || err == -ESRCH || err == -ESTALE))
		return user_data_target__cannot_read(target, ESRCH);
	if (err)
		return refuse(target, "cannot open %s: %s", path, strerror(-err));

	target->machine = exe->file->machine;
	target->word = exe->file->word;
	return 0;
}

int user_data_target__open_module(struct user_data_target *target,
				  const struct user_data_module *module)
{
	struct user_data_module *exe = user_data_target__add_module(target, module->path);

	if (exe)
		exe->source = strdup(module->source);
	if (!exe || !exe->source)
		return refuse(target, "out of memory");

	exe->file = module->file;
	target->machine = exe->file->machine;
	target->word = exe->file->word;
	return 0;
}

void user_data_target__note(struct user_data_target *target, const char *fmt, ...)
{
	char *note = target->note.msg;
	size_t len = strlen(note);
	va_list args;

	if (len)
		len += scnprintf(note + len, sizeof(target->note.msg) - len, "\n");

	va_start(args, fmt);
	vsnprintf(note + len, sizeof(target->note.msg) - len, fmt, args);
	va_end(args);
}

int user_data_target__cannot_read(struct user_data_target *target, int err)
{
	if (err == EACCES || err == EPERM)
		return refuse(target, "no permission to read process %d: %s",
			      target->pid, user_data_pid__ptrace_hint());

	if (err == ENOENT || err == ESRCH)
		return fail(target, USER_DATA_GONE, "no process %d is running a program",
			    target->pid);

	return refuse(target, "cannot read process %d: %s", target->pid, strerror(err));
}

static int open_thread(struct user_data_target *target, pid_t tid)
{
	char link[64], path[PATH_MAX] = "";

	if (target->mem >= 0)
		close(target->mem);
	user_data_target__drop_modules(target, 0);

	target->pid = tid;
	target->mem = user_data_pid__open(tid, "mem");
	target->mem_errno = errno;

	snprintf(link, sizeof(link), "/proc/%d/exe", tid);
	if (readlink(link, path, sizeof(path) - 1) < 0)
		return user_data_target__cannot_read(target, errno);
	return user_data_target__open_file(target, path, link);
}

int user_data_target__open_process(struct user_data_target *target, pid_t pid)
{
	struct user_data_pids threads;
	int err = open_thread(target, pid);

	if (err != USER_DATA_GONE)
		return err;

	/* Once the main thread has exited, only the others lead to the address space. */
	user_data_pids__read_threads(&threads, pid);
	for (unsigned int i = 0; err == USER_DATA_GONE && i < threads.nr; i++)
		err = open_thread(target, threads.pids[i]);

	user_data_pids__exit(&threads);
	return err;
}

static int needs_process(struct user_data_target *target)
{
	return fail(target, USER_DATA_NEEDS_PROCESS, "this needs a running %s",
		    user_data_target__path(target));
}

int user_data_target__read(struct user_data_target *target, u64 addr, void *buf, size_t size)
{
	ssize_t got;

	if (!target->pid)
		return needs_process(target);
	if (target->mem < 0)
		return user_data_target__cannot_read(target, target->mem_errno);

	got = pread(target->mem, buf, size, addr);
	if (!got)
		return user_data_target__cannot_read(target, ESRCH);
	if (got != (ssize_t)size)
		return fail(target, USER_DATA_NOT_READY, "cannot read process %d at %#" PRIx64,
			    target->pid, addr);
	return 0;
}

static u64 word_at(const void *buf, size_t size)
{
	u32 narrow;
	u64 wide;

	if (size == sizeof(narrow)) {
		memcpy(&narrow, buf, sizeof(narrow));
		return narrow;
	}

	memcpy(&wide, buf, sizeof(wide));
	return wide;
}

/* A read that fails gives zeros. */
int user_data_target__read_words(struct user_data_target *target, u64 addr, u64 *words, size_t nr)
{
	int err = user_data_target__read(target, addr, words, nr * target->word);

	while (nr--)
		words[nr] = err ? 0 : word_at((char *)words + nr * target->word, target->word);
	return err;
}

int user_data_target__auxv(struct user_data_target *target, u64 type, u64 *value)
{
	ssize_t size, entry = 2 * target->word;
	char buf[1024];
	int fd;

	*value = 0;
	if (!target->pid)
		return needs_process(target);

	fd = user_data_pid__open(target->pid, "auxv");
	if (fd < 0)
		return user_data_target__cannot_read(target, errno);

	size = read(fd, buf, sizeof(buf));
	close(fd);

	if (size < entry || !word_at(buf, target->word)) {
		target->linking = true;
		return fail(target, USER_DATA_NOT_READY, "process %d is still starting",
			    target->pid);
	}

	for (ssize_t at = 0; at + entry <= size; at += entry) {
		if (word_at(buf + at, target->word) == type)
			*value = word_at(buf + at + target->word, target->word);
	}
	return 0;
}

int user_data_target__exe_bias(struct user_data_target *target, u64 *bias)
{
	int err = user_data_target__auxv(target, AT_ENTRY, bias);

	*bias -= (target->linker ?: target->modules[0])->file->entry;
	return err;
}

void user_data_target__watch(struct user_data_target *target, u64 addr, u8 size, u64 value)
{
	struct user_data_watches *watches = &target->watches;

	for (unsigned int i = 0; i < watches->nr; i++) {
		if (watches->words[i].addr == addr && watches->words[i].value == value)
			return;
	}

	if (watches->nr == ARRAY_SIZE(watches->words)) {
		watches->anything = true;
		return;
	}

	watches->words[watches->nr].addr = addr;
	watches->words[watches->nr].size = size;
	watches->words[watches->nr++].value = value;
}

bool user_data_watches__changed(const struct user_data_watches *watches, pid_t pid)
{
	int mem = watches->anything ? -1 : user_data_pid__open(pid, "mem");
	bool changed = mem < 0;
	char buf[sizeof(u64)];

	for (unsigned int i = 0; !changed && i < watches->nr; i++) {
		ssize_t size = watches->words[i].size;

		changed = pread(mem, buf, size, watches->words[i].addr) != size ||
			  word_at(buf, size) != watches->words[i].value;
	}

	if (mem >= 0)
		close(mem);
	return changed;
}
