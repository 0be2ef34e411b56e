/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_FORMAT_ENUM_H
#define __PERF_USER_DATA_FORMAT_ENUM_H

#include <stdbool.h>
#include <linux/types.h>

/**
 * struct user_data_enum - the names of an integer's values
 * @nr: entries in @all
 * @has_rest: the last of them is also the name of each number that has none
 * @all: in the program's order; a number is extended to 64 bits by its type
 */
struct user_data_enum {
	u32	nr;
	bool	has_rest;
	struct {
		u64	num;
		char	*name;
	}	*all;
};

int user_data_enum__add(struct user_data_enum *names, u64 num, const char *name);
/* @to starts out empty. */
int user_data_enum__copy(struct user_data_enum *to, const struct user_data_enum *from);
void user_data_enum__exit(struct user_data_enum *names);
bool user_data_enum__equal(const struct user_data_enum *a, const struct user_data_enum *b);

/* The first name of @num, or NULL. */
const char *user_data_enum__name(const struct user_data_enum *names, u64 num);
/* The first name of the number that @typed names, as "Exec" or "Phase::Exec" may; or NULL. */
const char *user_data_enum__shown(const struct user_data_enum *names, const char *typed);

#endif /* __PERF_USER_DATA_FORMAT_ENUM_H */
