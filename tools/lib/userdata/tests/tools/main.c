// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This program tries a preset on a saved process, with no support from the kernel:
 *
 *	image save PID DIR	stop the process for a moment, and save its image as DIR
 *	image read DIR EXPR	print the values that a sample of each thread would have
 *
 * EXPR is a preset such as "python:stack", or a variable. The first line of the output says
 * whether the executable's file was enough to find it. The program fails if sifting a sample
 * would change any value.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "decode/schema.h"
#include "image.h"
#include "runtimes/table.h"

#define SAMPLE_SIZE	65536

static const struct perf_event_attr attr = {
	.size			= sizeof(attr),
	.sample_type		= PERF_SAMPLE_USER_DATA,
	.sample_user_data	= { { .base = PERF_USER_DATA_BASE_BOUND } },
};

/* Declare the values of @expr in @schema, and give @plan a layout with a location for each. */
static void declare(struct userdata_schema *schema, struct plan *plan,
		    const struct runtime *runtime, const struct expression *expr)
{
	const char *names[ROLE_MAX] = { expression__name(expr) ?: "value" };
	int indexes[ROLE_MAX];

	if (expression__is_stack(expr) && !(runtime && runtime->has_stack))
		errx(1, "'%s' has no stack", expr->text);

	if (runtime) {
		names[ROLE_MAIN] = runtime->value;
		names[ROLE_LABEL] = runtime->label;
		names[ROLE_STACK] = expression__is_stack(expr) ? "stack" : NULL;
		names[ROLE_LINE] = names[ROLE_STACK] && runtime->has_line ? "line" : NULL;
		memcpy(&names[ROLE_EXTRA], runtime->extras, sizeof(runtime->extras));
	}

	for (int role = 0; role < ROLE_MAX; role++) {
		enum userdata_type type = role == ROLE_STACK ? USERDATA_TYPE_STACK :
					  role ? USERDATA_TYPE_STRING :
					  runtime ? runtime->value_type : expr->type;

		indexes[role] = names[role] ? schema__declare(schema, names[role], NULL, type) : -1;
	}
	if (indexes[ROLE_LABEL] >= 0)
		schema->declarations[indexes[ROLE_LABEL]].is_labels = true;

	plan->layout = layout__new(schema, IMAGE_ID, "image");
	for (int role = 0; role < ROLE_MAX; role++)
		plan->values[role] = names[role] ? &plan->layout->values[indexes[role]] : NULL;
}

static int add(struct plan *plan, struct program *program, const struct runtime *runtime,
	       const struct expression *expr)
{
	plan->nr_nodes = 0;
	return runtime ? runtime__add(runtime, plan, program, expr) :
			 plan__add(plan, program, expr);
}

/* Fill in @plan for @text, first from the file alone as a recording does. Returns its schema. */
static struct userdata_schema *make_plan(struct plan *plan, struct image *image, const char *text)
{
	struct userdata_schema *schema = schema__new(), *loaded = NULL;
	struct program process, file;
	const struct runtime *runtime;
	struct elf_files files = { };
	struct userdata_error error;
	struct expression expr;
	void *stored;
	ssize_t size;
	int err;

	elf_files__init(&files);
	program__init(&file, &files);
	program__init(&process, &files);
	process.read = image__answer;
	process.read_arg = image;
	if (program__open_process(&process, image->threads->tid) ||
	    program__open_module(&file, process.modules[0]))
		errx(1, "%s", process.error.msg);
	if (expression__parse(&expr, text, process.machine, &error))
		errx(1, "%s", error.msg);

	runtime = runtime__find(&expr);
	declare(schema, plan, runtime, &expr);
	err = add(plan, &file, runtime, &expr);
	if (err && err != USERDATA_ERR_NEEDS_PROCESS)
		errx(1, "%s", file.error.msg);
	if ((err && add(plan, &process, runtime, &expr)) ||
	    runtimes__add_keys(plan->values[ROLE_MAIN], &process))
		errx(1, "%s", process.error.msg);
	printf("# found from the %s\n", err ? "process" : "file");

	/* Samples are usually read with a schema that has been stored. */
	schema__add_layout(schema, plan->layout);
	size = userdata_schema__store(schema, 0, INT32_MAX, &stored, &error);
	if (size < 0 || userdata_schema__load(&loaded, &attr, stored, size, &error))
		errx(1, "%s", error.msg);

	free(stored);
	userdata_schema__put(schema);
	expression__exit(&expr);
	program__exit(&file);
	program__exit(&process);
	elf_files__exit(&files);
	return loaded;
}

static void print_value(const struct userdata_value *value, void *out)
{
	char text[USERDATA_TEXT_SIZE];

	userdata_escape_name(text, value->name, value->name_len);
	fprintf(out, " %s=", text);
	userdata_value__text(value, USERDATA_QUOTE_NEVER, "", text);
	fputs(text, out);
}

static bool print_frame(const struct userdata_frame *frame, void *out)
{
	fprintf(out, " <%s", frame->function);
	if (frame->line)
		fprintf(out, ":%" PRIu64, (u64)frame->line);
	fputc('>', out);
	return true;
}

/* Load @sample into @reader. Returns all that it shows as one line, which the caller frees. */
static char *describe(struct userdata_reader *reader, const struct userdata_sample *sample,
		      bool has_stack)
{
	enum userdata_state end;
	char *line;
	size_t len;
	FILE *out = open_memstream(&line, &len);

	userdata_reader__load(reader, sample);
	userdata_reader__walk(reader, print_value, out);
	if (has_stack) {
		fputs(" stack:", out);
		end = userdata_reader__walk_frames(reader, print_frame, out);
		fprintf(out, " %s", userdata_state__name(end));
	}
	fclose(out);
	return line;
}

static int read_image(const char *dir, const char *text)
{
	static u64 raw[SAMPLE_SIZE / sizeof(u64)], sifted[ARRAY_SIZE(raw)];
	struct userdata_reader *reader = userdata_reader__new();
	struct perf_user_data_bound *bound = (void *)raw;
	struct userdata_schema *schema;
	struct plan plan = { };
	struct image image;
	int status = 0;

	image__open(&image, dir);
	schema = make_plan(&plan, &image, text);

	for (size_t i = 0; i < image.nr_threads; i++) {
		struct userdata_sample sample = {
			.sz = sizeof(sample), .schema = schema, .attr = &attr, .data = raw,
		};
		char *before, *after;

		bound->id = IMAGE_ID;
		bound->size = image__sample(&image, &image.threads[i], &plan, reader,
					    (u8 *)(bound + 1));
		sample.size = sizeof(*bound) + PERF_ALIGN((size_t)bound->size, sizeof(u64));
		before = describe(reader, &sample, plan.values[ROLE_STACK]);
		printf("%" PRIu64 "%s\n", image.threads[i].tid, before);

		sample.size = userdata_reader__sift(reader, sifted, sizeof(sifted));
		sample.data = sifted;
		after = describe(reader, &sample, plan.values[ROLE_STACK]);
		if (strcmp(before, after)) {
			warnx("sifting has changed that to%s", after);
			status = 1;
		}
		free(before);
		free(after);
	}

	userdata_reader__delete(reader);
	userdata_schema__put(schema);
	return status;
}

int main(int argc, char **argv)
{
	if (argc == 4 && !strcmp(argv[1], "read"))
		return read_image(argv[2], argv[3]);

	if (argc != 4 || strcmp(argv[1], "save") || atoi(argv[2]) <= 0)
		errx(2, "usage: image save PID DIR, or image read DIR EXPR");

	image__save(argv[3], atoi(argv[2]));
	return 0;
}
