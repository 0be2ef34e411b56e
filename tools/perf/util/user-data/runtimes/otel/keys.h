/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RUNTIMES_OTEL_KEYS_H
#define __PERF_USER_DATA_RUNTIMES_OTEL_KEYS_H

#include "user-data/runtimes/runtime.h"

/* Learns the names of the attributes from the processes that are profiled. */
extern const struct user_data_watcher otel_watcher;

#endif /* __PERF_USER_DATA_RUNTIMES_OTEL_KEYS_H */
