// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file adds the nodes that read the frames of CPython. A frame gives its position and the
 * key of its code object, and the block of that key has the names and the table of lines.
 *
 * A program can free a code object and make another at the same address, so the key must have
 * more than the address. From 3.12 on, each code object has a version. In 3.11 only a function
 * that has run for a while has one, and the key of any other code is a hash of its contents.
 */
#include "runtimes/python/python.h"
#include "runtimes/runtime.h"

#define STATE(bits)		((bits) << PYTHON_STATE_LOW)
#define STATE_MASK		STATE((1 << PYTHON_STATE_BITS) - 1)
/* Without a version, a key has this much of the table of lines, and the size of all of it. */
#define KEY_LINES_SIZE		128

/* These initialize a node that compares the byte at @at from @node, by way of its whole word. */
#define BYTE_SHIFT(at)		(8 * ((at) % sizeof(u32)))
#define IF_BYTE(node, at, how, num) \
	NODE_AT(node, round_down(at, sizeof(u32))), \
	NODE_IF(how, 0xffU << BYTE_SHIFT(at), (num) << BYTE_SHIFT(at))

/*
 * Read the string that is @member of @code, and nothing after its end. With @slots it is copied,
 * and otherwise it goes into the key.
 */
static void add_text(struct tree *tree, const struct python *python, u8 code,
		     enum python_member member, u16 size, u8 *slots)
{
	u8 action = slots ? PERF_USER_DATA_COPY_STRING : PERF_USER_DATA_KEY;
	u8 nodes[PYTHON_TEXT_SLOTS] = { }, state, wide;
	const u64 *at = python->at;
	u8 from = tree__beside(tree, code, at[member]);

	if (slots)
		nodes[PYTHON_TEXT_HEAD] = tree__add(tree, NODE_BEHIND(from, PYTHON_OB_SIZE),
						    NODE_BYTES(sizeof(u32)));

	state = tree__add(tree, NODE_BEHIND(from, at[TEXT_STATE]),
			  NODE_IF(EQUAL, STATE_MASK, STATE(PYTHON_ASCII)));
	nodes[PYTHON_TEXT_ASCII] = tree__add(tree, NODE_AT(state, at[TEXT_ASCII] - at[TEXT_STATE]),
					     .action = action, .max = size, .step = !slots);
	tree__else(tree);

	/* An instance of a subclass is not compact: it has a pointer in place of its characters. */
	wide = tree__variable(tree, state, at[TEXT_ASCII] + at[TEXT_WIDE] - at[TEXT_STATE]);
	tree__add(tree, NODE_AT(state, 0), NODE_IF(EQUAL, STATE(PYTHON_COMPACT), 0));
	tree__add(tree, NODE_BEHIND(wide, 0), NODE_REPLACE(wide));
	tree__end(tree);

	for (u8 i = 0, width = 1; width <= sizeof(u32); i++, width *= 2) {
		tree__add(tree, NODE_AT(state, 0),
			  NODE_IF(EQUAL, STATE(PYTHON_WIDTH), STATE(width)));
		nodes[PYTHON_TEXT_WIDE + i] = tree__add(tree, NODE_AT(wide, 0), .action = action,
							.max = PYTHON_WIDE_SIZE(size),
							.step = i ? width : !slots);
		tree__end(tree);
	}
	tree__end(tree);

	if (slots)
		memcpy(slots, nodes, sizeof(nodes));
}

/* Add what the block of the key shows to the key itself. */
static void add_contents(struct preset *preset, const struct python *python, u8 code)
{
	struct tree *tree = &preset->tree;
	const u64 *at = python->at;
	u8 node;

	add_text(tree, python, code, CODE_QUALNAME, frames__name_size(preset), NULL);
	add_text(tree, python, code, CODE_FILE, FRAMES_FILE_SIZE, NULL);
	tree__add(tree, NODE_AT(code, at[CODE_FIRST_LINE]), NODE_KEY(sizeof(u32)));
	tree__add(tree, NODE_AT(code, PYTHON_OB_SIZE), NODE_KEY(sizeof(u32)));
	if (!frames__are_stack(preset))
		return;

	node = tree__beside(tree, code, at[CODE_LINES]);
	node = tree__add(tree, NODE_BEHIND(node, PYTHON_OB_SIZE), NODE_KEY(sizeof(u32)));
	tree__add(tree, NODE_AT(node, at[BYTES_DATA] - PYTHON_OB_SIZE), NODE_KEY(KEY_LINES_SIZE),
		  .count = node);
}

/* Returns the node of the code object of @frame, once the key has what tells it from others. */
static u8 add_key(struct preset *preset, const struct python *python, u8 frame)
{
	struct tree *tree = &preset->tree;
	const u64 *at = python->at;
	u8 code = tree__beside(tree, frame, at[FRAME_CODE]), node;
	u8 clear = python->minor >= 14 ? PYTHON_TAG_BITS : 0;

	/* _Py_DebugOffsets does not say where the version is, in a Python that we do not know. */
	if (at[CODE_VERSION] && python->is_known) {
		node = tree__add(tree, NODE_BEHIND(code, at[CODE_VERSION]), .clear = clear,
				 NODE_KEY(sizeof(u32)));
		return tree__beside(tree, node, -at[CODE_VERSION]);
	}

	code = tree__add(tree, NODE_BEHIND(code, 0), .clear = clear);
	if (!at[FUNCTION_VERSION]) {
		add_contents(preset, python, code);
		return code;
	}

	/* A function loses its version when it gets other code. No version is given twice. */
	node = tree__beside(tree, frame, at[FRAME_FUNCTION]);
	node = tree__add(tree, NODE_BEHIND(node, at[FUNCTION_VERSION]),
			 NODE_IF(EQUAL, UINT32_MAX, 0));
	add_contents(preset, python, code);
	tree__else(tree);
	tree__add(tree, NODE_AT(node, 0), NODE_KEY(sizeof(u32)));
	tree__end(tree);
	return code;
}

