/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_KEYS_H
#define __PERF_USER_DATA_REPORT_KEYS_H

#include "user-data/report/column.h"

/* udata:NAME, or just NAME. */
extern const struct user_data_key_kind user_data_key__udata;
/* reg:REGISTER and arg:PARAMETER. */
extern const struct user_data_key_kind user_data_key__regs;

/* Say that @tok is unknown, and what @evlist, which may be NULL, has instead. */
void user_data_key__unknown(const char *option, const char *tok, struct evlist *evlist);

#endif /* __PERF_USER_DATA_REPORT_KEYS_H */
