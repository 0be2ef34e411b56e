/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_FIND_H
#define __USERDATA_RESOLVE_FIND_H

#include "resolve/program.h"

#define STRIPPED	"It is stripped:"

int program__find(struct program *program, const char *name, struct elf_symbol *symbol);
/* Get the address in the process of a symbol that is not thread-local. */
int program__address(struct program *program, const struct elf_symbol *symbol, u64 *addr);
/* This is program__find() and then program__address(). */
int program__find_address(struct program *program, const char *name, u64 *addr,
			  struct elf_symbol *symbol);
/* Get what glibc tells debuggers under @name, which is a size or the offset of a member. */
int program__thread_db(struct program *program, const char *name, u32 *value);

/* Fail if a library cannot be opened, since @name can then not be said to be absent. */
int program__check_libraries(struct program *program, const char *name);
/* Add a line to the error, which starts with @lead and says how to get debug symbols. */
int program__ask_for_debug(struct program *program, struct module *module, const char *lead);

/* Could a name that is absent turn up in the process later, or in a program that it starts? */
bool program__may_load(struct program *program);
bool program__may_preload(struct program *program);
bool program__may_spawn(struct program *program);

#endif /* __USERDATA_RESOLVE_FIND_H */
