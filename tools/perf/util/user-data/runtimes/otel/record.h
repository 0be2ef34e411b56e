/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RUNTIMES_OTEL_RECORD_H
#define __PERF_USER_DATA_RUNTIMES_OTEL_RECORD_H

#include "user-data/format/codec.h"

/* The type "otel": a thread context, with trace_id, span_id and attributes. */
extern const struct user_data_codec otel_codec;

#endif /* __PERF_USER_DATA_RUNTIMES_OTEL_RECORD_H */
