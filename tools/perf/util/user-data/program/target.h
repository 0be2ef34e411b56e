/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PROGRAM_TARGET_H
#define __PERF_USER_DATA_PROGRAM_TARGET_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

#include "user-data/format/error.h"
#include "user-data/program/module.h"

#define USER_DATA_MAX_WATCHES	4

/* What must stay as it is in a process, or else it has to be looked at again. */
struct user_data_watches {
	/* There is no one word to tell. */
	bool		anything;
	unsigned int	nr;
	struct {
		u64	addr, value;
		u8	size;
	} words[USER_DATA_MAX_WATCHES];
};

/**
 * struct user_data_target - the program that names are looked up in
 * @files: where its files are kept
 * @pid: a thread of a process that runs it, or 0 if there is only the file
 * @mem: the address space of that process, or -1
 * @mem_errno: why not
 * @machine: its ELF e_machine
 * @word: the size of its pointers
 * @nr_modules: 0 if no program is known
 * @modules: the executable, then the libraries in the dynamic linker's order
 * @linker: the file that the kernel executed, if that is not @modules[0]
 * @relocating: from the caller, who has stopped the process in a system call that
 *	the dynamic linker makes once it has loaded everything
 * @r_debug: where the dynamic linker has its struct r_debug, once that is known
 * @has_libraries: whether @modules is complete
 * @linking: the dynamic linker is at work; unless @relocating, it then is not
 * @watches: what the answers so far depend on
 * @note: lines that the user should see though all went well, such as of a namesake
 * @error: why a function that was given this target failed
 *
 * Those functions return 0 or an &enum user_data_failure.
 */
struct user_data_target {
	struct user_data_files		*files;
	pid_t				pid;
	int				mem;
	int				mem_errno;
	u16				machine;
	unsigned int			word;
	unsigned int			nr_modules;
	struct user_data_module		**modules;
	struct user_data_module		*linker;
	bool				relocating;
	u64				r_debug;
	bool				has_libraries;
	bool				linking;
	struct user_data_watches	watches;
	struct user_data_error		note;
	struct user_data_error		error;
};

#define user_data_target__fail(target, failure, ...) \
	user_data_error__set(&(target)->error, failure, -1, __VA_ARGS__)
#define user_data_target__refuse(target, ...) \
	user_data_target__fail(target, USER_DATA_REFUSED, __VA_ARGS__)

void user_data_target__note(struct user_data_target *target, const char *fmt, ...) __printf(2, 3);

/* A target with no program. It needs __exit(), whether or not it is then opened. */
void user_data_target__init(struct user_data_target *target, struct user_data_files *files);
void user_data_target__exit(struct user_data_target *target);

/* The program that is called @path, and can be read at @source. */
int user_data_target__open_file(struct user_data_target *target, const char *path,
				const char *source);
/* The program that @module is, as a file only. */
int user_data_target__open_module(struct user_data_target *target,
				  const struct user_data_module *module);
int user_data_target__open_process(struct user_data_target *target, pid_t pid);

/* A zeroed entry at the end of @target->modules, or NULL. */
struct user_data_module *user_data_target__add_module(struct user_data_target *target,
						      const char *path);
void user_data_target__drop_modules(struct user_data_target *target, unsigned int keep);

/* Fail for this errno from a file of the process in /proc. */
int user_data_target__cannot_read(struct user_data_target *target, int err);
int user_data_target__read(struct user_data_target *target, u64 addr, void *buf, size_t size);
int user_data_target__read_words(struct user_data_target *target, u64 addr, u64 *words, size_t nr);
/* A missing entry is 0. */
int user_data_target__auxv(struct user_data_target *target, u64 type, u64 *value);
/* What the process adds to the addresses of the file that the kernel executed. */
int user_data_target__exe_bias(struct user_data_target *target, u64 *bias);

/* Note that an answer holds while the @size bytes at @addr are @value. */
void user_data_target__watch(struct user_data_target *target, u64 addr, u8 size, u64 value);
/* Has any of that changed in the thread @pid, or can it no longer be told? */
bool user_data_watches__changed(const struct user_data_watches *watches, pid_t pid);

static inline int user_data_target__read_word(struct user_data_target *target, u64 addr, u64 *word)
{
	return user_data_target__read_words(target, addr, word, 1);
}

static inline const char *user_data_target__path(const struct user_data_target *target)
{
	return target->modules[0]->path;
}

#endif /* __PERF_USER_DATA_PROGRAM_TARGET_H */
