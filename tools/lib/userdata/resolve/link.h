/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_LINK_H
#define __USERDATA_RESOLVE_LINK_H

#include "resolve/program.h"

/* The words of struct r_debug_extended and struct link_map that <link.h> makes public. */
enum { R_DEBUG_VERSION, R_DEBUG_MAP, R_DEBUG_STATE = 3, R_DEBUG_NEXT = 5, R_DEBUG_WORDS };
enum { LINK_MAP_ADDR, LINK_MAP_NAME, LINK_MAP_LD, LINK_MAP_NEXT, LINK_MAP_PREV, LINK_MAP_WORDS };

/* Succeeds if the dynamic linker of the process, if any, is not at work. */
int program__linked(struct program *program);
/* In a process that was started as "ld.so PROGRAM", this also makes modules[0] the program. */
int program__load_libraries(struct program *program);

/* Returns the offset in its link map at which glibc has noted the inode of @module, or 0. */
u64 program__inode_offset(struct program *program, const struct module *module);

bool program__uses_musl(struct program *program);

static inline bool program__is_static(const struct program *program)
{
	GElf_Phdr phdr;

	return !program->linker && !program->modules[0]->file->is_linker &&
	       !module__segment(program->modules[0], PT_INTERP, &phdr);
}

#endif /* __USERDATA_RESOLVE_LINK_H */
