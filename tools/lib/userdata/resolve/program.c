// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file opens a program, as a file or as a process, and reads from that process. All that
 * the library learns of a process comes through one function, so a test can stand in for /proc.
 *
 * A process can execute another program at any moment. Its /proc/PID/mem is opened first, and
 * stands for one address space. Once that address space is gone, a read fails and so does a
 * bind, whatever else /proc has said meanwhile.
 */
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "resolve/pids.h"
#include "resolve/program.h"

/* This is enough for some ten thousand mappings. Only the part that is used takes memory. */
#define MAPS_SIZE	(1024 * 1024)

void program__init(struct program *program, struct elf_files *files)
{
	*program = (struct program) {
		.files	= files,
		.mem	= -1,
		.read	= process__read_proc,
		.word	= sizeof(long),
	};
}

struct module *program__add_module(struct program *program, const char *path)
{
	struct module *module = module__new(program->files, path), **modules = NULL;

	if (module)
		modules = reallocarray(program->modules, program->nr_modules + 1, sizeof(*modules));
	if (!modules) {
		module__delete(module);
		return NULL;
	}

	program->modules = modules;
	modules[program->nr_modules++] = module;
	return module;
}

void program__drop_modules(struct program *program, unsigned int keep)
{
	while (program->nr_modules > keep)
		module__delete(program->modules[--program->nr_modules]);
}

void program__exit(struct program *program)
{
	program__drop_modules(program, 0);
	module__delete(program->linker);
	free(program->modules);
	if (program->mem >= 0)
		close(program->mem);
}

/* Prefer the plain @path where it leads to the same file, since debug files are found by it. */
static const char *plain_path(const char *path, const char *source)
{
	return !strcmp(path, source) || same_file(path, source) ? path : source;
}

static enum userdata_error_kind kind_of_errno(int err)
{
	if (err == EACCES || err == EPERM)
		return USERDATA_ERR_DENIED;
	return err == ENOMEM ? USERDATA_ERR_NO_MEMORY : USERDATA_ERR_SYSTEM;
}

int program__cannot_read(struct program *program, int err)
{
	if (err == ENOENT || err == ESRCH)
		return program__fail(program, USERDATA_ERR_GONE,
				     "no process %d is running a program", program->pid);

	if (kind_of_errno(err) == USERDATA_ERR_DENIED)
		return program__fail(program, USERDATA_ERR_DENIED,
				     "no permission to read process %d: %s", program->pid,
				     pid__ptrace_hint());

	return program__fail(program, kind_of_errno(err), "cannot read process %d: %s",
			     program->pid, strerror(err));
}

int program__open_file(struct program *program, const char *path, const char *source)
{
	struct module *exe = program__add_module(program, path);
	int err = exe ? module__open(exe, plain_path(path, source)) : -ENOMEM;

	if (err == -ENOEXEC) {
		program__refuse(program, "%s is not an ELF file", path);
		program->error.hint = USERDATA_HINT_WRAPPER;
		return USERDATA_ERR_REFUSED;
	}
	if (program->pid && (err == -ENOENT || err == -ESRCH || err == -ESTALE))
		return program__cannot_read(program, ESRCH);
	if (err)
		return program__fail(program, kind_of_errno(-err), "cannot open %s: %s", path,
				     strerror(-err));

	program->machine = exe->file->machine;
	program->word = exe->file->word;
	return 0;
}

int program__open_module(struct program *program, const struct module *module)
{
	struct module *exe = program__add_module(program, module->path);

	if (exe)
		exe->source = strdup(module->source);
	if (!exe || !exe->source)
		return error__no_memory(&program->error);

	exe->file = module->file;
	exe->inode = module->inode;
	program->machine = exe->file->machine;
	program->word = exe->file->word;
	return 0;
}

static ssize_t ask(struct program *program, enum process_part part, u64 addr,
		   const struct mapping *mapping, void *buf, size_t size)
{
	struct process_request request = {
		part, addr, mapping, program->pid,
		program->mem < 0 ? -program->mem_errno : program->mem, program->read_arg,
	};

	return program->read(&request, buf, size);
}

/* Returns 0 or a negative errno. */
static int ask_path(struct program *program, enum process_part part, const struct mapping *mapping,
		    char path[PATH_MAX])
{
	ssize_t len = ask(program, part, 0, mapping, path, PATH_MAX - 1);

	path[len < 0 ? 0 : len] = '\0';
	return len < 0 ? len : 0;
}

void program__attach(struct program *program, pid_t pid)
{
	if (program->mem >= 0)
		close(program->mem);

	program->pid = pid;
	program->mem = program->read == process__read_proc ? pid__open(pid, "mem") : -1;
	program->mem_errno = program->read == process__read_proc ? errno : EBADF;
}

static int open_thread(struct program *program, pid_t tid)
{
	char path[PATH_MAX], source[PATH_MAX];
	int err;

	program__drop_modules(program, 0);
	program__attach(program, tid);
	err = ask_path(program, PROCESS_EXE, NULL, path) ?:
	      ask_path(program, PROCESS_FILE, NULL, source);
	return err ? program__cannot_read(program, -err) :
		     program__open_file(program, path, source);
}

int program__open_mapped(struct program *program, struct module *module,
			 const struct mapping *mapping)
{
	char source[PATH_MAX];

	return ask_path(program, PROCESS_FILE, mapping, source) ?:
	       module__open(module, plain_path(mapping->name, source));
}

int program__open_process(struct program *program, pid_t pid)
{
	struct pids threads;
	int err = open_thread(program, pid);

	if (err != USERDATA_ERR_GONE || program->read != process__read_proc)
		return err;

	/* Once the main thread has exited, only the others lead to the address space. */
	pids__read_threads(&threads, pid);
	for (unsigned int i = 0; err == USERDATA_ERR_GONE && i < threads.nr; i++)
		err = open_thread(program, threads.pids[i]);

	pids__exit(&threads);
	return err;
}

