// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file calls the hooks of a runtime, and has the steps that many of those hooks share. */
#include "runtimes/runtime.h"

int runtime__add(const struct runtime *runtime, struct plan *plan, struct program *program,
		 const struct expression *expr)
{
	struct preset preset = {
		.expr	= expr,
		.tree	= { .plan = plan, .program = program },
		.value	= { .type = runtime->value_type, .size = runtime->value_size },
	};
	int err = place__vary(&preset.value, program, expr) ?: runtime->from_file(&preset);

	if (err != USERDATA_ERR_NEEDS_PROCESS)
		return err;
	if (!program->pid)
		return program__fail(program, err, "this needs a running %s",
				     program__path(program));
	return runtime->from_process(&preset);
}

int preset__recognize(struct preset *preset, const char *symbol, const char *title,
		      const char *lack)
{
	struct program *program = preset->tree.program;
	int err = program__find(program, symbol, &preset->symbol);

	if (err == USERDATA_ERR_ABSENT)
		return program__lacks(program, "%s %s", program__path(program), lack);
	if (!err && program->word != sizeof(u64))
		return program__refuse(program, "32-bit %s is not a known version", title);
	return err;
}

int preset__add_value(struct preset *preset)
{
	return plan__add_value(preset->tree.plan, preset->tree.program, &preset->value);
}

int program__not_started(struct program *program, const char *what)
{
	return program__fail(program, USERDATA_ERR_NOT_READY, "%s has not started %s yet",
			     program__path(program), what);
}

int program__stripped(struct program *program, struct module *module, const char *symbol)
{
	program__refuse(program, "%s is stripped of %s", module->path, symbol);
	return program__ask_for_debug(program, module, "To read it,");
}
