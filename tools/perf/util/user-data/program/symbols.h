/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PROGRAM_SYMBOLS_H
#define __PERF_USER_DATA_PROGRAM_SYMBOLS_H

#include <gelf.h>
#include <stdbool.h>

struct symsrc;

/**
 * struct user_data_symbols - a way through the definitions in a symbol table
 * @sym: the one at hand
 * @index: its number
 * @name: its name
 * @file: for a local one, the source file that it is listed under, or %NULL
 * @versioned: it has a version
 * @obsolete: that is not the default, and is there for old programs
 * @elf: has the table
 * @table: its entries
 * @versions: theirs, for the dynamic table
 * @strings: the section with their names
 */
struct user_data_symbols {
	GElf_Sym	sym;
	int		index;
	const char	*name, *file;
	bool		versioned, obsolete;
	Elf		*elf;
	Elf_Data	*table, *versions;
	size_t		strings;
};

/* Before the first of .dynsym, or of .symtab. */
struct user_data_symbols user_data_symbols__start(const struct symsrc *file, bool dynamic);
bool user_data_symbols__next(struct user_data_symbols *symbols);

/* Does @file ask the dynamic linker where its own @sym is, by this name or by an alias? */
bool user_data_symbols__is_relocated(const struct symsrc *file, const GElf_Sym *sym);

#endif /* __PERF_USER_DATA_PROGRAM_SYMBOLS_H */
