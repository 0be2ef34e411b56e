/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_ACCESS_H
#define __PERF_USER_DATA_RECORD_ACCESS_H

#include <stdbool.h>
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

/* The same without a word. @fields may be NULL. */
bool user_data_access__may_sample(const struct perf_user_data_field *fields, pid_t pid);

/* An event that is only there to have a new set of bindings. Explains a failure. */
int user_data_access__open_set(bool on_cpus);

#endif /* __PERF_USER_DATA_RECORD_ACCESS_H */
