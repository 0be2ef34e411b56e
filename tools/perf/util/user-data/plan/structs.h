/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_STRUCTS_H
#define __PERF_USER_DATA_PLAN_STRUCTS_H

#include <stdbool.h>
#include <linux/compiler.h>
#include <linux/types.h>

struct user_data_module;
struct user_data_types;

#ifdef HAVE_LIBDW_SUPPORT

/*
 * The structures of the units called @unit, in a module in which a symbol has been
 * found. The other two accept the NULL that this can give.
 */
struct user_data_types *user_data_types__open(struct user_data_module *module, const char *unit);
void user_data_types__close(struct user_data_types *types);
/* The place of @member in the structure @name, or with no @member, its own size. */
bool user_data_types__member(struct user_data_types *types, const char *name, const char *member,
			     u64 *offset, u64 *size);

#else

static inline struct user_data_types *
user_data_types__open(struct user_data_module *module __maybe_unused,
		      const char *unit __maybe_unused)
{
	return NULL;
}

static inline void user_data_types__close(struct user_data_types *types __maybe_unused)
{
}

static inline bool user_data_types__member(struct user_data_types *types __maybe_unused,
					   const char *name __maybe_unused,
					   const char *member __maybe_unused,
					   u64 *offset __maybe_unused, u64 *size __maybe_unused)
{
	return false;
}

#endif /* HAVE_LIBDW_SUPPORT */

#endif /* __PERF_USER_DATA_PLAN_STRUCTS_H */
