/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_DECODE_OTEL_H
#define __USERDATA_DECODE_OTEL_H

#include "decode/items.h"
#include "decode/location.h"

/* The size of a record without attributes, and the most that a writer is advised to use. */
#define OTEL_MIN_SIZE		28
#define OTEL_DEFAULT_SIZE	640

/* The names of the values that every record has, and NULL. */
extern const char * const otel_members[];

/* Returns the record in the item of @node, and keeps what it shows. It can end in a fault. */
struct bytes otel__get(const struct items *items, u8 node);
/* Copy what @record shows to @kept, which has zeros. Returns how many bytes that takes. */
size_t otel__sift(const struct items *items, struct bytes record, u8 *kept);

/* Returns %USERDATA_CUT if @record is good, but longer than what was copied. */
enum userdata_state otel__state(const struct items *items, struct bytes record);

/* For these two, @record has the state that otel__state() gives. */
void otel__walk_members(struct bytes record, userdata_value_fn fn, void *arg);
void otel__walk_attributes(const struct location *location, const struct items *items,
			   struct bytes record, userdata_value_fn fn, void *arg);

#endif /* __USERDATA_DECODE_OTEL_H */
