/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_DECODE_ESCAPE_H
#define __USERDATA_DECODE_ESCAPE_H

#include "decode/util.h"

/* Returns the length of @data without a last character of which it has only the start. */
size_t whole_characters(const void *data, size_t len);

#endif /* __USERDATA_DECODE_ESCAPE_H */
