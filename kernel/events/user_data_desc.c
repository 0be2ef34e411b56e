// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: checking a description, and turning its nodes into steps.
 *
 * A node refers only to earlier nodes, and repeats do not nest. So one pass over
 * the nodes finds the most that a sample can cost, and the code that runs the steps
 * has nothing left to check.
 */

#include <linux/build_bug.h>
#include <linux/log2.h>
#include <linux/perf_event.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "user_data_access.h"
#include "user_data_attr.h"
#include "user_data_budget.h"
#include "user_data_desc.h"

#define USER_DATA_WORK_STEP	25
#define USER_DATA_WORK_LOAD	15
#define USER_DATA_WORK_TAIL	7	/* for each byte after the last whole word */

/* The structures of the ABI keep their sizes, and their members leave no holes. */
static void build_check_abi(void)
{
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
		     sizeof(bind.nr_nodes) + sizeof(bind.nodes) + sizeof(bind.__reserved));

	BUILD_BUG_ON(sizeof(bound) != 8);
	BUILD_BUG_ON(sizeof(bound) != sizeof(bound.id) + sizeof(bound.size) +
				      sizeof(bound.status) + sizeof(bound.__reserved));

	BUILD_BUG_ON(sizeof(item) != 4);
	BUILD_BUG_ON(sizeof(item) != sizeof(item.node) + sizeof(item.status) + sizeof(item.size));
}

static bool repeats(const struct perf_user_data_node *node)
{
	return node->action >= PERF_USER_DATA_REPEAT_LIST;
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
	if (node->budget && !repeats(node))
		return false;

	switch (node->action) {
	case PERF_USER_DATA_PASS:
		return !node->max && !node->count && !node->step;
	case PERF_USER_DATA_COPY_BYTES:
		return node->max && !node->step;
	case PERF_USER_DATA_COPY_STRING:
		if (node->step == sizeof(u16) || node->step == sizeof(u32))
			return node->max && IS_ALIGNED(node->max, node->step);
		return node->max && !node->step;
	case PERF_USER_DATA_REPEAT_LIST:
		return node->max && !node->count && node->load;
	case PERF_USER_DATA_REPEAT_ARRAY:
		return node->max;
	case PERF_USER_DATA_REPEAT_VECTOR:
		return node->max && !node->count;
	default:
		return false;
	}
}

static bool copies_integer(const struct perf_user_data_node *node)
{
	return node->action == PERF_USER_DATA_COPY_BYTES && !node->count &&
	       node->max <= sizeof(u64) && is_power_of_2(node->max);
}

static u64 item_size(const struct perf_user_data_node *node)
{
	if (node->action == PERF_USER_DATA_PASS)
		return 0;

	return sizeof(struct perf_user_data_item) + ALIGN(node->max, sizeof(u32));
}

/* The most that the subtree of @repeat gives, if one run of it gives @element bytes. */
static u64 subtree_size(const struct perf_user_data_node *repeat, u64 element)
{
	u64 all = repeat->max * element;

	return repeat->budget ? min(all, repeat->budget + element) : all;
}

/*
 * Set the size and the window of @desc. Fill in @repeat_of, which gives for each node
 * the number of the repeat that the node is, or is in.
 */
static int check(struct perf_user_data_desc *desc, const struct perf_user_data_node *nodes,
		 unsigned int nr_nodes, u8 *repeat_of)
{
	u64 steps = 0, size = 0, element = 0;

	desc->window = true;

	for (unsigned int nr = 1; nr <= nr_nodes; nr++) {
		const struct perf_user_data_node *node = &nodes[nr - 1];
		unsigned int repeat;

		if (!address_is_valid(node) || !action_is_valid(node) ||
		    node->parent >= nr || node->count >= nr)
			return -EINVAL;

		repeat = repeat_of[node->parent];
		if (repeat && (repeat != repeat_of[nr - 1] || repeats(node)))
			return -EINVAL;

		if (node->count && (!copies_integer(&nodes[node->count - 1]) ||
				    (repeat_of[node->count] && repeat_of[node->count] != repeat)))
			return -EINVAL;

		if (repeats(node)) {
			repeat = nr;
			/* It is located once more, to see whether it goes on. */
			steps += node->max + 1;
			size += sizeof(struct perf_user_data_item);
			element = 0;
		} else if (repeat) {
			const struct perf_user_data_node *head = &nodes[repeat - 1];

			steps += head->max;
			size -= subtree_size(head, element);
			element += item_size(node);
			size += subtree_size(head, element);
		} else {
			steps++;
			size += item_size(node);
		}

		repeat_of[nr] = repeat;
		if (repeat || node->load ||
		    !perf_user_data_in_window(node->base, node->offset, node->max))
			desc->window = false;
	}

	if (steps > PERF_USER_DATA_MAX_STEPS || size > PERF_USER_DATA_MAX_ITEMS_SIZE)
		return -EOVERFLOW;

	desc->size = size;
	return 0;
}

/* Such a node needs no step: its children start where it does, and add its offset. */
static bool only_adds(const struct perf_user_data_node *node)
{
	return node->action == PERF_USER_DATA_PASS && !node->load;
}

static void set_load(struct perf_user_data_step *step, const struct perf_user_data_node *node)
{
	step->load = node->load;
	step->clear = node->clear;
	step->shift = node->shift;
	step->offset = node->offset;
	step->plain_load = node->load == sizeof(long) && !node->clear && !node->shift;
}

