/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_ELF_H
#define __USERDATA_RESOLVE_ELF_H

#include <gelf.h>

#include "decode/util.h"

/* An ELF file that is open, unless @elf is NULL. Either symbol table can be NULL too. */
struct open_elf {
	int		fd;
	char		*path;
	Elf		*elf;
	Elf_Scn		*symtab, *dynsym;
};

/* Returns 0 or a negative errno, which is -ENOEXEC for a file that is not ELF. */
int open_elf__init(struct open_elf *file, const char *path);
/* Open the debug file of @of at @path. Returns -ESTALE if it is that of another build. */
int open_elf__init_debug(struct open_elf *file, const char *path, const struct open_elf *of);
/* @file may also be zeroed. */
void open_elf__exit(struct open_elf *file);

/* Returns the section called @name and fills in @shdr, or returns NULL. */
Elf_Scn *open_elf__section(const struct open_elf *file, const char *name, GElf_Shdr *shdr);
/* Returns the contents of the section called @name, or NULL. */
Elf_Data *open_elf__data(const struct open_elf *file, const char *name);

struct build_id_text {
	char hex[2 * 64 + 1];
};

/* The text is empty if the file has no build id. */
struct build_id_text open_elf__build_id(const struct open_elf *file);
/* Does @file ask the dynamic linker where its own @sym is, by this name or by an alias? */
bool open_elf__relocates(const struct open_elf *file, const GElf_Sym *sym);

/**
 * struct elf_symbols - an iterator over the definitions in a symbol table
 * @sym: the current symbol
 * @index: its number in the table
 * @name: its name
 * @file: for a local symbol, the source file that it is listed under, or %NULL
 * @versioned: it has a version
 * @obsolete: that version is not the default, and is there only for old programs
 * @elf: the file that has the table
 * @table: the entries of the table
 * @versions: the versions of the entries, if it is the dynamic table
 * @strings: the section that has their names
 */
struct elf_symbols {
	GElf_Sym	sym;
	int		index;
	const char	*name, *file;
	bool		versioned, obsolete;
	Elf		*elf;
	Elf_Data	*table, *versions;
	size_t		strings;
};

/* Returns an iterator that is before the first symbol of .dynsym, or of .symtab. */
struct elf_symbols elf_symbols__start(const struct open_elf *file, bool dynamic);
bool elf_symbols__next(struct elf_symbols *symbols);

#endif /* __USERDATA_RESOLVE_ELF_H */
