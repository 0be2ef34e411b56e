// SPDX-License-Identifier: GPL-2.0
/*
 * A program and its libraries. Which libraries those are, and where, is read
 * from the dynamic linker of a process and never worked out from DT_NEEDED.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/symbol.h"
#include "user-data/program/mappings.h"
#include "user-data/program/pids.h"
#include "user-data/program/target.h"

#define fail user_data_target__fail

/* The list is in memory that the process can corrupt into a loop. */
#define MAX_MODULES	8192

static struct user_data_module *add_module(struct user_data_target *target, const char *path)
{
	struct user_data_module **modules, *module;

	modules = realloc(target->modules, (target->nr_modules + 1) * sizeof(*modules));
	if (!modules)
		return NULL;
	target->modules = modules;

	module = zalloc(sizeof(*module));
	if (!module)
		return NULL;

	module->path = strdup(path);
	if (!module->path) {
		free(module);
		return NULL;
	}

	modules[target->nr_modules++] = module;
	return module;
}

/*
 * @mapped is a name under /proc for what the process has mapped, even if that
 * is in a container or has been replaced. The plain path is better where it is
 * the same file, because debug files are found by it.
 */
static int open_module(struct user_data_module *module, const char *mapped)
{
	return user_data_module__open(module, user_data__same_file(module->path, mapped) ?
					      module->path : mapped);
}

static int cannot_read(struct user_data_target *target, int err)
{
	if (err == EACCES || err == EPERM)
		return fail(target, -EACCES, "no permission to read process %d: %s",
			    target->pid, user_data_pid__ptrace_hint());

	if (err == ENOENT || err == ESRCH)
		return fail(target, -EIO, "no process %d is running a program", target->pid);

	return fail(target, -EIO, "cannot read process %d: %s", target->pid, strerror(err));
}

int user_data_target__init(struct user_data_target *target, pid_t pid, const char *file)
{
	char link[64], path[PATH_MAX] = "";
	struct user_data_module *exe;
	int err;

	*target = (struct user_data_target) { .pid = pid, .mem = -1, .word = sizeof(long) };
	symbol__elf_init();

	if (pid) {
		snprintf(link, sizeof(link), "/proc/%d/exe", pid);
		if (readlink(link, path, sizeof(path) - 1) < 0)
			return cannot_read(target, errno);
		file = link;
	} else if (!file) {
		return 0;
	} else if (!realpath(file, path)) {
		/* It may still open, by way of /proc/PID/root. */
		strlcpy(path, file, sizeof(path));
	}

	exe = add_module(target, path);
	err = exe ? open_module(exe, file) : -ENOMEM;
	if (err == -ENOEXEC)
		return fail(target, err, "%s is not an ELF file; name the program with %s",
			    path, "--user-data-exe");
	if (err)
		return fail(target, -EIO, "cannot open %s: %s", path, strerror(-err));

	target->machine = exe->elf.ehdr.e_machine;
	target->word = exe->elf.is_64_bit ? 8 : 4;
	return 0;
}

static void drop_modules(struct user_data_target *target, unsigned int keep)
{
	while (target->nr_modules > keep) {
		struct user_data_module *module = target->modules[--target->nr_modules];

		user_data_module__exit(module);
		free(module);
	}
}

void user_data_target__exit(struct user_data_target *target)
{
	drop_modules(target, 0);
	zfree(&target->modules);
	if (target->mem >= 0)
		close(target->mem);
	target->mem = -1;
}

static int needs_process(struct user_data_target *target)
{
	return fail(target, -ESRCH, "this needs a running %s; use -p PID",
		    user_data_target__path(target));
}

int user_data_target__read(struct user_data_target *target, u64 addr, void *buf, size_t size)
{
	if (!target->pid)
		return needs_process(target);

	if (target->mem < 0) {
		target->mem = user_data_pid__open(target->pid, "mem");
		if (target->mem < 0)
			return cannot_read(target, errno);
	}

	if (pread(target->mem, buf, size, addr) != (ssize_t)size)
		return fail(target, -EFAULT, "cannot read process %d at %#" PRIx64,
			    target->pid, addr);
	return 0;
}

static u64 word_at(const struct user_data_target *target, const void *buf)
{
	u32 narrow;
	u64 wide;

	if (target->word == sizeof(narrow)) {
		memcpy(&narrow, buf, sizeof(narrow));
		return narrow;
	}

	memcpy(&wide, buf, sizeof(wide));
	return wide;
}