static void add_block(struct preset *preset, const struct python *python, u8 frame, u8 code)
{
	struct tree *tree = &preset->tree;
	u8 *slots = tree->reading.slots, *lines = &slots[PYTHON_LINES], node;
	const u64 *at = python->at;

	/* A frame that ends can outlast its code. A freed object starts with 0 or a pointer. */
	tree__add(tree, NODE_AT(code, PYTHON_OB_TYPE),
		  NODE_IF(EQUAL, UINT32_MAX, python->code_type));
	tree__add(tree, NODE_AT(code, 0), NODE_IF(NOT_EQUAL, UINT32_MAX, 0));
	tree__add(tree, NODE_AT(code, sizeof(u32)), NODE_IF(EQUAL, UINT16_MAX, 0));

	slots[PYTHON_CODE] = tree__add(tree, NODE_AT(frame, at[FRAME_CODE]),
				       NODE_BYTES(sizeof(u32)));
	slots[PYTHON_HEAD] = tree__add(tree, NODE_AT(code, PYTHON_OB_SIZE),
				       NODE_BYTES(sizeof(u32)));
	lines[PYTHON_LINES_FIRST] = tree__add(tree, NODE_AT(code, at[CODE_FIRST_LINE]),
					      NODE_BYTES(sizeof(u32)));
	if (at[CODE_VERSION] && python->is_known)
		slots[PYTHON_VERSION] = tree__add(tree, NODE_AT(code, at[CODE_VERSION]),
						  NODE_BYTES(sizeof(u32)));

	add_text(tree, python, code, CODE_QUALNAME, frames__name_size(preset), &slots[PYTHON_NAME]);
	add_text(tree, python, code, CODE_FILE, FRAMES_FILE_SIZE, &slots[PYTHON_FILE]);

	if (frames__are_stack(preset)) {
		node = tree__beside(tree, code, at[CODE_LINES]);
		node = tree__add(tree, NODE_BEHIND(node, PYTHON_OB_SIZE), NODE_BYTES(sizeof(u32)));
		lines[PYTHON_LINES_SIZE] = node;
		lines[PYTHON_LINES_TABLE] =
			tree__add(tree, NODE_AT(node, at[BYTES_DATA] - PYTHON_OB_SIZE),
				  NODE_TABLE(node));
	}

	for (int i = 0; i < 3; i++)
		tree__end(tree);
}

static void add_frame(struct preset *preset, const struct python *python, u8 frame)
{
	struct tree *tree = &preset->tree;
	u8 *slots = tree->reading.slots, code;
	const u64 *at = python->at;

	slots[PYTHON_POSITION] = tree__add(tree, NODE_AT(frame, at[FRAME_INSTRUCTION]),
					   NODE_BYTES(sizeof(u32)));
	code = add_key(preset, python, frame);
	slots[PYTHON_KEY] = tree__add(tree, NODE_AT(code, 0), NODE_ONCE);
	add_block(preset, python, frame, code);
	tree__end(tree);

	/* The shim for __init__ has no first line, and is not shown. */
	if (!frames__are_stack(preset)) {
		tree__add(tree, NODE_AT(code, at[CODE_FIRST_LINE]),
			  NODE_IF(NOT_EQUAL, UINT32_MAX, 0));
		tree__add(tree, NODE_BREAK(frame));
		tree__end(tree);
	}
}

void python__add_frames(struct preset *preset, const struct python *python, u8 current)
{
	struct tree *tree = &preset->tree;
	u8 *slots = tree->reading.slots, frame, test;
	const u64 *at = python->at;

	frame = tree__add(tree, NODE_BEHIND(current, 0), NODE_FRAMES(LIST, at[FRAME_PREVIOUS]));
	slots[PYTHON_LIST] = frame;

	/* In 3.11 a frame says whether C has called it. Later, another frame marks that. */
	if (at[FRAME_IS_ENTRY]) {
		add_frame(preset, python, frame);
		test = tree__add(tree, IF_BYTE(frame, at[FRAME_IS_ENTRY], NOT_EQUAL, 0));
		slots[PYTHON_ENTRY] = tree__add(tree, NODE_AT(test, 0), NODE_BYTES(sizeof(u32)));
	} else {
		test = tree__add(tree,
				 IF_BYTE(frame, at[FRAME_OWNER], NOT_BELOW, PYTHON_OWNED_BY_C));
		slots[PYTHON_ENTRY] = tree__add(tree, NODE_AT(test, 0), NODE_BYTES(sizeof(u32)));
		tree__else(tree);
		add_frame(preset, python, frame);
	}
	tree__end(tree);
}
