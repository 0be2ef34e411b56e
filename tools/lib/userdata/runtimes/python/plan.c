// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file recognizes CPython, and adds the nodes that read the state of a thread. */
#include "runtimes/python/python.h"
#include "runtimes/runtime.h"

#define ROLE_GIL	(ROLE_EXTRA + 1)

/* Copy what shows whether a _PyCFrame has been filled in. Returns the node of its frame. */
static u8 add_cframe(struct tree *tree, const struct python *python, u8 thread)
{
	u8 *slots = tree->reading.slots, node, current;
	u64 *params = tree->reading.params;
	const u64 *at = python->at;
	u64 flags = round_down(at[FRAME_OWNER], sizeof(u64));

	slots[PYTHON_FREE] = tree__add(tree, NODE_BEHIND(thread, at[THREAD_STACK_TOP]),
				       NODE_BYTES(2 * WORD));
	node = tree__beside(tree, slots[PYTHON_FREE], at[THREAD_CFRAME] - at[THREAD_STACK_TOP]);

	current = tree__add(tree, NODE_BEHIND(node, at[THREAD_FRAME]), NODE_BYTES(WORD));
	slots[PYTHON_FIRST] = current;
	slots[PYTHON_SECOND] = tree__add(tree, NODE_BEHIND(current, at[FRAME_PREVIOUS]),
					 NODE_BYTES(WORD));

	slots[PYTHON_FRAME] = tree__add(tree, NODE_BEHIND(current, flags), NODE_BYTES(WORD));
	params[PYTHON_OWNER] = at[FRAME_OWNER] - flags;
	params[PYTHON_IS_ENTRY] = at[FRAME_IS_ENTRY] ? at[FRAME_IS_ENTRY] - flags : 0;

	node = tree__beside(tree, current, at[CFRAME_PREVIOUS] - at[THREAD_FRAME]);
	slots[PYTHON_OUTER] = tree__add(tree, NODE_BEHIND(node, at[THREAD_FRAME]),
					NODE_BYTES(WORD));
	return current;
}

static void add_gil(struct tree *tree, const struct python *python, u8 thread)
{
	u8 *slots = tree->reading.slots;
	const u64 *at = python->at;

	if (at[THREAD_STATUS]) {
		slots[PYTHON_STATUS] = tree__add(tree, NODE_BEHIND(thread, at[THREAD_STATUS]),
						 NODE_BYTES(sizeof(u32)));
		return;
	}

	slots[PYTHON_STATUS] = tree__add(tree, NODE_AT(thread, 0), NODE_BYTES(WORD));
	slots[PYTHON_HOLDER] = tree__add(tree, .base = PERF_USER_DATA_BASE_ABS, NODE_BYTES(WORD),
					 .offset = python->runtime + at[RUNTIME_CURRENT]);
}

/*
 * Each interpreter counts versions from the start, and can get the memory of one that has ended.
 * After Py_Finalize(), it can even get the same id, but hardly the same builtins.
 */
static void add_interpreter(struct tree *tree, const struct python *python, u8 thread)
{
	const u64 *at = python->at;
	u8 node = tree__add(tree, NODE_BEHIND(thread, at[THREAD_INTERPRETER]));

	node = tree__add(tree, NODE_BEHIND(node, at[INTERPRETER_ID]), NODE_KEY(WORD));
	tree->reading.slots[PYTHON_LOCK] =
		tree__add(tree, NODE_AT(node, at[INTERPRETER_GIL] - at[INTERPRETER_ID]),
			  NODE_BYTES(WORD));
	if (at[INTERPRETER_BUILTINS])
		tree__add(tree, NODE_AT(node, at[INTERPRETER_BUILTINS] - at[INTERPRETER_ID]),
			  NODE_KEY(WORD));
}

static int python_from_file(struct preset *preset)
{
	return preset__recognize(preset, "_PyRuntime", "Python", "is not CPython 3.11 or later") ?:
	       USERDATA_ERR_NEEDS_PROCESS;
}

static int python_from_process(struct preset *preset)
{
	struct tree *tree = &preset->tree;
	struct python python = { .program = tree->program };
	const u64 *at = python.at;
	u8 thread, current;
	int err = program__address(tree->program, &preset->symbol, &python.runtime) ?:
		  python__identify(&python) ?: python__find_state(&python, &tree->chain);

	if (err)
		return err;

	tree->reading.decoder = DECODER_PYTHON;
	tree->reading.params[PYTHON_BYTECODE] = at[CODE_BYTECODE];
	thread = tree__path(tree, &tree->chain.path, 0);

	tree__begin_keyed(tree);
	if (tree->plan->values[ROLE_GIL])
		add_gil(tree, &python, thread);
	if (at[THREAD_INTERPRETER])
		add_interpreter(tree, &python, thread);
	else
		tree->reading.params[PYTHON_LOCK_ADDRESS] = python.runtime + at[RUNTIME_GIL];

	current = at[THREAD_CFRAME] ? add_cframe(tree, &python, thread) :
				      tree__add(tree, NODE_BEHIND(thread, at[THREAD_FRAME]));
	python__add_frames(preset, &python, current);

	tree__give(tree, ROLE_GIL, PYTHON_GIL, USERDATA_TYPE_UNSIGNED, 0);
	return frames__give(preset);
}

const struct runtime runtime__python = {
	.name		= "python",
	.value		= "function",
	.value_type	= USERDATA_TYPE_STRING,
	.value_size	= FRAMES_FUNCTION_SIZE,
	.extras		= { "file", "gil" },
	.has_stack	= true,
	.has_line	= true,
	.from_file	= python_from_file,
	.from_process	= python_from_process,
};
