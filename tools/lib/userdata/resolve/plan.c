// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file makes a plan, which is the result of this whole folder. A plan has the nodes that
 * tell the kernel what to copy in one program, and the layout that says what the copies mean.
 * For example, "current->user.name" gets there in these steps:
 *
 *	expr.c		parses it into a root, "current", and two steps.
 *	lookup.c	decides which module's variable the root means. It asks match.c about
 *			each module, and variable.c pairs the symbols with their DWARF.
 *	chain.c		makes the chain of pointers from a base, such as the thread pointer, to
 *			that variable. For a library that can be unloaded, it adds checks.
 *	steps.c		applies "->user" and ".name" to the type, by the moves of object.c.
 *			wrapper.c knows the types that only hold another type.
 *	show.c		decides which bytes of the result to copy. text.c knows the strings.
 *	place.c		directs those steps, and does what it can if there is no DWARF.
 *	plan.c		makes a node of each load in the chain, and a guard of each check.
 *
 * A preset finds its symbols by their exact names instead, with find.c, and adds chains, lists
 * and arrays through a struct tree. An expression that names no symbol goes into the attr; see
 * fields.c.
 *
 * All of this works on a struct program, which is an executable's file or a running process.
 * Its modules are the executable and the libraries that link.c lists. Processes share what has
 * been learnt from a file; see file.c. A function that cannot answer yet says by the kind of its
 * error what would help: a process, some time, or another library.
 */
#include <inttypes.h>

#include "decode/attr.h"
#include "resolve/nodes.h"
#include "resolve/place.h"
#include "resolve/plan.h"

/* See "Permissions" in Documentation/userspace-api/perf_user_data.rst. */
#define WINDOW	4096
/* A stack keeps this many bytes, whatever else is asked for. */
#define MIN_BUDGET	16384

/* A stack has the room that the other values leave. Take @excess bytes from it. */
static bool make_room(struct plan *plan, u64 excess)
{
	for (unsigned int i = 0; i < plan->nr_nodes; i++) {
		if (node__repeats(&plan->nodes[i]) &&
		    plan->nodes[i].budget >= MIN_BUDGET + excess) {
			plan->nodes[i].budget -= excess;
			return true;
		}
	}
	return false;
}

#define tree__too_big(tree, ...) \
	((tree)->err = program__fail((tree)->program, USERDATA_ERR_TOO_BIG, __VA_ARGS__))

static void check_cost(struct tree *tree)
{
	struct plan *plan = tree->plan;
	struct cost cost;

	do {
		cost = nodes__cost(plan->nodes, 1, plan->nr_nodes);
	} while (cost.size > PERF_USER_DATA_MAX_ITEMS_SIZE &&
		 make_room(plan, cost.size - PERF_USER_DATA_MAX_ITEMS_SIZE));

	if (max(cost.size, cost.once_size) > PERF_USER_DATA_MAX_ITEMS_SIZE)
		tree__too_big(tree,
			      "too many bytes: this makes %" PRIu64
			      ", and a sample holds at most %d; ask for fewer with :TYPE[N]",
			      max(cost.size, cost.once_size), PERF_USER_DATA_MAX_ITEMS_SIZE);
	else if (cost.steps > PERF_USER_DATA_MAX_STEPS)
		tree__too_big(tree,
			      "too many frames and labels: this makes %" PRIu64
			      " steps, and a sample takes at most %d",
			      cost.steps, PERF_USER_DATA_MAX_STEPS);
}

static u8 append(struct tree *tree, const struct perf_user_data_node *node, bool is_own)
{
	struct plan *plan = tree->plan;

	if (!tree->err && (plan->nr_nodes == PERF_USER_DATA_MAX_NODES || tree->depth == MAX_BLOCKS))
		tree__too_big(tree, "too many loads and values: a program can have at most %d",
			      PERF_USER_DATA_MAX_NODES);
	if (tree->err)
		return 0;

	plan->nodes[plan->nr_nodes++] = *node;
	plan->is_own[plan->nr_nodes] = is_own;
	for (unsigned int i = 0; i < tree->depth; i++)
		plan->nodes[tree->blocks[i] - 1].block++;
	if (node__has_block(node))
		tree->blocks[tree->depth++] = plan->nr_nodes;

	check_cost(tree);
	return tree->err ? 0 : plan->nr_nodes;
}

/*
 * A node that is there already is shared, and with it the path to it. That does not go for a
 * repeat, since a subtree cannot be added to later, nor for a node that is not always run.
 */
u8 tree__add_node(struct tree *tree, const struct perf_user_data_node *node)
{
	const struct plan *plan = tree->plan;
	bool is_own = tree->depth || (tree->first_keyed && !tree->last_keyed) ||
		      plan->is_own[node->parent] || node->action > PERF_USER_DATA_REPEAT_VECTOR;

	for (unsigned int nr = 1; !is_own && !node__repeats(node) && nr <= plan->nr_nodes; nr++) {
		if (!plan->is_own[nr] && !memcmp(node, &plan->nodes[nr - 1], sizeof(*node)))
			return tree->err ? 0 : nr;
	}
	return append(tree, node, is_own);
}

