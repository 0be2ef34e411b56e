/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PROGRAM_TARGET_H
#define __PERF_USER_DATA_PROGRAM_TARGET_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

#include "user-data/format/error.h"
#include "user-data/program/module.h"

/**
 * struct user_data_target - the program that names are looked up in
 * @pid: a process that runs it, or 0 if there is only the file
 * @mem: that process's memory, once opened
 * @machine: its ELF e_machine
 * @word: the size of its pointers
 * @portable: reach a library's globals in a way that holds under any ASLR
 * @has_libraries: whether @modules is complete
 * @nr_modules: 0 if no program is known
 * @modules: the executable, then the libraries in the dynamic linker's order
 * @error: why a function that was given this target failed
 *
 * Besides setting @error, those functions tell by their result what may help:
 * -ESRCH if the file is not enough and a process is needed, -EAGAIN if the
 * process has to run further first, -ENOENT if a symbol is missing, which it
 * may not be after a dlopen(), and -E2BIG for too many loads.
 */
struct user_data_target {
	pid_t			pid;
	int			mem;
	u16			machine;
	unsigned int		word;
	bool			portable;
	bool			has_libraries;
	unsigned int		nr_modules;
	struct user_data_module	**modules;
	struct user_data_error	error;
};

#define user_data_target__fail(target, code, ...) \
	user_data_error__set(&(target)->error, code, -1, __VA_ARGS__)

/* The words of struct r_debug and struct link_map that <link.h> makes public. */
enum { R_DEBUG_MAP = 1, R_DEBUG_STATE = 3 };
enum { LINK_MAP_ADDR = 0, LINK_MAP_LD = 2, LINK_MAP_NEXT = 3 };

/* Takes the process @pid, or else @file, or else no program. Always needs __exit(). */
int user_data_target__init(struct user_data_target *target, pid_t pid, const char *file);
void user_data_target__exit(struct user_data_target *target);

int user_data_target__read(struct user_data_target *target, u64 addr, void *buf, size_t size);
int user_data_target__read_word(struct user_data_target *target, u64 addr, u64 *word);
int user_data_target__auxv(struct user_data_target *target, u64 type, u64 *value);

/* 0 if the process has its libraries in place, -EAGAIN if not at the moment. */
int user_data_target__linked(struct user_data_target *target);
int user_data_target__load_libraries(struct user_data_target *target);

int user_data_target__find(struct user_data_target *target, const char *name,
			   struct user_data_symbol *symbol);
int user_data_target__address(struct user_data_target *target,
			      const struct user_data_symbol *symbol, u64 *addr);
int user_data_target__thread_db(struct user_data_target *target, const char *name, u32 *value);

static inline const char *user_data_target__path(const struct user_data_target *target)
{
	return target->modules[0]->path;
}

#endif /* __PERF_USER_DATA_PROGRAM_TARGET_H */
