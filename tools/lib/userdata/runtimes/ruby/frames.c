// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file adds the nodes that read the frames of Ruby. A frame gives its flags, its position
 * and the key of its code, and the block of that key has the names and the lines.
 *
 * The collector frees code and makes other code at the same address. But each definition of a
 * method has a serial number, and keeps the code of the method and of its blocks alive. The key
 * of other code, such as that of a class body or of eval, is a hash of its names and its place.
 * Each key also has an address, its identity: that of a method's class, or else of the code.
 */
#include "runtimes/ruby/ruby.h"
#include "runtimes/runtime.h"

/* These offsets are the same in all known versions. */
#define FRAME_CODE		16
#define FRAME_ENV		32
/* FRAME_ENV points to the flags of the frame, and these come before the flags. */
#define ENV_OUTER		(-8)
#define ENV_METHOD		(-16)
#define SPECIALS_METHOD		8
#define METHOD_DEFINITION	16
#define METHOD_OWNER		32
#define DEFINITION_ID		32
#define DEFINITION_SERIAL	40
#define CODE_BODY		16
#define BODY_SIZE		4
#define BODY_START		8
#define BODY_PATH		64
#define BODY_LABEL		80
#define BODY_FIRST_LINE		88
/* These are from where the version says that the lines are. */
#define LINES_NR		16
#define LINES_INDEX		24

/* The environment is that of a method, a class or a file, and has no outer one. */
#define ENV_LOCAL		0x02
#define ENV_TAG_BITS		2
#define MAX_BLOCK_DEPTH		64

/* An internal object has a second type. One that holds $~ and $_ takes the place of the method. */
#define IF_INTERNAL(type)	NODE_IF(EQUAL, 0xf000 | RUBY_TYPE_MASK, (type) << 12 | 0x1a)
#define IF_SPECIALS		IF_INTERNAL(2)
#define IF_METHOD		IF_INTERNAL(6)
#define IF_RUBY			NODE_IF(EQUAL, RUBY_NATIVE, 0)
#define IF_FRAME(kind)		NODE_IF(EQUAL, RUBY_KIND_MASK, kind)
#define IF_BOTTOM \
	NODE_IF(EQUAL, RUBY_KIND_MASK | RUBY_FINISH, RUBY_DUMMY | RUBY_FINISH)

/* Begin a block that runs if @frame is in a method, and return the node of that method. */
static u8 if_in_method(struct tree *tree, u8 frame)
{
	u8 from = tree__beside(tree, frame, FRAME_ENV), env, node;
	u8 method = tree__variable(tree, tree__add(tree, NODE_NULL(from)), 0);

	env = tree__add(tree, NODE_BEHIND(from, 0), .clear = ENV_TAG_BITS, .step = ENV_OUTER,
			.action = PERF_USER_DATA_REPEAT_LIST, .max = MAX_BLOCK_DEPTH);

	tree__add(tree, NODE_AT(env, 0), NODE_IF(NOT_EQUAL, ENV_LOCAL, 0));
	node = tree__beside(tree, env, ENV_METHOD);
	tree__add(tree, NODE_BEHIND(node, 0), NODE_REPLACE(method));
	tree__add(tree, NODE_BREAK(env));
	tree__end(tree);

	/* The method that has called eval does not keep that code alive. */
	tree__add(tree, NODE_AT(env, 0), IF_FRAME(RUBY_EVAL));
	tree__add(tree, NODE_BREAK(env));
	tree__end(tree);

	tree__add(tree, NODE_AT(method, 0), IF_SPECIALS);
	node = tree__beside(tree, method, SPECIALS_METHOD);
	tree__add(tree, NODE_BEHIND(node, 0), NODE_REPLACE(method));
	tree__end(tree);

	return tree__add(tree, NODE_AT(method, 0), IF_METHOD);
}