u8 tree__variable(struct tree *tree, u8 node, s64 offset)
{
	return append(tree, &(struct perf_user_data_node) { NODE_AT(node, offset) }, true);
}

void tree__else(struct tree *tree)
{
	if (!tree->err)
		tree__add(tree, .parent = tree->blocks[--tree->depth],
			  .action = PERF_USER_DATA_ELSE);
}

void tree__end(struct tree *tree)
{
	tree->depth -= !tree->err;
}

void tree__begin_keyed(struct tree *tree)
{
	tree->first_keyed = tree->plan->nr_nodes + 1;
}

bool plan__has_keys(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_nodes; i++) {
		if (plan->nodes[i].action == PERF_USER_DATA_ONCE)
			return true;
	}
	return false;
}

/* Add the nodes of @path but for its last node, and return that node. */
static struct perf_user_data_node add_path(struct tree *tree, const struct path *path)
{
	struct perf_user_data_node node = {
		.base	= path->base,
		.reg	= path->reg,
		.offset	= path->offsets[0],
	};

	if (!tree->err && path->nr_loads > MAX_LOADS)
		tree__too_big(tree, "too many loads: this takes %u, and the most is %d",
			      path->nr_loads, MAX_LOADS);

	for (unsigned int i = 1; !tree->err && i <= path->nr_loads; i++) {
		u8 parent = tree__add_node(tree, &node);

		node = (struct perf_user_data_node) {
			NODE_AT(parent, path->offsets[i]), .load = tree->program->word,
		};
	}
	return node;
}

u8 tree__path(struct tree *tree, const struct path *path, u16 size)
{
	struct perf_user_data_node node = add_path(tree, path);

	node.action = size ? PERF_USER_DATA_COPY_BYTES : PERF_USER_DATA_PASS;
	node.max = size;
	return tree__add_node(tree, &node);
}

u8 tree__beside(struct tree *tree, u8 node, s64 offset)
{
	return offset ? tree__add(tree, NODE_AT(node, offset)) : node;
}

/* Add a guard to @location for each check of @chain that it has no guard for yet. */
static int add_guards(struct tree *tree, const struct chain *chain, struct location *location)
{
	for (; !tree->err && location->nr_guards < chain->nr_checks; location->nr_guards++) {
		const struct check *check = &chain->checks[location->nr_guards];
		struct guard *guard = &location->guards[location->nr_guards];

		/* Layouts are compared as bytes. Copying each member leaves the padding zero. */
		guard->node = tree__path(tree, &check->path, check->size);
		if (check->has_minus)
			guard->minus_node = tree__path(tree, &check->minus, check->size);
		guard->value = check->guard.value;
		guard->at_least = check->guard.at_least;
		guard->is_range = check->guard.is_range;
		guard->span = check->guard.span;
		guard->state = check->guard.state;
	}
	return tree->err;
}

struct location *tree__give(struct tree *tree, enum role role,
			    u8 part, enum userdata_type type, u8 node)
{
	struct location *location = tree->plan->values[role];

	if (!location || tree->err)
		return NULL;

	/* The nodes of the guards come later, and are not among those. */
	tree->last_keyed = tree->last_keyed ?: tree->plan->nr_nodes;

	location->type = type;
	location->size = userdata_type__is_number(type) ? sizeof(u64) : 0;
	location->source = SOURCE_ITEM;
	location->index = tree->first_keyed ? tree->last_keyed : node;
	location->form = tree->first_keyed ? FORM_KEYED : FORM_DECODED;
	location->form_node = tree->first_keyed;
	location->limit = tree->limit;
	location->reading = tree->reading;
	location->reading.part = part;

	return add_guards(tree, &tree->chain, location) ? NULL : location;
}

/* Copy @size bytes, or if there is a node @count, as many as that node says. */
static u8 add_copy(struct tree *tree, const struct path *path, enum userdata_type type, u16 size,
		   u8 count)
{
	struct perf_user_data_node node = add_path(tree, path);
	u8 word = tree->program->word;

	/* Otherwise, the length of a slice is next to the last pointer. */
	if (!count && type == USERDATA_TYPE_SLICE)
		count = tree__add(tree, NODE_AT(node.parent, word), NODE_BYTES(word));

	node.action = type == USERDATA_TYPE_STRING ? PERF_USER_DATA_COPY_STRING :
						     PERF_USER_DATA_COPY_BYTES;
	node.count = count;
	node.max = size;
	return tree__add_node(tree, &node);
}

/*
 * A string of libc++ is either three words (capacity, length, pointer) of which the first is
 * odd, or a byte and a short text. The rest of a short string has whatever was there before,
 * which may be an earlier text or a pointer to one, and must not be read.
 */
