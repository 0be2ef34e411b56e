/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_KEY_ORIGIN_H
#define __PERF_USER_DATA_REPORT_KEY_ORIGIN_H

#include "user-data/report/column.h"

extern const struct user_data_key_kind user_data_key__origin;

#endif /* __PERF_USER_DATA_REPORT_KEY_ORIGIN_H */
