// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: what a description may say.
 *
 * A node refers only to earlier ones, and nothing repeats within a repeat. So
 * one pass finds the most that a sample can cost, and the reader checks nothing.
 */

#include <linux/build_bug.h>
#include <linux/log2.h>
#include <linux/perf_event.h>

#include "user_data.h"

static_assert(sizeof(struct perf_user_data_node) == 24);
static_assert(sizeof(struct perf_user_data_bind) == 32);
static_assert(sizeof(struct perf_user_data_bound) == 8);
static_assert(sizeof(struct perf_user_data_item) == 4);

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
	if (node->budget && !perf_user_data_repeats(node))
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

/**
 * perf_user_data_check_desc - check a description, and work out what follows from it
 * @desc: has its nodes, and is otherwise zero but for its id
 *
 * Return: 0, -EINVAL if it is malformed, or -EOVERFLOW if it can cost too much.
 */
int perf_user_data_check_desc(struct perf_user_data_desc *desc)
{
	/* By node number: the repeat that it is or is in, or 0. */
	u8 repeat_of[PERF_USER_DATA_MAX_NODES + 1] = { };
	u64 steps = 0, size = 0, element = 0;

	desc->window = true;

	for (unsigned int nr = 1; nr <= desc->nr_nodes; nr++) {
		const struct perf_user_data_node *node = &desc->nodes[nr - 1];
		unsigned int repeat;

		if (!address_is_valid(node) || !action_is_valid(node) ||
		    node->parent >= nr || node->count >= nr)
			return -EINVAL;

		repeat = repeat_of[node->parent];
		if (repeat && (repeat != repeat_of[nr - 1] || perf_user_data_repeats(node)))
			return -EINVAL;

		if (node->count && (!copies_integer(&desc->nodes[node->count - 1]) ||
				    (repeat_of[node->count] && repeat_of[node->count] != repeat)))
			return -EINVAL;

		if (perf_user_data_repeats(node)) {
			repeat = nr;
			/* It is located once more, to see whether it goes on. */
			steps += node->max + 1;
			size += sizeof(struct perf_user_data_item);
			element = 0;
		} else if (repeat) {
			const struct perf_user_data_node *head = &desc->nodes[repeat - 1];

			steps += head->max;
			size -= subtree_size(head, element);
			element += item_size(node);
			size += subtree_size(head, element);
		} else {
			steps++;
			size += item_size(node);
		}

		repeat_of[nr] = repeat;
		if (repeat)
			desc->last[repeat] = nr;

		if (repeat || node->load ||
		    !perf_user_data_in_window(node->base, node->offset, node->max))
			desc->window = false;
	}

	if (steps > PERF_USER_DATA_MAX_STEPS || size > PERF_USER_DATA_MAX_ITEMS_SIZE)
		return -EOVERFLOW;

	desc->size = size;
	return 0;
}
