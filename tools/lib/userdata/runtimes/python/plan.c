// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file adds the nodes that read the frames of CPython. */
#include "runtimes/python/python.h"
#include "runtimes/runtime.h"

/* This many get past the frame that marks an entry from C, or past the shim for __init__. */
#define PYTHON_FEW_FRAMES	2
/* This many bytes of a table of lines are copied for the first frame, and for the second. */
#define LINES_SIZE		3072
#define MORE_LINES_SIZE		512

/* Copy the string that the pointer at @from leads to, and nothing after its end. */
static void add_text(struct tree *tree, const struct python *python, u8 from, u16 size, u8 *slots)
{
	u64 state = python->at[TEXT_STATE], wide = python->at[TEXT_ASCII] + python->at[TEXT_WIDE];
	u8 text = tree__add(tree, NODE_BEHIND(from, state), NODE_BYTES(1));

	slots[PYTHON_TEXT_STATE] = text;
	slots[PYTHON_TEXT_ASCII] = tree__add(tree, NODE_AT(text, python->at[TEXT_ASCII] - state),
					     NODE_STRING(size + 1));

	for (u8 i = 0, width = 1; width <= sizeof(u32); i++, width *= 2) {
		u8 cond = tree__condition(tree, text, PYTHON_STATE_LOW, PYTHON_STATE_BITS,
					  PYTHON_COMPACT | width);

		slots[PYTHON_TEXT_WIDE + i] =
			tree__add(tree, NODE_AT(text, wide - state), .count = cond,
				  NODE_STRING(PYTHON_WIDE_SIZE(size) + width),
				  .step = i ? width : 0);
	}
}

static void add_frames(struct preset *preset, const struct python *python, u8 current)
{
	struct tree *tree = &preset->tree;
	u8 *slots = tree->reading.slots, list, head;
	const u64 *at = python->at;

	list = frames__add(preset, PERF_USER_DATA_REPEAT_LIST, current, at[FRAME_CODE],
			   at[FRAME_PREVIOUS] - at[FRAME_CODE],
			   python->minor == 11 ? 1 : PYTHON_FEW_FRAMES);
	slots[PYTHON_LIST] = list;
	slots[PYTHON_CODE] = tree__add(tree, NODE_AT(list, 0), NODE_BYTES(WORD));
	slots[PYTHON_FRAME] = tree__add(tree, NODE_AT(list, at[FRAME_INSTRUCTION] - at[FRAME_CODE]),
					NODE_BYTES(at[FRAME_OWNER] + 1 - at[FRAME_INSTRUCTION]));

	head = tree__add(tree, NODE_BEHIND(list, PYTHON_OB_TYPE), .clear = PYTHON_TAG_BITS,
			 NODE_BYTES(2 * WORD));
	slots[PYTHON_HEAD] = head;

	add_text(tree, python, tree__beside(tree, head, at[CODE_QUALNAME] - PYTHON_OB_TYPE),
		 frames__name_size(preset), &slots[PYTHON_NAME]);
	add_text(tree, python, tree__beside(tree, head, at[CODE_FILE] - PYTHON_OB_TYPE),
		 FRAMES_FILE_SIZE, &slots[PYTHON_FILE]);
}

/* If @cond holds, copy the table of lines of the frame that the pointer at @from leads to. */
static void add_lines(struct tree *tree, const struct python *python, u8 from, u8 cond,
		      u16 size, u8 *slots)
{
	const u64 *at = python->at;
	u8 node;

	node = tree__add(tree, NODE_BEHIND(from, at[FRAME_CODE]),
			 .action = PERF_USER_DATA_REPEAT_ARRAY, .count = cond, .max = 1);
	node = tree__add(tree, NODE_BEHIND(node, at[CODE_FIRST_LINE]), .clear = PYTHON_TAG_BITS,
			 NODE_BYTES(sizeof(u32)));
	slots[PYTHON_LINES_FIRST] = node;

	node = tree__beside(tree, node, at[CODE_LINES] - at[CODE_FIRST_LINE]);
	node = tree__add(tree, NODE_BEHIND(node, PYTHON_OB_SIZE), NODE_BYTES(WORD));
	slots[PYTHON_LINES_SIZE] = node;
	slots[PYTHON_LINES_TABLE] = tree__add(tree, NODE_AT(node, at[BYTES_DATA] - PYTHON_OB_SIZE),
					      NODE_BYTES(size), .count = node);
}

