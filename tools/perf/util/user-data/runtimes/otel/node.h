/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RUNTIMES_OTEL_NODE_H
#define __PERF_USER_DATA_RUNTIMES_OTEL_NODE_H

#include "user-data/runtimes/runtime.h"

struct otel_context;
struct user_data_symbol;

extern const struct user_data_decoder otel_node_decoder;

/* Add the record of at most @size bytes that otel_thread_ctx_nodejs_v1, at @symbol, leads to. */
int otel_node__add(struct user_data_plan *plan, struct user_data_target *target,
		   const struct user_data_symbol *symbol, const struct otel_context *context,
		   u16 size);

#endif /* __PERF_USER_DATA_RUNTIMES_OTEL_NODE_H */