static struct perf_user_data_step *add_step(struct perf_user_data_desc *desc,
					    const struct perf_user_data_node *nodes,
					    unsigned int nr)
{
	struct perf_user_data_step *step = &desc->steps[desc->nr_steps++];
	const struct perf_user_data_node *node = &nodes[nr - 1], *from = node;

	while (from->parent && only_adds(&nodes[from->parent - 1])) {
		from = &nodes[from->parent - 1];
		step->start += from->offset;
	}
	if (from->parent && nodes[from->parent - 1].load)
		step->start += nodes[from->parent - 1].offset;

	step->node = nr;
	step->base = from->base;
	step->reg = from->reg;
	step->parent = from->parent;
	step->count = node->count;
	step->max = node->max;
	if (node->load)
		set_load(step, node);
	else
		step->start += node->offset;

	if (repeats(node)) {
		step->op = PERF_USER_DATA_OP_REPEAT;
		step->budget = node->budget ?: U16_MAX;
		step->open = node->action != PERF_USER_DATA_REPEAT_ARRAY;
	} else if (node->action == PERF_USER_DATA_COPY_STRING && !node->step) {
		step->op = PERF_USER_DATA_OP_STRING;
	} else if (node->action != PERF_USER_DATA_PASS) {
		step->op = PERF_USER_DATA_OP_BYTES;
		step->width = node->step;
	}

	desc->regs |= step->base == PERF_USER_DATA_BASE_REG;
	return step;
}

static unsigned int work_of(const struct perf_user_data_step *step)
{
	unsigned int work = USER_DATA_WORK_STEP + (step->load ? USER_DATA_WORK_LOAD : 0);
	/* A long copy has paid for its tail by its bytes. */
	unsigned int tail = step->count ? sizeof(long) - 1 :
			    step->max < SZ_64 ? step->max % sizeof(long) : 0;

	if (step->op == PERF_USER_DATA_OP_BYTES || step->op == PERF_USER_DATA_OP_STRING)
		work += USER_DATA_WORK_COPY + USER_DATA_WORK_TAIL * tail;

	return work;
}

/* Close the subtree of @node with the step that leads from one element to the next. */
static void add_next(struct perf_user_data_desc *desc, const struct perf_user_data_node *node,
		     struct perf_user_data_step *repeat)
{
	struct perf_user_data_step *next = &desc->steps[desc->nr_steps++], *first = repeat + 1;

	next->op = PERF_USER_DATA_OP_NEXT;
	next->node = repeat->node;
	next->parent = repeat->node;
	next->start = node->step;
	if (node->action == PERF_USER_DATA_REPEAT_LIST) {
		set_load(next, node);
		next->start += node->offset;
	}

	for (const struct perf_user_data_step *step = first; step <= next; step++)
		next->work += work_of(step);

	next->other = repeat;
	repeat->other = next;
	if (node->action == PERF_USER_DATA_REPEAT_VECTOR && first->node == repeat->node + 1) {
		first->ends_vector = true;
		first->other = next;
	}
}

/**
 * perf_user_data_make_desc - check the nodes of a description, and turn them into steps
 * @nodes: node number 1 comes first
 * @nr_nodes: at most %PERF_USER_DATA_MAX_NODES
 *
 * Return: a description for kfree(), without its id. Or -EINVAL if it is malformed,
 * -EOVERFLOW if it can cost too much, or -ENOMEM.
 */
struct perf_user_data_desc *perf_user_data_make_desc(const struct perf_user_data_node *nodes,
						     unsigned int nr_nodes)
{
	struct perf_user_data_desc *desc __free(kfree) = NULL;
	struct perf_user_data_step *step, *repeat = NULL;
	/* By node number, with one to spare at the end. */
	u8 repeat_of[PERF_USER_DATA_MAX_NODES + 2] = { };
	unsigned int nr_steps = 0;
	int err;

	build_check_abi();

	for (unsigned int i = 0; i < nr_nodes; i++)
		nr_steps += !only_adds(&nodes[i]) + repeats(&nodes[i]);

	desc = kzalloc(struct_size(desc, steps, nr_steps), GFP_KERNEL_ACCOUNT);
	if (!desc)
		return ERR_PTR(-ENOMEM);

	err = check(desc, nodes, nr_nodes, repeat_of);
	if (err)
		return ERR_PTR(err);

	desc->work = USER_DATA_WORK_SAMPLE;
	for (unsigned int nr = 1; nr <= nr_nodes; nr++) {
		if (!only_adds(&nodes[nr - 1])) {
			step = add_step(desc, nodes, nr);
			if (repeat_of[nr] == nr)
				repeat = step;
			if (!repeat_of[nr] || repeat == step)
				desc->work += work_of(step);
		}

		if (repeat_of[nr] && repeat_of[nr + 1] != repeat_of[nr])
			add_next(desc, &nodes[repeat_of[nr] - 1], repeat);
	}

	while (desc->nr_steps && desc->steps[desc->nr_steps - 1].op == PERF_USER_DATA_OP_PASS)
		desc->nr_steps--;
	if (desc->nr_steps)
		desc->steps[desc->nr_steps - 1].last = true;

	return_ptr(desc);
}
