/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_OTEL_KEYS_H
#define __PERF_OTEL_KEYS_H

#include <stdbool.h>

struct evlist;
struct otel_keys;
struct target;

/*
 * Start to learn the names of OpenTelemetry attributes from @target, or from
 * the workload. NULL, which the other two accept, if no event needs them.
 */
struct otel_keys *otel_keys__start(struct evlist *evlist, const struct target *target);
/* Give the events the names learnt so far. Returns whether any are new. */
bool otel_keys__update(struct otel_keys *keys);
/* Take a last look, update the events, and free @keys. */
void otel_keys__stop(struct otel_keys *keys);

#endif /* __PERF_OTEL_KEYS_H */
