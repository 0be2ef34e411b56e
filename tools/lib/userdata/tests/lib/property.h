/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * A test uses these functions to check a property on random schemas and samples.
 * PERF_FUZZ_SEED and PERF_FUZZ_RUNS choose the cases.
 */
#ifndef __USERDATA_TESTS_PROPERTY_H
#define __USERDATA_TESTS_PROPERTY_H

#include "decode/items.h"
#include "decode/schema.h"
#include "tap.h"

#define ROOM	16384

static const struct perf_event_attr attr = {
	.sample_type		= PERF_SAMPLE_USER_DATA,
	.sample_user_data[0]	= { .base = PERF_USER_DATA_BASE_BOUND },
};

struct sample {
	struct perf_user_data_bound	head;
	u8				items[ROOM];
} __aligned(8);

static unsigned int below(unsigned int limit)
{
	return random() % limit;
}

/* Add an item, and return where its @size bytes go. */
static u8 *sample__add(struct sample *sample, u8 node, u8 status, size_t size)
{
	struct perf_user_data_item *item = (void *)(sample->items + sample->head.size);

	*item = (struct perf_user_data_item) { .node = node, .status = status, .size = size };
	sample->head.size += item_span(item);
	return item->data;
}

static size_t sample__size(const struct sample *sample)
{
	return sizeof(sample->head) + PERF_ALIGN((size_t)sample->head.size, sizeof(u64));
}

static void print_value(const struct userdata_value *value, void *out)
{
	char text[USERDATA_TEXT_SIZE];

	userdata_value__text(value, USERDATA_QUOTE_ALWAYS, "", text);
	fprintf(out, "%.*s=%s\n", (int)value->name_len, value->name, text);
}

static bool print_frame(const struct userdata_frame *frame, void *out)
{
	fprintf(out, "%s %s:%llu:%llu\n", frame->function, frame->file,
		(unsigned long long)frame->first_line, (unsigned long long)frame->line);
	return true;
}

/* Load the sample, and return its values and its stack as a text to free. */
static char *show(struct userdata_reader *reader, const struct userdata_schema *schema,
		  const void *sample, size_t size)
{
	size_t len;
	char *text;
	FILE *out = open_memstream(&text, &len);

	userdata_reader__load(reader, &(struct userdata_sample) {
		.sz = sizeof(struct userdata_sample),
		.schema = schema, .attr = &attr, .data = sample, .size = size,
	});
	userdata_reader__walk(reader, print_value, out);
	fprintf(out, "%s\n",
		userdata_state__name(userdata_reader__walk_frames(reader, print_frame, out)));
	fclose(out);
	return text;
}

/* Frees both. */
static bool same(char *a, char *b)
{
	bool equal = !strcmp(a, b);

	if (!equal)
		fprintf(stderr, "%s--- but then ---\n%s", a, b);
	free(a);
	free(b);
	return equal;
}

/* A test that includes this file defines this. */
static struct userdata_schema *make_schema(void);

/* Each run has a new schema, but all runs share one reader. */
static void check_property(const char *name,
			   bool (*holds)(struct userdata_reader *, struct userdata_schema *))
{
	unsigned int seed = strtoul(getenv("PERF_FUZZ_SEED") ?: "1", NULL, 0), run;
	unsigned int runs = strtoul(getenv("PERF_FUZZ_RUNS") ?: "500", NULL, 0);
	struct userdata_reader *reader = userdata_reader__new();
	bool good = true;

	srandom(seed);
	for (run = 0; good && run < runs; run++) {
		struct userdata_schema *schema = make_schema();

		good = holds(reader, schema);
		userdata_schema__put(schema);
	}

	if (!good)
		printf("# seed %u, run %u\n", seed, run);
	tap__check(good, "%s", name);
	userdata_reader__delete(reader);
}

#endif /* __USERDATA_TESTS_PROPERTY_H */
