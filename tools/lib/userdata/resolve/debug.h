/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_DEBUG_H
#define __USERDATA_RESOLVE_DEBUG_H

#include "resolve/elf.h"

struct debug_info;

#ifdef HAVE_LIBDW_SUPPORT

#include <elfutils/libdwfl.h>

/* A DIE that has a name. It is never const, since libdw does not take a const DIE. */
struct dwarf_entry {
	Dwarf_Die	die;
	const char	*name;
	bool		in_function;
};

struct dwarf_entries {
	size_t			nr, room;
	struct dwarf_entry	*all;
};

/**
 * struct debug_info - the DWARF of a file, and of no other build
 * @variables: the definitions and declarations of the variables that are not on a stack
 * @types: the definitions of types outside functions
 * @problem: why some of what the file has cannot be read, or ""
 * @dwfl: owns the DIEs
 */
struct debug_info {
	struct dwarf_entries		variables, types;
	char				problem[512];
	Dwfl				*dwfl;
};

#define dwarf_entries__for_each(entries, entry) \
	for (struct dwarf_entry *entry = (entries)->all; \
	     entry != (entries)->all + (entries)->nr; entry++)

bool debug_info__is_in(const struct open_elf *file);
/*
 * Read the DWARF of @file, or else of its debug file @debug. If @debug is not open, libdw looks
 * for a debug file and this opens it. @name is what messages call @file.
 */
struct debug_info *debug_info__new(struct open_elf *file, struct open_elf *debug, const char *name);
void debug_info__delete(struct debug_info *dwarf);

static inline char *debug_info__problem(struct debug_info *dwarf)
{
	return dwarf && *dwarf->problem ? dwarf->problem : NULL;
}

#else

static inline void debug_info__delete(struct debug_info *dwarf __maybe_unused)
{
}

static inline char *debug_info__problem(struct debug_info *dwarf __maybe_unused)
{
	return NULL;
}

#endif /* HAVE_LIBDW_SUPPORT */

#endif /* __USERDATA_RESOLVE_DEBUG_H */
