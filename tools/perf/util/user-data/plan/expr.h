/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_EXPR_H
#define __PERF_USER_DATA_PLAN_EXPR_H

#include <stdbool.h>
#include <linux/perf_event.h>
#include <linux/types.h>

#include "user-data/format/codec.h"
#include "user-data/format/desc.h"
#include "user-data/format/error.h"

#define USER_DATA_MAX_STEPS	32
/* The outermost +OFF() is the copy itself. */
#define USER_DATA_MAX_DEREFS	(PERF_USER_DATA_MAX_LOADS + 1)

enum user_data_root {
	USER_DATA_ROOT_BASE,		/* %tls, %fs, %gs */
	USER_DATA_ROOT_REG,		/* %di */
	USER_DATA_ROOT_ADDRESS,		/* @0x1000 */
	USER_DATA_ROOT_SYMBOL,		/* @name+8 */
	USER_DATA_ROOT_VARIABLE,	/* name->member, or a preset */
};

struct user_data_step {
	enum {
		USER_DATA_STEP_DOT,
		USER_DATA_STEP_ARROW,
		USER_DATA_STEP_INDEX,
	}	kind;
	int	pos;
	char	*member;
	u64	index;
};

/**
 * struct user_data_expr - a parsed [NAME=]EXPR[:TYPE]
 * @text: all of it, as typed
 * @name: NAME, or %NULL
 * @root: what the innermost term is
 * @root_pos: where that is in @text
 * @symbol: its name without the sigil; %NULL for an address
 * @base: an &enum perf_user_data_base, for a base, a register or an address
 * @reg: a register's number in asm/perf_regs.h
 * @reg_size: the width that the register's name implies, or 0
 * @offset: an address, or what is added to a symbol's
 * @nr_steps: entries in @steps
 * @steps: the members and elements that follow a variable
 * @nr_derefs: entries in @derefs
 * @derefs: the offset of each +OFF(), from the innermost
 * @has_type: whether TYPE was given
 * @type_pos: where it is in @text
 * @type: TYPE
 * @codec: if that is a record, or else %NULL
 * @size: its bytes; 0 if [N] was left out
 */
struct user_data_expr {
	char			*text;
	char			*name;
	enum user_data_root	root;
	int			root_pos;
	char			*symbol;
	u8			base;
	u8			reg;
	u8			reg_size;
	s64			offset;
	unsigned int		nr_steps;
	struct user_data_step	steps[USER_DATA_MAX_STEPS];
	unsigned int		nr_derefs;
	s64			derefs[USER_DATA_MAX_DEREFS];
	bool			has_type;
	int			type_pos;
	enum user_data_type	type;
	const struct user_data_codec *codec;
	unsigned int		size;
};

/* @machine, an ELF e_machine, decides which registers there are, and @codecs which records. */
int user_data_expr__parse(struct user_data_expr *expr, const char *text, u16 machine,
			  user_data_codec_list codecs, struct user_data_error *error);
void user_data_expr__exit(struct user_data_expr *expr);

/* NAME, or else the last name in the expression, or NULL if it has none. */
const char *user_data_expr__name(const struct user_data_expr *expr);

static inline bool user_data_expr__names_symbol(const struct user_data_expr *expr)
{
	return expr->root == USER_DATA_ROOT_SYMBOL || expr->root == USER_DATA_ROOT_VARIABLE;
}

static inline bool user_data_expr__is_register(const struct user_data_expr *expr)
{
	return expr->root == USER_DATA_ROOT_REG && !expr->nr_derefs;
}

#endif /* __PERF_USER_DATA_PLAN_EXPR_H */
