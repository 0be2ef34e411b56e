/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_H
#define __PERF_USER_DATA_PLAN_H

#include <stdbool.h>
#include <linux/perf_event.h>

#include "user-data-chain.h"
#include "user-data-expr.h"
#include "user-data.h"

struct user_data_target;

/**
 * struct user_data_plan - what expressions come to, in one program or process
 * @desc: the values, not yet tied to a program
 * @scopes: where each of those holds
 * @scope: the narrowest of them
 * @nr_fields: how many of @fields are used
 * @fields: for attr.sample_user_data
 * @regs: for attr.sample_regs_user
 * @note: a limit that the user should know of, or %NULL
 */
struct user_data_plan {
	struct user_data_desc		*desc;
	enum user_data_scope		scopes[USER_DATA_MAX_VALUES];
	enum user_data_scope		scope;
	unsigned int			nr_fields;
	struct perf_user_data_field	fields[PERF_USER_DATA_MAX_FIELDS];
	u64				regs;
	const char			*note;
};

/**
 * struct user_data_preset - a word that stands for the context of a runtime
 * @name: the word
 * @program: optional; what the names of its executables start with
 * @add: adds its values to a plan; errors are as for &struct user_data_target
 * @add_extras: optional; may use the fields that all expressions have left over
 * @forks_workers: whether -p should take in the children that there are already
 * @next: in the list of presets
 */
struct user_data_preset {
	const char	*name;
	const char	*program;
	int		(*add)(struct user_data_plan *plan, struct user_data_target *target,
			       const struct user_data_expr *expr);
	int		(*add_extras)(struct user_data_plan *plan, struct user_data_target *target);
	bool		forks_workers;
	struct user_data_preset *next;
};

/* A preset is one file, which calls this from a constructor. */
void user_data_preset__register(struct user_data_preset *preset);
const struct user_data_preset *user_data_preset__find(const struct user_data_expr *expr);

/* A plan starts out zeroed, and needs __exit() whether or not adding works. */
int user_data_plan__add(struct user_data_plan *plan, struct user_data_target *target,
			const struct user_data_expr *expr);
void user_data_plan__exit(struct user_data_plan *plan);
void user_data_plan__debug(const struct user_data_plan *plan);

/* For presets. A field's index, or an error. */
int user_data_plan__add_field(struct user_data_plan *plan, struct user_data_target *target,
			      const struct user_data_place *place);
/* The value's index, or an error. */
int user_data_plan__add_value(struct user_data_plan *plan, struct user_data_target *target,
			      const struct user_data_place *place, const char *name,
			      const char *text);
/* The main value of a preset: NAME= overrides @name, and :TYPE may vary @place's. */
int user_data_plan__add_preset(struct user_data_plan *plan, struct user_data_target *target,
			       struct user_data_place *place, const char *name,
			       const struct user_data_expr *expr);

#endif /* __PERF_USER_DATA_PLAN_H */
