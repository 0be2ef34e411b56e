// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: checking the nodes of a description.
 *
 * A node refers only to earlier nodes, a comparison only skips forward, and a repeat
 * has a limit. So one pass over the nodes finds the most that a sample can cost, and
 * the code that runs them has nothing left to check.
 */

#include <linux/build_bug.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/perf_event.h>

#include "user_data_attr.h"
#include "user_data_rules.h"

/* The structures of the ABI keep their sizes, and their members leave no holes. */
static void build_check_abi(void)
{
	struct perf_user_data_record record;
	struct perf_user_data_bound bound;
	struct perf_user_data_item item;
	struct perf_user_data_node node;
	struct perf_user_data_bind bind;

	BUILD_BUG_ON(sizeof(node) != 24);
	BUILD_BUG_ON(sizeof(node) !=
		     sizeof(node.base) + sizeof(node.reg) + sizeof(node.parent) +
		     sizeof(node.load) + sizeof(node.clear) + sizeof(node.shift) +
		     sizeof(node.action) + sizeof(node.count) + sizeof(node.max) +
		     sizeof(node.budget) + sizeof(node.step) + sizeof(node.offset));

	BUILD_BUG_ON(sizeof(bind) != 32);
	BUILD_BUG_ON(sizeof(bind) !=
		     sizeof(bind.target) + sizeof(bind.fd) + sizeof(bind.id) +
		     sizeof(bind.nr_nodes) + sizeof(bind.nodes) + sizeof(bind.flags));

	BUILD_BUG_ON(sizeof(bound) != 8);
	BUILD_BUG_ON(sizeof(bound) != sizeof(bound.id) + sizeof(bound.size) +
				      sizeof(bound.status) + sizeof(bound.__reserved));

	BUILD_BUG_ON(sizeof(item) != 4);
	BUILD_BUG_ON(sizeof(item) != sizeof(item.node) + sizeof(item.status) + sizeof(item.size));

	BUILD_BUG_ON(sizeof(record) != 16);
	BUILD_BUG_ON(sizeof(record) != sizeof(record.key) + sizeof(record.id) +
				       sizeof(record.size) + sizeof(record.status) +
				       sizeof(record.node));
}

static bool address_is_valid(const struct perf_user_data_node *node)
{
	if (node->base ? node->parent || !perf_user_data_base_is_valid(node->base, node->reg) :
			 !node->parent || node->reg)
		return false;

	if (!node->load)
		return !node->clear && !node->shift;

	return (node->load == sizeof(u32) || node->load == sizeof(u64)) &&
	       node->clear < BITS_PER_LONG && node->shift < BITS_PER_LONG;
}

static bool action_is_valid(const struct perf_user_data_node *node)
{
	bool has_address = node->base || node->load || node->offset;

	if (node_compares(node))
		return true;
	if (node->budget && !node_repeats(node))
		return false;

	switch (node->action) {
	case PERF_USER_DATA_PASS:
		return !node->max && !node->count && !node->step;
	case PERF_USER_DATA_COPY_BYTES:
		return node->max && !node->step;
	case PERF_USER_DATA_KEY:
		if (node->step == sizeof(u8))
			return node->max;
		fallthrough;
	case PERF_USER_DATA_COPY_STRING:
		if (node->step == sizeof(u16) || node->step == sizeof(u32))
			return node->max && IS_ALIGNED(node->max, node->step);
		return node->max && !node->step;
	case PERF_USER_DATA_COPY_TABLE:
		return node->max && node->count && (u32)node->step <= U8_MAX;
	case PERF_USER_DATA_REPEAT_LIST:
		return node->max && !node->count && node->load;
	case PERF_USER_DATA_REPEAT_ARRAY:
		return node->max;
	case PERF_USER_DATA_REPEAT_VECTOR:
		return node->max && !node->count;
	case PERF_USER_DATA_ELSE:
		return !node->max && !node->step && !has_address;
	case PERF_USER_DATA_BREAK:
		return !node->max && !node->count && !node->step && !has_address;
	case PERF_USER_DATA_REPLACE:
		return !node->max && node->target && !node->step;
	case PERF_USER_DATA_ONCE:
		return !node->max && !node->step;
	default:
		return false;
	}
}

static bool reads_integer(const struct perf_user_data_node *node)
{
	return (node->action == PERF_USER_DATA_COPY_BYTES || node->action == PERF_USER_DATA_KEY) &&
	       !node->count && !node->step && node->max <= sizeof(u64) && is_power_of_2(node->max);
}

/* Has node @other always been run when node @nr is? Then @nr may refer to it. */
static bool can_see(const struct perf_user_data_node *nodes,
		    const struct perf_user_data_shape *shape, unsigned int nr, unsigned int other)
{
	const struct perf_user_data_node *node;

	if (!other || other >= nr)
		return !other;

	node = &nodes[other - 1];
	if (node->action == PERF_USER_DATA_ELSE || node->action == PERF_USER_DATA_BREAK)
		return false;

	return shape->of[node_repeats(node) ? other : shape->of[other].outer].end >= nr;
}

