/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_TYPES_H
#define __PERF_USER_DATA_PLAN_TYPES_H

#include "user-data/plan/die.h"
#include "user-data/program/name.h"

struct user_data_dwarf;
struct user_data_step;

/*
 * Both return 0, -ENOENT, or -ENOTUNIQ if there are several that differ. @names then
 * gets what the user might have meant, or those several.
 */
/* If @type is only declared, make it the definition. */
int user_data_dwarf__complete(struct user_data_dwarf *dwarf, Dwarf_Die *type,
			      struct user_data_names *names);
/* The type of @cast, without its stars. It is not peeled. */
int user_data_dwarf__find_type(struct user_data_dwarf *dwarf, const struct user_data_step *cast,
			       Dwarf_Die *type, struct user_data_names *names);

#endif /* __PERF_USER_DATA_PLAN_TYPES_H */
