/* SPDX-License-Identifier: GPL-2.0 */
/* Random descriptions, and the documented rules for descriptions, written down anew. */
#ifndef _PERF_EVENTS_RANDOM_TREE_H
#define _PERF_EVENTS_RANDOM_TREE_H

#include <errno.h>

#include "bind.h"
#include "random_attr.h"

/* For each node of a tree, the innermost node whose block or subtree has it, or 0. */
struct shape {
	unsigned char	outer[PERF_USER_DATA_MAX_NODES + 1];
};

static inline bool has_block(const struct perf_user_data_node *node)
{
	return is_comparison(node) || node->action == PERF_USER_DATA_ELSE ||
	       node->action == PERF_USER_DATA_ONCE;
}

static inline bool is_count(const struct perf_user_data_node *node)
{
	return (node->action == PERF_USER_DATA_COPY_BYTES || node->action == PERF_USER_DATA_KEY) &&
	       !node->count && !node->step &&
	       (node->max == 1 || node->max == 2 || node->max == 4 || node->max == 8);
}

/* Is node @nr in the block or the subtree of node @outer? Every node is within node 0. */
static inline bool descends_from(const struct shape *shape, unsigned int nr, unsigned int outer)
{
	while (nr > outer)
		nr = shape->outer[nr];
	return nr == outer;
}

/* Add node @nr to a @shape that has all earlier nodes. */
static inline void place_node(const struct tree *tree, struct shape *shape, unsigned int nr)
{
	unsigned int repeat = 0, at;

	for (at = nr - 1; at; at = shape->outer[at]) {
		const struct perf_user_data_node *node = &tree->node[at - 1];

		if (has_block(node) && nr <= at + node->block)
			break;

		/* A subtree ends with the block that it is in. */
		if (has_block(node))
			repeat = 0;
		else if (is_repeat(node) && !repeat && tree->node[nr - 1].parent >= at)
			repeat = at;
	}

	shape->outer[nr] = repeat ?: at;
}

static inline bool may_refer(const struct tree *tree, const struct shape *shape, unsigned int nr,
			     unsigned int other)
{
	const struct perf_user_data_node *node;

	if (!other || other >= nr)
		return !other;

	node = &tree->node[other - 1];
	return node->action != PERF_USER_DATA_ELSE && node->action != PERF_USER_DATA_BREAK &&
	       descends_from(shape, nr, is_repeat(node) ? other : shape->outer[other]);
}

static inline bool start_is_valid(const struct perf_user_data_node *node)
{
	if (!node->base == !node->parent || node->base > PERF_USER_DATA_BASE_ABS)
		return false;
#ifndef __x86_64__
	if (node->base == PERF_USER_DATA_BASE_X86_FS || node->base == PERF_USER_DATA_BASE_X86_GS)
		return false;
#endif
	if (node->base == PERF_USER_DATA_BASE_REG)
		return node->reg < 64 && (SAMPLED_REGS & REG_BIT(node->reg));
	return !node->reg;
}

static inline bool members_are_valid(const struct perf_user_data_node *node)
{
	bool wide = (node->step == 2 || node->step == 4) && !(node->max % node->step);
	bool bare = !node->max && !node->step;
	bool nowhere = !node->base && !node->load && !node->offset;

	if (node->load ? (node->load != 4 && node->load != 8) || (node->clear | node->shift) > 63 :
			 node->clear || node->shift)
		return false;
	if (is_comparison(node))
		return true;
	if (node->budget && !is_repeat(node))
		return false;

	switch (node->action) {
	case PERF_USER_DATA_PASS:
		return bare && !node->count;
	case PERF_USER_DATA_COPY_BYTES:
		return node->max && !node->step;
	case PERF_USER_DATA_COPY_STRING:
		return node->max && (!node->step || wide);
	case PERF_USER_DATA_KEY:
		return node->max && (!node->step || node->step == 1 || wide);
	case PERF_USER_DATA_COPY_TABLE:
		return node->max && !node->step && node->count;
	case PERF_USER_DATA_REPEAT_LIST:
		return node->max && !node->count && node->load;
	case PERF_USER_DATA_REPEAT_ARRAY:
		return node->max;
	case PERF_USER_DATA_REPEAT_VECTOR:
		return node->max && !node->count;
	case PERF_USER_DATA_ELSE:
		return bare && nowhere;
	case PERF_USER_DATA_BREAK:
		return bare && nowhere && !node->count;
	case PERF_USER_DATA_REPLACE:
		return bare && node->target;
	case PERF_USER_DATA_ONCE:
		return bare;
	default:
		return false;
	}
}

/* This also adds the node to @shape. */
static inline bool node_is_valid(const struct tree *tree, struct shape *shape, unsigned int nr)
{
	const struct perf_user_data_node *node = &tree->node[nr - 1], *other;
	unsigned int repeat = 0, once = 0, repeats = 0, end = tree->nr;

	place_node(tree, shape, nr);
	if (!start_is_valid(node) || !members_are_valid(node) ||
	    !may_refer(tree, shape, nr, node->parent))
		return false;

	for (unsigned int at = shape->outer[nr]; at; at = shape->outer[at]) {
		other = &tree->node[at - 1];
		if (at == nr - 1 && other->action == PERF_USER_DATA_REPEAT_VECTOR &&
		    node->action > PERF_USER_DATA_COPY_STRING)
			return false;

		if (has_block(other))
			end = MIN(end, at + other->block);
		if (other->action == PERF_USER_DATA_ONCE)
			once = at;
		if (is_repeat(other))
			repeat = MAX(repeat, at);
		repeats += is_repeat(other);
	}

	if (has_block(node) ? nr + node->block > end : !may_refer(tree, shape, nr, node->count))
		return false;

	switch (node->action) {
	case PERF_USER_DATA_ELSE:
		other = &tree->node[node->parent - 1];
		return is_comparison(other) && node->parent + other->block == nr - 1;
	case PERF_USER_DATA_BREAK:
		return repeat > once;
	case PERF_USER_DATA_REPLACE:
		other = &tree->node[node->target - 1];
		return node->target > once && other->action == PERF_USER_DATA_PASS && !other->load;
	case PERF_USER_DATA_ONCE:
		return !once;
	case PERF_USER_DATA_COPY_TABLE:
		return once > repeat && is_count(&tree->node[node->count - 1]);
	}

	if (is_repeat(node) && repeats == PERF_USER_DATA_MAX_NESTING)
		return false;
	return has_block(node) || !node->count || is_count(&tree->node[node->count - 1]);
}

