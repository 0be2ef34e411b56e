// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file reads the OpenTelemetry process context (OTEP 4719), which is a protobuf message in
 * a mapping of the process. We need the attributes that describe thread contexts (OTEP 4947).
 */
#include "resolve/program.h"
#include "runtimes/otel/context.h"

#define SIGNATURE	"OTEL_CTX"
#define HEADER_VERSION	2
#define MAX_PAYLOAD	(1024 * 1024)

struct header {
	char	signature[8];
	u32	version;
	u32	payload_size;
	/* This is 0 while the rest is being changed. */
	u64	stamp;
	u64	payload;
};

/* These are the numbers of fields in the protobuf messages. */
#define CONTEXT_ATTRIBUTES	2
#define PAIR_KEY		1
#define PAIR_VALUE		2
#define VALUE_STRING		1
#define VALUE_INTEGER		3
#define VALUE_ARRAY		5
#define ARRAY_VALUES		1

enum wire_type { WIRE_VARINT = 0, WIRE_64 = 1, WIRE_BYTES = 2, WIRE_32 = 5 };

struct span {
	const u8	*at;
	size_t		size;
};

static bool take_varint(struct span *message, u64 *value)
{
	*value = 0;
	for (int shift = 0; shift < 64 && message->size; shift += 7) {
		u8 byte = *message->at++;

		message->size--;
		*value |= (u64)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return true;
	}
	return false;
}

/* Go to the next string or message in the field @number. Returns 1, 0 at the end, or -EINVAL. */
static int next_field(struct span *message, u64 number, struct span *field)
{
	while (message->size) {
		u64 tag, size;

		if (!take_varint(message, &tag))
			return -EINVAL;

		if ((tag & 7) == WIRE_64 || (tag & 7) == WIRE_32)
			size = (tag & 7) == WIRE_64 ? 8 : 4;
		else if (((tag & 7) != WIRE_VARINT && (tag & 7) != WIRE_BYTES) ||
			 !take_varint(message, &size))
			return -EINVAL;
		else if ((tag & 7) == WIRE_VARINT)
			continue;

		if (size > message->size)
			return -EINVAL;

		*field = (struct span) { message->at, size };
		message->at += size;
		message->size -= size;
		if (tag == (number << 3 | WIRE_BYTES))
			return 1;
	}
	return 0;
}

/* As usual in protobuf, the last occurrence of a field counts, and a missing field is empty. */
static struct span get_field(struct span message, u64 number)
{
	struct span field, last = { message.at, 0 };

	while (next_field(&message, number, &field) > 0)
		last = field;
	return last;
}

static bool span_is(struct span span, const char *text)
{
	return span.size == strlen(text) && !memcmp(span.at, text, span.size);
}

void otel_context__exit(struct otel_context *context)
{
	while (context->nr_keys)
		zfree(&context->keys[--context->nr_keys]);
}

static int decode_keys(struct otel_context *context, struct span array)
{
	struct span value;
	int more = 0;

	otel_context__exit(context);
	while (context->nr_keys < MAX_KEYS &&
	       (more = next_field(&array, ARRAY_VALUES, &value)) > 0) {
		struct span name = get_field(value, VALUE_STRING);
		char *key = strndup((const char *)name.at, name.size);

		if (!key)
			return -ENOMEM;
		context->keys[context->nr_keys++] = key;
	}
	return min(more, 0);
}

static void decode_schema(struct otel_context *context, struct span name)
{
	size_t i;

	for (i = 0; i < name.size && i < sizeof(context->schema) - 1; i++)
		context->schema[i] = name.at[i] >= ' ' && name.at[i] <= '~' ? name.at[i] : '?';
	context->schema[i] = '\0';
}

