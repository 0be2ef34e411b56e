// SPDX-License-Identifier: GPL-2.0
/*
 * What the user asks for. The names of the values follow from the expressions
 * alone, so they are known before any program is, and are the same in all.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "user-data/format/layout.h"
#include "user-data/plan/plan.h"
#include "user-data/program/target.h"
#include "user-data/record/wish.h"
#include "user-data/runtimes/runtime.h"

#define refuse(error, ...) user_data_error__set(error, USER_DATA_REFUSED, -1, __VA_ARGS__)

/* The state of user_data_wishes__init(). */
struct naming {
	struct user_data_wishes		*wishes;
	bool				(*is_reserved)(const char *name);
	const struct user_data_expr	**attr_exprs;
	struct user_data_error		error;
};

/* Returns its index. */
static int add_value(struct naming *n, const char *name, const char *text,
		     const struct user_data_codec *codec)
{
	struct user_data_desc *desc = n->wishes->desc;
	struct user_data_value *value;

	if (strlen(name) > USER_DATA_MAX_NAME)
		return refuse(&n->error, "the name is too long; give another with NAME=");

	if (n->is_reserved(name))
		return refuse(&n->error, "'%s' is a sort key of perf report; %s my_%s=...",
			      name, "choose another name, as in", name);

	for (u32 i = 0; i < desc->nr_values; i++) {
		if (!strcmp(desc->values[i].name, name))
			return refuse(&n->error,
				      "two values are called '%s'; rename one with NAME=", name);
		if (codec && desc->values[i].type == codec->type)
			return refuse(&n->error, "a sample can have only one %s record",
				      codec->name);
	}

	value = user_data_desc__add_value(desc, name, text);
	if (!value)
		return refuse(&n->error, "too many values: at most %d", USER_DATA_MAX_VALUES);

	value->source = USER_DATA_SOURCE_LAYOUT;
	value->type = codec ? codec->type : USER_DATA_TYPE_STRING;
	return desc->nr_values - 1;
}

static int add_expr(struct naming *n, const struct user_data_expr *expr, bool optional)
{
	const struct user_data_runtime *runtime = user_data_runtime__find(expr);
	const char *name = runtime ? expr->name ?: runtime->value : user_data_expr__name(expr);
	bool in_attr = !user_data_expr__names_symbol(expr);
	struct user_data_wishes *wishes = n->wishes;
	char numbered[32];
	int index;

	snprintf(numbered, sizeof(numbered), "data%u", wishes->desc->nr_values + 1);
	index = add_value(n, name ?: numbered, expr->text, runtime ? runtime->codec : expr->codec);
	if (index < 0)
		return index;

	if (in_attr)
		n->attr_exprs[index] = expr;

	if (!in_attr || expr->codec)
		wishes->all[wishes->nr++] = (struct user_data_wish) {
			.expr		= expr,
			.runtime	= runtime,
			.value		= index,
			.optional	= optional || in_attr,
			.in_attr	= in_attr,
		};
	return 0;
}

static bool is_auto(const struct user_data_expr *expr)
{
	return user_data_expr__is_word(expr) && !strcmp(expr->symbol, "auto");
}

static bool is_asked_for(const struct user_data_runtime *runtime,
			 const struct user_data_expr *exprs, unsigned int nr)
{
	for (unsigned int i = 0; i < nr; i++) {
		if (user_data_runtime__find(&exprs[i]) == runtime ||
		    (runtime->codec && exprs[i].codec == runtime->codec))
			return true;
	}
	return false;
}

/* Each preset that is not among @exprs with a name or a size of its own. */
static int add_auto(struct naming *n, const struct user_data_expr *exprs, unsigned int nr)
{
	struct user_data_wishes *wishes = n->wishes;
	size_t runtimes = 0;
	int err = 0;

	if (wishes->presets)
		return 0;

	while (user_data_runtimes[runtimes])
		runtimes++;

	wishes->presets = calloc(runtimes + 1, sizeof(*wishes->presets));
	if (!wishes->presets)
		return refuse(&n->error, "out of memory");

	for (size_t i = 0; !err && i < runtimes; i++) {
		const struct user_data_runtime *runtime = user_data_runtimes[i];
		struct user_data_expr *expr = &wishes->presets[wishes->nr_presets];

		if (!runtime->add || runtime->everywhere || is_asked_for(runtime, exprs, nr))
			continue;

		err = user_data_expr__parse(expr, runtime->name, EM_NONE, user_data_runtime__codec,
					    &n->error);
		if (!err) {
			wishes->nr_presets++;
			err = add_expr(n, expr, true);
		}
	}
	return err;
}

