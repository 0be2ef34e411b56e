// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Turning expressions into requests, and naming their values. The names follow from the
 * expressions alone, so they are known before any program is, and are the same in all programs.
 *
 * Presets share a value that has the same name in each, such as "function". A name that the
 * user has not asked for gives way to one that the user has written: next to a variable called
 * "thread_name", the Java thread's name from "auto" is called "java.thread_name".
 */
#include <elf.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <linux/bits.h>

#include "bind/naming.h"
#include "runtimes/table.h"

/**
 * struct naming - the state of requests__init()
 * @requests: the result
 * @opts: the caller's options
 * @first: the first of the expressions that the user has written
 * @end: the end of those
 * @of_presets: a bit for each value that presets have named
 * @error: gets the failure
 */
struct naming {
	struct requests				*requests;
	const struct userdata_session_opts	*opts;
	const struct expression			*first, *end;
	u64					of_presets;
	struct userdata_error			*error;
};

/* Registers are the kernel's, whatever the caller and the program were built for. */
static int parse(struct expression *expr, const char *text, struct userdata_error *error)
{
	struct utsname uts = { };
	u16 machine = EM_NONE;

	uname(&uts);
	if (!strcmp(uts.machine, "x86_64") || !fnmatch("i?86", uts.machine, 0))
		machine = EM_X86_64;
	else if (strstarts(uts.machine, "aarch64"))
		machine = EM_AARCH64;
	return expression__parse(expr, text, machine, error);
}

int userdata_check_syntax(const char *text, struct userdata_error *error)
{
	struct expression expr;
	int ret = parse(&expr, text, error);

	if (!ret) {
		ret = expression__names_symbol(&expr);
		expression__exit(&expr);
	}
	return ret;
}

static bool is_auto(const struct expression *expr)
{
	return expression__is_word(expr) && !strcmp(expr->symbol, "auto");
}

static int find_value(const struct userdata_schema *schema, const char *name)
{
	for (u32 i = 0; i < schema->nr_values; i++) {
		if (!strcmp(schema->declarations[i].name, name))
			return i;
	}
	return -1;
}

static int name_is_taken(struct naming *n, const char *name)
{
	return error__set(n->error, USERDATA_ERR_REFUSED, -1,
			  "two values are called '%s'; rename one with NAME=", name);
}

static int too_many_values(struct naming *n)
{
	return error__set(n->error, USERDATA_ERR_TOO_BIG, -1, "too many values: at most %d",
			  USERDATA_MAX_VALUES);
}

/* This and the next two return the index of the value. Of its @type, only a record's counts. */
static int add_value(struct naming *n, const char *name, const char *text, enum userdata_type type)
{
	const char *meaning = n->opts->reserved ? n->opts->reserved(name, n->opts->arg) : NULL;
	struct userdata_schema *schema = n->requests->schema;
	bool is_record = type == USERDATA_TYPE_OTEL;
	int index;

	if (strlen(name) > USERDATA_MAX_NAME)
		return error__set(n->error, USERDATA_ERR_TOO_BIG, -1,
				  "the name is too long; give another with NAME=");
	if (meaning)
		return error__set(n->error, USERDATA_ERR_REFUSED, -1,
				  "'%s' is %s; choose another name, as in my_%s=...",
				  name, meaning, name);
	if (find_value(schema, name) >= 0)
		return name_is_taken(n, name);

	for (u32 i = 0; is_record && i < schema->nr_values; i++) {
		if (schema->values[i].type == type)
			return error__set(n->error, USERDATA_ERR_REFUSED, -1,
					  "a sample can have only one otel record");
	}

	index = schema__declare(schema, name, text, is_record ? type : USERDATA_TYPE_STRING);
	if (index == -ENOMEM)
		return error__no_memory(n->error);
	return index < 0 ? too_many_values(n) : index;
}

static int share_value(struct naming *n, const char *name, const char *text,
		       enum userdata_type type)
{
	int index = find_value(n->requests->schema, name);

	if (index >= 0 && (n->of_presets & BIT_ULL(index)) && type != USERDATA_TYPE_OTEL)
		return index;

	index = add_value(n, name, text, type);
	if (index >= 0)
		n->of_presets |= BIT_ULL(index);
	return index;
}

