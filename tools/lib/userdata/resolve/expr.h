/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_EXPR_H
#define __USERDATA_RESOLVE_EXPR_H

#include "decode/error.h"
#include "decode/location.h"
#include "decode/otel.h"

#define MAX_OPERATORS		32
/* The outermost +OFF() is the copy itself. */
#define MAX_DEREFS		(PERF_USER_DATA_MAX_LOADS + 1)

enum root {
	ROOT_BASE,			/* %tls, %fs, %gs */
	ROOT_REG,			/* %di */
	ROOT_ADDRESS,			/* @0x1000 */
	ROOT_SYMBOL,			/* @name+8 */
	ROOT_VARIABLE,			/* name->member, or a preset */
};

/**
 * struct step - one operator, applied to what the operators before it have led to
 * @kind: which operator it is
 * @pos: where it is in the text
 * @name: a member, or the type of a cast
 * @index: the index of an element
 * @file: for a cast, the source file that defines the type, or %NULL
 * @stars: how many stars follow the type of a cast
 * @tagged: the type has "struct" or the like before it, so it is not a typedef of C
 * @reinterpret: the address stays as it is, even between a class and its base
 */
struct step {
	enum {
		STEP_DOT,
		STEP_ARROW,
		STEP_INDEX,
		STEP_STAR,
		STEP_CAST,
	}		kind;
	int		pos;
	char		*name;
	u64		index;
	char		*file;
	unsigned int	stars;
	bool		tagged, reinterpret;
};

static inline bool step__is_member(const struct step *step)
{
	return step->kind == STEP_DOT || step->kind == STEP_ARROW;
}

/**
 * struct expression - a parsed [NAME=]EXPR[:TYPE]
 * @text: all of it, as typed
 * @name: NAME, or %NULL
 * @root: what the innermost term is
 * @root_pos: where that is in @text
 * @symbol: its name without the sigil, as name__tidy() spells it; %NULL for an address
 * @library: the module to look for the symbol in, or %NULL
 * @file: the source file that defines the symbol, or %NULL
 * @last: the last name in the expression, or %NULL
 * @base: an &enum perf_user_data_base, for a base, a register or an address
 * @reg: a register's number in asm/perf_regs.h
 * @reg_size: the width that the register's name implies, or 0
 * @offset: an address, or what is added to a symbol's
 * @nr_steps: entries in @steps
 * @steps: what is done to a variable, from the innermost
 * @nr_derefs: entries in @derefs
 * @derefs: the offset of each +OFF(), from the innermost
 * @has_type: whether TYPE was given
 * @type_pos: where it is in @text
 * @type: TYPE
 * @size: the bytes of TYPE; 0 if [N] was left out
 * @is_implied: the caller sets this if the expression comes from "auto", not from the user
 */
struct expression {
	char			*text;
	char			*name;
	enum root		root;
	int			root_pos;
	char			*symbol;
	char			*library;
	char			*file;
	char			*last;
	u8			base;
	u8			reg;
	u8			reg_size;
	s64			offset;
	unsigned int		nr_steps;
	struct step		steps[MAX_OPERATORS];
	unsigned int		nr_derefs;
	s64			derefs[MAX_DEREFS];
	bool			has_type;
	int			type_pos;
	enum userdata_type	type;
	unsigned int		size;
	bool			is_implied;
};

/* @machine, an ELF e_machine, decides which registers there are. */
int expression__parse(struct expression *expr, const char *text, u16 machine,
		      struct userdata_error *error);
void expression__exit(struct expression *expr);
/* Write the symbol with its first @steps members, as in "main.config". */
void expression__dotted_name(const struct expression *expr, unsigned int steps, char *buf,
			     size_t size);

/* Returns NAME, or else the last name in the expression, or NULL if it has none. */
static inline const char *expression__name(const struct expression *expr)
{
	return expr->name ?: expr->last;
}

/* Is it one word, as a preset is? */
static inline bool expression__is_word(const struct expression *expr)
{
	return expr->root == ROOT_VARIABLE && !expr->nr_steps && !expr->nr_derefs &&
	       !expr->library && !expr->file;
}

static inline bool expression__is_stack(const struct expression *expr)
{
	return expr->has_type && expr->type == USERDATA_TYPE_STACK;
}

static inline bool expression__names_symbol(const struct expression *expr)
{
	return expr->root == ROOT_SYMBOL || expr->root == ROOT_VARIABLE;
}

static inline bool expression__is_register(const struct expression *expr)
{
	return expr->root == ROOT_REG && !expr->nr_derefs;
}

#endif /* __USERDATA_RESOLVE_EXPR_H */
