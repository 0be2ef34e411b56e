// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: turning the nodes of a description into steps.
 *
 * A step has all that can be worked out beforehand, so that a sample has little to
 * decide: where a block ends, what it costs, and the sum of a run of offsets.
 */

#include <linux/log2.h>
#include <linux/perf_event.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "user_data_access.h"
#include "user_data_budget.h"
#include "user_data_desc.h"
#include "user_data_rules.h"

#define USER_DATA_WORK_STEP	25
#define USER_DATA_WORK_LOAD	15
#define USER_DATA_WORK_WORD	25
#define USER_DATA_WORK_ONCE	45
#define USER_DATA_WORK_REPEAT	40
#define USER_DATA_WORK_TAIL	7	/* for each byte after the last whole word */

/**
 * struct builder - a description whose steps are being made
 * @desc: gets the steps
 * @nodes: the nodes
 * @shape: how they fit together
 * @step_of: the step of each node that has one
 * @work_of: for each node, the work of the steps so far in its block or subtree
 */
struct builder {
	struct perf_user_data_desc		*desc;
	const struct perf_user_data_node	*nodes;
	struct perf_user_data_shape		shape;
	struct perf_user_data_step		*step_of[PERF_USER_DATA_MAX_NODES + 1];
	u16					work_of[PERF_USER_DATA_MAX_NODES + 1];
};

/* Such a node needs no step: its children start where it does, and add its offset. */
static bool only_adds(const struct builder *b, unsigned int nr)
{
	const struct perf_user_data_node *node = &b->nodes[nr - 1];

	return node->action == PERF_USER_DATA_PASS && !node->load &&
	       !b->shape.of[nr].is_target && !b->shape.of[node->parent].is_target;
}

static void set_load(struct perf_user_data_step *step, const struct perf_user_data_node *node)
{
	step->load = node->load;
	step->keep = ULONG_MAX << node->clear;
	step->shift = node->shift;
	step->offset = node->offset;
	step->plain_load = node->load == sizeof(long) && !node->clear && !node->shift;
}

static void set_address(const struct builder *b, struct perf_user_data_step *step, unsigned int nr)
{
	const struct perf_user_data_node *node = &b->nodes[nr - 1], *from = node;

	while (from->parent && only_adds(b, from->parent)) {
		from = &b->nodes[from->parent - 1];
		step->start += from->offset;
	}
	if (from->parent && b->nodes[from->parent - 1].load)
		step->start += b->nodes[from->parent - 1].offset;

	step->node = nr;
	step->base = from->base;
	step->reg = from->reg;
	step->parent = from->parent;
	if (node->load)
		set_load(step, node);
	else
		step->start += node->offset;
}

/* Each comparison is a test whether a number is in a range. */
static void set_range(struct perf_user_data_step *step, const struct perf_user_data_node *node)
{
	bool equality = node->action <= PERF_USER_DATA_IF_NOT_EQUAL;

	step->mask = node->mask;
	step->low = equality ? node->value : 0;
	step->nr_true = equality ? 1 : node->value;

	if (node->action == PERF_USER_DATA_IF_NOT_EQUAL ||
	    node->action == PERF_USER_DATA_IF_NOT_BELOW) {
		step->low += step->nr_true;
		step->nr_true = BIT_ULL(32) - step->nr_true;
	}
}

static enum perf_user_data_op op_of(const struct perf_user_data_node *node)
{
	bool word = !node->count && (node->max == sizeof(u32) || node->max == sizeof(u64));

	switch (node->action) {
	case PERF_USER_DATA_PASS:
		return PERF_USER_DATA_OP_PASS;
	case PERF_USER_DATA_COPY_BYTES:
		return word ? PERF_USER_DATA_OP_WORD : PERF_USER_DATA_OP_BYTES;
	case PERF_USER_DATA_COPY_STRING:
		return node->step ? PERF_USER_DATA_OP_BYTES : PERF_USER_DATA_OP_STRING;
	case PERF_USER_DATA_COPY_TABLE:
		return PERF_USER_DATA_OP_TABLE;
	case PERF_USER_DATA_ELSE:
		return PERF_USER_DATA_OP_ELSE;
	case PERF_USER_DATA_BREAK:
		return PERF_USER_DATA_OP_BREAK;
	case PERF_USER_DATA_REPLACE:
		return PERF_USER_DATA_OP_REPLACE;
	case PERF_USER_DATA_KEY:
		if (node->step == sizeof(u8))
			return PERF_USER_DATA_OP_STRING;
		return word && !node->step ? PERF_USER_DATA_OP_KEY_WORD : PERF_USER_DATA_OP_BYTES;
	case PERF_USER_DATA_ONCE:
		return PERF_USER_DATA_OP_ONCE;
	default:
		return node_repeats(node) ? PERF_USER_DATA_OP_REPEAT : PERF_USER_DATA_OP_IF;
	}
}

