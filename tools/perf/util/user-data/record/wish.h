/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_WISH_H
#define __PERF_USER_DATA_RECORD_WISH_H

#include "user-data/plan/expr.h"
#include "user-data/plan/plan.h"

struct user_data_runtime;
struct user_data_target;

/**
 * struct user_data_wish - an expression that has to be worked out in each program
 * @expr: the expression
 * @runtime: if it is a preset
 * @values: by role, the indexes of its values in the description, or -1. Presets
 *	share those that have the same name.
 * @optional: it comes from "auto"
 * @in_attr: it names no symbol, and only the keys of its record are wanted
 * @found: some program has it, if perhaps not yet
 * @granted: some program has given it
 * @vetoed: each process that was asked about it has refused, and one was
 * @hope: some program that lacks it may yet load or start what has it
 * @confirmed: some process has given it, and not only a file
 * @failure: the most telling &enum user_data_failure so far, or 0
 * @error: what goes with that
 * @noted: the user has been told what there was to say of its name
 */
struct user_data_wish {
	const struct user_data_expr	*expr;
	const struct user_data_runtime	*runtime;
	s8				values[USER_DATA_ROLE_MAX];
	bool				optional, in_attr;
	bool				found, granted, vetoed, hope;
	bool				confirmed;
	int				failure;
	struct user_data_error		error;
	bool				noted;
};

/**
 * struct user_data_wishes - all that is asked for
 * @desc: has a value for each expression, in their order, and then what presets add
 * @nr: entries in @all, which masks of wishes have a bit for each of
 * @all: in the same order
 * @presets: what "auto" stands for
 * @nr_presets: entries in that
 * @call_graphs: from the caller: the samples have those, so "auto" is to have stacks
 * @has_stacks: some preset has one
 */
struct user_data_wishes {
	struct user_data_desc	*desc;
	unsigned int		nr;
	struct user_data_wish	all[USER_DATA_MAX_VALUES];
	struct user_data_expr	*presets;
	unsigned int		nr_presets;
	bool			call_graphs, has_stacks;
};

/*
 * Name the values of @exprs. @attr_exprs gets, by value, those that name no
 * symbol; the caller has to place them. Explains a failure.
 */
int user_data_wishes__init(struct user_data_wishes *wishes, const struct user_data_expr *exprs,
			   unsigned int nr, bool (*is_reserved)(const char *name),
			   const struct user_data_expr *attr_exprs[USER_DATA_MAX_VALUES]);
void user_data_wishes__exit(struct user_data_wishes *wishes);

/* Add @wish to @plan. On failure, its values are absent and it has left no node. */
int user_data_wish__plan(struct user_data_wish *wish, const struct user_data_desc *desc,
			 struct user_data_plan *plan, struct user_data_target *target);
/* Does @plan say that the program has @wish, if perhaps not where? */
bool user_data_wish__is_expected(const struct user_data_wish *wish,
				 const struct user_data_plan *plan);
/* Have it say so. Returns whether that is news. */
bool user_data_wish__expect(const struct user_data_wish *wish, struct user_data_plan *plan);
void user_data_wish__note_failure(struct user_data_wish *wish, int failure,
				  const struct user_data_error *error);

#endif /* __PERF_USER_DATA_RECORD_WISH_H */
