/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_ACCESS_H
#define __USERDATA_BIND_ACCESS_H

#include "decode/error.h"
#include "resolve/pids.h"

/* Explain the errno @err of a call that takes version @needed of the kernel's interface. */
int kernel__explain(int err, enum perf_user_data_version needed, struct userdata_error *error);

/*
 * Each of these tries an event that is never enabled. @fields are all the fields of an attr.
 * A @pid of -1 stands for all CPUs, and 0 for a command that is yet to be started.
 */
int access__check_kernel(struct userdata_error *error);
int access__check(const struct perf_user_data_field *fields, pid_t pid,
		  struct userdata_error *error);
bool access__may_sample(const struct perf_user_data_field *fields, pid_t pid);

/* Returns the descriptor of an event that is only there to have a new set of bindings. */
int access__open_set(bool on_cpus, struct userdata_error *error);

#endif /* __USERDATA_BIND_ACCESS_H */