int user_data_target__read_word(struct user_data_target *target, u64 addr, u64 *word)
{
	char buf[sizeof(u64)] = { };
	int err = user_data_target__read(target, addr, buf, target->word);

	*word = word_at(target, buf);
	return err;
}

int user_data_target__auxv(struct user_data_target *target, u64 type, u64 *value)
{
	size_t entry = 2 * target->word;
	char buf[2 * sizeof(u64)];
	int fd;

	*value = 0;
	if (!target->pid)
		return needs_process(target);

	fd = user_data_pid__open(target->pid, "auxv");
	if (fd < 0)
		return cannot_read(target, errno);

	while (!*value && read(fd, buf, entry) == (ssize_t)entry) {
		if (word_at(target, buf) == type)
			*value = word_at(target, buf + target->word);
	}

	close(fd);
	return *value ? 0 : fail(target, -EAGAIN, "process %d is still starting", target->pid);
}

static int find_exe_bias(struct user_data_target *target)
{
	struct user_data_module *exe = target->modules[0];
	u64 entry;
	int err;

	err = user_data_target__auxv(target, AT_ENTRY, &entry);
	if (!err)
		exe->bias = entry - exe->elf.ehdr.e_entry;
	return err;
}

static bool is_static(const struct user_data_target *target)
{
	GElf_Phdr phdr;

	return !user_data_module__segment(target->modules[0], PT_INTERP, &phdr);
}

static int first_link_map(struct user_data_target *target, u64 *map)
{
	struct user_data_module *exe = target->modules[0];
	u64 slot = user_data_module__dt_debug(exe), r_debug = 0;
	int err, state = RT_ADD;

	*map = 0;
	if (!slot)
		return fail(target, -EINVAL, "%s has no DT_DEBUG to find its libraries by",
			    exe->path);

	err = find_exe_bias(target) ?:
	      user_data_target__read_word(target, exe->bias + slot, &r_debug);
	if (!err && r_debug) {
		err = user_data_target__read(target, r_debug + R_DEBUG_STATE * target->word,
					     &state, sizeof(state)) ?:
		      user_data_target__read_word(target, r_debug + R_DEBUG_MAP * target->word,
						  map);
	}

	if (!err && (state != RT_CONSISTENT || !*map))
		return fail(target, -EAGAIN, "process %d is loading libraries; try again",
			    target->pid);
	return err;
}

int user_data_target__linked(struct user_data_target *target)
{
	u64 map;

	return is_static(target) ? 0 : first_link_map(target, &map);
}

/* l_name may be relative, or name a newer file: go by what is mapped at l_ld. */
static int add_library(struct user_data_target *target, const struct user_data_mappings *maps,
		       u64 link_map)
{
	const struct user_data_mapping *mapping = NULL;
	struct user_data_module *module;
	char mapped[PATH_MAX + 64];
	u64 bias, dynamic = 0;
	int err;

	err = user_data_target__read_word(target, link_map + LINK_MAP_ADDR * target->word, &bias) ?:
	      user_data_target__read_word(target, link_map + LINK_MAP_LD * target->word, &dynamic);
	if (err)
		return err;

	for (size_t i = 0; !mapping && i < maps->nr; i++) {
		if (dynamic >= maps->all[i].start && dynamic < maps->all[i].end)
			mapping = &maps->all[i];
	}
	if (!mapping)
		return fail(target, -EAGAIN, "process %d is loading libraries; try again",
			    target->pid);

	module = add_module(target, mapping->name);
	if (!module)
		return fail(target, -ENOMEM, "out of memory");

	module->link_map = link_map;
	module->bias = bias;
	if (mapping->name[0] != '/')
		return 0;

	snprintf(mapped, sizeof(mapped), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
		 target->pid, mapping->start, mapping->end);
	if (!open_module(module, mapped))
		return 0;

	/* map_files takes a capability. The name of a deleted file has a suffix. */
	snprintf(mapped, sizeof(mapped), "/proc/%d/root%s", target->pid, mapping->name);
	if (open_module(module, mapped))
		pr_debug("user data: cannot open %s\n", module->path);
	return 0;
}

