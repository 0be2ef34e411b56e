// SPDX-License-Identifier: GPL-2.0
/* Working out one wish in one program. */
#include <string.h>

#include "user-data/format/layout.h"
#include "user-data/program/target.h"
#include "user-data/record/wish.h"
#include "user-data/runtimes/runtime.h"

/* "It cannot be read there" says more than "it is not there", and that more than the rest. */
void user_data_wish__note_failure(struct user_data_wish *wish, int failure,
				  const struct user_data_error *error)
{
	if (wish->failure && wish->failure <= failure)
		return;

	wish->failure = failure;
	wish->error = *error;
	if (wish->error.pos < 0)
		wish->error.pos = wish->expr->root_pos;
}

static void make_absent(struct user_data_value *value)
{
	char *name = value->name, *expr = value->expr;

	user_data_value__exit(value);
	memset(value, 0, sizeof(*value));
	value->name = name;
	value->expr = expr;
	value->source = USER_DATA_SOURCE_LAYOUT;
}

/* The first role from @role on that @wish has a value for. */
static int next_role(const struct user_data_wish *wish, int role)
{
	while (role < USER_DATA_ROLE_MAX && wish->values[role] < 0)
		role++;
	return role;
}

#define for_each_role(wish, role) \
	for (int role = 0; role < USER_DATA_ROLE_MAX; role = next_role(wish, role + 1))

/* Leave alone what another preset has, or is expected to have. */
static void give_up_values(const struct user_data_wish *wish, struct user_data_plan *plan)
{
	for_each_role(wish, role) {
		int index = wish->values[role];
		const void *owner = plan->owners[index];

		if (!plan->values[role])
			continue;

		make_absent(plan->values[role]);
		if (owner && owner != wish)
			plan->values[role]->source = USER_DATA_SOURCE_UNBOUND;
		else
			plan->owners[index] = NULL;
	}
}

/* Give @plan the values of @wish, less those that another preset has found in this program. */
static void offer_values(const struct user_data_wish *wish, struct user_data_plan *plan)
{
	memset(plan->values, 0, sizeof(plan->values));

	for_each_role(wish, role) {
		int index = wish->values[role];
		struct user_data_value *value = &plan->layout->values[index];

		if (plan->owners[index] == wish || !user_data_value__is_placed(value))
			plan->values[role] = value;
	}
	give_up_values(wish, plan);
}

bool user_data_wish__is_expected(const struct user_data_wish *wish,
				 const struct user_data_plan *plan)
{
	return plan->owners[wish->values[USER_DATA_ROLE_MAIN]] == wish;
}

bool user_data_wish__expect(const struct user_data_wish *wish, struct user_data_plan *plan)
{
	bool changed = false;

	for_each_role(wish, role) {
		int index = wish->values[role];

		if (wish->in_attr || role == USER_DATA_ROLE_LABEL || plan->owners[index])
			continue;

		plan->layout->values[index].source = USER_DATA_SOURCE_UNBOUND;
		plan->owners[index] = wish;
		changed = true;
	}
	return changed;
}

/* Another preset has its value. That matters only if the program has both runtimes. */
static int plan_second(struct user_data_wish *wish, struct user_data_plan *plan,
		       struct user_data_target *target)
{
	struct user_data_plan scratch = { };

	memset(plan->values, 0, sizeof(plan->values));
	return wish->runtime->add(&scratch, target, wish->expr) ?:
	       user_data_target__refuse(target, "it has %s too; to read that, write NAME=%s",
					wish->runtime->name, wish->runtime->name);
}

static int plan_values(struct user_data_wish *wish, const struct user_data_desc *desc,
		       struct user_data_plan *plan, struct user_data_target *target)
{
	struct user_data_value *value = plan->values[USER_DATA_ROLE_MAIN];
	const struct user_data_runtime *keeper;
	int err = 0;

	if (!value)
		return plan_second(wish, plan, target);

	if (wish->in_attr)
		memcpy(value, &desc->values[wish->values[USER_DATA_ROLE_MAIN]], sizeof(*value));
	else if (wish->runtime)
		err = wish->runtime->add(plan, target, wish->expr);
	else
		err = user_data_plan__add(plan, target, wish->expr);

	keeper = user_data_runtime__of(value->type);
	if (!err && target->pid && keeper && keeper->add_keys)
		err = keeper->add_keys(value, target);
	return err;
}

int user_data_wish__plan(struct user_data_wish *wish, const struct user_data_desc *desc,
			 struct user_data_plan *plan, struct user_data_target *target)
{
	unsigned int nr_nodes = plan->nr_nodes;
	int err;

	offer_values(wish, plan);
	target->note.msg[0] = '\0';

	if (wish->in_attr && !target->pid)
		return USER_DATA_NEEDS_PROCESS;

	err = plan_values(wish, desc, plan, target);
	if (err || (wish->in_attr && !plan->values[USER_DATA_ROLE_MAIN]->nr_keys)) {
		plan->nr_nodes = nr_nodes;
		give_up_values(wish, plan);
	} else {
		for_each_role(wish, role) {
			if (plan->values[role] && user_data_value__is_placed(plan->values[role]))
				plan->owners[wish->values[role]] = wish;
		}
	}

	if (err)
		user_data_wish__note_failure(wish, err, &target->error);

	if (!err && !wish->noted && target->note.msg[0]) {
		user_data_error__warn(&target->note);
		wish->noted = true;
	}
	return err;
}
