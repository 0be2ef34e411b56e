/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_MATCH_H
#define __USERDATA_RESOLVE_MATCH_H

#include "resolve/expr.h"
#include "resolve/variable.h"

/*
 * Look for the root of @expr in @module. Without @deep, the module's DWARF is read only if a
 * symbol has the name. Returns NULL if the file cannot be had.
 */
const struct name_match *module__match(struct module *module, const struct expression *expr,
				       bool deep);

#endif /* __USERDATA_RESOLVE_MATCH_H */