static void decode_number(struct otel_context *context, struct span key, struct span value)
{
	static const char * const keys[OTEL_NR_NUMBERS] = {
		[OTEL_TAGGED_SIZE]	= "threadlocal.tagged_size",
		[OTEL_MAP_TABLE]	= "threadlocal.js_map_table_offset",
		[OTEL_TABLE_HEADER]	= "threadlocal.ordered_hash_map_header_size",
		[OTEL_OBJECT_RECORD]	= "threadlocal.js_object_record_offset",
		[OTEL_WRAPPED_OBJECT]	= "threadlocal.wrapped_object_offset",
		[OTEL_WRAP_FIELDS]	= "threadlocal.native_wrap_fields_offset",
	};
	u64 tag;

	for (int i = 0; i < OTEL_NR_NUMBERS; i++) {
		if (span_is(key, keys[i]))
			context->has_number[i] = take_varint(&value, &tag) &&
						 tag == (VALUE_INTEGER << 3 | WIRE_VARINT) &&
						 take_varint(&value, &context->numbers[i]);
	}
}

int otel_context__decode(struct otel_context *context, const void *payload, size_t size)
{
	struct span message = { payload, size }, pair;
	int more, err = 0;

	while (!err && (more = next_field(&message, CONTEXT_ATTRIBUTES, &pair)) > 0) {
		struct span key = get_field(pair, PAIR_KEY), value = get_field(pair, PAIR_VALUE);

		if (span_is(key, "threadlocal.schema_version"))
			decode_schema(context, get_field(value, VALUE_STRING));
		else if (span_is(key, "threadlocal.attribute_key_map"))
			err = decode_keys(context, get_field(value, VALUE_ARRAY));
		else
			decode_number(context, key, value);
	}

	err = err ?: more;
	if (err)
		otel_context__exit(context);
	return err;
}

bool otel_context__is_of_node(const struct otel_context *context)
{
	return !strcmp(context->schema, "nodejs_v1") || !strcmp(context->schema, "nodejs_v1_dev");
}

/* The specification has had all of these names for the same form of record. */
bool otel_context__schema_is_known(const struct otel_context *context)
{
	return !strcmp(context->schema, "tls_v1") || !strcmp(context->schema, "tlsdesc_v1") ||
	       !strcmp(context->schema, "tlsdesc_v1_dev") || otel_context__is_of_node(context);
}

static bool read_header(struct program *program, u64 addr, struct header *header)
{
	return program__peek(program, addr, header, sizeof(*header)) == sizeof(*header) &&
	       !memcmp(header->signature, SIGNATURE, sizeof(header->signature)) &&
	       header->version == HEADER_VERSION;
}

static u64 find_header(struct program *program, struct header *header)
{
	struct mappings maps;
	int err = program__mappings(program, &maps);
	u64 addr = 0;

	for (size_t i = 0; !err && !addr && i < maps.nr; i++) {
		const struct mapping *mapping = &maps.all[i];

		if ((strstarts(mapping->name, "/memfd:" SIGNATURE) ||
		     strstarts(mapping->name, "[anon:" SIGNATURE "]") ||
		     strstarts(mapping->name, "[anon_shmem:" SIGNATURE "]")) &&
		    read_header(program, mapping->start, header))
			addr = mapping->start;
	}

	mappings__exit(&maps);
	return addr;
}

bool otel_context__read(struct otel_context *context, struct program *program)
{
	struct header found, before, after;
	u64 addr = find_header(program, &found);
	void *payload = NULL;
	bool whole;

	/* The stamp has to be the same before the pointer is read and after the payload is. */
	if (addr && found.stamp && read_header(program, addr, &before) &&
	    before.payload_size <= MAX_PAYLOAD)
		payload = malloc(before.payload_size + 1);

	whole = payload &&
		program__peek(program, before.payload, payload, before.payload_size) ==
			(ssize_t)before.payload_size &&
		read_header(program, addr, &after) && after.stamp == found.stamp &&
		!otel_context__decode(context, payload, before.payload_size);
	if (whole) {
		context->stamp_addr = addr + offsetof(struct header, stamp);
		context->stamp = found.stamp;
	}

	free(payload);
	return whole;
}
