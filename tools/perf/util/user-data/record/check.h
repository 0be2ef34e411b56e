/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_CHECK_H
#define __PERF_USER_DATA_RECORD_CHECK_H

#include <stdbool.h>

#include "user-data/program/pids.h"

struct strlist;
struct user_data_binder;
struct user_data_expr;

/**
 * struct user_data_scope - whom perf has been asked to profile
 * @machine: all processes, as far as bindings are concerned
 * @pids: the processes of -p or -t
 * @family: those, and with -p, their descendants
 * @argv: the workload; %NULL if there is none, or it only says for how long to record
 * @exes: from --user-data-exe, or %NULL
 * @delayed: there is a --delay
 */
struct user_data_scope {
	bool			machine;
	struct user_data_pids	pids;
	struct user_data_pids	family;
	const char		**argv;
	struct strlist		*exes;
	bool			delayed;
};

/* Can the word @expr be read as a variable in one of the programs? This says nothing. */
bool user_data_scope__has_variable(const struct user_data_scope *scope,
				   const struct user_data_expr *expr);
/* Choose the programs, and refuse, with an explanation, a wish that cannot come true in them. */
int user_data_binder__check(struct user_data_binder *binder, const struct user_data_scope *scope);
/* After the recording: say what has not worked. Fails if a wish that had to come true has not. */
int user_data_binder__report(struct user_data_binder *binder, const struct user_data_scope *scope);

#endif /* __PERF_USER_DATA_RECORD_CHECK_H */
