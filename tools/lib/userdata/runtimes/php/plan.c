// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file finds out which PHP a program has, and adds the nodes that read its frames.
 *
 * PHP does not describe its own structures, and between requests it has no frame to check
 * its offsets against. So each sample also reads two pointers that agree only if they are right.
 */
#include <stdio.h>

#include "runtimes/php/php.h"
#include "runtimes/runtime.h"

static const struct php_offsets versions[] = {
	{ 488, 144 }, { 488, 144 }, { 488, 152 }, { 488, 144 }, { 488, 168 }, { 512, 168 },
};

#define PHP_MAJOR		8
/* The first two offsets are from executor_globals.current_execute_data. */
#define GLOBALS_STACK_END	(-24)
#define GLOBALS_STACK		(-16)
#define STACK_END		8

static int add_values(struct preset *preset, const struct php_offsets *at)
{
	struct tree *tree = &preset->tree;
	struct location *function = tree->plan->values[ROLE_MAIN];
	u8 *slots = tree->reading.slots, current, node;
	int err;

	/* Go on to executor_globals.current_execute_data. */
	preset->symbol.value += at->current;
	tree->err = chain__to_symbol(&tree->chain, tree->program, &preset->symbol);
	tree->reading.decoder = DECODER_PHP;
	current = tree__path(tree, &tree->chain.path, 0);

	/* Without a frame, the stack may have been unmapped. */
	tree__begin_keyed(tree);
	tree__add(tree, NODE_BEHIND(current, 0), NODE_IF_THERE);
	slots[PHP_STACK_END] = tree__add(tree, NODE_AT(current, GLOBALS_STACK_END),
					 NODE_BYTES(sizeof(u32)));
	node = tree__beside(tree, current, GLOBALS_STACK);
	slots[PHP_PAGE_END] = tree__add(tree, NODE_BEHIND(node, STACK_END),
					NODE_BYTES(sizeof(u32)));
	tree__end(tree);

	php__add_frames(preset, at, current);
	err = frames__give(preset);

	/* The limit is for a class and for its method, each by itself. */
	if (!err && function)
		function->reading.limit = 0;
	return err;
}

static int php_from_file(struct preset *preset)
{
	struct program *program = preset->tree.program;
	struct elf_symbol *globals = &preset->symbol;
	int err = preset__recognize(preset, "executor_globals", "PHP", "is not PHP");
	const size_t newest = ARRAY_SIZE(versions) - 1;
	unsigned int major, minor;
	const char *version;

	if (err == USERDATA_ERR_ABSENT) {
		struct userdata_error absent = program->error;

		if (!program__find(program, "executor_globals_offset", globals))
			return program__refuse(program,
					       "thread-safe PHP (ZTS) is not a known version");
		program->error = absent;
	}
	if (err)
		return err;

	version = module__text_after(globals->module, "X-Powered-By: PHP/");
	if (!version || sscanf(version, "%u.%u", &major, &minor) != 2)
		return program__refuse(program, "cannot read the version of PHP in %s",
				       globals->module->path);

	if (major != PHP_MAJOR || minor > newest)
		return program__refuse(program,
				       "PHP %u.%u is not a known version (%d.0 to %d.%zu are)",
				       major, minor, PHP_MAJOR, PHP_MAJOR, newest);

	return add_values(preset, &versions[minor]);
}

const struct runtime runtime__php = {
	.name		= "php",
	.value		= "function",
	.value_type	= USERDATA_TYPE_STRING,
	.value_size	= FRAMES_FUNCTION_SIZE,
	.extras		= { "file" },
	.has_stack	= true,
	.has_line	= true,
	.is_auto_extra	= true,
	.from_file	= php_from_file,
};
