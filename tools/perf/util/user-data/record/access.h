/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_ACCESS_H
#define __PERF_USER_DATA_RECORD_ACCESS_H

#include <sys/types.h>

struct perf_user_data_field;

/*
 * Each of these tries an event that is never enabled, and explains a refusal.
 * @fields are all PERF_USER_DATA_MAX_FIELDS of an attr.
 */
int user_data_access__check_kernel(void);
int user_data_access__check_cpus(const struct perf_user_data_field *fields);
int user_data_access__check_task(const struct perf_user_data_field *fields, pid_t pid);
int user_data_access__check_child(const struct perf_user_data_field *fields);

#endif /* __PERF_USER_DATA_RECORD_ACCESS_H */
