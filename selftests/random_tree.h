/* SPDX-License-Identifier: GPL-2.0 */
/* Random descriptions, and the documented rules for descriptions, written down anew. */
#ifndef _PERF_EVENTS_RANDOM_TREE_H
#define _PERF_EVENTS_RANDOM_TREE_H

#include <errno.h>

#include "bind.h"
#include "random_attr.h"

static inline bool is_repeat(const struct perf_user_data_node *node)
{
	return node->action >= PERF_USER_DATA_REPEAT_LIST;
}

static inline bool is_count(const struct perf_user_data_node *node)
{
	return node->action == PERF_USER_DATA_COPY_BYTES && !node->count &&
	       (node->max == 1 || node->max == 2 || node->max == 4 || node->max == 8);
}

/* The list or array that node @nr is or descends from, or 0. */
static inline unsigned int repeat_above(const struct tree *tree, unsigned int nr)
{
	while (nr && !is_repeat(&tree->node[nr - 1]))
		nr = tree->node[nr - 1].parent;
	return nr;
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

static inline bool node_is_valid(const struct tree *tree, unsigned int nr)
{
	const struct perf_user_data_node *node = &tree->node[nr - 1];
	unsigned int above, counted_in;

	if (!start_is_valid(node) || node->parent >= nr || node->count >= nr)
		return false;
	if (node->load ? (node->load != 4 && node->load != 8) || (node->clear | node->shift) > 63 :
			 node->clear || node->shift)
		return false;
	if (node->action > PERF_USER_DATA_REPEAT_VECTOR || !node->action != !node->max ||
	    (node->budget && !is_repeat(node)))
		return false;
	if (node->step && !is_repeat(node) &&
	    (node->action != PERF_USER_DATA_COPY_STRING || (node->step != 2 && node->step != 4) ||
	     node->max % node->step))
		return false;
	if (node->action == PERF_USER_DATA_REPEAT_LIST && (!node->load || node->count))
		return false;
	if (node->action == PERF_USER_DATA_REPEAT_VECTOR && node->count)
		return false;

	above = repeat_above(tree, node->parent);
	if (above && (is_repeat(node) || nr > tree_last(tree, above)))
		return false;
	if (!node->count)
		return true;

	counted_in = repeat_above(tree, node->count);
	return node->action && is_count(&tree->node[node->count - 1]) &&
	       (!counted_in || counted_in == above);
}

static inline unsigned long item_bytes(const struct perf_user_data_node *node)
{
	return node->action ? 4 + (node->max + 3) / 4 * 4 : 0;
}

static inline unsigned long repeat_bytes(const struct tree *tree, unsigned int nr)
{
	const struct perf_user_data_node *node = &tree->node[nr - 1];
	unsigned long element = 0;

	for (unsigned int child = nr + 1; child <= tree_last(tree, nr); child++)
		element += item_bytes(&tree->node[child - 1]);

	if (node->budget && node->budget + element < node->max * element)
		return 4 + node->budget + element;
	return 4 + node->max * element;
}

static inline int tree_errno(const struct tree *tree)
{
	unsigned long steps = 0, size = 0;

	for (unsigned int nr = 1; nr <= tree->nr; nr++) {
		const struct perf_user_data_node *node = &tree->node[nr - 1];
		unsigned int above, runs;

		if (!node_is_valid(tree, nr))
			return -EINVAL;

		above = repeat_above(tree, node->parent);
		runs = above ? tree->node[above - 1].max : 1;
		steps += is_repeat(node) ? node->max + 1 : runs;
		if (!above)
			size += is_repeat(node) ? repeat_bytes(tree, nr) : item_bytes(node);
	}

	return steps > PERF_USER_DATA_MAX_STEPS || size > PERF_USER_DATA_MAX_ITEMS_SIZE ?
	       -EOVERFLOW : 0;
}

static inline void random_node(struct perf_user_data_node *node, unsigned int nr)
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

	node->action = pick(pick(2) ? 3 : 6);
	if (is_repeat(node)) {
		node->max = 1 + pick(pick(4) ? 6 : 64);
		node->step = pick(128) - 64;
		node->budget = pick(2) ? 0 : pick(64);
	} else if (node->action) {
		node->max = pick(2) ? 1 << pick(4) : 1 + pick(pick(16) ? 40 : 9000);
		node->step = pick(2) ? 0 : 2 << pick(2);
	}

	if (pick(2))
		node->count = pick(nr);
}

/* Well-formed, but possibly too costly. */
static inline void random_tree(struct tree *tree)
{
	unsigned int nodes = pick(4) ? pick(16) : pick(PERF_USER_DATA_MAX_NODES + 1);

	for (tree->nr = 0; tree->nr < nodes;) {
		tree->nr++;
		do {
			random_node(&tree->node[tree->nr - 1], tree->nr);
		} while (!node_is_valid(tree, tree->nr));
	}
}

static inline void damage_tree(struct tree *tree)
{
	for (int i = tree->nr ? pick(3) : 0; i > 0; i--)
		((char *)&tree->node[pick(tree->nr)])[pick(16)] = pick(2) ? pick(8) : pick(256);
}

#endif /* _PERF_EVENTS_RANDOM_TREE_H */
