// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file adds the nodes that read a Ruby string, and the name of a class. Each version keeps
 * that name in another place, which we find by looking at a class whose name we know.
 */
#include "runtimes/ruby/ruby.h"
#include "runtimes/runtime.h"

#define OBJECT_SHAPE		4
#define OBJECT_CLASS		8
#define STRING_LENGTH		16
/* T_MODULE differs from T_CLASS only in the lowest bit. */
#define CLASS_OR_MODULE		(RUBY_TYPE_MASK & ~1)
/* Clearing these bits makes NULL of nil. */
#define NIL_BITS		3
#define MAX_CLASS_SIZE		160

/* In 3.1, a class points to an extension, which points to a hash table of its variables. */
#define CLASS_EXTENSION		24
#define EXTENSION_TABLE		8
#define TABLE_END		40
#define TABLE_ENTRIES		48
#define ENTRY_KEY		8
#define ENTRY_VALUE		16
#define ENTRY_SIZE		24
#define MAX_ENTRIES		16
/* In 3.2, a class points to an array of its variables, and its shape says which they are. */
#define CLASS_VARIABLES		32

u8 ruby__find_text(struct tree *tree, const struct ruby *ruby, u8 string)
{
	u8 text = tree__variable(tree, string, ruby->version->embedded);

	tree__add(tree, NODE_AT(string, 0), NODE_IF(NOT_EQUAL, RUBY_FL_USER1, 0));
	string = tree__beside(tree, string, RUBY_STRING_POINTER);
	tree__add(tree, NODE_BEHIND(string, 0), NODE_REPLACE(text));
	tree__end(tree);
	return text;
}

/* The length tells a text that is cut from a text that just fits. */
static void add_length(struct tree *tree, const struct ruby *ruby, u8 string, u8 *slots)
{
	bool can_be_in_flags = ruby->version->embedded == STRING_LENGTH;

	if (can_be_in_flags) {
		tree__add(tree, NODE_AT(string, 0), NODE_IF(EQUAL, RUBY_FL_USER1, 0));
		slots[RUBY_TEXT_FLAGS] = tree__add(tree, NODE_AT(string, 0),
						   NODE_BYTES(sizeof(u32)));
		tree__else(tree);
	}

	slots[RUBY_TEXT_LENGTH] = tree__add(tree, NODE_AT(string, STRING_LENGTH),
					    NODE_BYTES(sizeof(u32)));
	if (can_be_in_flags)
		tree__end(tree);
}

void ruby__add_text(struct tree *tree, const struct ruby *ruby, u8 from, u16 size, u8 *slots)
{
	u8 string = tree__add(tree, NODE_BEHIND(from, 0), .clear = NIL_BITS,
			      NODE_IF(EQUAL, RUBY_TYPE_MASK, RUBY_T_STRING));
	u8 text = ruby__find_text(tree, ruby, string);

	if (slots) {
		slots[RUBY_TEXT_BYTES] = tree__add(tree, NODE_AT(text, 0), NODE_STRING(size));
		add_length(tree, ruby, string, slots);
	} else {
		tree__add(tree, NODE_AT(text, 0), NODE_KEY(size + 1), .step = 1);
	}
	tree__end(tree);
}

/* Returns a node at a member of @class; see &struct ruby. It is NULL if there is no such member. */
static u8 add_member(struct tree *tree, const struct ruby *ruby, u8 class, u32 which)
{
	u8 member, node, end;

	if (ruby->version->storage == RUBY_IN_CLASS)
		return tree__beside(tree, class, which);

	node = tree__beside(tree, class, OBJECT_CLASS);
	member = tree__variable(tree, tree__add(tree, NODE_NULL(node)), 0);

	if (ruby->version->storage == RUBY_IN_FIRST_VARIABLE) {
		tree__add(tree, NODE_AT(class, OBJECT_SHAPE), NODE_IF(EQUAL, UINT32_MAX, which));
		node = tree__beside(tree, class, CLASS_VARIABLES);
		tree__add(tree, NODE_BEHIND(node, 0), NODE_REPLACE(member));
		tree__end(tree);
		return member;
	}

	node = tree__beside(tree, class, CLASS_EXTENSION);
	node = tree__add(tree, NODE_BEHIND(node, EXTENSION_TABLE));
	end = tree__add(tree, NODE_BEHIND(node, TABLE_END), NODE_BYTES(sizeof(u32)));
	node = tree__beside(tree, end, TABLE_ENTRIES - TABLE_END);
	node = tree__add(tree, NODE_BEHIND(node, 0), .action = PERF_USER_DATA_REPEAT_ARRAY,
			 .count = end, .max = MAX_ENTRIES, .step = ENTRY_SIZE);

	tree__add(tree, NODE_AT(node, ENTRY_KEY), NODE_IF(EQUAL, UINT32_MAX, which));
	tree__add(tree, NODE_AT(node, ENTRY_VALUE), NODE_REPLACE(member));
	tree__add(tree, NODE_BREAK(node));
	tree__end(tree);
	return member;
}

