/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_RULES_H
#define _KERNEL_EVENTS_USER_DATA_RULES_H

#include <linux/perf_event.h>

/* The item of a key has this many bytes. */
#define USER_DATA_KEY_ITEM	(sizeof(struct perf_user_data_item) + sizeof(u64))

/**
 * struct perf_user_data_shape - how the nodes of a valid description fit together
 * @once_size: the most bytes of items that the block of a ONCE gives
 * @of: by the number of a node. Number 0 stands for the whole description.
 * @of.outer: the innermost node whose block or subtree has this node
 * @of.end: the last node of this node's block or subtree, or else the node itself
 * @of.is_count: a later node has this node as its count
 * @of.is_target: a later node can replace the address of this node
 * @of.steps: the most steps that one run of the block or subtree takes
 * @of.size: the most bytes of items that one run of the block or subtree gives
 */
struct perf_user_data_shape {
	u32		once_size;
	struct {
		u8	outer, end;
		bool	is_count, is_target;
		u32	steps, size;
	} of[PERF_USER_DATA_MAX_NODES + 1];
};

static inline bool node_repeats(const struct perf_user_data_node *node)
{
	return node->action >= PERF_USER_DATA_REPEAT_LIST &&
	       node->action <= PERF_USER_DATA_REPEAT_VECTOR;
}

static inline bool node_compares(const struct perf_user_data_node *node)
{
	return node->action >= PERF_USER_DATA_IF_EQUAL &&
	       node->action <= PERF_USER_DATA_IF_NOT_BELOW;
}

static inline bool node_has_block(const struct perf_user_data_node *node)
{
	return node_compares(node) || node->action == PERF_USER_DATA_ELSE ||
	       node->action == PERF_USER_DATA_ONCE;
}

static inline u8 node_count(const struct perf_user_data_node *node)
{
	return node_has_block(node) || node->action == PERF_USER_DATA_REPLACE ? 0 : node->count;
}

int perf_user_data_check_nodes(const struct perf_user_data_node *nodes, unsigned int nr_nodes,
			       struct perf_user_data_shape *shape);

#endif /* _KERNEL_EVENTS_USER_DATA_RULES_H */
