/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_PLAN_H
#define __PERF_USER_DATA_PLAN_PLAN_H

#include <stdbool.h>
#include <linux/perf_event.h>

#include "user-data/format/desc.h"
#include "user-data/plan/expr.h"
#include "user-data/plan/place.h"

struct user_data_layout;
struct user_data_target;

/**
 * struct user_data_plan - what expressions come to, in one program or process
 * @nr_nodes: entries in @nodes
 * @nodes: for the kernel
 * @layout: for the reader
 * @value: the entry of @layout for the expression that is being added
 * @label: the one for its label, if it is a preset that has one
 * @note: a limit that the user should know of, or %NULL
 */
struct user_data_plan {
	unsigned int			nr_nodes;
	struct perf_user_data_node	nodes[PERF_USER_DATA_MAX_NODES];
	struct user_data_layout		*layout;
	struct user_data_value		*value, *label;
	const char			*note;
};

/* Make plan->value what @expr says, which is no preset. */
int user_data_plan__add(struct user_data_plan *plan, struct user_data_target *target,
			const struct user_data_expr *expr);

/* For presets. Have @place copied, without its checks; returns the number of the node. */
int user_data_plan__add_copy(struct user_data_plan *plan, struct user_data_target *target,
			     const struct user_data_place *place);
int user_data_plan__add_value(struct user_data_plan *plan, struct user_data_target *target,
			      struct user_data_place *place, struct user_data_value *value);
/* The main value of a preset. :TYPE may vary that of @place. */
int user_data_plan__add_preset(struct user_data_plan *plan, struct user_data_target *target,
			       struct user_data_place *place, const struct user_data_expr *expr);

/* Does it stay so near the thread pointer that reading takes no right to ptrace? */
bool user_data_plan__is_window(const struct user_data_plan *plan);
void user_data_plan__debug(const struct user_data_plan *plan, const struct user_data_desc *desc,
			   const struct user_data_layout *layout);

#endif /* __PERF_USER_DATA_PLAN_PLAN_H */
