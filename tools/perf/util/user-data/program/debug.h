/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PROGRAM_DEBUG_H
#define __PERF_USER_DATA_PROGRAM_DEBUG_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>

struct user_data_dwarf;
struct user_data_module;

#ifdef HAVE_LIBDW_SUPPORT

#include <elfutils/libdwfl.h>

/* A DIE that has a name. Libdw takes no const, and changes nothing that matters. */
struct user_data_entry {
	Dwarf_Die	die;
	const char	*name;
	bool		in_function;
};

struct user_data_entries {
	size_t			nr, room;
	struct user_data_entry	*all;
};

/**
 * struct user_data_dwarf - the DWARF of a file, and of no other build
 * @variables: those that are not on a stack, with their declarations
 * @types: the definitions outside functions
 * @problem: why some of what the file has cannot be read, or ""
 * @dwfl: owns the DIEs
 * @module: while @dwfl looks for a debug file, what for
 */
struct user_data_dwarf {
	struct user_data_entries	variables, types;
	char				problem[512];
	Dwfl				*dwfl;
	struct user_data_module		*module;
};

#define user_data_entries__for_each(entries, entry) \
	for (struct user_data_entry *entry = (entries)->all; \
	     entry != (entries)->all + (entries)->nr; entry++)

/*
 * It is empty if there is none, and NULL if the file can no longer be had. This asks
 * debuginfod if that is enabled, and can thereby give @module a symbol table.
 */
struct user_data_dwarf *user_data_module__dwarf(struct user_data_module *module);
void user_data_dwarf__delete(struct user_data_dwarf *dwarf);

static inline char *user_data_dwarf__problem(struct user_data_dwarf *dwarf)
{
	return dwarf && *dwarf->problem ? dwarf->problem : NULL;
}

#else

static inline struct user_data_dwarf *
user_data_module__dwarf(struct user_data_module *module __maybe_unused)
{
	return NULL;
}

static inline void user_data_dwarf__delete(struct user_data_dwarf *dwarf __maybe_unused)
{
}

static inline char *user_data_dwarf__problem(struct user_data_dwarf *dwarf __maybe_unused)
{
	return NULL;
}

#endif /* HAVE_LIBDW_SUPPORT */

#endif /* __PERF_USER_DATA_PROGRAM_DEBUG_H */