static inline bool find_shape(const struct tree *tree, struct shape *shape)
{
	for (unsigned int nr = 1; nr <= tree->nr; nr++) {
		if (!node_is_valid(tree, shape, nr))
			return false;
	}
	return true;
}

static inline int tree_errno(const struct tree *tree)
{
	/* For one run of each block or subtree. Entry 0 is for the whole tree. */
	unsigned long steps[PERF_USER_DATA_MAX_NODES + 1] = { };
	unsigned long size[PERF_USER_DATA_MAX_NODES + 1] = { };
	struct shape shape;

	if (!find_shape(tree, &shape))
		return -EINVAL;

	for (unsigned int nr = tree->nr; nr; nr--) {
		const struct perf_user_data_node *node = &tree->node[nr - 1];
		unsigned int outer = shape.outer[nr];

		if (is_repeat(node) && node->budget) {
			steps[outer] += 2 + steps[nr];
			size[outer] += 4 + MIN(node->max * size[nr], node->budget + size[nr]);
		} else if (is_repeat(node)) {
			steps[outer] += 1 + node->max * (1 + steps[nr]);
			size[outer] += 4 + node->max * size[nr];
		} else {
			steps[outer] += 1 + steps[nr];
			size[outer] += node->action == PERF_USER_DATA_ONCE ? 12 :
				       is_comparison(node) ? 4 + size[nr] :
				       node->max ? 4 + (node->max + 3) / 4 * 4 : size[nr];
		}

		if (steps[outer] > PERF_USER_DATA_MAX_STEPS ||
		    size[outer] > PERF_USER_DATA_MAX_ITEMS_SIZE)
			return -EOVERFLOW;
	}

	return 0;
}

/* The action is at most @last_action. */
static inline void random_node(struct perf_user_data_node *node, unsigned int nr, int last_action)
{
	*node = (struct perf_user_data_node){ .offset = pick(2) ? 0 : pick(128) - 64 };

	if (nr > 1 && pick(8))
		node->parent = pick(2) ? nr - 1 : 1 + pick(nr - 1);
	else
		node->base = PERF_USER_DATA_BASE_TLS;

	if (pick(2)) {
		node->load = pick(3) ? 8 : 4;
		node->clear = pick(4) ? 0 : pick(4);
		node->shift = pick(4) ? 0 : pick(4);
	}

	if (pick(2))
		node->count = pick(nr);

	node->action = pick(3) ? pick(pick(2) ? 3 : 6) : pick(last_action + 1);
	if (node->action == PERF_USER_DATA_ELSE || node->action == PERF_USER_DATA_BREAK)
		*node = (struct perf_user_data_node){
			.action = node->action, .parent = node->parent,
		};

	if (is_repeat(node)) {
		node->max = 1 + pick(pick(4) ? 6 : 64);
		node->step = pick(128) - 64;
		node->budget = pick(2) ? 0 : pick(64);
	} else if (has_block(node)) {
		node->block = pick(pick(2) ? 3 : 8);
	} else if (node->action == PERF_USER_DATA_REPLACE) {
		node->target = pick(nr);
	} else if (node->action && node->action != PERF_USER_DATA_BREAK) {
		node->max = pick(2) ? 1 << pick(4) : 1 + pick(pick(16) ? 40 : 9000);
		node->step = pick(2) ? 0 : 1 << pick(3);
	}

	if (is_comparison(node)) {
		node->mask = pick(4) ? pick(4) : pick(2) ? ~0U : random_u64();
		node->value = pick(8) ? pick(3) : random_u64();
	}
}

/* Add well-formed nodes to @tree until it has @nodes. It may then be too costly. */
static inline void grow_tree(struct tree *tree, unsigned int nodes, int last_action)
{
	unsigned int first = tree->nr + 1;
	struct shape shape;

	find_shape(tree, &shape);
	tree->nr = nodes;

	for (unsigned int nr = first; nr <= nodes; nr++) {
		struct perf_user_data_node *node = &tree->node[nr - 1];

		/* Chance alone would seldom put an ELSE in its place. */
		*node = (struct perf_user_data_node){ ELSE(nr - 1 - pick(MIN(nr, 3))) };
		node->block = pick(4);
		while (!node_is_valid(tree, &shape, nr))
			random_node(node, nr, last_action);
	}
}

static inline void random_tree(struct tree *tree, int last_action)
{
	tree->nr = 0;
	tree->flags = 0;
	grow_tree(tree, pick(4) ? pick(16) : pick(pick(4) ? 64 : PERF_USER_DATA_MAX_NODES + 1),
		  last_action);
}

static inline void damage_tree(struct tree *tree)
{
	for (int i = tree->nr ? pick(3) : 0; i > 0; i--)
		((char *)&tree->node[pick(tree->nr)])[pick(16)] = pick(2) ? pick(8) : pick(256);
}

#endif /* _PERF_EVENTS_RANDOM_TREE_H */
