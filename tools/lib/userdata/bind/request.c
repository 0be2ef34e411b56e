// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Working out one request in one program. Presets can share a value, as Python and Ruby share
 * "function", so the plan notes which request owns each value in this program.
 */
#include "bind/request.h"
#include "runtimes/table.h"

/* Empty the values that @request was offered. A value that another preset expects stays so. */
static void give_up_values(const struct request *request, struct plan *plan)
{
	for (int role = 0; role < ROLE_MAX; role++) {
		struct location *location = plan->values[role];
		const void **owner;

		if (!location)
			continue;

		owner = &plan->owners[request->values[role]];
		if (*owner == request)
			*owner = NULL;
		location__exit(location);
		memset(location, 0, sizeof(*location));
		location->source = *owner ? SOURCE_UNBOUND : SOURCE_LAYOUT;
	}
}

/* Offer @request its values, except those that another preset has found in this program. */
static void offer_values(const struct request *request, struct plan *plan)
{
	for (int role = 0; role < ROLE_MAX; role++) {
		int index = request->values[role];

		plan->values[role] = NULL;
		if (index >= 0 && (plan->owners[index] == request ||
				   !location__is_placed(&plan->layout->values[index])))
			plan->values[role] = &plan->layout->values[index];
	}
	give_up_values(request, plan);
}

bool request__is_expected(const struct request *request, const struct plan *plan)
{
	return plan->owners[request->values[ROLE_MAIN]] == request;
}

bool request__expect(const struct request *request, struct plan *plan)
{
	bool changed = false;

	for (int role = 0; role < ROLE_MAX && !request__is_for_keys(request); role++) {
		int index = request->values[role];

		if (index < 0 || role == ROLE_LABEL || plan->owners[index])
			continue;

		plan->layout->values[index].source = SOURCE_UNBOUND;
		plan->owners[index] = request;
		changed = true;
	}
	return changed;
}

/* Another preset has taken the main value. That matters only if the program has both runtimes. */
static int plan_second(const struct request *request, struct program *program)
{
	const struct runtime *runtime = request->runtime;
	struct plan scratch = { };

	return runtime__add(runtime, &scratch, program, request->expr) ?:
	       program__refuse(program, "it has %s too; to read that, write NAME=%s",
			       runtime->name, runtime->name);
}

static int plan_values(const struct request *request, const struct userdata_schema *schema,
		       struct plan *plan, struct program *program)
{
	struct location *location = plan->values[ROLE_MAIN];
	int err = 0;

	if (!location)
		return plan_second(request, program);

	if (request->runtime)
		err = runtime__add(request->runtime, plan, program, request->expr);
	else if (!request__is_for_keys(request))
		err = plan__add(plan, program, request->expr);
	else if (!program->pid)
		err = program__fail(program, USERDATA_ERR_NEEDS_PROCESS, "only a process has keys");
	else
		*location = schema->values[request->values[ROLE_MAIN]];

	return err || !program->pid ? err : runtimes__add_keys(location, program);
}

int request__plan(const struct request *request, const struct userdata_schema *schema,
		  struct plan *plan, struct program *program)
{
	unsigned int nr_nodes = plan->nr_nodes;
	int err;

	offer_values(request, plan);
	program->note.msg[0] = '\0';

	err = plan_values(request, schema, plan, program);
	if (err || (request__is_for_keys(request) && !plan->values[ROLE_MAIN]->nr_keys)) {
		plan->nr_nodes = nr_nodes;
		give_up_values(request, plan);
		program->error.kind = err;
		return err;
	}

	for (int role = 0; role < ROLE_MAX; role++) {
		if (plan->values[role] && location__is_placed(plan->values[role]))
			plan->owners[request->values[role]] = request;
	}
	return 0;
}
