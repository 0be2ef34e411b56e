/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_STEPS_H
#define __USERDATA_RESOLVE_STEPS_H

#include "resolve/chain.h"
#include "resolve/expr.h"
#include "resolve/variable.h"

/*
 * Take the steps of @expr from the variable @found, and make @place the object that they lead
 * to. If @expr goes on with +OFF(), that object is the pointer; otherwise it has its final type.
 * Returns -ENODATA if DWARF does not describe the variable. This needs libdw.
 */
int steps__follow(struct program *program, const struct found *found,
		  const struct expression *expr, struct place *place);

#endif /* __USERDATA_RESOLVE_STEPS_H */
