/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_PAGE_H
#define _KERNEL_EVENTS_USER_DATA_PAGE_H

#include "user_data_copy.h"

unsigned long perf_user_data_check(struct reader *r, unsigned long addr, unsigned long size);
struct copy_result perf_user_data_copy(struct reader *r, void *to, unsigned long addr,
				       unsigned long len, bool string);

#endif /* _KERNEL_EVENTS_USER_DATA_PAGE_H */
