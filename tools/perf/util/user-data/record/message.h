/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_MESSAGE_H
#define __PERF_USER_DATA_RECORD_MESSAGE_H

#include <userdata.h>

#include "util/debug.h"

/* Like pr_err(), but also under --quiet: why there is not going to be a recording. */
#define pr_refusal(fmt, ...)	eprintf(0, 0, fmt, ##__VA_ARGS__)

/* From now on, print the messages of libuserdata as perf's own. */
void user_data__start_log(void);
/* @text is the expression that @error can point into, or NULL. */
void user_data_error__print(const struct userdata_error *error, const char *text);
/* Print a @problem that is not fatal. */
void user_data_problem__warn(const struct userdata_problem *problem);

#endif /* __PERF_USER_DATA_RECORD_MESSAGE_H */
