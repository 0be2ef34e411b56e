/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_DECODE_ENUM_H
#define __USERDATA_DECODE_ENUM_H

#include "decode/util.h"

int enum__add(struct userdata_enum *names, u64 num, const char *name);
/* @to starts out empty. */
int enum__copy(struct userdata_enum *to, const struct userdata_enum *from);
void enum__exit(struct userdata_enum *names);
bool enum__equal(const struct userdata_enum *a, const struct userdata_enum *b);

/* Returns the first name of @num, or NULL. */
const char *enum__name(const struct userdata_enum *names, u64 num);

#endif /* __USERDATA_DECODE_ENUM_H */
