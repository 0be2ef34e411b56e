/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_LOOKUP_H
#define __USERDATA_RESOLVE_LOOKUP_H

#include "resolve/expr.h"
#include "resolve/program.h"
#include "resolve/variable.h"

/* Find the one variable that the root of @expr can mean. If others come close, add a note. */
int program__identify(struct program *program, const struct expression *expr, struct found *found);

#endif /* __USERDATA_RESOLVE_LOOKUP_H */
