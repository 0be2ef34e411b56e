/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_RESOLVE_H
#define __PERF_USER_DATA_RECORD_RESOLVE_H

#include "user-data/plan/expr.h"
#include "user-data/plan/plan.h"
#include "user-data/program/pids.h"

/**
 * struct user_data_resolver - resolves expressions in a file or in processes
 * @exprs: what to resolve
 * @nr_exprs: how many
 * @plan: the result of the last attempt, with its values tied to the program
 * @error: why that failed, with the codes of &struct user_data_target
 * @culprit: the text of the expression that @error is about, or %NULL
 */
struct user_data_resolver {
	const struct user_data_expr	*exprs;
	unsigned int			nr_exprs;
	struct user_data_plan		plan;
	struct user_data_error		error;
	const char			*culprit;
};

/* From the executable alone; @path may be NULL if no expression names anything. */
int user_data_resolver__in_file(struct user_data_resolver *resolver, const char *path);
/* In a process of @path that is made for the purpose, and never gets to run. */
int user_data_resolver__in_trial(struct user_data_resolver *resolver, const char *path);
/* In a process that is stopped at the end of execve(), and is left stopped. */
int user_data_resolver__in_held(struct user_data_resolver *resolver, pid_t pid);
/* In the first of @pids that has the symbols, and in the others that agree with it. */
int user_data_resolver__in_running(struct user_data_resolver *resolver,
				   const struct user_data_pids *pids);

#endif /* __PERF_USER_DATA_RECORD_RESOLVE_H */