static unsigned int work_of(const struct perf_user_data_step *step)
{
	unsigned int work = USER_DATA_WORK_STEP + (step->load ? USER_DATA_WORK_LOAD : 0);
	/* A long copy has paid for its tail by its bytes. */
	unsigned int tail = step->count ? sizeof(long) - 1 :
			    step->max < SZ_64 ? step->max % sizeof(long) : 0;

	switch (step->op) {
	case PERF_USER_DATA_OP_IF:
	case PERF_USER_DATA_OP_WORD:
	case PERF_USER_DATA_OP_KEY_WORD:
	case PERF_USER_DATA_OP_NEXT:
		return work + USER_DATA_WORK_WORD;
	case PERF_USER_DATA_OP_ONCE:
		return work + USER_DATA_WORK_ONCE;
	case PERF_USER_DATA_OP_REPEAT:
		return work + USER_DATA_WORK_REPEAT;
	case PERF_USER_DATA_OP_BYTES:
	case PERF_USER_DATA_OP_STRING:
		return work + USER_DATA_WORK_COPY + USER_DATA_WORK_TAIL * tail;
	default:
		return work;
	}
}

static struct perf_user_data_step *new_step(struct builder *b, enum perf_user_data_op op)
{
	struct perf_user_data_step *step = &b->desc->steps[b->desc->nr_steps++];

	step->op = op;
	step->node = USER_DATA_NO_NODE;
	step->parent = USER_DATA_NO_NODE;
	return step;
}

static void add_step(struct builder *b, unsigned int nr)
{
	const struct perf_user_data_node *node = &b->nodes[nr - 1];
	struct perf_user_data_step *step = new_step(b, op_of(node));
	unsigned int outer = b->shape.of[nr].outer;

	if (step->op != PERF_USER_DATA_OP_ELSE && step->op != PERF_USER_DATA_OP_BREAK)
		set_address(b, step, nr);

	step->count = node->count;
	step->max = node->max;
	step->is_count = b->shape.of[nr].is_count;
	step->is_key = node->action == PERF_USER_DATA_KEY;
	b->step_of[nr] = step;
	if (step->op != PERF_USER_DATA_OP_ELSE)
		b->work_of[outer] += work_of(step);
	b->desc->regs |= step->base == PERF_USER_DATA_BASE_REG;

	switch (step->op) {
	case PERF_USER_DATA_OP_BYTES:
		step->width = node->step;
		break;
	case PERF_USER_DATA_OP_TABLE:
		step->width = node->step ?: 1;
		break;
	case PERF_USER_DATA_OP_REPEAT:
		step->budget = min(node->budget, U16_MAX - 1) ?: U16_MAX;
		step->open = node->action != PERF_USER_DATA_REPEAT_ARRAY;
		break;
	case PERF_USER_DATA_OP_IF:
		set_range(step, node);
		break;
	case PERF_USER_DATA_OP_BREAK:
		while (!node_repeats(&b->nodes[outer - 1]))
			outer = b->shape.of[outer].outer;
		step->other = b->step_of[outer];
		break;
	case PERF_USER_DATA_OP_ONCE:
		b->desc->keys = true;
		break;
	}
}

/* Close the subtree of node @nr with the step that leads from one element to the next. */
static void add_next(struct builder *b, unsigned int nr)
{
	struct perf_user_data_step *next = new_step(b, PERF_USER_DATA_OP_NEXT);
	const struct perf_user_data_node *node = &b->nodes[nr - 1];
	struct perf_user_data_step *first = b->step_of[nr] + 1;

	next->node = nr;
	next->parent = nr;
	next->start = node->step;
	if (node->action == PERF_USER_DATA_REPEAT_LIST) {
		set_load(next, node);
		next->start += node->offset;
	}

	next->work = b->work_of[nr] + work_of(next);
	next->other = b->step_of[nr];
	if (node->action == PERF_USER_DATA_REPEAT_VECTOR && first->node == nr + 1) {
		first->ends_vector = true;
		first->other = next;
	}
}

