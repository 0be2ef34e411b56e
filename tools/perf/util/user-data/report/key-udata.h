/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_KEY_UDATA_H
#define __PERF_USER_DATA_REPORT_KEY_UDATA_H

#include "user-data/report/column.h"

extern const struct user_data_key_kind user_data_key__udata;

/* Is there a column for the value that samples call @name? */
bool user_data_key__has_column(const char *name);

#endif /* __PERF_USER_DATA_REPORT_KEY_UDATA_H */
