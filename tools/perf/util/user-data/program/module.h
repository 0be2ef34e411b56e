/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PROGRAM_MODULE_H
#define __PERF_USER_DATA_PROGRAM_MODULE_H

#include <stdbool.h>
#include <linux/types.h>

#include "user-data/program/file.h"

/**
 * struct user_data_module - an executable or a library, as one process has it
 * @files: where @file is kept
 * @file: %NULL if it has none, or that cannot be read
 * @path: what the process calls it
 * @source: a name by which perf can open @file
 * @link_map: address of the dynamic linker's entry for it
 * @bias: what the process adds to its addresses
 * @has_previous: that entry is not the first of its list
 * @isolated: it was loaded by dlmopen()
 * @late: it may have been loaded after start-up
 * @unloadable: and so may go again
 */
struct user_data_module {
	struct user_data_files	*files;
	struct user_data_file	*file;
	char			*path;
	char			*source;
	u64			link_map;
	u64			bias;
	bool			has_previous;
	bool			isolated;
	bool			late;
	bool			unloadable;
};

/* @value is an address in the file or, for STT_TLS, an offset in its PT_TLS. */
struct user_data_symbol {
	struct user_data_module	*module;
	u64			value;
	u64			size;
	u8			type;
};

/* Give @module, which has @files and @path, the file at @source. Returns a negative errno. */
int user_data_module__open(struct user_data_module *module, const char *source);
void user_data_module__exit(struct user_data_module *module);

/* Its contents, or NULL if they can no longer be had. */
struct symsrc *user_data_module__elf(struct user_data_module *module);
/* The separate debug file if there is one, or else the same. */
struct symsrc *user_data_module__debug_file(struct user_data_module *module);
/* The one of those two that has a symbol table, if either does. */
struct symsrc *user_data_module__symtab(struct user_data_module *module);

/* By the name in the table. Both return 0, -ENOENT, or -ENOTUNIQ if several have it. */
int user_data_module__find_exported(struct user_data_module *module, const char *name,
				    struct user_data_symbol *symbol);
int user_data_module__find(struct user_data_module *module, const char *name,
			   struct user_data_symbol *symbol);

/* What follows @prefix in a string constant of the file, such as a version; or NULL. */
const char *user_data_module__text_after(struct user_data_module *module, const char *prefix);
/* Its section @name, or NULL. */
Elf_Scn *user_data_module__section(struct user_data_module *module, const char *name,
				   GElf_Shdr *shdr);
bool user_data_module__is_go(struct user_data_module *module);

/* The address in the file that load_elf_binary() makes mm->start_code of. */
u64 user_data_module__start_code(const struct user_data_module *module);

static inline bool user_data_module__segment(const struct user_data_module *module, u32 type,
					     GElf_Phdr *phdr)
{
	return user_data_file__segment(module->file, type, phdr);
}

/* For a module in which a symbol has been found. */
static inline int user_data_module__read(const struct user_data_module *module, u64 addr,
					 void *buf, size_t size)
{
	return user_data_file__read(module->file, addr, buf, size);
}

#endif /* __PERF_USER_DATA_PROGRAM_MODULE_H */