static u8 add_definition(struct tree *tree, u8 method, s64 offset, u8 action, u16 size)
{
	method = tree__beside(tree, method, METHOD_DEFINITION);
	return tree__add(tree, NODE_BEHIND(method, offset), .action = action, .max = size);
}

static u8 add_body(struct tree *tree, u8 frame)
{
	u8 node = tree__beside(tree, frame, FRAME_CODE);

	node = tree__add(tree, NODE_BEHIND(node, CODE_BODY));
	return tree__add(tree, NODE_BEHIND(node, 0));
}

/* The path is a string, or an array that starts with the string. Returns a node at its pointer. */
static u8 add_path(struct tree *tree, u8 body)
{
	u8 path = tree__variable(tree, body, BODY_PATH), pair;

	pair = tree__add(tree, NODE_BEHIND(path, 0),
			 NODE_IF(EQUAL, RUBY_FL_USER1 | RUBY_TYPE_MASK,
				 RUBY_FL_USER1 | RUBY_T_ARRAY));
	tree__add(tree, NODE_AT(pair, RUBY_ARRAY_EMBEDDED), NODE_REPLACE(path));
	tree__end(tree);
	return path;
}

static void add_contents_key(struct preset *preset, const struct ruby *ruby, u8 body)
{
	struct tree *tree = &preset->tree;

	tree__add(tree, NODE_AT(body, BODY_SIZE), NODE_KEY(sizeof(u32)));
	tree__add(tree, NODE_AT(body, BODY_START), NODE_KEY(WORD));
	/* These bytes have the line and the column at which the code starts and ends. */
	tree__add(tree, NODE_AT(body, BODY_FIRST_LINE), NODE_KEY(3 * WORD));
	ruby__add_text(tree, ruby, tree__beside(tree, body, BODY_LABEL), frames__name_size(preset),
		       NULL);
	ruby__add_text(tree, ruby, add_path(tree, body), FRAMES_FILE_SIZE, NULL);
}

/*
 * Copy the index and nothing after it. It has a word for each RUBY_RANKS_PER_WORD of the first
 * positions, and then whole blocks. Nodes cannot divide the size of the code by RUBY_BLOCK_BITS,
 * but its upper bytes count half blocks, and its lower bits say how many halves that leaves out.
 */
static void add_index(struct tree *tree, u8 size, u8 index)
{
	u8 *slots = &tree->reading.slots[RUBY_INDEX], rest, halves;

	for (int i = 0; i < RUBY_RANK_WORDS; i++) {
		tree__add(tree, NODE_AT(size, 0),
			  NODE_IF(NOT_BELOW, UINT32_MAX, i * RUBY_RANKS_PER_WORD + 1));
		*slots++ = tree__add(tree, NODE_AT(index, i * WORD), NODE_BYTES(WORD));
		tree__end(tree);
	}

	rest = tree__variable(tree, index, RUBY_RANK_WORDS * WORD);
	tree__add(tree, NODE_AT(size, 0), NODE_IF(NOT_BELOW, RUBY_BLOCK_BITS - 1, RUBY_RANKS + 1));
	*slots++ = tree__add(tree, NODE_AT(rest, 0), NODE_BYTES(RUBY_HALF_SIZE));
	tree__add(tree, NODE_AT(rest, RUBY_HALF_SIZE), NODE_REPLACE(rest));

	tree__add(tree, NODE_AT(size, 0), NODE_IF(EQUAL, RUBY_BLOCK_BITS / 2, 0));
	*slots++ = tree__add(tree, NODE_AT(rest, 0), NODE_BYTES(RUBY_HALF_SIZE));
	tree__add(tree, NODE_AT(rest, RUBY_HALF_SIZE), NODE_REPLACE(rest));
	tree__end(tree);
	tree__end(tree);

	halves = tree__add(tree, NODE_AT(size, 1), NODE_BYTES(sizeof(u16)));
	tree->reading.slots[RUBY_INDEX_TABLE] = tree__add(tree, NODE_AT(rest, 0),
							  NODE_TABLE(halves),
							  .step = RUBY_HALF_SIZE);
}

