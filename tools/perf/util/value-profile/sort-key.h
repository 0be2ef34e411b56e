/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_VALUE_PROFILE_SORT_KEY_H
#define __PERF_VALUE_PROFILE_SORT_KEY_H

#include "user-data/report/column.h"

extern const struct user_data_key_kind user_data_key__regs;

#endif /* __PERF_VALUE_PROFILE_SORT_KEY_H */