/* Add a value of @runtime that the user has not asked for by its @name. */
static int add_unwritten(struct naming *n, const struct runtime *runtime, const char *name,
			 const char *text, enum userdata_type type)
{
	char qualified[64];

	snprintf(qualified, sizeof(qualified), "%s.%s", runtime->name, name);
	for (const struct expression *expr = n->first; expr < n->end; expr++) {
		const char *written = runtime__find(expr) ? expr->name : expression__name(expr);

		if (written && !strcmp(written, name))
			return share_value(n, qualified, text, type);
	}
	return share_value(n, name, text, type);
}

/* The samples of other programs leave out an extra value, unless it was a main value first. */
static int add_extra(struct naming *n, const struct runtime *runtime, const char *name)
{
	struct userdata_schema *schema = n->requests->schema;
	int before = schema->nr_values;
	int index = add_unwritten(n, runtime, name, runtime->name, USERDATA_TYPE_STRING);

	if (index >= before)
		schema->declarations[index].is_extra = true;
	return index;
}

/* @index is that of the main value, or the failure to add that value. */
static int add_request(struct naming *n, const struct expression *expr, int index)
{
	struct request *request = &n->requests->all[n->requests->nr];

	if (index < 0)
		return index;
	if (n->requests->nr == ARRAY_SIZE(n->requests->all))
		return too_many_values(n);

	n->requests->nr++;
	request->expr = expr;
	request->runtime = runtime__find(expr);
	memset(request->values, -1, sizeof(request->values));
	request->values[ROLE_MAIN] = index;
	return 0;
}

static int add_preset(struct naming *n, const struct expression *expr,
		      const struct runtime *runtime)
{
	int index;

	/* A preset's stack has all that the bare preset has. */
	for (const struct expression *other = n->first; other < n->end; other++) {
		if (!expr->name && !expr->has_type && !other->name &&
		    expression__is_stack(other) && runtime__find(other) == runtime)
			return 0;
	}

	for (unsigned int i = 0; !expr->name && i < n->requests->nr; i++) {
		if (n->requests->all[i].runtime == runtime && !n->requests->all[i].expr->name)
			return name_is_taken(n, runtime->value);
	}

	index = expr->name ? add_value(n, expr->name, expr->text, runtime->value_type) :
			     share_value(n, runtime->value, expr->text, runtime->value_type);
	if (index >= 0 && runtime->is_private)
		n->requests->schema->declarations[index].is_private = true;
	return add_request(n, expr, index);
}

/* Has the user written the preset or a record of its type, or has "auto" added it already? */
static bool is_asked_for(const struct naming *n, const struct runtime *runtime)
{
	for (unsigned int i = 0; i < n->requests->nr_exprs; i++) {
		const struct expression *expr = &n->requests->exprs[i];

		if (runtime__find(expr) == runtime ||
		    (runtime->add_keys && expr->type == runtime->value_type))
			return true;
	}
	return false;
}

static int add_implied(struct naming *n, const struct runtime *runtime)
{
	const char *name = runtime->is_private ? runtime->extras[0] : runtime->value;
	struct expression *expr = &n->requests->exprs[n->requests->nr_exprs];
	bool stacks = n->opts->stacks;
	char text[64];

	for (const struct expression *other = n->first; other < n->end; other++)
		stacks |= is_auto(other) && expression__is_stack(other);

	snprintf(text, sizeof(text), "%s%s", runtime->name,
		 stacks && runtime->has_stack ? ":stack" : "");
	if (parse(expr, text, n->error))
		return n->error->kind;

	n->requests->nr_exprs++;
	expr->is_implied = true;
	return add_request(n, expr, runtime->is_auto_extra ? add_extra(n, runtime, name) :
			   add_unwritten(n, runtime, name, text, runtime->value_type));
}

/* The main values of "auto" take its own place, and its @extras come after all expressions. */
static int add_auto(struct naming *n, bool extras)
{
	int err = 0;

	for (const struct runtime * const *runtime = runtimes; !err && *runtime; runtime++) {
		if (!(*runtime)->everywhere && (*runtime)->is_auto_extra == extras &&
		    !is_asked_for(n, *runtime))
			err = add_implied(n, *runtime);
	}
	return err;
}