static void add_lines(struct tree *tree, const struct ruby *ruby, u8 body)
{
	u8 lines = tree__beside(tree, body, ruby->version->lines);
	u8 *slots = tree->reading.slots, node;

	slots[RUBY_CODE_SIZE] = tree__add(tree, NODE_AT(body, BODY_SIZE), NODE_BYTES(sizeof(u32)));
	slots[RUBY_CODE_START] = tree__add(tree, NODE_AT(body, BODY_START),
					   NODE_BYTES(sizeof(u32)));

	node = tree__add(tree, NODE_AT(lines, LINES_NR), NODE_BYTES(sizeof(u32)));
	slots[RUBY_NR_ENTRIES] = node;
	slots[RUBY_ENTRIES] = tree__add(tree, NODE_BEHIND(lines, 0), NODE_TABLE(node),
					.step = RUBY_ENTRY_SIZE);

	node = tree__beside(tree, lines, LINES_INDEX);
	add_index(tree, slots[RUBY_CODE_SIZE], tree__add(tree, NODE_BEHIND(node, 0)));
}

static void add_code(struct preset *preset, const struct ruby *ruby, u8 frame)
{
	struct tree *tree = &preset->tree;
	u8 *slots = tree->reading.slots, body = add_body(tree, frame);

	slots[RUBY_CODE_TYPE] = tree__add(tree, NODE_AT(body, 0), NODE_BYTES(sizeof(u32)));
	slots[RUBY_FIRST_LINE] = tree__add(tree, NODE_AT(body, BODY_FIRST_LINE),
					   NODE_BYTES(sizeof(u32)));
	ruby__add_text(tree, ruby, tree__beside(tree, body, BODY_LABEL), frames__name_size(preset),
		       &slots[RUBY_LABEL]);
	ruby__add_text(tree, ruby, add_path(tree, body), FRAMES_FILE_SIZE, &slots[RUBY_PATH]);
	if (frames__are_stack(preset))
		add_lines(tree, ruby, body);
}

/* Only a stack shows the methods of C. */
static void add_block(struct preset *preset, const struct ruby *ruby, u8 frame, u8 flags)
{
	struct tree *tree = &preset->tree;
	u8 *slots = tree->reading.slots, method;

	tree__add(tree, NODE_AT(flags, 0), IF_RUBY);
	add_code(preset, ruby, frame);
	if (frames__are_stack(preset))
		tree__end(tree);

	method = if_in_method(tree, frame);
	ruby__add_owner(preset, ruby, tree__beside(tree, method, METHOD_OWNER));

	if (frames__are_stack(preset)) {
		tree__add(tree, NODE_AT(flags, 0), IF_FRAME(RUBY_C_METHOD));
		slots[RUBY_METHOD_ID] = add_definition(tree, method, DEFINITION_ID,
						       PERF_USER_DATA_COPY_BYTES, sizeof(u32));
	}
	tree__end(tree);
	tree__end(tree);
}

/* Without a stack, the frames end at the first that is the program's own. */
static void add_end(struct tree *tree, const struct ruby *ruby, u8 frame, u8 flags)
{
	u8 string, text;
	u32 start[2];

	tree__add(tree, NODE_AT(flags, 0), IF_RUBY);
	tree__add(tree, NODE_AT(flags, 0), NODE_IF(NOT_EQUAL, RUBY_KIND_MASK, RUBY_DUMMY));
	string = tree__add(tree, NODE_BEHIND(add_path(tree, add_body(tree, frame)), 0));
	text = ruby__find_text(tree, ruby, string);

	memcpy(start, RUBY_INTERNAL, sizeof(start));
	for (size_t i = 0; i < ARRAY_SIZE(start); i++) {
		tree__add(tree, NODE_AT(text, i * sizeof(u32)),
			  NODE_IF(NOT_EQUAL, UINT32_MAX, start[i]));
		tree__add(tree, NODE_BREAK(frame));
		tree__end(tree);
	}
	tree__end(tree);
	tree__end(tree);
}

