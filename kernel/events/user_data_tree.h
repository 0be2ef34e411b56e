/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_TREE_H
#define _KERNEL_EVENTS_USER_DATA_TREE_H

#include "user_data_walk.h"

int perf_user_data_read_tree(const struct perf_user_data_desc *desc,
			     struct perf_sample_data *data, bool addr32,
			     struct perf_user_data_walk *w);

#endif /* _KERNEL_EVENTS_USER_DATA_TREE_H */
