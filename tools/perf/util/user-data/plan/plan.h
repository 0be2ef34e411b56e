/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_PLAN_H
#define __PERF_USER_DATA_PLAN_PLAN_H

#include <stdbool.h>
#include <linux/perf_event.h>

#include "user-data/format/desc.h"
#include "user-data/plan/expr.h"
#include "user-data/plan/place.h"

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

#endif /* __PERF_USER_DATA_PLAN_PLAN_H */
