// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file lists the runtimes and their decoders. No file outside runtimes/ names any. */
#include "decode/read.h"
#include "runtimes/decoders.h"
#include "runtimes/go/go.h"
#include "runtimes/java/java.h"
#include "runtimes/otel/node.h"
#include "runtimes/php/php.h"
#include "runtimes/postgres/postgres.h"
#include "runtimes/python/python.h"
#include "runtimes/ruby/ruby.h"

static const struct decoder * const decoders[MAX_DECODERS] = {
	[DECODER_GO]		= &go_decoder,
	[DECODER_JAVA]		= &java_decoder,
	[DECODER_NODE]		= &node_decoder,
	[DECODER_PHP]		= &php_decoder,
	[DECODER_PHP_INLINE]	= &php_inline_decoder,
	[DECODER_POSTGRES]	= &postgres_decoder,
	[DECODER_PYTHON]	= &python_decoder,
	[DECODER_PYTHON_INLINE]	= &python_inline_decoder,
	[DECODER_RUBY]		= &ruby_decoder,
	[DECODER_RUBY_INLINE]	= &ruby_inline_decoder,
};

struct userdata_reader *userdata_reader__new(void)
{
	return reader__new(decoders);
}

const char *userdata_schema__next_parked(const struct userdata_schema *schema, __u32 *cursor,
					 const char **program)
{
	const struct layout *layout;

	while ((layout = schema__next_layout(schema, *cursor))) {
		*cursor = layout->id;
		*program = layout->program;

		for (u32 i = 0; i < schema->nr_values; i++) {
			const struct location *l = &layout->values[i];
			const struct decoder *decoder = decoder__find(decoders, l);
			const char *what = NULL;

			if (decoder && decoder->parked)
				what = decoder->parked(&l->reading);
			if (what)
				return what;
		}
	}
	return NULL;
}

/* Reading samples needs only libc, but finding a runtime in a program needs libelf. */
#ifdef HAVE_LIBELF_SUPPORT
#include "runtimes/table.h"

const struct runtime * const runtimes[] = {
	&runtime__errno,
	&runtime__go,
	&runtime__postgres,
	&runtime__python,
	&runtime__otel,
	&runtime__php,
	&runtime__ruby,
	&runtime__java,
	NULL,
};

const struct runtime *runtime__find(const struct expression *expr)
{
	const struct runtime * const *runtime = runtimes;

	if (!expression__is_word(expr))
		return NULL;

	while (*runtime && strcmp((*runtime)->name, expr->symbol))
		runtime++;
	return *runtime;
}

int runtimes__add_keys(struct location *location, struct program *program)
{
	for (const struct runtime * const *runtime = runtimes; *runtime; runtime++) {
		if ((*runtime)->add_keys && (*runtime)->value_type == location->type)
			return (*runtime)->add_keys(location, program);
	}
	return 0;
}

u32 runtimes__count_keys(pid_t pid)
{
	u32 nr = 0;

	for (const struct runtime * const *runtime = runtimes; !nr && *runtime; runtime++)
		nr = (*runtime)->count_keys ? (*runtime)->count_keys(pid) : 0;
	return nr;
}

void runtimes__scnprintf_stacks(char *buf, size_t size)
{
	const struct runtime * const *runtime;
	int n = 0;

	*buf = '\0';
	for (runtime = runtimes; *runtime; runtime++) {
		if ((*runtime)->has_stack)
			n += scnprintf(buf + n, size - n, "%s, ", (*runtime)->name);
	}
}

#endif /* HAVE_LIBELF_SUPPORT */
