/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_SHOW_H
#define __USERDATA_RESOLVE_SHOW_H

#include "resolve/object.h"

/* Make @place the value of @o, as the TYPE of @expr asks, or else as people would read it. */
int object__show(struct object *o, const struct expression *expr, struct place *place);
/* Make @place the first @size bytes of @o, whatever they are. */
int object__place(struct object *o, u64 size, struct place *place);

#endif /* __USERDATA_RESOLVE_SHOW_H */
