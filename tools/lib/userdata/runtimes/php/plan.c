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

/* For each minor version, this says where executor_globals has its frame, and code its file. */
static const struct offsets {
	u16	current, file;
} versions[] = {
	{ 488, 144 }, { 488, 144 }, { 488, 152 }, { 488, 144 }, { 488, 168 }, { 512, 168 },
};

#define PHP_MAJOR		8
/* The first two offsets are from executor_globals.current_execute_data. */
#define GLOBALS_STACK_END	(-24)
#define GLOBALS_STACK		(-16)
#define STACK_END		8
#define FRAME_FUNCTION		24
#define FRAME_PREVIOUS		48
#define FUNCTION_NAME		8
#define FUNCTION_SCOPE		16
#define CLASS_NAME		8
#define STRING_TYPE		4
#define STRING_TEXT		24
/* This many get past a builtin function that another builtin function has called. */
#define PHP_FEW_FRAMES		3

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

	preset->version = &versions[minor];
	return USERDATA_ERR_NEEDS_PROCESS;
}

static void add_frames(struct preset *preset, const struct offsets *at, u8 current)
{
	u16 name_size = frames__name_size(preset);
	struct tree *tree = &preset->tree;
	u8 *slots = tree->reading.slots, function, node, cond;

	slots[PHP_LIST] = frames__add(preset, PERF_USER_DATA_REPEAT_LIST, current, FRAME_FUNCTION,
				      FRAME_PREVIOUS - FRAME_FUNCTION, PHP_FEW_FRAMES);
	function = tree__add(tree, NODE_BEHIND(slots[PHP_LIST], 0), NODE_BYTES(1));
	slots[PHP_TYPE] = function;

	node = tree__beside(tree, function, FUNCTION_NAME);
	slots[PHP_NAME] = tree__add(tree, NODE_BEHIND(node, STRING_TEXT),
				    NODE_STRING(name_size + 1));

	node = tree__beside(tree, function, FUNCTION_SCOPE);
	node = tree__add(tree, NODE_BEHIND(node, CLASS_NAME));
	slots[PHP_CLASS] = tree__add(tree, NODE_BEHIND(node, STRING_TEXT),
				     NODE_STRING(name_size + 1));

	/* A builtin function has an odd type, and its structure is too short to have a file. */
	cond = tree__condition(tree, function, 0, 1, 0);
	node = tree__beside(tree, function, at->file);
	slots[PHP_FILE] = tree__add(tree, NODE_BEHIND(node, STRING_TEXT),
				    NODE_STRING(FRAMES_FILE_SIZE + 1), .count = cond);
	slots[PHP_FILE_TYPE] = tree__add(tree, NODE_AT(slots[PHP_FILE], STRING_TYPE - STRING_TEXT),
					 NODE_BYTES(1), .count = cond);
}

/* The nodes need the absolute address of some pointer, which only a process has. */
static int php_from_process(struct preset *preset)
{
	const struct offsets *at = preset->version;
	struct tree *tree = &preset->tree;
	u8 *slots = tree->reading.slots, current, node;

	/* Go on to executor_globals.current_execute_data. */
	preset->symbol.value += at->current;
	tree->err = program__address(tree->program, &preset->symbol, &tree->known_pointer) ?:
		    chain__to_symbol(&tree->chain, tree->program, &preset->symbol);

	tree->reading.decoder = DECODER_PHP;
	current = tree__path(tree, &tree->chain.path, 0);
	slots[PHP_STACK_END] = tree__add(tree, NODE_AT(current, GLOBALS_STACK_END),
					 NODE_BYTES(WORD));
	node = tree__beside(tree, current, GLOBALS_STACK);
	slots[PHP_PAGE_END] = tree__add(tree, NODE_BEHIND(node, STACK_END), NODE_BYTES(WORD));

	add_frames(preset, at, current);
	return frames__give(preset, slots[PHP_NAME], slots[PHP_FILE]);
}

const struct runtime runtime__php = {
	.name		= "php",
	.value		= "function",
	.value_type	= USERDATA_TYPE_STRING,
	.value_size	= FRAMES_FUNCTION_SIZE,
	.extras		= { "file" },
	.has_stack	= true,
	.is_auto_extra	= true,
	.from_file	= php_from_file,
	.from_process	= php_from_process,
};
