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

/* What a writer for Node.js may say of V8's layout. */
enum otel_number {
	OTEL_TAGGED_SIZE,
	OTEL_MAP_TABLE,
	OTEL_TABLE_HEADER,
	OTEL_OBJECT_RECORD,
	OTEL_WRAPPED_OBJECT,
	OTEL_WRAP_FIELDS,
	OTEL_NR_NUMBERS,
};

/**
 * struct otel_context - what an OpenTelemetry process context says of threads
 * @stamp_addr: where the process has @stamp
 * @stamp: when this version was published
 * @schema: threadlocal.schema_version, made printable; empty if there is none
 * @nr_keys: entries in @keys
 * @keys: threadlocal.attribute_key_map
 * @has_number: by &enum otel_number, which of those it has
 * @numbers: and what they are
 */
struct otel_context {
	u64		stamp_addr;
	u64		stamp;
	char		schema[OTEL_SCHEMA_SIZE];
	unsigned int	nr_keys;
	char		*keys[OTEL_MAX_KEYS];
	bool		has_number[OTEL_NR_NUMBERS];
	u64		numbers[OTEL_NR_NUMBERS];
};

/* @context starts out zeroed. @mem is /proc/@pid/mem. Returns whether there is one. */
bool otel_context__read(struct otel_context *context, pid_t pid, int mem);
int otel_context__decode(struct otel_context *context, const void *payload, size_t size);
bool otel_context__schema_is_known(const struct otel_context *context);
bool otel_context__is_of_node(const struct otel_context *context);
void otel_context__exit(struct otel_context *context);

#endif /* __PERF_USER_DATA_RUNTIMES_OTEL_CONTEXT_H */
