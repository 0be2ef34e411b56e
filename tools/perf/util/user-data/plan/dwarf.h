/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_DWARF_H
#define __PERF_USER_DATA_PLAN_DWARF_H

#include <errno.h>
#include <linux/compiler.h>

#include "user-data/plan/expr.h"
#include "user-data/plan/place.h"
#include "user-data/program/target.h"

struct user_data_types;

/* What DWARF says of an object, beyond the type that it is shown with. */
enum user_data_kind {
	USER_DATA_KIND_UNKNOWN,
	USER_DATA_KIND_SCALAR,
	USER_DATA_KIND_POINTER,
	USER_DATA_KIND_ARRAY,
	USER_DATA_KIND_STRUCT,
};

#ifdef HAVE_LIBDW_SUPPORT

/*
 * Extend place->chain, which leads to @symbol, by @steps, and fill in the rest
 * of @place for the object there. A pointer to a string or a slice is given
 * that type but is not followed. -ENODATA if DWARF does not describe @symbol.
 */
int user_data_dwarf__follow(struct user_data_target *target, const struct user_data_symbol *symbol,
			    const char *name, const struct user_data_step *steps,
			    unsigned int nr_steps, struct user_data_place *place,
			    enum user_data_kind *kind);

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

static inline int user_data_dwarf__follow(struct user_data_target *target __maybe_unused,
					  const struct user_data_symbol *symbol __maybe_unused,
					  const char *name __maybe_unused,
					  const struct user_data_step *steps __maybe_unused,
					  unsigned int nr_steps __maybe_unused,
					  struct user_data_place *place __maybe_unused,
					  enum user_data_kind *kind __maybe_unused)
{
	return -ENODATA;
}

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

#endif /* __PERF_USER_DATA_PLAN_DWARF_H */