int user_data_target__load_libraries(struct user_data_target *target)
{
	struct user_data_mappings maps;
	u64 map;
	int err;

	if (target->has_libraries || is_static(target))
		return 0;

	err = first_link_map(target, &map);
	if (err)
		return err;

	err = user_data_mappings__read(&maps, target->pid);
	if (err)
		err = cannot_read(target, -err);

	target->modules[0]->link_map = map;
	while (!err && target->nr_modules < MAX_MODULES) {
		err = user_data_target__read_word(target, map + LINK_MAP_NEXT * target->word, &map);
		if (err || !map)
			break;
		err = add_library(target, &maps, map);
	}

	user_data_mappings__exit(&maps);
	if (err)
		drop_modules(target, 1);
	target->has_libraries = !err;
	return err;
}

static int ambiguous(struct user_data_target *target, const char *name, const char *where)
{
	return fail(target, -ENOTUNIQ, "several static variables are called '%s' in %s; %s",
		    name, where, "rename one, or use @SYMBOL+OFFSET from a neighbour");
}

static int not_found(struct user_data_target *target, const char *name)
{
	struct user_data_module *exe = target->modules[0];
	const char *stripped = "";

	if (!exe->elf.symtab && !user_data_module__debug_file(exe)->symtab)
		stripped = "\nIt is stripped: install its debug symbols, or use a build with them.";

	return fail(target, -ENOENT, "no symbol '%s' in %s%s%s\n%s%s", name, exe->path,
		    is_static(target) ? "" : " or its libraries", stripped,
		    "If it only starts the program, name that with --user-data-exe.",
		    is_static(target) ? "" : "\nFor a library from dlopen(), use -p or --delay.");
}

/*
 * The program's own variables come first, then what libraries export, in the
 * order in which the dynamic linker binds it, then what they keep to themselves.
 */
int user_data_target__find(struct user_data_target *target, const char *name,
			   struct user_data_symbol *symbol)
{
	bool found = false;
	int err;

	if (!target->nr_modules)
		return fail(target, -EINVAL, "no program to look for '%s' in; %s", name,
			    "give a command, -p PID or --user-data-exe PATH");

	err = user_data_module__find(target->modules[0], name, symbol);
	if (err != -ENOENT)
		return err ? ambiguous(target, name, user_data_target__path(target)) : 0;

	err = user_data_target__load_libraries(target);
	if (err)
		return err;

	for (unsigned int i = 1; i < target->nr_modules; i++) {
		if (!user_data_module__find_exported(target->modules[i], name, symbol))
			return 0;
	}

	for (unsigned int i = 1; i < target->nr_modules; i++) {
		struct user_data_symbol candidate;

		err = user_data_module__find(target->modules[i], name, &candidate);
		if (err == -ENOENT)
			continue;
		if (err || found)
			return ambiguous(target, name,
					 err ? target->modules[i]->path : "the libraries");
		*symbol = candidate;
		found = true;
	}

	return found ? 0 : not_found(target, name);
}

/* Where the process has a symbol that is not thread-local. */
int user_data_target__address(struct user_data_target *target,
			      const struct user_data_symbol *symbol, u64 *addr)
{
	int err = symbol->module == target->modules[0] ? find_exe_bias(target) : 0;

	*addr = symbol->module->bias + symbol->value;
	return err;
}

/*
 * glibc describes its private structures for debuggers. A descriptor is either
 * a size, or three words of which the last is the offset of a member.
 */
int user_data_target__thread_db(struct user_data_target *target, const char *name, u32 *value)
{
	struct user_data_symbol symbol;
	char full[128];

	snprintf(full, sizeof(full), "_thread_db_%s", name);
	for (unsigned int i = 0; i < target->nr_modules; i++) {
		struct user_data_module *module = target->modules[i];

		/* Before glibc 2.34 they were in libpthread. */
		if (i && !strstr(module->path, "/libc.") && !strstr(module->path, "/libc-") &&
		    !strstr(module->path, "/libpthread"))
			continue;

		if (!user_data_module__find(module, full, &symbol) &&
		    symbol.size >= sizeof(*value) &&
		    !user_data_module__read(module, symbol.value + symbol.size - sizeof(*value),
					    value, sizeof(*value)))
			return 0;
	}

	return fail(target, -EINVAL, "the C library of %s does not describe its threads (no %s)",
		    user_data_target__path(target), full);
}