/* The last step in the block or the subtree of node @nr has been added. */
static void close_block(struct builder *b, unsigned int nr)
{
	const struct perf_user_data_node *node = &b->nodes[nr - 1];
	struct perf_user_data_step *step = b->step_of[nr], *test;

	if (step->op == PERF_USER_DATA_OP_REPEAT)
		add_next(b, nr);
	else if (step->op == PERF_USER_DATA_OP_ONCE)
		new_step(b, PERF_USER_DATA_OP_SEND)->other = step;

	step->work = b->work_of[nr];
	step->other = &b->desc->steps[b->desc->nr_steps - 1];
	step->after_else = step->other;

	if (step->op == PERF_USER_DATA_OP_ELSE) {
		test = b->step_of[node->parent];
		test->other = step;
		test->after_else = step->other;
		test->else_work = step->work;
	}
}

/* The block of a comparison goes on after the block of its ELSE. */
static void link_steps(struct perf_user_data_desc *desc)
{
	for (unsigned int i = desc->nr_steps - 1; i; i--) {
		const struct perf_user_data_step *next = &desc->steps[i];

		if (next->op == PERF_USER_DATA_OP_ELSE)
			next = next->other->next;
		desc->steps[i - 1].next = next;
	}
}

static void add_steps(struct builder *b, unsigned int nr_nodes)
{
	struct perf_user_data_desc *desc = b->desc;

	desc->window = true;
	for (unsigned int nr = 1; nr <= nr_nodes; nr++) {
		const struct perf_user_data_node *node = &b->nodes[nr - 1];

		if (node->load || node->action > PERF_USER_DATA_COPY_STRING ||
		    !perf_user_data_in_window(node->base, node->offset, node->max))
			desc->window = false;
	}

	/* Nothing would come of these. */
	while (nr_nodes && b->nodes[nr_nodes - 1].action == PERF_USER_DATA_PASS &&
	       !b->shape.of[nr_nodes].outer)
		nr_nodes--;

	for (unsigned int nr = 1; nr <= nr_nodes; nr++) {
		if (!only_adds(b, nr))
			add_step(b, nr);

		for (unsigned int at = nr; at && b->shape.of[at].end == nr;
		     at = b->shape.of[at].outer) {
			if (node_repeats(&b->nodes[at - 1]) || node_has_block(&b->nodes[at - 1]))
				close_block(b, at);
		}
	}

	if (desc->nr_steps) {
		desc->steps[desc->nr_steps - 1].last = true;
		new_step(b, PERF_USER_DATA_OP_END);
		link_steps(desc);
	}
	desc->work = USER_DATA_WORK_SAMPLE + b->work_of[0];
}

/**
 * perf_user_data_make_desc - check the nodes of a description, and turn them into steps
 * @nodes: node number 1 comes first
 * @nr_nodes: at most %PERF_USER_DATA_MAX_NODES
 *
 * Return: a description for kvfree(), without its id, its epoch and any second chance. Or
 * -EINVAL if it is malformed, -EOVERFLOW if it can cost too much, or -ENOMEM.
 */
struct perf_user_data_desc *perf_user_data_make_desc(const struct perf_user_data_node *nodes,
						     unsigned int nr_nodes)
{
	struct builder *b __free(kfree) = kzalloc(sizeof(*b), GFP_KERNEL);
	unsigned int nr_steps = 1;
	size_t memory;
	int err;

	if (!b)
		return ERR_PTR(-ENOMEM);

	b->nodes = nodes;
	err = perf_user_data_check_nodes(nodes, nr_nodes, &b->shape);
	if (err)
		return ERR_PTR(err);

	for (unsigned int nr = 1; nr <= nr_nodes; nr++)
		nr_steps += !only_adds(b, nr) + node_repeats(&nodes[nr - 1]) +
			    (nodes[nr - 1].action == PERF_USER_DATA_ONCE);

	memory = kmalloc_size_roundup(struct_size(b->desc, steps, nr_steps));
	b->desc = kvzalloc(memory, GFP_KERNEL_ACCOUNT);
	if (!b->desc)
		return ERR_PTR(-ENOMEM);

	b->desc->memory = memory;
	b->desc->size = b->shape.of[0].size + b->shape.once_size;
	b->desc->salt = get_random_u64();
	add_steps(b, nr_nodes);
	return b->desc;
}
