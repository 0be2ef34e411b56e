/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_DWARF_H
#define __PERF_USER_DATA_PLAN_DWARF_H

#include <errno.h>
#include <linux/compiler.h>

struct user_data_expr;
struct user_data_found;
struct user_data_place;
struct user_data_target;

#ifdef HAVE_LIBDW_SUPPORT

/*
 * Take the steps of @expr from the variable @found, and make @place the object there.
 * If @expr goes on with +OFF(), that is the pointer; otherwise it has its final type.
 * -ENODATA if DWARF does not describe the variable.
 */
int user_data_dwarf__follow(struct user_data_target *target, const struct user_data_found *found,
			    const struct user_data_expr *expr, struct user_data_place *place);

#else

static inline int user_data_dwarf__follow(struct user_data_target *target __maybe_unused,
					  const struct user_data_found *found __maybe_unused,
					  const struct user_data_expr *expr __maybe_unused,
					  struct user_data_place *place __maybe_unused)
{
	return -ENODATA;
}

#endif /* HAVE_LIBDW_SUPPORT */

#endif /* __PERF_USER_DATA_PLAN_DWARF_H */
