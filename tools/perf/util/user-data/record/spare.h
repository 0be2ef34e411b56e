/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_SPARE_H
#define __PERF_USER_DATA_RECORD_SPARE_H

#include "util/unfinished.h"

/*
 * Pass @write what the file of @session would lack for showing its user data if it were never
 * finished, as far as that is new. Unless *@is_begun, which this sets, the file has nothing yet.
 */
int perf_session__write_spare_user_data(struct perf_session *session, bool *is_begun,
					spare_write_fn write, void *to);

#endif /* __PERF_USER_DATA_RECORD_SPARE_H */
