/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_DECODE_ATTR_H
#define __USERDATA_DECODE_ATTR_H

#include "decode/util.h"

/* These write the parts of userdata_field__text(), and return the length. */
int scnprintf_base(u8 base, u8 reg, char *buf, size_t size);
int scnprintf_offset(s64 offset, char *buf, size_t size);

#endif /* __USERDATA_DECODE_ATTR_H */
