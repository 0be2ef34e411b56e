// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* The preset otel gives the OpenTelemetry thread context of OTEP 4947. */
#include <stdio.h>

#include "runtimes/otel/context.h"
#include "runtimes/otel/node.h"
#include "runtimes/runtime.h"

/* A writer exports this thread-local pointer to the record. */
#define WRITER	"otel_thread_ctx_v1"

static int copy_keys(struct location *location, struct program *program,
		     const struct otel_context *context)
{
	if (context->schema[0] && !otel_context__schema_is_known(context))
		return program__refuse(program,
				       "the thread context schema '%s' is not a known version%s",
				       context->schema,
				       strcmp(context->schema, "go_pprof_labels_v1") ? "" :
				       "; use the preset 'go'");

	for (unsigned int i = 0; context->schema[0] && i < context->nr_keys; i++) {
		const char *key = context->keys[i];
		char numbered[16];

		snprintf(numbered, sizeof(numbered), "attr_%u", i);
		if (!key[0] || strlen(key) > USERDATA_MAX_NAME)
			key = numbered;
		if (location__add_key(location, key))
			return error__no_memory(&program->error);
	}
	return 0;
}

/*
 * A record names its attributes by an index into a list that the process publishes
 * some time after it has started, and may add to. Nothing announces when it does so.
 */
static int otel_add_keys(struct location *location, struct program *program)
{
	struct otel_context context = { };
	int err = 0;

	if (otel_context__read(&context, program)) {
		program__watch(program, context.stamp_addr, WORD, context.stamp);
		err = copy_keys(location, program, &context);
	} else {
		program->watches.anything = true;
	}

	otel_context__exit(&context);
	return err;
}

static u32 otel_count_keys(pid_t pid)
{
	struct otel_context context = { };
	struct program program;
	u32 nr;

	program__init(&program, NULL);
	program__attach(&program, pid);
	nr = otel_context__read(&context, &program) ? context.nr_keys : 0;
	otel_context__exit(&context);
	program__exit(&program);
	return nr;
}

static int otel_from_file(struct preset *preset)
{
	struct program *program = preset->tree.program;
	struct elf_symbol *symbol = &preset->symbol;
	int err = program__find(program, WRITER, symbol);

	if (err == USERDATA_ERR_ABSENT) {
		struct userdata_error absent = program->error;

		err = program__find(program, "otel_thread_ctx_nodejs_v1", symbol);
		if (err == USERDATA_ERR_ABSENT)
			program->error = absent;
		return err ?: USERDATA_ERR_NEEDS_PROCESS;
	}
	if (err)
		return err;

	if (symbol->type != STT_TLS)
		return program__refuse(program, WRITER " is not thread-local in %s",
				       symbol->module->path);

	err = chain__to_symbol(&preset->value.chain, program, symbol);
	chain__load(&preset->value.chain, 0);
	return err ?: preset__add_value(preset);
}

/* Only the context of a Node.js process says whether it uses the writer that it has, and how. */
static int otel_from_process(struct preset *preset)
{
	struct program *program = preset->tree.program;
	struct otel_context context = { };
	int err;

	if (!otel_context__read(&context, program) || !context.schema[0])
		err = program__fail(program, USERDATA_ERR_NOT_READY,
				    "%s publishes no thread context; %s", program__path(program),
				    "for dd-trace, set DD_TRACE_OTEL_CTX_ENABLED=true");
	else if (otel_context__is_of_node(&context))
		err = otel_node__add(preset, &context);
	else
		err = program__lacks(program, "%s has no " WRITER ", and its schema is '%s'",
				     program__path(program), context.schema);

	otel_context__exit(&context);
	return err;
}

const struct runtime runtime__otel = {
	.name		= "otel",
	.value		= "otel",
	.value_type	= USERDATA_TYPE_OTEL,
	.value_size	= OTEL_DEFAULT_SIZE,
	.from_file	= otel_from_file,
	.from_process	= otel_from_process,
	.add_keys	= otel_add_keys,
	.count_keys	= otel_count_keys,
};
