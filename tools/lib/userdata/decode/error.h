/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_DECODE_ERROR_H
#define __USERDATA_DECODE_ERROR_H

#include "decode/util.h"

/* Returns @kind. */
int error__set(struct userdata_error *error, enum userdata_error_kind kind, int pos,
	       const char *fmt, ...) __printf(4, 5);
/* Add a line to the message of @error. Returns its kind. */
int error__add_line(struct userdata_error *error, const char *fmt, ...) __printf(2, 3);
int error__no_memory(struct userdata_error *error);

bool log__is_on(enum userdata_log_level level);
/* Pass each line of the message to the caller's userdata_log_fn. */
void log__print(enum userdata_log_level level, const char *fmt, ...) __printf(2, 3);

#endif /* __USERDATA_DECODE_ERROR_H */
