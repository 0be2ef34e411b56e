/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_PLACE_H
#define __USERDATA_RESOLVE_PLACE_H

#include "resolve/chain.h"
#include "resolve/expr.h"

/* Find the memory that @expr means in @program. The caller frees place->names. */
int place__locate(struct place *place, struct program *program, const struct expression *expr);
/* Give @location the type of @place. */
void place__describe(struct place *place, struct location *location);

#endif /* __USERDATA_RESOLVE_PLACE_H */
