/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_VARIABLE_H
#define __USERDATA_RESOLVE_VARIABLE_H

#include "resolve/module.h"
#include "resolve/name.h"

struct dwarf_entry;

/* LLVM splits a variable into at most 16. */
#define MAX_PIECES		16

/**
 * struct storage_piece - a part of a variable that the program has kept
 * @offset: where it is in the variable
 * @size: its bytes
 * @address: where it is in the module, counted as the value of a symbol is
 * @is_choice: it is an integer that has only two values, and a byte at @address picks one
 * @choices: those two values
 */
struct storage_piece {
	u64	offset, size, address;
	bool	is_choice;
	u64	choices[2];
};

/* With no pieces, the variable has been optimized away, or it @is_constant. */
struct storage {
	bool			tls, is_constant;
	unsigned int		nr;
	struct storage_piece	pieces[MAX_PIECES];
};

/* How good a claim a variable has to a name. */
enum rank {
	RANK_NONE,
	/* The name lacks some of its scopes. */
	RANK_PART,
	RANK_IN_FUNCTION,
	RANK_STATIC,
	RANK_GLOBAL,
	RANK_EXPORTED,
};

/**
 * struct variable - what the symbols and the DWARF of a module say of one variable
 * @name: its name in the source according to its symbol, or %NULL if it has no symbol
 * @scoped: its name according to DWARF, or %NULL
 * @raw: the name of its symbol, as it is in the table
 * @file: the source file that the symbol is listed under
 * @declared_in: the source file that defines it, according to DWARF
 * @unit: the source file that was compiled, according to DWARF
 * @sym: its symbol
 * @exported: the symbol is in the dynamic table
 * @versioned: as in &struct elf_symbols
 * @obsolete: as in &struct elf_symbols
 * @demangled: @name comes from a mangled symbol
 * @numbered: the compiler has put a number after the name of the symbol
 * @external: DWARF says that it is not static
 * @in_function: DWARF says that it is inside a function
 * @placed: DWARF has a variable at the address of the symbol
 * @dropped: it has turned out to be a piece or a leftover of another variable
 * @entry: has its type, or is %NULL. It lasts as long as the module is open.
 * @storage: where it is
 * @rank: its claim to the name that is being looked for
 * @steps: how many steps of the expression belong to that name
 */
struct variable {
	char				*name, *scoped;
	const char			*raw, *file, *declared_in, *unit;
	GElf_Sym			sym;
	bool				exported, versioned, obsolete, demangled, numbered;
	bool				external, in_function, placed, dropped;
	struct dwarf_entry		*entry;
	struct storage			storage;
	enum rank			rank;
	unsigned int			steps;
};

struct variables {
	size_t				nr;
	struct variable			*all;
	bool				failed;
};

#define variables__for_each(list, v) \
	for (struct variable *v = (list)->all; v != (list)->all + (list)->nr; v++)

/* Returns a new, zeroed entry, or NULL. The other entries may move. */
static inline struct variable *variables__add(struct variables *list)
{
	struct variable *all = realloc(list->all, (list->nr + 1) * sizeof(*all));

	list->failed |= !all;
	if (!all)
		return NULL;

	list->all = all;
	return memset(&all[list->nr++], 0, sizeof(*all));
}

/**
 * struct name_match - what a name means in one module
 * @rank: the best claim of any variable
 * @nr: how many variables have as good a claim
 * @best: one of those variables, without its @name and @scoped
 * @name: what that variable is called
 * @written: what the expression calls it
 * @choices: how to name each variable with the best claim
 * @others: how to name each variable with a lesser claim
 * @near: if there is no such variable, what the name may be a mistake for
 */
struct name_match {
	enum rank			rank;
	unsigned int			nr;
	struct variable			best;
	char				name[256], written[256];
	struct near_names		choices, others, near;
};

struct found {
	struct module			*module;
	const struct name_match		*match;
};

#ifdef HAVE_LIBDW_SUPPORT

/* Add what DWARF knows to the symbols in @list, and add other variables that end as @name does. */
void variables__define(struct variables *list, struct module *module, const char *name);

#else

static inline void variables__define(struct variables *list __maybe_unused,
				     struct module *module __maybe_unused,
				     const char *name __maybe_unused)
{
}

#endif /* HAVE_LIBDW_SUPPORT */

#endif /* __USERDATA_RESOLVE_VARIABLE_H */
