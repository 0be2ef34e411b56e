/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_PLAN_H
#define __USERDATA_RESOLVE_PLAN_H

#include "decode/schema.h"
#include "resolve/chain.h"
#include "resolve/expr.h"

#define MAX_EXTRAS		5
#define MAX_BLOCKS		16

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
 * @is_own: by the number of a node, whether it cannot be shared with another value
 * @layout: what the items of those nodes mean, for the reader of the samples
 * @values: by role, the entries of @layout for the expression that is being added. An entry
 *	is %NULL if it is not asked for, or if another preset has given it.
 * @owners: for the caller to use, one for each entry of @layout
 * @note: a limit that the user should know of, or %NULL
 */
struct plan {
	unsigned int			nr_nodes;
	struct perf_user_data_node	nodes[PERF_USER_DATA_MAX_NODES];
	bool				is_own[PERF_USER_DATA_MAX_NODES + 1];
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
/* Does @plan read the frames of an interpreter? */
bool plan__has_keys(const struct plan *plan);
/* Log the path of each value. */
void plan__debug(const struct plan *plan, const struct userdata_schema *schema,
		 const struct layout *layout);

/**
 * struct tree - a means to add nodes one by one, as a preset does for its decoder
 * @plan: gets the nodes
 * @program: the program that they are for. The macros below assume that it has 64 bits.
 * @chain: leads to where the nodes start
 * @reading: the caller fills this in, for tree__give()
 * @limit: the caller fills this in too; see &struct location
 * @depth: entries in @blocks
 * @blocks: the nodes whose blocks are being added to, from the outermost
 * @first_keyed: see tree__begin_keyed()
 * @last_keyed: the last of those nodes, once a value has been given
 * @err: the first failure, after which nothing is added
 *
 * The functions that add a node return its number, or 0 after a failure. A node's address is
 * where it copies from, and where its children load from.
 */
struct tree {
	struct plan			*plan;
	struct program			*program;
	struct chain			chain;
	struct reading			reading;
	u16				limit;
	u8				depth, blocks[MAX_BLOCKS];
	u8				first_keyed, last_keyed;
	int				err;
};

u8 tree__add_node(struct tree *tree, const struct perf_user_data_node *node);

#define tree__add(tree, ...) \
	tree__add_node(tree, &(struct perf_user_data_node) { __VA_ARGS__ })

/* These are initializers for tree__add(). */
#define NODE_AT(from, at)	.parent = (from), .offset = (at)
#define NODE_BEHIND(from, at)	.parent = (from), .load = sizeof(u64), .offset = (at)
/* Nothing is left of the pointer at @from after all these bits are cleared. */
#define NODE_NULL(from)		NODE_BEHIND(from, 0), .clear = 63
#define NODE_BYTES(size)	.action = PERF_USER_DATA_COPY_BYTES, .max = (size)
#define NODE_STRING(size)	.action = PERF_USER_DATA_COPY_STRING, .max = (size)
#define NODE_KEY(size)		.action = PERF_USER_DATA_KEY, .max = (size)
#define NODE_TABLE(nr)		.action = PERF_USER_DATA_COPY_TABLE, .max = 4096, .count = (nr)
#define NODE_REPLACE(variable)	.action = PERF_USER_DATA_REPLACE, .target = (variable)
#define NODE_BREAK(from)	.parent = (from), .action = PERF_USER_DATA_BREAK
/* Each of these begins a block, which has the nodes that are added until tree__end(). */
#define NODE_IF(how, bits, num)	.action = PERF_USER_DATA_IF_##how, .mask = (bits), .value = (num)
/* This is false only if the node has met a NULL pointer. */
#define NODE_IF_THERE		NODE_IF(EQUAL, 0, 0)
#define NODE_ONCE		.action = PERF_USER_DATA_ONCE

/* End the block of a comparison, and begin the block for the case that it is false. */
void tree__else(struct tree *tree);
void tree__end(struct tree *tree);
/* Returns a node that is @offset from @node until a NODE_REPLACE() gives it another address. */
u8 tree__variable(struct tree *tree, u8 node, s64 offset);
/*
 * The nodes from here to the first tree__give() may have keys, and the values get %FORM_KEYED.
 * These nodes must copy nothing that their values do not show.
 */
void tree__begin_keyed(struct tree *tree);

/* Add the nodes of @path. The last node copies @size bytes, unless that is 0. */
u8 tree__path(struct tree *tree, const struct path *path, u16 size);
/* Returns a node whose address is @offset from that of @node. */
u8 tree__beside(struct tree *tree, u8 node, s64 offset);

/*
 * Make the value for @role the @part of what the decoder reads. @node is only for display, and
 * a value with keys needs none.
 * Returns its location, or NULL if the value is not wanted or there has been a failure.
 */
struct location *tree__give(struct tree *tree, enum role role,
			    u8 part, enum userdata_type type, u8 node);

#endif /* __USERDATA_RESOLVE_PLAN_H */
