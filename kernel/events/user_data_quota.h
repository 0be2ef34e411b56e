/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_QUOTA_H
#define _KERNEL_EVENTS_USER_DATA_QUOTA_H

#include <linux/types.h>

struct perf_user_data_charge {
	/* This is NULL if nobody has been charged. */
	struct user_struct	*user;
	size_t			size;
};

int perf_user_data_charge(struct perf_user_data_charge *charge, size_t size);
void perf_user_data_uncharge(struct perf_user_data_charge *charge);
bool perf_user_data_charge_copy(const struct perf_user_data_charge *of, size_t size);
void perf_user_data_uncharge_copy(const struct perf_user_data_charge *of, size_t size);

#endif /* _KERNEL_EVENTS_USER_DATA_QUOTA_H */
