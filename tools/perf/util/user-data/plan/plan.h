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

#define USER_DATA_MAX_EXTRAS	4

/* What a value is to its expression. Only a preset has more than the first. */
enum user_data_role {
	USER_DATA_ROLE_MAIN,
	USER_DATA_ROLE_LABEL,
	USER_DATA_ROLE_STACK,
	USER_DATA_ROLE_LINE,
	USER_DATA_ROLE_EXTRA,
	USER_DATA_ROLE_MAX = USER_DATA_ROLE_EXTRA + USER_DATA_MAX_EXTRAS,
};

/**
 * struct user_data_plan - what expressions come to, in one program or process
 * @nr_nodes: entries in @nodes
 * @nodes: for the kernel
 * @layout: for the reader
 * @values: by role, the entries of @layout for the expression that is being added.
 *	One is %NULL if it is not asked for, or another preset has given it.
 * @owners: for the caller, by entry of @layout
 * @note: a limit that the user should know of, or %NULL
 */
struct user_data_plan {
	unsigned int			nr_nodes;
	struct perf_user_data_node	nodes[PERF_USER_DATA_MAX_NODES];
	struct user_data_layout		*layout;
	struct user_data_value		*values[USER_DATA_ROLE_MAX];
	const void			*owners[USER_DATA_MAX_VALUES];
	const char			*note;
};

/* Make the main value what @expr says, which is no preset. */
int user_data_plan__add(struct user_data_plan *plan, struct user_data_target *target,
			const struct user_data_expr *expr);

/* For presets; see also tree.h. The first returns the number of the node. */
int user_data_plan__add_node(struct user_data_plan *plan, struct user_data_target *target,
			     const struct perf_user_data_node *node);
/* Add all of @path but its last step, and leave that in @node. */
int user_data_plan__add_path(struct user_data_plan *plan, struct user_data_target *target,
			     const struct user_data_path *path, struct perf_user_data_node *node);
int user_data_plan__add_guards(struct user_data_plan *plan, struct user_data_target *target,
			       const struct user_data_chain *chain, struct user_data_value *value);
int user_data_plan__add_value(struct user_data_plan *plan, struct user_data_target *target,
			      struct user_data_place *place, struct user_data_value *value);
/* Let the :TYPE of a preset vary the type and the size of @place, its main value. */
int user_data_place__vary(struct user_data_place *place, struct user_data_target *target,
			  const struct user_data_expr *expr);
/* Do that, and add it. */
int user_data_plan__add_preset(struct user_data_plan *plan, struct user_data_target *target,
			       struct user_data_place *place, const struct user_data_expr *expr);

/* Does it stay so near the thread pointer that reading takes no right to ptrace? */
bool user_data_plan__is_window(const struct user_data_plan *plan);
void user_data_plan__debug(const struct user_data_plan *plan, const struct user_data_desc *desc,
			   const struct user_data_layout *layout);

#endif /* __PERF_USER_DATA_PLAN_PLAN_H */
