// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file adds the nodes that read the frames of PHP. A frame gives its line and the key of
 * its function, and the block of that key has the names.
 *
 * PHP frees its functions after each request, and makes others at the same addresses. So a key
 * also has the first line, and the hashes that PHP keeps of the name, the class and the file.
 */
#include "runtimes/php/php.h"
#include "runtimes/runtime.h"

/* These offsets are the same in all known versions. */
#define FRAME_INSTRUCTION	0
#define FRAME_RESULT		16
#define FRAME_FUNCTION		24
#define FRAME_THIS		32
#define FRAME_FLAGS		40
#define FRAME_PREVIOUS		48
#define INSTRUCTION_LINE	24
#define INSTRUCTION_OPCODE	28
#define INSTRUCTION_SIZE	32
#define FUNCTION_NAME		8
#define FUNCTION_SCOPE		16
#define FILE_TO_FIRST_LINE	8
#define OBJECT_CLASS		16
#define CLASS_NAME		8
#define GENERATOR_FRAME		56
#define GENERATOR_DELEGATE	152
#define STRING_TYPE		4
#define STRING_HASH		8
#define STRING_LENGTH		16
#define STRING_TEXT		24

#define ZEND_CALL_TOP		0x20000
#define ZEND_YIELD_FROM		166
#define IS_OBJECT_EX		0x308
/* The type of a string has flags in the other bits. A freed string has part of a pointer there. */
#define IS_STRING		6
#define IS_STRING_MASK		0xfffffc0f

/* The generators that delegate to one other generator have this many bytes of a sample. */
#define GENERATORS_BUDGET	4096

#define IF_USER_CODE		NODE_IF(NOT_EQUAL, PHP_USER | PHP_EVAL, 0)
#define IF_STRING		NODE_IF(EQUAL, IS_STRING_MASK, IS_STRING)

/*
 * Read the string that the pointer at @offset from @node leads to. With @slots it is copied, and
 * otherwise it goes into the key. Some strings have no hash, such as the file of eval()'s code.
 */
static void add_text(struct tree *tree, u8 node, s64 offset, u16 size, u8 *slots)
{
	u8 from = tree__beside(tree, node, offset), hash;

	if (slots) {
		node = tree__add(tree, NODE_BEHIND(from, STRING_TYPE), IF_STRING);
		slots[PHP_TEXT_LENGTH] = tree__add(tree, NODE_AT(node, STRING_LENGTH - STRING_TYPE),
						   NODE_BYTES(sizeof(u32)));
		slots[PHP_TEXT_BYTES] = tree__add(tree, NODE_AT(node, STRING_TEXT - STRING_TYPE),
						  NODE_STRING(size));
		tree__end(tree);
		return;
	}

	hash = tree__add(tree, NODE_BEHIND(from, STRING_HASH), NODE_KEY(WORD));
	tree__add(tree, NODE_AT(hash, 0), NODE_IF(EQUAL, UINT32_MAX, 0));
	tree__add(tree, NODE_AT(hash, STRING_TYPE - STRING_HASH), IF_STRING);
	tree__add(tree, NODE_AT(hash, STRING_LENGTH - STRING_HASH), NODE_KEY(sizeof(u32)));
	tree__add(tree, NODE_AT(hash, STRING_TEXT - STRING_HASH), NODE_KEY(size), .step = 1);
	tree__end(tree);
	tree__end(tree);
}

/* This and the next function take @slots as add_text() does, but those of a frame. */
static void add_name(struct preset *preset, u8 function, u8 *slots)
{
	u16 size = frames__name_size(preset);
	struct tree *tree = &preset->tree;
	u8 class = tree__beside(tree, function, FUNCTION_SCOPE);

	add_text(tree, function, FUNCTION_NAME, size, slots ? &slots[PHP_NAME] : NULL);
	class = tree__add(tree, NODE_BEHIND(class, CLASS_NAME), NODE_IF_THERE);
	/* The name of a class is interned, and so always has its hash. */
	if (slots)
		add_text(tree, class, 0, size, &slots[PHP_CLASS]);
	else
		tree__add(tree, NODE_BEHIND(class, STRING_HASH), NODE_KEY(WORD));
	tree__end(tree);
}

/* The structure of a builtin function is too short to have these members. */
static void add_source(struct tree *tree, const struct php_offsets *at, u8 function, u8 *slots)
{
	s64 line = at->file + FILE_TO_FIRST_LINE;

	add_text(tree, function, at->file, FRAMES_FILE_SIZE, slots ? &slots[PHP_FILE] : NULL);
	if (slots)
		slots[PHP_FIRST_LINE] = tree__add(tree, NODE_AT(function, line),
						  NODE_BYTES(sizeof(u32)));
	else
		tree__add(tree, NODE_AT(function, line), NODE_KEY(sizeof(u32)));
}

/* If @function has a source, that is in the key already. */
static void add_key(struct preset *preset, const struct php_offsets *at, u8 function, u8 *slots)
{
	struct tree *tree = &preset->tree;

	add_name(preset, function, NULL);
	slots[PHP_KEY] = tree__add(tree, NODE_AT(function, 0), NODE_ONCE);
	slots[PHP_TYPE] = tree__add(tree, NODE_AT(function, 0), NODE_BYTES(1));
	add_name(preset, function, slots);

	tree__add(tree, NODE_AT(function, 0), IF_USER_CODE);
	add_source(tree, at, function, slots);
	tree__end(tree);
	tree__end(tree);
}

