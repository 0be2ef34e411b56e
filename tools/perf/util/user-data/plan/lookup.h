/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_LOOKUP_H
#define __PERF_USER_DATA_PLAN_LOOKUP_H

#include "user-data/plan/variable.h"

struct user_data_target;

/* A variable, and the module that has it. */
struct user_data_found {
	struct user_data_module		*module;
	const struct user_data_match	*match;
};

/* The one variable that the root of @expr can mean. If others come close, a note says so. */
int user_data_target__identify(struct user_data_target *target, const struct user_data_expr *expr,
			       struct user_data_found *found);

#endif /* __PERF_USER_DATA_PLAN_LOOKUP_H */
