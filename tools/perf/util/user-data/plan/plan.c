// SPDX-License-Identifier: GPL-2.0
/* From places to the nodes of a description, and the values in their items. */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>

#include "util/debug.h"
#include "user-data/format/layout.h"
#include "user-data/format/sample.h"
#include "user-data/plan/plan.h"
#include "user-data/program/target.h"

#define refuse user_data_target__refuse

/* See "Permissions" in Documentation/userspace-api/perf_user_data.rst. */
#define WINDOW	4096

static u64 item_size(const struct perf_user_data_node *node)
{
	return node->action ? sizeof(struct perf_user_data_item) + PERF_ALIGN(node->max, 4) : 0;
}

/* Returns its number. One that is there already is shared, and with it the way to it. */
static int add_node(struct user_data_plan *plan, struct user_data_target *target,
		    const struct perf_user_data_node *node)
{
	u64 total = item_size(node);

	for (unsigned int i = 0; i < plan->nr_nodes; i++) {
		if (!memcmp(node, &plan->nodes[i], sizeof(*node)))
			return i + 1;
		total += item_size(&plan->nodes[i]);
	}

	if (plan->nr_nodes == PERF_USER_DATA_MAX_NODES)
		return refuse(target, "too many loads and values: a program can have at most %d",
			      PERF_USER_DATA_MAX_NODES);

	if (total > PERF_USER_DATA_MAX_ITEMS_SIZE)
		return refuse(target, "too many bytes: this makes %" PRIu64
			      ", and a sample holds at most %d; ask for fewer with :TYPE[N]",
			      total, PERF_USER_DATA_MAX_ITEMS_SIZE);

	plan->nodes[plan->nr_nodes] = *node;
	return ++plan->nr_nodes;
}

/* Add all of @path but its last step, and leave that in @node. */
static int add_path(struct user_data_plan *plan, struct user_data_target *target,
		    const struct user_data_path *path, struct perf_user_data_node *node)
{
	*node = (struct perf_user_data_node) {
		.base	= path->base,
		.reg	= path->reg,
		.offset	= path->offsets[0],
	};

	if (path->nr_loads > USER_DATA_MAX_LOADS)
		return refuse(target, "too many loads: this takes %u, and the most is %d",
			      path->nr_loads, USER_DATA_MAX_LOADS);

	for (unsigned int i = 1; i <= path->nr_loads; i++) {
		int parent = add_node(plan, target, node);

		if (parent < 0)
			return parent;

		*node = (struct perf_user_data_node) {
			.parent	= parent,
			.load	= target->word,
			.offset	= path->offsets[i],
		};
	}
	return 0;
}

static int add_copy(struct user_data_plan *plan, struct user_data_target *target,
		    const struct user_data_path *path, enum user_data_type type, u64 size)
{
	struct perf_user_data_node node;
	int count = add_path(plan, target, path, &node);

	if (!count && size > PERF_USER_DATA_MAX_SIZE)
		return refuse(target, "too many bytes: this is %" PRIu64
			      ", and a value has at most %d; ask for fewer with :TYPE[N]",
			      size, PERF_USER_DATA_MAX_SIZE);

	/* The length is next to the last pointer. */
	if (!count && type == USER_DATA_TYPE_SLICE)
		count = add_node(plan, target, &(struct perf_user_data_node) {
			.parent	= node.parent,
			.offset	= target->word,
			.action	= PERF_USER_DATA_COPY_BYTES,
			.max	= target->word,
		});
	if (count < 0)
		return count;

	node.action = type == USER_DATA_TYPE_STRING ? PERF_USER_DATA_COPY_STRING :
						      PERF_USER_DATA_COPY_BYTES;
	node.count = count;
	node.max = size;
	return add_node(plan, target, &node);
}

