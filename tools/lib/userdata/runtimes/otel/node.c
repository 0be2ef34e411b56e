// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file adds the nodes for Node.js, where a span belongs to a chain of callbacks.
 *
 * V8 keeps a Map for the code that is running, with an entry for each
 * AsyncLocalStorage. The writer's thread-local variable says where that Map is and
 * which key is its own. The value is an object that points to the usual record.
 */
#include <stdio.h>

#include "runtimes/otel/context.h"
#include "runtimes/otel/node.h"
#include "runtimes/runtime.h"

/* These are offsets in the writer's variable, and its size. */
#define WRITER_KEY		8
#define WRITER_UNDEFINED	24
#define WRITER_SIZE		32

/* A pointer to an object is one more than its address. */
#define V8_TAG			1
/* A table has its header, three counts, the buckets, and twice as many entries. */
#define TABLE_COUNTS		3
#define ENTRY_SIZE		(3 * WORD)
#define ENTRIES_BUDGET		2048

/**
 * struct offsets - the offsets in the objects of V8 and of the writer
 * @table: where a Map points to its table
 * @header: the size of the header of a table
 * @field: where the writer's object has its pointer
 * @wrapper: where the target of that pointer points to the record, or -1 if it is the record
 */
struct offsets {
	s64	table, header, field, wrapper;
};

/* Newer writers do not publish @field, so it comes from the version of Node's ABI for addons. */
static s64 field_of_version(struct module *addon)
{
	static const u8 versions[][2] = { { 127, 24 }, { 137, 32 }, { 141, 32 }, { 147, 32 } };
	struct elf_symbol symbol;
	char name[64];

	for (size_t i = 0; i < ARRAY_SIZE(versions); i++) {
		snprintf(name, sizeof(name), "node_register_module_v%u", versions[i][0]);
		if (!module__find_exported(addon, name, &symbol))
			return versions[i][1];
	}
	return -1;
}

static s64 number_or(const struct otel_context *context, enum otel_number which, s64 otherwise)
{
	return context->has_number[which] ? (s64)context->numbers[which] : otherwise;
}

static int read_offsets(struct offsets *at, struct program *program,
			const struct elf_symbol *symbol, const struct otel_context *context)
{
	bool wrapped = context->has_number[OTEL_WRAPPED_OBJECT];

	at->table = number_or(context, OTEL_MAP_TABLE, 24);
	at->header = number_or(context, OTEL_TABLE_HEADER, 16);
	at->field = number_or(context, wrapped ? OTEL_WRAPPED_OBJECT : OTEL_OBJECT_RECORD,
			      field_of_version(symbol->module));
	at->wrapper = wrapped ? number_or(context, OTEL_WRAP_FIELDS, 24) : -1;

	if (at->field >= 0 && symbol->size == WRITER_SIZE && program->word == WORD &&
	    number_or(context, OTEL_TAGGED_SIZE, WORD) == WORD)
		return 0;

	return program__refuse(program,
			       "%s is not of a known version of Node.js (22 and 24 to 26 are)",
			       symbol->module->path);
}

/* Copy the entries of a table if it has @buckets buckets. The node @table is at that number. */
static void add_entries(struct tree *tree, const struct offsets *at, u8 table,
			u8 buckets, u16 size, u8 *slots)
{
	u8 entry, node, field;

	tree__add(tree, NODE_AT(table, 0), NODE_IF(EQUAL, UINT32_MAX, buckets));
	entry = tree__add(tree, NODE_AT(table, sizeof(u32) + buckets * WORD),
			  .action = PERF_USER_DATA_REPEAT_ARRAY, .max = 2 * buckets,
			  .step = ENTRY_SIZE, .budget = ENTRIES_BUDGET);
	slots[NODE_KEY] = tree__add(tree, NODE_AT(entry, 0), NODE_BYTES(WORD));

	/* The values of other keys have tagged pointers there, to the program's own data. */
	node = tree__beside(tree, entry, WORD);
	field = tree__add(tree, NODE_BEHIND(node, at->field - V8_TAG));
	node = tree__variable(tree, field, 0);
	tree__add(tree, NODE_AT(field, 0), NODE_IF(EQUAL, V8_TAG, V8_TAG));
	tree__add(tree, NODE_NULL(field), NODE_REPLACE(node));
	tree__end(tree);

	if (at->wrapper >= 0)
		node = tree__add(tree, NODE_BEHIND(node, at->wrapper));
	slots[NODE_RECORD] = tree__add(tree, NODE_BEHIND(node, 0), NODE_BYTES(size));
	tree__end(tree);
}

int otel_node__add(struct preset *preset, const struct otel_context *context)
{
	const struct elf_symbol *symbol = &preset->symbol;
	struct tree *tree = &preset->tree;
	u8 *slots = tree->reading.slots, writer, node;
	struct offsets at;
	s64 count;
	int err = read_offsets(&at, tree->program, symbol, context) ?:
		  chain__to_symbol(&tree->chain, tree->program, symbol);

	if (err)
		return err;

	tree->reading.decoder = DECODER_NODE;

	writer = tree__path(tree, &tree->chain.path, 0);
	slots[NODE_UNDEFINED] = tree__add(tree, NODE_AT(writer, WRITER_UNDEFINED),
					  NODE_BYTES(WORD));
	node = tree__beside(tree, writer, WRITER_KEY);
	slots[NODE_OWN_KEY] = tree__add(tree, NODE_BEHIND(node, 0), NODE_BYTES(WORD));
	slots[NODE_MAP] = tree__add(tree, NODE_BEHIND(writer, 0), NODE_BYTES(WORD));

	/* A small integer is the upper half of its word. */
	node = tree__add(tree, NODE_BEHIND(slots[NODE_MAP], at.table - V8_TAG));
	count = at.header + TABLE_COUNTS * WORD - sizeof(u32) - V8_TAG;
	slots[NODE_BUCKETS] = tree__add(tree, NODE_BEHIND(node, count), NODE_BYTES(sizeof(u32)));

	for (int i = 0; i < NODE_NR_SIZES; i++)
		add_entries(tree, &at, slots[NODE_BUCKETS], 2 << i, preset->value.size,
			    &slots[NODE_SIZES + i * NODE_SIZE_SLOTS]);

	tree__give(tree, ROLE_MAIN, 0, USERDATA_TYPE_OTEL, slots[NODE_SIZES + NODE_RECORD]);
	return tree->err;
}
