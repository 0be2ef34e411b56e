/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PROGRAM_LINK_H
#define __PERF_USER_DATA_PROGRAM_LINK_H

#include "user-data/program/target.h"

/* The words of struct r_debug_extended and struct link_map that <link.h> makes public. */
enum { R_DEBUG_VERSION, R_DEBUG_MAP, R_DEBUG_STATE = 3, R_DEBUG_NEXT = 5, R_DEBUG_WORDS };
enum { LINK_MAP_ADDR, LINK_MAP_NAME, LINK_MAP_LD, LINK_MAP_NEXT, LINK_MAP_PREV, LINK_MAP_WORDS };

/* Succeeds if the dynamic linker of the process, if any, is not at work. */
int user_data_target__linked(struct user_data_target *target);
/* In a process that was started as "ld.so PROGRAM", this also makes modules[0] the program. */
int user_data_target__load_libraries(struct user_data_target *target);

/* How far into its link map glibc has noted the inode of @module; 0 if it has not. */
u64 user_data_target__inode_offset(struct user_data_target *target,
				   const struct user_data_module *module);

bool user_data_target__uses_musl(struct user_data_target *target);

static inline bool user_data_target__is_static(const struct user_data_target *target)
{
	GElf_Phdr phdr;

	return !target->linker && !target->modules[0]->file->is_linker &&
	       !user_data_module__segment(target->modules[0], PT_INTERP, &phdr);
}

#endif /* __PERF_USER_DATA_PROGRAM_LINK_H */
