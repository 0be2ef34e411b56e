/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* A process tells readers about its thread contexts in an OpenTelemetry process context. */
#ifndef __USERDATA_RUNTIMES_OTEL_CONTEXT_H
#define __USERDATA_RUNTIMES_OTEL_CONTEXT_H

#include "decode/location.h"

struct program;

/* A writer for Node.js can publish these sizes and offsets of V8. */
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
 * @has_number: by &enum otel_number, whether the context has that number
 * @numbers: the values of those numbers
 */
struct otel_context {
	u64		stamp_addr;
	u64		stamp;
	char		schema[64];
	unsigned int	nr_keys;
	char		*keys[MAX_KEYS];
	bool		has_number[OTEL_NR_NUMBERS];
	u64		numbers[OTEL_NR_NUMBERS];
};

/* @context starts out zeroed. Returns whether the process has published one. */
bool otel_context__read(struct otel_context *context, struct program *program);
int otel_context__decode(struct otel_context *context, const void *payload, size_t size);
bool otel_context__schema_is_known(const struct otel_context *context);
bool otel_context__is_of_node(const struct otel_context *context);
void otel_context__exit(struct otel_context *context);

#endif /* __USERDATA_RUNTIMES_OTEL_CONTEXT_H */
