/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PROGRAM_FIND_H
#define __PERF_USER_DATA_PROGRAM_FIND_H

#include "user-data/program/target.h"

int user_data_target__find(struct user_data_target *target, const char *name,
			   struct user_data_symbol *symbol);
/* Where the process has a symbol that is not thread-local. */
int user_data_target__address(struct user_data_target *target,
			      const struct user_data_symbol *symbol, u64 *addr);
/* Both of those. */
int user_data_target__find_address(struct user_data_target *target, const char *name, u64 *addr,
				   struct user_data_symbol *symbol);
/* What glibc tells debuggers under @name: a size, or the offset of a member. */
int user_data_target__thread_db(struct user_data_target *target, const char *name, u32 *value);

/* Could a name that is absent turn up in the process later, or in a program that it starts? */
bool user_data_target__may_load(struct user_data_target *target);
bool user_data_target__may_preload(struct user_data_target *target);
bool user_data_target__may_spawn(struct user_data_target *target);

#endif /* __PERF_USER_DATA_PROGRAM_FIND_H */