/* Add the frame of a generator that waits in "yield from". */
static void add_delegating(struct preset *preset, const struct php_offsets *at, u8 frame)
{
	struct tree *tree = &preset->tree;
	u8 *slots = &tree->reading.slots[PHP_DELEGATING], node, line;

	if (frames__are_stack(preset)) {
		tree->reading.slots[PHP_GENERATOR] = tree__add(tree, NODE_AT(frame, FRAME_RESULT),
							       NODE_BYTES(sizeof(u32)));

		/* In some versions, the frame has already gone on to the next instruction. */
		node = tree__add(tree, NODE_BEHIND(frame, INSTRUCTION_OPCODE));
		line = tree__variable(tree, node, INSTRUCTION_LINE - INSTRUCTION_OPCODE);
		tree__add(tree, NODE_AT(node, 0), NODE_IF(NOT_EQUAL, UINT8_MAX, ZEND_YIELD_FROM));
		tree__add(tree, NODE_AT(line, -INSTRUCTION_SIZE), NODE_REPLACE(line));
		tree__end(tree);
		slots[PHP_LINE] = tree__add(tree, NODE_AT(line, 0), NODE_BYTES(sizeof(u32)));
	}

	node = tree__beside(tree, frame, FRAME_FUNCTION);
	node = tree__add(tree, NODE_BEHIND(node, 0));
	add_source(tree, at, node, NULL);
	add_key(preset, at, node, slots);
}

/*
 * Of the generators that delegate to each other, only the innermost has its frame in the list.
 * The others have one frame in their place, which has no function. Its $this is the outermost
 * generator, from which they are read inwards.
 */
static void add_generators(struct preset *preset, const struct php_offsets *at, u8 frame)
{
	static const char class[] = "Generator";
	struct tree *tree = &preset->tree;
	u8 depth = tree->depth, object, node;

	tree__add(tree, NODE_AT(frame, FRAME_FLAGS), NODE_IF(EQUAL, UINT32_MAX, IS_OBJECT_EX));
	object = tree__beside(tree, frame, FRAME_THIS);
	node = tree__add(tree, NODE_BEHIND(object, OBJECT_CLASS));
	node = tree__add(tree, NODE_BEHIND(node, CLASS_NAME));
	node = tree__add(tree, NODE_BEHIND(node, STRING_TEXT));

	/* In PHP 8.0, other frames without a function can have a $this too. */
	for (size_t i = 0; i < sizeof(class); i += sizeof(u32)) {
		size_t size = min(sizeof(class) - i, sizeof(u32));
		u32 mask = 0, part = 0;

		memset(&mask, UINT8_MAX, size);
		memcpy(&part, class + i, size);
		tree__add(tree, NODE_AT(node, i), NODE_IF(EQUAL, mask, part));
	}

	node = tree__add(tree, NODE_BEHIND(object, GENERATOR_DELEGATE), .max = UINT16_MAX,
			 .action = PERF_USER_DATA_REPEAT_LIST, .budget = GENERATORS_BUDGET);
	tree->reading.slots[PHP_GENERATORS] = node;

	tree->reading.slots[PHP_DELEGATES] = tree__add(tree, NODE_BEHIND(node, 0), NODE_IF_THERE);
	node = tree__beside(tree, node, GENERATOR_FRAME - GENERATOR_DELEGATE);
	add_delegating(preset, at, tree__add(tree, NODE_BEHIND(node, 0)));

	while (!tree->err && tree->depth > depth)
		tree__end(tree);
}

/* The node @caller is at the same place as @frame, but is NULL for the innermost frame. */
static void add_position(struct tree *tree, u8 frame, u8 caller)
{
	u8 *slots = tree->reading.slots;

	slots[PHP_CALLED + PHP_LINE] = tree__add(tree, NODE_BEHIND(caller, INSTRUCTION_LINE),
						 NODE_BYTES(sizeof(u32)));
	tree__add(tree, NODE_AT(frame, FRAME_FLAGS), NODE_IF(NOT_EQUAL, ZEND_CALL_TOP, 0));
	slots[PHP_ENTRY] = tree__add(tree, NODE_AT(frame, FRAME_RESULT), NODE_BYTES(sizeof(u32)));
	tree__end(tree);
}

/*
 * The VM keeps the instruction that it runs in a register, and stores it in the frame only before
 * it calls something. Until then the frame has an earlier instruction, or any bytes that were on
 * the stack. So the instruction of the innermost frame is never read.
 */
void php__add_frames(struct preset *preset, const struct php_offsets *at, u8 current)
{
	struct tree *tree = &preset->tree;
	u8 *slots = tree->reading.slots, caller = 0, frame, function;
	bool is_stack = frames__are_stack(preset);

	if (is_stack)
		caller = tree__variable(tree, tree__add(tree, NODE_NULL(current)),
					FRAME_INSTRUCTION);

	frame = tree__add(tree, NODE_BEHIND(current, 0), NODE_FRAMES(LIST, FRAME_PREVIOUS));
	slots[PHP_LIST] = frame;

	function = tree__beside(tree, frame, FRAME_FUNCTION);
	function = tree__add(tree, NODE_BEHIND(function, 0), IF_USER_CODE);
	slots[PHP_IS_USER] = function;
	add_source(tree, at, function, NULL);
	if (is_stack) {
		add_position(tree, frame, caller);
	} else {
		add_key(preset, at, function, &slots[PHP_CALLED]);
		tree__add(tree, NODE_BREAK(frame));
	}

	tree__else(tree);
	slots[PHP_NO_FUNCTION] = tree__add(tree, NODE_AT(function, 0), NODE_IF_THERE);
	tree__else(tree);
	add_generators(preset, at, frame);
	tree__end(tree);
	tree__end(tree);

	if (is_stack) {
		add_key(preset, at, function, &slots[PHP_CALLED]);
		tree__add(tree, NODE_BEHIND(tree__beside(tree, frame, FRAME_PREVIOUS),
					    FRAME_INSTRUCTION), NODE_REPLACE(caller));
	}
}
