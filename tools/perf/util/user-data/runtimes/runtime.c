// SPDX-License-Identifier: GPL-2.0
/* The table of runtimes. No other file outside this folder names one. */
#include <string.h>
#include <linux/kernel.h>

#include "user-data/plan/expr.h"
#include "user-data/runtimes/runtime.h"

const struct user_data_runtime * const user_data_runtimes[] = {
#ifdef HAVE_LIBELF_SUPPORT
	&user_data_runtime__errno,
#endif
	/* These are needed to read recordings, which takes no libelf. */
	&user_data_runtime__go,
	&user_data_runtime__postgres,
	&user_data_runtime__python,
	&user_data_runtime__otel,
	&user_data_runtime__php,
	&user_data_runtime__ruby,
	&user_data_runtime__java,
	NULL,
};

const struct user_data_runtime *user_data_runtime__find(const struct user_data_expr *expr)
{
	const struct user_data_runtime * const *runtime = user_data_runtimes;

	if (!user_data_expr__is_word(expr) || expr->is_variable)
		return NULL;

	while (*runtime && (!(*runtime)->add || strcmp((*runtime)->name, expr->symbol)))
		runtime++;
	return *runtime;
}

void user_data_runtimes__scnprintf_stacks(char *buf, size_t size)
{
	const struct user_data_runtime * const *runtime;
	int n = 0;

	*buf = '\0';
	for (runtime = user_data_runtimes; *runtime; runtime++) {
		if ((*runtime)->has_stack)
			n += scnprintf(buf + n, size - n, "%s, ", (*runtime)->name);
	}
}

const struct user_data_decoder *user_data_runtime__decoder(const struct user_data_value *value)
{
	const struct user_data_runtime * const *runtime;

	for (runtime = user_data_runtimes; *runtime; runtime++) {
		if ((*runtime)->decoder && (*runtime)->decoder->id == value->reading.decoder)
			return (*runtime)->decoder;
	}
	return NULL;
}

const struct user_data_codec *user_data_runtime__codec(unsigned int i)
{
	const struct user_data_runtime * const *runtime;

	for (runtime = user_data_runtimes; *runtime; runtime++) {
		if ((*runtime)->codec && !i--)
			return (*runtime)->codec;
	}
	return NULL;
}

const struct user_data_runtime *user_data_runtime__of(enum user_data_type type)
{
	const struct user_data_runtime * const *runtime = user_data_runtimes;

	if (!user_data_type__is_record(type))
		return NULL;

	while (*runtime && (!(*runtime)->codec || (*runtime)->codec->type != type))
		runtime++;
	return *runtime;
}
