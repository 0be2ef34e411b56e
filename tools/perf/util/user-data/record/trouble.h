/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_TROUBLE_H
#define __PERF_USER_DATA_RECORD_TROUBLE_H

#include <linux/list.h>

/* @troubles is a list that starts out empty. Only the first reason for a @program is kept. */
void user_data_troubles__add(struct list_head *troubles, const char *program, const char *why);
void user_data_troubles__print(const struct list_head *troubles);
void user_data_troubles__exit(struct list_head *troubles);

#endif /* __PERF_USER_DATA_RECORD_TROUBLE_H */