void ruby__add_owner(struct preset *preset, const struct ruby *ruby, u8 from)
{
	u32 singleton = ruby->version->singleton;
	struct tree *tree = &preset->tree;
	u8 owner = tree__add(tree, NODE_BEHIND(from, 0));
	u8 *slots = tree->reading.slots, class = tree__variable(tree, owner, 0), node;

	tree__add(tree, NODE_AT(owner, 0),
		  NODE_IF(EQUAL, singleton | RUBY_TYPE_MASK, singleton | RUBY_T_CLASS));
	slots[RUBY_SINGLETON] = tree__add(tree, NODE_AT(owner, 0), NODE_BYTES(1));
	node = add_member(tree, ruby, owner, ruby->instance);
	tree__add(tree, NODE_BEHIND(node, 0), NODE_REPLACE(class));
	tree__end(tree);

	tree__add(tree, NODE_AT(class, 0), NODE_IF(EQUAL, CLASS_OR_MODULE, RUBY_T_CLASS));
	node = add_member(tree, ruby, class, ruby->name);
	ruby__add_text(tree, ruby, node, frames__name_size(preset), &slots[RUBY_OWNER]);
	tree__end(tree);
}

/* Returns 0 for what cannot be read. */
static u64 word_at(struct program *program, u64 addr)
{
	u64 word = 0;

	return program__peek(program, addr, &word, sizeof(word)) == sizeof(word) ? word : 0;
}

/* Is @value @instance, or for an @instance of 0, the name of the class Complex? */
static bool is_wanted(struct program *program, const struct ruby *ruby, u64 value, u64 instance)
{
	u64 flags = word_at(program, value), text;

	if (instance)
		return value == instance;
	if ((flags & RUBY_TYPE_MASK) != RUBY_T_STRING)
		return false;

	text = flags & RUBY_FL_USER1 ? word_at(program, value + RUBY_STRING_POINTER) :
				       value + ruby->version->embedded;
	text = word_at(program, text);
	return !memcmp(&text, "Complex", sizeof(text));
}

/* Returns what add_member() needs to find the member of @class that is_wanted(), or 0. */
static u32 find_member(struct program *program, const struct ruby *ruby, u64 class, u64 instance)
{
	u64 at;

	if (ruby->version->storage == RUBY_IN_TABLE) {
		at = word_at(program, word_at(program, class + CLASS_EXTENSION) + EXTENSION_TABLE);
		at = word_at(program, at + TABLE_ENTRIES);
		return is_wanted(program, ruby, word_at(program, at + ENTRY_VALUE), instance) ?
		       word_at(program, at + ENTRY_KEY) : 0;
	}

	if (ruby->version->storage == RUBY_IN_FIRST_VARIABLE) {
		at = word_at(program, class + CLASS_VARIABLES);
		return is_wanted(program, ruby, word_at(program, at), instance) ?
		       word_at(program, class + OBJECT_SHAPE) : 0;
	}

	for (at = OBJECT_CLASS + WORD; at < MAX_CLASS_SIZE; at += WORD) {
		if (is_wanted(program, ruby, word_at(program, class + at), instance))
			return at;
	}
	return 0;
}

int ruby__learn_classes(struct program *program, struct ruby *ruby, u64 complex)
{
	u64 singleton = word_at(program, complex + OBJECT_CLASS);

	ruby->name = find_member(program, ruby, complex, 0);
	ruby->instance = find_member(program, ruby, singleton, complex);
	if (ruby->name && ruby->instance &&
	    (word_at(program, singleton) & ruby->version->singleton))
		return 0;

	return program__fail(program, USERDATA_ERR_NOT_READY,
			     "this Ruby %u.%u has other classes than the known one",
			     ruby->version->major, ruby->version->minor);
}
