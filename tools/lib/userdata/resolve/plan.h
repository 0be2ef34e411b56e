/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_PLAN_H
#define __USERDATA_RESOLVE_PLAN_H

#include "decode/schema.h"
#include "resolve/chain.h"
#include "resolve/expr.h"

#define MAX_EXTRAS		4

/* What a value is to its expression. Only a preset has more than the first. */
enum role {
	ROLE_MAIN,
	ROLE_LABEL,
	ROLE_STACK,
	ROLE_LINE,
	ROLE_EXTRA,
	ROLE_MAX = ROLE_EXTRA + MAX_EXTRAS,
};

/**
 * struct plan - what expressions come to, in one program or process
 * @nr_nodes: entries in @nodes
 * @nodes: the description, for the kernel
 * @layout: what the items of those nodes mean, for the reader of the samples
 * @values: by role, the entries of @layout for the expression that is being added. An entry
 *	is %NULL if it is not asked for, or if another preset has given it.
 * @owners: for the caller to use, one for each entry of @layout
 * @note: a limit that the user should know of, or %NULL
 */
struct plan {
	unsigned int			nr_nodes;
	struct perf_user_data_node	nodes[PERF_USER_DATA_MAX_NODES];
	struct layout			*layout;
	struct location			*values[ROLE_MAX];
	const void			*owners[USERDATA_MAX_VALUES];
	const char			*note;
};

/* Make the main value what @expr says. @expr is not a preset. */
int plan__add(struct plan *plan, struct program *program, const struct expression *expr);
/* Let the :TYPE of the preset @expr change the type and the size of @place, its main value. */
int place__vary(struct place *place, struct program *program, const struct expression *expr);
/* Make @place the main value. */
int plan__add_value(struct plan *plan, struct program *program, struct place *place);

/* Does @plan stay so near the thread pointer that reading takes no right to ptrace? */
bool plan__is_window(const struct plan *plan);
/* Log the path of each value. */
void plan__debug(const struct plan *plan, const struct userdata_schema *schema,
		 const struct layout *layout);

/**
 * struct tree - a means to add nodes one by one, as a preset does for its decoder
 * @plan: gets the nodes
 * @program: the program that they are for. The macros below assume that it has 64 bits.
 * @chain: leads to where the nodes start
 * @known_pointer: for tree__condition(), the address of a word that is always a pointer
 * @reading: the caller fills this in, for tree__give()
 * @limit: the caller fills this in too; see &struct location
 * @err: the first failure, after which nothing is added
 *
 * The functions that add a node return its number, or 0 after a failure. A node's address is
 * where it copies from, and where its children load from.
 */
struct tree {
	struct plan			*plan;
	struct program			*program;
	struct chain			chain;
	u64				known_pointer;
	struct reading			reading;
	u16				limit;
	int				err;
};

u8 tree__add_node(struct tree *tree, const struct perf_user_data_node *node);

#define tree__add(tree, ...) \
	tree__add_node(tree, &(struct perf_user_data_node) { __VA_ARGS__ })

/* These are initializers for tree__add(). */
#define NODE_AT(from, at)	.parent = (from), .offset = (at)
#define NODE_BEHIND(from, at)	.parent = (from), .load = sizeof(u64), .offset = (at)
#define NODE_BYTES(size)	.action = PERF_USER_DATA_COPY_BYTES, .max = (size)
#define NODE_STRING(size)	.action = PERF_USER_DATA_COPY_STRING, .max = (size)

/* Add the nodes of @path. The last node copies @size bytes, unless that is 0. */
u8 tree__path(struct tree *tree, const struct path *path, u16 size);
/* Returns a node whose address is @offset from that of @node. */
u8 tree__beside(struct tree *tree, u8 node, s64 offset);

/*
 * Add a node that makes a subtree conditional, when it is used as the count of that subtree.
 * The count has no limit if @bits bits from bit @low of the u32 at @node are @expected, and
 * otherwise it cannot be read. @bits is at most 16. In the expected case, some bit of the u32
 * from @low on must be set.
 */
u8 tree__condition(struct tree *tree, u8 node, u8 low, u8 bits, u64 expected);

/*
 * Make the value for @role the @part of what the decoder reads. @node is only for display.
 * Returns its location, or NULL if the value is not wanted or there has been a failure.
 */
struct location *tree__give(struct tree *tree, enum role role,
			    u8 part, enum userdata_type type, u8 node);

#endif /* __USERDATA_RESOLVE_PLAN_H */