static u8 add_long_string(struct tree *tree, const struct place *place)
{
	u8 object = tree__path(tree, &place->chain.path, 0), word = tree->program->word;
	u8 length, node;

	tree__add(tree, NODE_AT(object, 0), NODE_IF(EQUAL, 1, 1));
	length = tree__add(tree, NODE_AT(object, word), NODE_BYTES(word));
	node = tree__beside(tree, object, 2 * word);
	node = tree__add(tree, .parent = node, .load = word, NODE_BYTES(place->size),
			 .count = length);
	tree__end(tree);
	return node;
}

/* Have @place copied, without its checks. */
static u8 add_place(struct tree *tree, const struct place *place)
{
	u8 count;

	if (place->form == FORM_SHORT)
		return add_long_string(tree, place);
	if (place->form == FORM_CHOICE)
		return tree__path(tree, &place->chain.path, 1);

	if (place->type == USERDATA_TYPE_SLICE && !place->chain.path.nr_loads)
		tree->err = program__refuse(tree->program,
					    "a slice is found by way of a pointer; use +0(...):slice");

	count = place->length_size ? tree__path(tree, &place->length, place->length_size) : 0;
	return add_copy(tree, &place->chain.path, place->type, place->size, count);
}

int plan__add_value(struct plan *plan, struct program *program, struct place *place)
{
	struct tree tree = { .plan = plan, .program = program };
	struct location *location = plan->values[ROLE_MAIN];
	u8 node;

	if (place->size > PERF_USER_DATA_MAX_SIZE)
		return tree__too_big(&tree,
				     "too many bytes: this is %" PRIu64
			      ", and a value has at most %d; ask for fewer with :TYPE[N]",
				     place->size, PERF_USER_DATA_MAX_SIZE);

	/* One byte more tells a text that is cut from a text that just fits. */
	if (type__is_text(place->type) && !place->is_whole)
		location->limit = place->size++;

	node = add_place(&tree, place);
	if (tree.err)
		return tree.err;

	place__describe(place, location);
	location->source = SOURCE_ITEM;
	location->index = node;

	if (place->form == FORM_COUNTED)
		location->form_node = plan->nodes[node - 1].count;

	if (place->form == FORM_SHORT) {
		location->size = min_t(u64, place->size, 3 * program->word - 2);
		location->form_node = add_copy(&tree, &place->chain.path, USERDATA_TYPE_STRING,
					       1 + location->size, 0);
	}
	return add_guards(&tree, &place->chain, location);
}

int place__vary(struct place *place, struct program *program, const struct expression *expr)
{
	bool integer = userdata_type__is_integer(place->type);

	if (!expr->has_type || expression__is_stack(expr))
		return 0;
	if (integer ? !userdata_type__is_integer(expr->type) : expr->type != place->type)
		return program__refuse_at(program, expr->type_pos, "'%s' cannot have this type",
					  expr->symbol);

	place->type = expr->type;
	if (expr->size && (!integer || expr->size < place->size))
		place->size = expr->size;
	return 0;
}

int plan__add(struct plan *plan, struct program *program, const struct expression *expr)
{
	struct place place;
	int err = place__locate(&place, program, expr) ?: plan__add_value(plan, program, &place);

	enum__exit(&place.names);
	return err;
}

bool plan__is_window(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_nodes; i++) {
		const struct perf_user_data_node *node = &plan->nodes[i];

		if (node->base != PERF_USER_DATA_BASE_TLS || node->offset < -WINDOW ||
		    node->offset > WINDOW - node->max || node->action > PERF_USER_DATA_COPY_STRING)
			return false;
	}
	return true;
}

/* Write the path to node @nr as in "TLS-0x8 -> +0x10", with an arrow for each load. */
static int scnprintf_node(const struct plan *plan, unsigned int nr, char *buf, size_t size)
{
	const struct perf_user_data_node *node = &plan->nodes[nr - 1];
	int n = node->parent ? scnprintf_node(plan, node->parent, buf, size) :
			       scnprintf_base(node->base, node->reg, buf, size);

	if (node->load)
		n += scnprintf(buf + n, size - n, " -> ");
	return n + scnprintf_offset(node->offset, buf + n, size - n);
}

void plan__debug(const struct plan *plan, const struct userdata_schema *schema,
		 const struct layout *layout)
{
	char path[1024];

	for (u32 i = 0; log__is_on(USERDATA_LOG_DEBUG) && i < schema->nr_values; i++) {
		const struct location *location = &layout->values[i];

		if (location->source != SOURCE_ITEM)
			continue;

		if (location->form == FORM_KEYED) {
			log__print(USERDATA_LOG_DEBUG, "%s = nodes %u to %u in %s",
				   schema->declarations[i].name, location->form_node,
				   location->index, layout->program);
			continue;
		}

		scnprintf_node(plan, location->index, path, sizeof(path));
		log__print(USERDATA_LOG_DEBUG, "%s = %s %s[%u] in %s", schema->declarations[i].name,
			   path, location->type == USERDATA_TYPE_STRING ? "STRING" :
			   location->type == USERDATA_TYPE_SLICE ? "SLICE" : "BYTES",
			   location->limit ?: plan->nodes[location->index - 1].max,
			   layout->program);
	}
}