/* Copy the lines of the first frame, or of the second if the first marks an entry from C. */
static void add_first_lines(struct tree *tree, const struct python *python, u8 current)
{
	u8 *slots = &tree->reading.slots[PYTHON_LINES], node, cond;
	const u64 *at = python->at;

	if (python->minor == 11) {
		add_lines(tree, python, current, 0, LINES_SIZE, slots);
		return;
	}

	/* A frame that marks an entry can have None for its code. */
	node = tree__add(tree, NODE_BEHIND(current, at[FRAME_CODE]));
	cond = tree__add(tree, NODE_BEHIND(node, PYTHON_OB_TYPE), .clear = PYTHON_TAG_BITS);
	cond = tree__condition(tree, cond, 0, 16, (u16)python->code_type);
	add_lines(tree, python, current, cond, LINES_SIZE, slots);

	node = tree__beside(tree, node, at[FRAME_OWNER] - at[FRAME_CODE]);
	cond = tree__condition(tree, node, 0, 2, PYTHON_OWNED_BY_C);
	add_lines(tree, python, tree__add(tree, NODE_BEHIND(current, at[FRAME_PREVIOUS])), cond,
		  MORE_LINES_SIZE, slots + PYTHON_LINES_SLOTS);
}

/* Copy what shows whether a _PyCFrame has been filled in. Returns the node of its frame. */
static u8 add_cframe(struct tree *tree, const struct python *python, u8 thread)
{
	u8 *slots = tree->reading.slots, node, current;
	const u64 *at = python->at;

	slots[PYTHON_FREE] = tree__add(tree, NODE_BEHIND(thread, at[THREAD_STACK_TOP]),
				       NODE_BYTES(2 * WORD));
	node = tree__beside(tree, slots[PYTHON_FREE], at[THREAD_CFRAME] - at[THREAD_STACK_TOP]);

	current = tree__add(tree, NODE_BEHIND(node, at[THREAD_FRAME]), NODE_BYTES(WORD));
	slots[PYTHON_FIRST] = current;
	slots[PYTHON_SECOND] = tree__add(tree, NODE_BEHIND(current, at[FRAME_PREVIOUS]),
					 NODE_BYTES(WORD));

	node = tree__beside(tree, current, at[CFRAME_PREVIOUS] - at[THREAD_FRAME]);
	slots[PYTHON_OUTER] = tree__add(tree, NODE_BEHIND(node, at[THREAD_FRAME]),
					NODE_BYTES(WORD));
	return current;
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
	u64 *params = tree->reading.params, *at = python.at;
	u8 *slots = tree->reading.slots, thread, current;
	int err = program__address(tree->program, &preset->symbol, &python.runtime) ?:
		  python__identify(&python) ?: python__find_state(&python, &tree->chain);

	if (err)
		return err;

	tree->known_pointer = python.code_type + PYTHON_OB_TYPE;
	tree->reading.decoder = DECODER_PYTHON;
	params[PYTHON_CODE_TYPE] = python.code_type;
	params[PYTHON_BYTECODE] = at[CODE_BYTECODE];
	params[PYTHON_OWNER] = at[FRAME_OWNER] - at[FRAME_INSTRUCTION];
	if (at[FRAME_IS_ENTRY])
		params[PYTHON_IS_ENTRY] = at[FRAME_IS_ENTRY] - at[FRAME_INSTRUCTION];

	thread = tree__path(tree, &tree->chain.path, 0);
	current = at[THREAD_CFRAME] ? add_cframe(tree, &python, thread) :
				      tree__add(tree, NODE_BEHIND(thread, at[THREAD_FRAME]));

	add_frames(preset, &python, current);
	if (tree->plan->values[ROLE_LINE])
		add_first_lines(tree, &python, current);

	return frames__give(preset, slots[PYTHON_NAME + PYTHON_TEXT_ASCII],
			    slots[PYTHON_FILE + PYTHON_TEXT_ASCII]);
}

const struct runtime runtime__python = {
	.name		= "python",
	.value		= "function",
	.value_type	= USERDATA_TYPE_STRING,
	.value_size	= FRAMES_FUNCTION_SIZE,
	.extras		= { "file" },
	.has_stack	= true,
	.has_line	= true,
	.from_file	= python_from_file,
	.from_process	= python_from_process,
};