static int add_label(struct naming *n, struct user_data_wish *wish)
{
	int index = add_value(n, wish->runtime->label, wish->runtime->name, NULL);

	if (index < 0)
		return index;

	wish->label = index;
	n->wishes->desc->values[index].has_name_field = true;
	return 0;
}

int user_data_wishes__init(struct user_data_wishes *wishes, const struct user_data_expr *exprs,
			   unsigned int nr, bool (*is_reserved)(const char *name),
			   const struct user_data_expr *attr_exprs[USER_DATA_MAX_VALUES])
{
	struct naming n = {
		.wishes		= wishes,
		.is_reserved	= is_reserved,
		.attr_exprs	= attr_exprs,
	};
	const struct user_data_expr *expr = exprs;
	int err = 0;

	wishes->desc = user_data_desc__new();
	if (!wishes->desc)
		err = refuse(&n.error, "out of memory");

	for (unsigned int i = 0; !err && i < nr; i++) {
		expr = &exprs[i];
		if (!is_auto(expr))
			err = add_expr(&n, expr, false);
		else if (expr->name || expr->has_type)
			err = refuse(&n.error, "'auto' takes no name or type; %s",
				     "give those to a preset next to it, as in 'postgres:string[2048]'");
		else
			err = add_auto(&n, exprs, nr);
	}

	for (unsigned int i = 0; !err && i < wishes->nr; i++) {
		expr = wishes->all[i].expr;
		if (wishes->all[i].runtime && wishes->all[i].runtime->label)
			err = add_label(&n, &wishes->all[i]);
	}

	if (err) {
		n.error.pos = expr->root_pos;
		user_data_error__print(&n.error, expr->text);
	}
	return err;
}

void user_data_wishes__exit(struct user_data_wishes *wishes)
{
	while (wishes->nr_presets)
		user_data_expr__exit(&wishes->presets[--wishes->nr_presets]);
	free(wishes->presets);
	user_data_desc__put(wishes->desc);
}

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

static void clear_values(struct user_data_plan *plan)
{
	make_absent(plan->value);
	if (plan->label)
		make_absent(plan->label);
}

int user_data_wish__plan(struct user_data_wish *wish, const struct user_data_desc *desc,
			 struct user_data_plan *plan, struct user_data_target *target)
{
	const struct user_data_runtime *keeper;
	unsigned int nr_nodes = plan->nr_nodes;
	int err = 0;

	plan->value = &plan->layout->values[wish->value];
	plan->label = wish->label ? &plan->layout->values[wish->label] : NULL;
	clear_values(plan);
	target->note.msg[0] = '\0';

	if (wish->in_attr && !target->pid)
		return USER_DATA_NEEDS_PROCESS;

	if (wish->in_attr)
		memcpy(plan->value, &desc->values[wish->value], sizeof(*plan->value));
	else if (wish->runtime)
		err = wish->runtime->add(plan, target, wish->expr);
	else
		err = user_data_plan__add(plan, target, wish->expr);

	keeper = user_data_runtime__of(plan->value->type);
	if (!err && target->pid && keeper && keeper->add_keys)
		err = keeper->add_keys(plan->value, target);

	if (err || (wish->in_attr && !plan->value->nr_keys)) {
		plan->nr_nodes = nr_nodes;
		clear_values(plan);
	}

	if (err)
		user_data_wish__note_failure(wish, err, &target->error);

	if (!err && !wish->noted && target->note.msg[0]) {
		user_data_error__warn(&target->note);
		wish->noted = true;
	}
	return err;
}