int user_data_plan__add_copy(struct user_data_plan *plan, struct user_data_target *target,
			     const struct user_data_place *place)
{
	if (place->type == USER_DATA_TYPE_SLICE && !place->chain.path.nr_loads)
		return refuse(target, "a slice is found by way of a pointer; use +0(...):slice");

	return add_copy(plan, target, &place->chain.path, place->type, place->size);
}

int user_data_plan__add_value(struct user_data_plan *plan, struct user_data_target *target,
			      const struct user_data_place *place, struct user_data_value *value)
{
	int node = user_data_plan__add_copy(plan, target, place);

	if (node < 0)
		return node;

	user_data_place__describe(place, value);
	value->source = USER_DATA_SOURCE_ITEM;
	value->index = node;

	for (value->nr_guards = 0; value->nr_guards < place->chain.nr_checks; value->nr_guards++) {
		const struct user_data_check *check = &place->chain.checks[value->nr_guards];
		struct user_data_guard *guard = &value->guards[value->nr_guards];

		node = add_copy(plan, target, &check->path, USER_DATA_TYPE_UNSIGNED, check->size);
		if (node < 0)
			return node;

		/* Layouts are compared as bytes, and this leaves the padding zero. */
		guard->node = node;
		guard->value = check->guard.value;
		guard->at_least = check->guard.at_least;
		guard->state = check->guard.state;
	}
	return 0;
}

int user_data_plan__add_preset(struct user_data_plan *plan, struct user_data_target *target,
			       struct user_data_place *place, const struct user_data_expr *expr)
{
	bool integer = user_data_type__is_integer(place->type);

	if (expr->has_type) {
		if (integer ? !user_data_type__is_integer(expr->type) : expr->type != place->type)
			return user_data_error__set(&target->error, USER_DATA_REFUSED,
						    expr->type_pos, "'%s' cannot have this type",
						    expr->symbol);

		place->type = expr->type;
		if (expr->size && (!integer || expr->size < place->size))
			place->size = expr->size;
	}

	return user_data_plan__add_value(plan, target, place, plan->value);
}

int user_data_plan__add(struct user_data_plan *plan, struct user_data_target *target,
			const struct user_data_expr *expr)
{
	struct user_data_place place;

	return user_data_place__locate(&place, target, expr) ?:
	       user_data_plan__add_value(plan, target, &place, plan->value);
}

bool user_data_plan__is_window(const struct user_data_plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_nodes; i++) {
		const struct perf_user_data_node *node = &plan->nodes[i];

		if (node->base != PERF_USER_DATA_BASE_TLS || node->offset < -WINDOW ||
		    node->offset > WINDOW - node->max)
			return false;
	}
	return true;
}

/* For instance "TLS-0x8 -> +0x10", with an arrow for each load. */
static int scnprintf_node(const struct user_data_plan *plan, unsigned int nr, char *buf,
			  size_t size)
{
	const struct perf_user_data_node *node = &plan->nodes[nr - 1];
	int n = node->parent ? scnprintf_node(plan, node->parent, buf, size) :
			       user_data_base__scnprintf(node->base, node->reg, buf, size);

	if (node->load)
		n += scnprintf(buf + n, size - n, " -> ");
	return n + user_data_offset__scnprintf(node->offset, buf + n, size - n);
}

void user_data_plan__debug(const struct user_data_plan *plan, const struct user_data_desc *desc,
			   const struct user_data_layout *layout)
{
	char path[1024];

	for (u32 i = 0; verbose > 0 && i < desc->nr_values; i++) {
		const struct user_data_value *value = &layout->values[i];

		if (value->source != USER_DATA_SOURCE_ITEM)
			continue;

		scnprintf_node(plan, value->index, path, sizeof(path));
		pr_debug("user data: %s = %s %s[%u] in %s\n", value->name, path,
			 value->type == USER_DATA_TYPE_STRING ? "STRING" :
			 value->type == USER_DATA_TYPE_SLICE ? "SLICE" : "BYTES",
			 plan->nodes[value->index - 1].max, layout->program);
	}
}
