/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_REQUEST_H
#define __USERDATA_BIND_REQUEST_H

#include "decode/schema.h"
#include "resolve/plan.h"
#include "resolve/program.h"

struct runtime;

/**
 * struct request - an expression that has to be worked out in each program
 * @expr: the expression
 * @runtime: the runtime if the expression is a preset, or else %NULL
 * @values: by role, the indexes of its values in the schema, or -1. Presets share the values
 *	that have the same name.
 */
struct request {
	const struct expression	*expr;
	const struct runtime	*runtime;
	s8			values[ROLE_MAX];
};

/**
 * struct requests - all that a session is asked for; it does not change once it is named
 * @schema: has a value for each expression, in their order, and then those that presets add
 * @nr_exprs: entries in @exprs
 * @exprs: the caller's expressions, and then the presets that "auto" stands for
 * @in_attr: for each value of @schema, its expression if that names no symbol
 * @has_auto: one of the caller's expressions is "auto"
 * @nr: entries in @all. A mask of requests has a bit for each entry.
 * @all: in the order of their main values
 */
struct requests {
	struct userdata_schema	*schema;
	unsigned int		nr_exprs;
	struct expression	*exprs;
	const struct expression	*in_attr[USERDATA_MAX_VALUES];
	bool			has_auto;
	unsigned int		nr;
	struct request		all[USERDATA_MAX_VALUES];
};

/* Is the value of @request a record in the attr, which needs only the keys of each process? */
static inline bool request__is_for_keys(const struct request *request)
{
	return !expression__names_symbol(request->expr);
}

/* Has the user written the name that @request looks for? If not, nobody misses the name. */
static inline bool request__is_written(const struct request *request)
{
	return !request->expr->is_implied && !request__is_for_keys(request);
}

/* Add @request to @plan. On failure, its values are absent and it has left no node. */
int request__plan(const struct request *request, const struct userdata_schema *schema,
		  struct plan *plan, struct program *program);
/* Does @plan say that the program has @request, even if it does not say where? */
bool request__is_expected(const struct request *request, const struct plan *plan);
/* Make @plan say so, which samples show as "not bound". Returns whether @plan has changed. */
bool request__expect(const struct request *request, struct plan *plan);

#endif /* __USERDATA_BIND_REQUEST_H */