static int needs_process(struct program *program)
{
	return program__fail(program, USERDATA_ERR_NEEDS_PROCESS, "this needs a running %s",
			     program__path(program));
}

ssize_t program__peek(struct program *program, u64 addr, void *buf, size_t size)
{
	if (!program->pid)
		return -ESRCH;
	return ask(program, PROCESS_MEMORY, addr, NULL, buf, size);
}

int program__read(struct program *program, u64 addr, void *buf, size_t size)
{
	ssize_t got = program__peek(program, addr, buf, size);

	if (!program->pid)
		return needs_process(program);
	if (got <= 0 && got != -EIO)
		return program__cannot_read(program, -got ?: ESRCH);
	if (got != (ssize_t)size)
		return program__fail(program, USERDATA_ERR_NOT_READY,
				     "cannot read process %d at %#" PRIx64, program->pid, addr);
	return 0;
}

static u64 word_at(const void *buf, size_t size)
{
	union {
		u32	narrow;
		u64	wide;
	} word;

	memcpy(&word, buf, size);
	return size == sizeof(u32) ? word.narrow : word.wide;
}

int program__read_words(struct program *program, u64 addr, u64 *words, size_t nr)
{
	int err = program__read(program, addr, words, nr * program->word);

	while (nr--)
		words[nr] = err ? 0 : word_at((char *)words + nr * program->word, program->word);
	return err;
}

int program__auxv(struct program *program, u64 type, u64 *value)
{
	ssize_t size, entry = 2 * program->word;
	char buf[1024];

	*value = 0;
	if (!program->pid)
		return needs_process(program);

	size = ask(program, PROCESS_AUXV, 0, NULL, buf, sizeof(buf));
	if (size < 0)
		return program__cannot_read(program, -size);

	if (size < entry || !word_at(buf, program->word)) {
		program->linking = true;
		return program__fail(program, USERDATA_ERR_NOT_READY,
				     "process %d is still starting", program->pid);
	}

	for (ssize_t at = 0; at + entry <= size; at += entry) {
		if (word_at(buf + at, program->word) == type)
			*value = word_at(buf + at + program->word, program->word);
	}
	return 0;
}

/*
 * An address space can outlast an exec: for a moment, or for good after a vfork(). So compare it
 * with the one that the process has now, by the random bytes that each exec leaves on the stack.
 */
bool program__has_gone(struct program *program)
{
	char then[16] = "", now[sizeof(then)] = "";
	struct program again;
	bool gone;
	u64 at;

	if (program->mem < 0)
		return false;

	program__init(&again, NULL);
	again.word = program->word;
	program__attach(&again, program->pid);
	gone = program__auxv(&again, AT_RANDOM, &at) ||
	       program__peek(program, at, then, sizeof(then)) !=
	       program__peek(&again, at, now, sizeof(now)) || memcmp(then, now, sizeof(now));
	program__exit(&again);
	return gone;
}

int program__exe_bias(struct program *program, u64 *bias)
{
	int err = program__auxv(program, AT_ENTRY, bias);

	*bias -= (program->linker ?: program->modules[0])->file->entry;
	return err;
}

/* A line is "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE NAME". */
static bool parse_mapping(struct mapping *mapping, char *at)
{
	mapping->start = strtoull(at, &at, 16);
	mapping->end = strtoull(at + !!*at, &at, 16);
	if (strnlen(at, sizeof(" rwxp")) < sizeof(" rwxp"))
		return false;

	mapping->is_code = at[3] == 'x';
	strtoull(at + strlen(" rwxp"), &at, 16);
	mapping->maj = strtoul(at, &at, 16);
	mapping->min = strtoul(at + !!*at, &at, 16);
	mapping->ino = strtoull(at, &at, 10);
	mapping->name = at + strspn(at, " ");
	return true;
}

int program__mappings(struct program *program, struct mappings *mappings)
{
	ssize_t size = MAPS_SIZE / 16, len = size, lines = 1;

	*mappings = (struct mappings) { };
	if (!program->pid)
		return needs_process(program);

	while (len == size) {
		size *= 16;
		free(mappings->text);
		mappings->text = malloc(size);
		if (!mappings->text)
			return error__no_memory(&program->error);
		len = ask(program, PROCESS_MAPS, 0, NULL, mappings->text, size);
	}
	if (len < 0)
		return program__cannot_read(program, -len);

	mappings->text[len] = '\0';
	for (char *at = mappings->text; (at = strchr(at, '\n')); at++)
		lines++;

	mappings->all = calloc(lines, sizeof(*mappings->all));
	if (!mappings->all)
		return error__no_memory(&program->error);

	for (char *rest = mappings->text; rest;)
		mappings->nr += parse_mapping(&mappings->all[mappings->nr], strsep(&rest, "\n"));
	return 0;
}

void mappings__exit(struct mappings *mappings)
{
	free(mappings->all);
	free(mappings->text);
}

void program__watch(struct program *program, u64 addr, u8 size, u64 value)
{
	struct watches *watches = &program->watches;

	for (unsigned int i = 0; i < watches->nr; i++) {
		if (watches->words[i].addr == addr && watches->words[i].value == value)
			return;
	}

	if (watches->nr == MAX_WATCHES)
		watches->anything = true;
	else
		watches->words[watches->nr++] = (struct watched_word) { addr, value, size };
}

bool watches__changed(const struct watches *watches, pid_t pid)
{
	int mem = watches->anything ? -1 : pid__open(pid, "mem");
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
