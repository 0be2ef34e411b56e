/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_VARIABLE_H
#define __PERF_USER_DATA_PLAN_VARIABLE_H

#include <stdbool.h>
#include <linux/compiler.h>
#include <linux/types.h>

#include "user-data/program/module.h"
#include "user-data/program/name.h"

struct user_data_entry;
struct user_data_expr;

/* LLVM splits a variable into at most 16. */
#define USER_DATA_MAX_PIECES	16

/**
 * struct user_data_piece - a part of a variable that the program has kept
 * @offset: where it is in the variable
 * @size: its bytes
 * @address: as the value of a symbol is
 * @is_choice: it is an integer that has only two values, and a byte there picks one
 * @choices: those two
 */
struct user_data_piece {
	u64	offset, size, address;
	bool	is_choice;
	u64	choices[2];
};

/* With no pieces, the variable has been optimized away, or it @is_constant. */
struct user_data_location {
	bool			tls, is_constant;
	unsigned int		nr;
	struct user_data_piece	pieces[USER_DATA_MAX_PIECES];
};

/* How good a claim a variable has to a name. */
enum user_data_rank {
	USER_DATA_RANK_NONE,
	/* The name lacks some of its scopes. */
	USER_DATA_RANK_PART,
	USER_DATA_RANK_IN_FUNCTION,
	USER_DATA_RANK_STATIC,
	USER_DATA_RANK_GLOBAL,
	USER_DATA_RANK_EXPORTED,
};

/**
 * struct user_data_variable - what the symbols and the DWARF of a module have on one
 * @name: in the source, by its symbol; %NULL if it has none
 * @scoped: the same by its DWARF
 * @raw: the name of its symbol
 * @file: the source file that the symbol is listed under
 * @declared_in: by its DWARF, the file with its definition
 * @unit: and the one that was compiled
 * @sym: its symbol
 * @exported: that is in the dynamic table
 * @versioned: as in &struct user_data_symbols
 * @obsolete: likewise
 * @demangled: @name is
 * @numbered: the compiler has put a number after the name of the symbol
 * @external: by its DWARF, it is not static
 * @in_function: by its DWARF, it is inside one
 * @dropped: it has turned out to be part of another, or a leftover of one
 * @entry: has its type, or is %NULL. It lasts as long as the module is open.
 * @location: where it is
 * @rank: for the name that is being looked for
 * @steps: how many steps of the expression belong to that name
 */
struct user_data_variable {
	char				*name, *scoped;
	const char			*raw, *file, *declared_in, *unit;
	GElf_Sym			sym;
	bool				exported, versioned, obsolete, demangled, numbered;
	bool				external, in_function, dropped;
	struct user_data_entry		*entry;
	struct user_data_location	location;
	enum user_data_rank		rank;
	unsigned int			steps;
};

struct user_data_variables {
	size_t				nr;
	struct user_data_variable	*all;
	bool				failed;
};

#define user_data_variables__for_each(list, v) \
	for (struct user_data_variable *v = (list)->all; v != (list)->all + (list)->nr; v++)

/* A zeroed entry, or NULL. The others may move. */
struct user_data_variable *user_data_variables__add(struct user_data_variables *list);

/**
 * struct user_data_match - what a name comes to in one module
 * @rank: of the best claim
 * @nr: how many variables have as good a one
 * @best: one of those, without its @name and @scoped
 * @name: what that is called
 * @written: and what the expression calls it
 * @choices: how to name each of them
 * @others: and each with a lesser claim
 * @near: if there is none, what the name may be a mistake for
 */
struct user_data_match {
	enum user_data_rank		rank;
	unsigned int			nr;
	struct user_data_variable	best;
	char				name[256], written[256];
	struct user_data_names		choices, others, near;
};

/*
 * Look for the root of @expr. Without @deep, the module's DWARF is read only if a
 * symbol has the name. NULL if the file cannot be had.
 */
const struct user_data_match *user_data_module__match(struct user_data_module *module,
						      const struct user_data_expr *expr, bool deep);

#ifdef HAVE_LIBDW_SUPPORT

/* Add what DWARF knows to the symbols in @list, and add the others that end as @name does. */
void user_data_variables__define(struct user_data_variables *list, struct user_data_module *module,
				 const char *name);
void user_data_location__read(struct user_data_location *location,
			      struct user_data_entry *variable);

#else

static inline void user_data_variables__define(struct user_data_variables *list __maybe_unused,
					       struct user_data_module *module __maybe_unused,
					       const char *name __maybe_unused)
{
}

#endif /* HAVE_LIBDW_SUPPORT */

#endif /* __PERF_USER_DATA_PLAN_VARIABLE_H */