/* May node @nr be where it is? All that @shape says of the earlier nodes is known. */
static bool place_is_valid(const struct perf_user_data_node *nodes,
			   const struct perf_user_data_shape *shape, unsigned int nr)
{
	const struct perf_user_data_node *node = &nodes[nr - 1];
	unsigned int outer = shape->of[nr].outer, repeat = 0, once = 0, nesting = 0;
	unsigned int count = node_count(node);

	for (unsigned int at = outer; at; at = shape->of[at].outer) {
		if (nodes[at - 1].action == PERF_USER_DATA_ONCE)
			once = at;
		if (node_repeats(&nodes[at - 1]) && !nesting++)
			repeat = at;
	}

	if (!can_see(nodes, shape, nr, node->parent) || !can_see(nodes, shape, nr, count) ||
	    (count && !reads_integer(&nodes[count - 1])) ||
	    (node_has_block(node) && nr + node->block > shape->of[outer].end))
		return false;

	/* The end of a vector is a node that fails. */
	if (outer && outer == nr - 1 && nodes[outer - 1].action == PERF_USER_DATA_REPEAT_VECTOR &&
	    node->action > PERF_USER_DATA_COPY_STRING)
		return false;

	/* Whether the block of a ONCE is run must make no difference to the sample. */
	switch (node->action) {
	case PERF_USER_DATA_ELSE:
		return node_compares(&nodes[node->parent - 1]) &&
		       shape->of[node->parent].end == nr - 1;
	case PERF_USER_DATA_BREAK:
		return repeat > once;
	case PERF_USER_DATA_REPLACE:
		return node->target > once && can_see(nodes, shape, nr, node->target) &&
		       nodes[node->target - 1].action == PERF_USER_DATA_PASS &&
		       !nodes[node->target - 1].load;
	case PERF_USER_DATA_ONCE:
		return !once;
	case PERF_USER_DATA_COPY_TABLE:
		/* The keys of its pieces would be the same for each element. */
		return once > repeat;
	default:
		return !node_repeats(node) || nesting < PERF_USER_DATA_MAX_NESTING;
	}
}

static bool find_shape(const struct perf_user_data_node *nodes, unsigned int nr_nodes,
		       struct perf_user_data_shape *shape)
{
	unsigned int open = 0;

	shape->of[0].end = nr_nodes;
	for (unsigned int nr = 1; nr <= nr_nodes; nr++) {
		const struct perf_user_data_node *node = &nodes[nr - 1];

		/* A subtree goes on until the first node that does not descend from it. */
		while (open && (nr > shape->of[open].end ||
				(node_repeats(&nodes[open - 1]) && node->parent < open))) {
			shape->of[open].end = nr - 1;
			open = shape->of[open].outer;
		}

		shape->of[nr].outer = open;
		if (!address_is_valid(node) || !action_is_valid(node) ||
		    !place_is_valid(nodes, shape, nr))
			return false;

		shape->of[node_count(node)].is_count = true;
		if (node->action == PERF_USER_DATA_REPLACE)
			shape->of[node->target].is_target = true;

		shape->of[nr].end = node_repeats(node) ? shape->of[open].end :
				    node_has_block(node) ? nr + node->block : nr;
		if (node_repeats(node) || node_has_block(node))
			open = nr;
	}

	return true;
}

/* The most bytes that @node gives, if one run of its block or subtree gives @inner. */
static u64 size_of(const struct perf_user_data_node *node, u64 inner)
{
	const u64 head = sizeof(struct perf_user_data_item);

	if (node_repeats(node))
		return head + min(node->max * inner, node->budget ? node->budget + inner : U64_MAX);
	if (node_compares(node))
		return head + inner;
	if (node->action == PERF_USER_DATA_ONCE)
		return USER_DATA_KEY_ITEM;

	/* The bytes of a key or of a piece are in the buffer for a while, and cost as much. */
	return node->max ? head + ALIGN(node->max, sizeof(u32)) : inner;
}

static u64 steps_of(const struct perf_user_data_node *node, u64 inner)
{
	/* A repeat is located once more, to see whether it goes on. Work limits a budget. */
	if (node_repeats(node))
		return (node->budget ? 1 : node->max) * (inner + 1) + 1;

	return inner + 1;
}

/**
 * perf_user_data_check_nodes - check the nodes of a description
 * @nodes: node number 1 comes first
 * @nr_nodes: at most %PERF_USER_DATA_MAX_NODES
 * @shape: must be zeros, and is filled in
 *
 * Return: 0, -EINVAL if the nodes are malformed, or -EOVERFLOW if they can cost too much.
 */
int perf_user_data_check_nodes(const struct perf_user_data_node *nodes, unsigned int nr_nodes,
			       struct perf_user_data_shape *shape)
{
	build_check_abi();

	if (!find_shape(nodes, nr_nodes, shape))
		return -EINVAL;

	for (unsigned int nr = nr_nodes; nr; nr--) {
		const struct perf_user_data_node *node = &nodes[nr - 1];
		unsigned int outer = shape->of[nr].outer;
		u64 steps = shape->of[outer].steps + steps_of(node, shape->of[nr].steps);
		u64 size = shape->of[outer].size + size_of(node, shape->of[nr].size);

		if (steps > PERF_USER_DATA_MAX_STEPS || size > PERF_USER_DATA_MAX_ITEMS_SIZE)
			return -EOVERFLOW;

		shape->of[outer].steps = steps;
		shape->of[outer].size = size;
		if (node->action == PERF_USER_DATA_ONCE)
			shape->once_size = max(shape->once_size, shape->of[nr].size);
	}

	return 0;
}
