/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RUNTIMES_OTEL_CONTEXT_H
#define __PERF_USER_DATA_RUNTIMES_OTEL_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>
#include <linux/types.h>

/* A thread's record refers to a key by one byte. */
#define OTEL_MAX_KEYS	256
#define OTEL_SCHEMA_SIZE 64

/**
 * struct otel_context - what an OpenTelemetry process context says of threads
 * @addr: where the process has its header; 0 until that has been found
 * @stamp: when the version that was last read was published
 * @schema: threadlocal.schema_version, made printable; empty if there is none
 * @nr_keys: entries in @keys
 * @keys: threadlocal.attribute_key_map
 */
struct otel_context {
	u64		addr;
	u64		stamp;
	char		schema[OTEL_SCHEMA_SIZE];
	unsigned int	nr_keys;
	char		*keys[OTEL_MAX_KEYS];
};

/* @context starts out zeroed. Returns whether a new version has been read. */
bool otel_context__refresh(struct otel_context *context, pid_t pid);
int otel_context__decode(struct otel_context *context, const void *payload, size_t size);
bool otel_context__schema_is_known(const struct otel_context *context);
void otel_context__exit(struct otel_context *context);

#endif /* __PERF_USER_DATA_RUNTIMES_OTEL_CONTEXT_H */