static int add_written(struct naming *n, const struct expression *expr)
{
	const struct runtime *runtime = runtime__find(expr);
	char numbered[32], presets[128];
	int index;

	if (is_auto(expr) && (expr->name || (expr->has_type && !expression__is_stack(expr))))
		return error__set(n->error, USERDATA_ERR_REFUSED, -1,
				  "'auto' takes no name or type but ':stack'; %s",
				  "give those to a preset next to it, as in 'postgres:string[2048]'");
	if (is_auto(expr))
		return add_auto(n, false);

	if (expression__is_stack(expr) && !(runtime && runtime->has_stack)) {
		runtimes__scnprintf_stacks(presets, sizeof(presets));
		return error__set(n->error, USERDATA_ERR_REFUSED, -1,
				  "only these have a stack: %sauto", presets);
	}
	if (runtime)
		return add_preset(n, expr, runtime);

	snprintf(numbered, sizeof(numbered), "data%u", n->requests->schema->nr_values + 1);
	index = add_value(n, expression__name(expr) ?: numbered, expr->text, expr->type);
	if (index < 0 || expression__names_symbol(expr))
		return add_request(n, expr, index);

	n->requests->in_attr[index] = expr;
	return expr->type == USERDATA_TYPE_OTEL ? add_request(n, expr, index) : 0;
}

/* Give the preset of @request a value in @role, unless @name is NULL. */
static int add_role(struct naming *n, struct request *request, int role, const char *name)
{
	struct userdata_schema *schema = n->requests->schema;
	int index;

	if (!name)
		return 0;

	index = role == ROLE_LABEL ?
		add_value(n, name, request->runtime->name, USERDATA_TYPE_STRING) :
		add_extra(n, request->runtime, name);
	if (index < 0)
		return index;

	request->values[role] = index;
	schema->declarations[index].is_labels = role == ROLE_LABEL;
	if (role == ROLE_STACK) {
		schema->values[index].type = USERDATA_TYPE_STACK;
		schema__placed(schema, index);
	}
	return 0;
}

static int add_roles(struct naming *n, struct request *request)
{
	const struct runtime *runtime = request->runtime;
	bool stack = expression__is_stack(request->expr);
	int err = 0;

	/* In place of a private value, "auto" has taken the first extra. */
	for (int i = request->expr->is_implied && runtime->is_private; !err && i < MAX_EXTRAS; i++)
		err = add_role(n, request, ROLE_EXTRA + i, runtime->extras[i]);

	return err ?: add_role(n, request, ROLE_LINE, stack && runtime->has_line ? "line" : NULL) ?:
	       add_role(n, request, ROLE_STACK, stack ? "stack" : NULL) ?:
	       add_role(n, request, ROLE_LABEL, runtime->label);
}

static int blame(struct naming *n, const struct expression *expr)
{
	n->error->expr = expr - n->first;
	n->error->pos = expr->root_pos;
	return n->error->kind;
}

static int name_values(struct naming *n)
{
	const struct expression *automatic = NULL;

	for (const struct expression *expr = n->first; expr < n->end; expr++) {
		if (add_written(n, expr))
			return blame(n, expr);
		if (is_auto(expr))
			automatic = expr;
	}

	n->requests->has_auto = automatic;
	if (automatic && add_auto(n, true))
		return blame(n, automatic);

	for (unsigned int i = 0; i < n->requests->nr; i++) {
		struct request *request = &n->requests->all[i];

		if (request->runtime && add_roles(n, request))
			return blame(n, request->expr->is_implied ? automatic : request->expr);
	}
	return 0;
}

int requests__init(struct requests *requests, const struct userdata_session_opts *opts,
		   struct userdata_error *error)
{
	struct naming n = { .requests = requests, .opts = opts, .error = error };
	size_t nr_written = 0, nr_runtimes = 0;

	while (opts->exprs[nr_written])
		nr_written++;
	while (runtimes[nr_runtimes])
		nr_runtimes++;

	requests->exprs = calloc(nr_written + nr_runtimes, sizeof(*requests->exprs));
	requests->schema = schema__new();
	if (!requests->exprs || !requests->schema)
		return error__no_memory(error);
	requests->schema->count_keys = runtimes__count_keys;

	n.first = requests->exprs;
	n.end = n.first + nr_written;
	for (unsigned int i = 0; i < nr_written; i++, requests->nr_exprs++) {
		if (parse(&requests->exprs[i], opts->exprs[i], error)) {
			error->expr = i;
			return error->kind;
		}
	}
	return name_values(&n);
}

void requests__exit(struct requests *requests)
{
	while (requests->nr_exprs)
		expression__exit(&requests->exprs[--requests->nr_exprs]);
	free(requests->exprs);
	userdata_schema__put(requests->schema);
}
