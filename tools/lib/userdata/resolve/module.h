/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_MODULE_H
#define __USERDATA_RESOLVE_MODULE_H

#include "resolve/files.h"

/**
 * struct module - an executable or a library, as one process has it
 * @files: where @file is kept
 * @file: %NULL if the module has no file, or its file cannot be read
 * @inode: which copy of @file that is
 * @path: what the process calls it
 * @source: a path by which the library can open @file
 * @link_map: the address of the dynamic linker's entry for it
 * @bias: what the process adds to its addresses
 * @has_previous: that entry is not the first of its list
 * @isolated: it was loaded by dlmopen()
 * @late: it may have been loaded after start-up
 * @unloadable: it may be unloaded again
 */
struct module {
	struct elf_files	*files;
	struct elf_file		*file;
	struct inode_id		inode;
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
struct elf_symbol {
	struct module		*module;
	u64			value;
	u64			size;
	u8			type;
};

/* Make a module that has no file yet. Returns NULL without memory. */
struct module *module__new(struct elf_files *files, const char *path);
void module__delete(struct module *module);
/* Give @module the file at @source. Returns 0 or a negative errno. */
int module__open(struct module *module, const char *source);

/* Returns its file, which this opens again if need be; or NULL if that can no longer be had. */
struct open_elf *module__elf(struct module *module);
/* Returns the file that has its symbol table, which may be a separate debug file. */
struct open_elf *module__symtab(struct module *module);
/*
 * Returns its DWARF, which is empty if it has none; or NULL if that cannot be had. This asks
 * debuginfod if that is enabled, and can thereby give @module a symbol table.
 */
struct debug_info *module__dwarf(struct module *module);

/* Both take the name as it is in the table. They return 0, -ENOENT, or -ENOTUNIQ for several. */
int module__find_exported(struct module *module, const char *name, struct elf_symbol *symbol);
int module__find(struct module *module, const char *name, struct elf_symbol *symbol);

/* Returns what follows @prefix in a string constant of the file, such as a version; or NULL. */
const char *module__text_after(struct module *module, const char *prefix);
/* Returns its section @name and fills in @shdr, or returns NULL. */
Elf_Scn *module__section(struct module *module, const char *name, GElf_Shdr *shdr);
/* Returns the address in the file that load_elf_binary() makes mm->start_code of. */
u64 module__start_code(const struct module *module);

static inline bool module__is_go(const struct module *module)
{
	return module->file && module->file->is_go;
}

static inline bool module__segment(const struct module *module, u32 type, GElf_Phdr *phdr)
{
	return elf_file__segment(module->file, type, phdr);
}

static inline int module__read(struct module *module, u64 addr, void *buf, size_t size)
{
	return module__elf(module) ? elf_file__read(module->file, addr, buf, size) : -EFAULT;
}

#endif /* __USERDATA_RESOLVE_MODULE_H */