/* Make the key of a frame that does not have its method at hand, or break off at the bottom. */
static void add_other_key(struct preset *preset, const struct ruby *ruby, u8 frame, u8 flags,
			  u8 identity)
{
	struct tree *tree = &preset->tree;
	u8 method;

	/* The parser has a dummy too, which is not native and has no position. */
	tree__add(tree, NODE_AT(flags, 0), IF_BOTTOM);
	tree__add(tree, NODE_AT(flags, 0), NODE_IF(NOT_EQUAL, RUBY_NATIVE, 0));
	tree__add(tree, NODE_BREAK(frame));
	tree__end(tree);
	tree__add(tree, NODE_BEHIND(frame, 0), NODE_IF_THERE);
	tree__add(tree, NODE_BREAK(frame));
	tree__end(tree);
	tree__end(tree);

	/* A block that is written in C has no code, and so gets no key. */
	tree__add(tree, NODE_AT(add_body(tree, frame), 0), NODE_REPLACE(identity));
	tree__add(tree, NODE_AT(flags, 0), IF_RUBY);

	method = if_in_method(tree, frame);
	tree__add(tree, NODE_AT(method, METHOD_OWNER), NODE_KEY(WORD));
	add_definition(tree, method, DEFINITION_SERIAL, PERF_USER_DATA_KEY, WORD);
	tree__else(tree);
	add_contents_key(preset, ruby, identity);
	tree__end(tree);
	tree__end(tree);
}

/* Most frames have their method at hand. Several classes can share its definition. */
static void add_key(struct preset *preset, const struct ruby *ruby, u8 frame, u8 flags, u8 identity)
{
	struct tree *tree = &preset->tree;
	u8 node = tree__beside(tree, flags, ENV_METHOD);
	u8 method = tree__add(tree, NODE_BEHIND(node, 0), IF_METHOD);

	node = tree__beside(tree, method, METHOD_OWNER);
	tree__add(tree, NODE_BEHIND(node, 0), NODE_REPLACE(identity));
	add_definition(tree, method, DEFINITION_SERIAL, PERF_USER_DATA_KEY, WORD);
	tree__else(tree);
	add_other_key(preset, ruby, frame, flags, identity);
	tree__end(tree);
}

/* The frames are an array that grows down, from a dummy at the bottom. */
void ruby__add_frames(struct preset *preset, const struct ruby *ruby, u8 current)
{
	struct tree *tree = &preset->tree;
	u8 *slots = tree->reading.slots, size = ruby->version->frame_size, frame, flags;
	u8 identity;

	/* The last word of a frame is where compiled code returns to. */
	if (frames__are_stack(preset))
		slots[RUBY_COMPILED] = tree__add(tree, NODE_BEHIND(current, size - WORD),
						 NODE_BYTES(sizeof(u32)));

	slots[RUBY_FRAMES] = tree__add(tree, NODE_BEHIND(current, FRAME_ENV),
				       NODE_FRAMES(VECTOR, size));
	flags = tree__add(tree, NODE_BEHIND(slots[RUBY_FRAMES], 0), NODE_BYTES(sizeof(u32)));
	slots[RUBY_FLAGS] = flags;
	frame = tree__beside(tree, slots[RUBY_FRAMES], -FRAME_ENV);
	identity = tree__variable(tree, frame, 0);

	add_key(preset, ruby, frame, flags, identity);
	if (frames__are_stack(preset))
		slots[RUBY_POSITION] = tree__add(tree, NODE_AT(frame, 0), NODE_BYTES(sizeof(u32)));

	slots[RUBY_KEY] = tree__add(tree, NODE_AT(identity, 0), NODE_ONCE);
	add_block(preset, ruby, frame, flags);
	tree__end(tree);

	if (!frames__are_stack(preset))
		add_end(tree, ruby, frame, flags);
}
