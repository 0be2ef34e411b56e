/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_TYPES_H
#define __USERDATA_RESOLVE_TYPES_H

#include "resolve/debug.h"
#include "resolve/die.h"
#include "resolve/expr.h"
#include "resolve/name.h"

/*
 * If @type is only declared, make it the definition. Returns 0; or -ENOENT; or -ENOTUNIQ if
 * there are definitions that differ, which @names then gets.
 */
int debug_info__complete(struct debug_info *dwarf, Dwarf_Die *type, struct near_names *names);
/* Find the type of @cast in that way, unpeeled. For -ENOENT, @names gets similar names. */
int debug_info__find_type(struct debug_info *dwarf, const struct step *cast,
			  Dwarf_Die *type, struct near_names *names);

#endif /* __USERDATA_RESOLVE_TYPES_H */
