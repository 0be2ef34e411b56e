// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file finds out which PostgreSQL a program is, and adds the nodes that read a backend. */
#include "runtimes/postgres/postgres.h"
#include "runtimes/runtime.h"

#define POSTGRES_OLDEST	15

/* Each major version has a number for STATE_RUNNING, and an offset for Port.database_name. */
static const struct offsets {
	u16	running, database;
} versions[] = {
	{ 2, 328 }, { 2, 328 }, { 2, 320 }, { 3, 384 },
};

/* These are offsets in a PgBackendStatus. */
#define STATUS_PID	4
#define STATUS_STATE	232
#define STATUS_ACTIVITY	248
#define STATUS_QUERY_ID	424
/* This offset is from Port.database_name. */
#define PORT_USER	8

#define NAMEDATALEN	64
/* By default, this much of a statement is shown, and this much is copied for its shape. */
#define SQL_SIZE	256
#define SHAPE_SIZE	2048

static int identify(struct program *program, const struct offsets **at)
{
	const int newest = POSTGRES_OLDEST + ARRAY_SIZE(versions) - 1;
	struct module *exe = program->modules[0];
	struct elf_symbol symbol;
	int version;

	if (module__find(exe, "debug_query_string", &symbol))
		return program__lacks(program, "%s is not a PostgreSQL server", exe->path);

	/* No variable holds the version, but "postgres --version" prints a constant. */
	version = atoi(module__text_after(exe, "postgres (PostgreSQL) ") ?: "");
	if (version < POSTGRES_OLDEST || version > newest)
		return program__refuse(program,
				       "PostgreSQL %d is not a known version (%d to %d are)\n%s",
				       version, POSTGRES_OLDEST, newest,
				       "For its text, write 'sql=+0(@debug_query_string):string[256]'.");

	*at = &versions[version - POSTGRES_OLDEST];
	return 0;
}

/* Add a node at the variable @name, which copies @size bytes. */
static u8 add_variable(struct tree *tree, const char *name, u16 size)
{
	struct program *program = tree->program;
	struct elf_symbol symbol;

	if (module__find(program->modules[0], name, &symbol))
		tree->err = tree->err ?:
			    program__refuse(program, "this PostgreSQL has no %s", name);

	tree->err = tree->err ?: chain__to_symbol(&tree->chain, program, &symbol);
	return tree__path(tree, &tree->chain.path, size);
}

static void add_status(struct tree *tree, u16 size)
{
	u8 *slots = tree->reading.slots, pid, node;

	slots[POSTGRES_OWN_PID] = add_variable(tree, "MyProcPid", sizeof(u32));
	slots[POSTGRES_ACTIVITY_SIZE] = add_variable(tree, "pgstat_track_activity_query_size",
						     sizeof(u32));

	node = add_variable(tree, "MyBEEntry", 0);
	pid = tree__add(tree, NODE_BEHIND(node, STATUS_PID), NODE_BYTES(sizeof(u32)));
	slots[POSTGRES_PID] = pid;
	slots[POSTGRES_STATE] = tree__add(tree, NODE_AT(pid, STATUS_STATE - STATUS_PID),
					  NODE_BYTES(sizeof(u32)));
	slots[POSTGRES_ID] = tree__add(tree, NODE_AT(pid, STATUS_QUERY_ID - STATUS_PID),
				       NODE_BYTES(WORD));

	node = tree__beside(tree, pid, STATUS_ACTIVITY - STATUS_PID);
	slots[POSTGRES_ACTIVITY] = tree__add(tree, NODE_BEHIND(node, 0), NODE_STRING(size));
}

static void add_port(struct tree *tree, const struct offsets *at)
{
	u8 *slots = tree->reading.slots, node = add_variable(tree, "MyProcPort", 0);

	node = tree__add(tree, NODE_BEHIND(node, at->database));
	slots[POSTGRES_DATABASE_NAME] = tree__add(tree, NODE_BEHIND(node, 0),
						  NODE_STRING(NAMEDATALEN));
	node = tree__beside(tree, node, PORT_USER);
	slots[POSTGRES_USER_NAME] = tree__add(tree, NODE_BEHIND(node, 0), NODE_STRING(NAMEDATALEN));
}

/* Give the plan @part, which is one of the extras. */
static void give(struct tree *tree, enum postgres_part part, enum userdata_type type,
		 enum postgres_slot slot)
{
	tree__give(tree, ROLE_EXTRA + part - POSTGRES_QUERY, part, type, tree->reading.slots[slot]);
}

/* The statement is worth having even from a server that does not show this setting. */
static void add_application(struct tree *tree)
{
	static const char name[] = "application_name";
	struct program *program = tree->program;
	u8 node;

	if (module__find(program->modules[0], name, &(struct elf_symbol) { }))
		return;

	node = add_variable(tree, name, 0);
	node = tree__add(tree, .parent = node, .load = program->word, NODE_STRING(NAMEDATALEN));
	tree->reading.slots[POSTGRES_APPLICATION_NAME] = node;
	give(tree, POSTGRES_APPLICATION, USERDATA_TYPE_STRING, POSTGRES_APPLICATION_NAME);
}

static int postgres_from_file(struct preset *preset)
{
	const struct expression *expr = preset->expr;
	struct program *program = preset->tree.program;
	const struct offsets *at = versions;
	struct tree *tree = &preset->tree;
	u8 *slots = tree->reading.slots, text;
	u16 size = expr->size ?: SHAPE_SIZE;
	int err = identify(program, &at);

	if (err)
		return err;

	tree->limit = size;
	tree->reading.decoder = DECODER_POSTGRES;
	tree->reading.params[POSTGRES_RUNNING] = at->running;
	tree->reading.params[POSTGRES_COPIED] = size + 1;

	text = add_variable(tree, "debug_query_string", 0);
	slots[POSTGRES_TEXT] = tree__add(tree, .parent = text, .load = program->word,
					 NODE_STRING(size + 1));
	slots[POSTGRES_CONFORMING] = add_variable(tree, "standard_conforming_strings", 1);

	add_application(tree);
	if (program->word == WORD) {
		add_status(tree, size + 1);
		add_port(tree, at);
		give(tree, POSTGRES_QUERY_ID, USERDATA_TYPE_SIGNED, POSTGRES_ID);
		give(tree, POSTGRES_USER, USERDATA_TYPE_STRING, POSTGRES_USER_NAME);
		give(tree, POSTGRES_DATABASE, USERDATA_TYPE_STRING, POSTGRES_DATABASE_NAME);
	} else {
		tree->plan->note = "a 32-bit PostgreSQL gives no 'query_id', 'user' or 'database'";
	}

	if (!expr->is_implied) {
		give(tree, POSTGRES_QUERY, USERDATA_TYPE_STRING, POSTGRES_TEXT);
		tree->reading.limit = preset->value.size;
	}

	tree__give(tree, ROLE_MAIN, expr->is_implied ? POSTGRES_QUERY : POSTGRES_SQL,
		   USERDATA_TYPE_STRING, slots[POSTGRES_TEXT]);
	return tree->err;
}

const struct runtime runtime__postgres = {
	.name		= "postgres",
	.value		= "sql",
	/* Bytes would also show what earlier statements have left after the NUL. */
	.value_type	= USERDATA_TYPE_STRING,
	.value_size	= SQL_SIZE,
	.extras		= { "query", "query_id", "user", "database", "application_name" },
	.is_private	= true,
	.is_auto_extra	= true,
	.from_file	= postgres_from_file,
};
