// SPDX-License-Identifier: GPL-2.0
/* From parsed expressions to the fields of an attr and the values in them. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>

#include "util/debug.h"
#include "user-data/format/sample.h"
#include "user-data/plan/dwarf.h"
#include "user-data/plan/plan.h"
#include "user-data/program/target.h"

#define fail user_data_target__fail
#define fail_at(target, pos, ...) user_data_error__set(&(target)->error, -EINVAL, pos, __VA_ARGS__)

/* What [N] is when neither the user nor the object says. */
#define DEFAULT_SIZE	64

int user_data_plan__add_field(struct user_data_plan *plan, struct user_data_target *target,
			      const struct user_data_place *place)
{
	const struct user_data_chain *chain = &place->chain;
	struct perf_user_data_field field = {
		.base		= chain->base,
		.reg		= chain->reg,
		.nr_loads	= chain->nr_loads,
		.size		= place->size,
		.offset		= chain->offsets[0],
	};
	u64 total = place->size;

	if (chain->nr_loads > PERF_USER_DATA_MAX_LOADS)
		return fail(target, -E2BIG, "too many loads: this takes %u, %s %d pointers",
			    chain->nr_loads, "and the kernel follows at most",
			    PERF_USER_DATA_MAX_LOADS);

	for (unsigned int i = 0; i < chain->nr_loads; i++) {
		field.load_offset[i] = chain->offsets[i + 1];
		if (field.load_offset[i] != (s64)chain->offsets[i + 1])
			return fail(target, -ERANGE, "a pointer's offset must fit in 32 bits");
	}

	if (place->type == USER_DATA_TYPE_STRING)
		field.format = PERF_USER_DATA_STRING;
	else if (place->type == USER_DATA_TYPE_SLICE)
		field.format = PERF_USER_DATA_SLICE;

	for (unsigned int i = 0; i < plan->nr_fields; i++) {
		if (field.size == place->size && !memcmp(&field, &plan->fields[i], sizeof(field)))
			return i;
		total += plan->fields[i].size;
	}

	if (plan->nr_fields == PERF_USER_DATA_MAX_FIELDS)
		return fail(target, -ENOSPC, "too many fields: a sample holds at most %d; %s",
			    PERF_USER_DATA_MAX_FIELDS,
			    "leave one out, or read neighbours as one bytes[N]");

	if (total > PERF_USER_DATA_MAX_SIZE)
		return fail(target, -EOVERFLOW, "too many bytes: this makes %" PRIu64
			    ", and a sample holds at most %d; ask for fewer with :TYPE[N]",
			    total, PERF_USER_DATA_MAX_SIZE);

	plan->fields[plan->nr_fields] = field;
	return plan->nr_fields++;
}

static int new_value(struct user_data_plan *plan, struct user_data_target *target,
		     const struct user_data_place *place, const char *name, const char *text)
{
	struct user_data_value *value;

	if (!plan->desc)
		plan->desc = user_data_desc__new();
	if (!plan->desc)
		return fail(target, -ENOMEM, "out of memory");

	if (strlen(name) > USER_DATA_MAX_NAME)
		return fail(target, -EINVAL, "the name is too long; give another with NAME=");

	for (u32 i = 0; i < plan->desc->nr_values; i++) {
		value = &plan->desc->values[i];
		if (!strcmp(value->name, name))
			return fail(target, -EEXIST,
				    "two values are called '%s'; rename one with NAME=", name);
		if (place->codec && value->type == place->type)
			return fail(target, -EEXIST, "a sample can have only one %s record",
				    place->codec->name);
	}

	value = user_data_desc__add_value(plan->desc, name, text);
	if (!value)
		return fail(target, -ENOSPC, "too many values: at most %d", USER_DATA_MAX_VALUES);

	value->type = place->type;
	if (user_data_type__is_integer(place->type)) {
		value->size = place->size;
		value->bit_offset = place->bit_offset;
		value->bit_size = place->bit_size;
	}

	plan->scopes[plan->desc->nr_values - 1] = place->chain.scope;
	plan->scope = max(plan->scope, place->chain.scope);
	return plan->desc->nr_values - 1;
}

int user_data_plan__add_value(struct user_data_plan *plan, struct user_data_target *target,
			      const struct user_data_place *place, const char *name,
			      const char *text)
{
	int field = user_data_plan__add_field(plan, target, place);
	int index = field < 0 ? field : new_value(plan, target, place, name, text);

	if (index >= 0) {
		plan->desc->values[index].source = USER_DATA_SOURCE_FIELD;
		plan->desc->values[index].index = field;
	}
	return index;
}

int user_data_plan__add_preset(struct user_data_plan *plan, struct user_data_target *target,
			       struct user_data_place *place, const char *name,
			       const struct user_data_expr *expr)
{
	bool integer = user_data_type__is_integer(place->type);
	int index;

	if (expr->has_type) {
		if (integer ? !user_data_type__is_integer(expr->type) : expr->type != place->type)
			return fail_at(target, expr->type_pos, "'%s' cannot have this type",
				       expr->symbol);

		place->type = expr->type;
		if (expr->size && (!integer || expr->size < place->size))
			place->size = expr->size;
	}

	index = user_data_plan__add_value(plan, target, place, expr->name ?: name, expr->text);
	return min(index, 0);
}

static bool is_integer_size(u64 size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static int add_register(struct user_data_plan *plan, struct user_data_target *target,
			const struct user_data_expr *expr)
{
	struct user_data_place place = {
		.type = expr->has_type ? expr->type : USER_DATA_TYPE_HEX,
		.size = expr->size ?: expr->reg_size ?: target->word,
	};
	int index;

	if (expr->reg_size && place.size > expr->reg_size)
		place.size = expr->reg_size;

	index = new_value(plan, target, &place, expr->name ?: expr->symbol, expr->text);
	if (index < 0)
		return index;

	plan->desc->values[index].source = USER_DATA_SOURCE_REG;
	plan->desc->values[index].index = expr->reg;
	plan->regs |= 1ULL << expr->reg;
	return 0;
}

/*
 * In Go, the first dots of "main.config.port" belong to the symbol. Returns how
 * many steps went into @name, or an error.
 */
static int find_root(struct user_data_target *target, const struct user_data_expr *expr,
		     char *name, size_t size, struct user_data_symbol *symbol)
{
	size_t len = scnprintf(name, size, "%s", expr->symbol);

	for (unsigned int i = 0; target->nr_modules && i < expr->nr_steps; i++) {
		if (expr->steps[i].kind != USER_DATA_STEP_DOT)
			break;

		len += scnprintf(name + len, size - len, ".%s", expr->steps[i].member);
		if (!user_data_module__find(target->modules[0], name, symbol))
			return i + 1;
	}

	scnprintf(name, size, "%s", expr->symbol);
	return user_data_target__find(target, name, symbol);
}

static int locate_root(struct user_data_target *target, const struct user_data_expr *expr,
		       struct user_data_place *place, enum user_data_kind *kind)
{
	char name[USER_DATA_MAX_TEXT + 1];
	struct user_data_symbol symbol;
	int err, used;

	if (expr->root != USER_DATA_ROOT_SYMBOL && expr->root != USER_DATA_ROOT_VARIABLE) {
		place->chain.base = expr->base;
		place->chain.reg = expr->reg;
		user_data_chain__add(&place->chain, expr->offset);
		return 0;
	}

	used = find_root(target, expr, name, sizeof(name), &symbol);
	err = used < 0 ? used : user_data_chain__to_symbol(&place->chain, target, &symbol);
	if (err)
		return err;

	if (expr->root == USER_DATA_ROOT_VARIABLE) {
		if (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC)
			return fail(target, -EINVAL, "'%s' is a function in %s, not a variable",
				    name, symbol.module->path);

		err = user_data_dwarf__follow(target, &symbol, name, expr->steps + used,
					      expr->nr_steps - used, place, kind);
		if (err != -ENODATA)
			return err;

		if (expr->nr_steps > (unsigned int)used)
			return fail_at(target, expr->steps[used].pos,
				       "no DWARF for '%s' in %s\n%s +OFFSET(@%s) or @%s+OFFSET.",
				       name, symbol.module->path,
				       "Build it with -g, install its debug symbols, or use",
				       name, name);
	}

	user_data_chain__add(&place->chain, expr->offset);
	if (!expr->offset && symbol.size) {
		place->size = symbol.size;
		place->type = USER_DATA_TYPE_UNSIGNED;
	}
	return 0;
}

/* A variable is read through where it is a pointer to what @type describes. */
static int is_indirect(struct user_data_target *target, const struct user_data_expr *expr,
		       const struct user_data_place *place, enum user_data_kind kind,
		       enum user_data_type type)
{
	bool pointer_sized = place->size == target->word;

	if (expr->root != USER_DATA_ROOT_VARIABLE || expr->nr_derefs ||
	    user_data_type__is_integer(type))
		return false;

	if (expr->codec)
		return pointer_sized;

	/* More bytes than a pointer has can only be those behind it. */
	if (type == USER_DATA_TYPE_BYTES)
		return kind == USER_DATA_KIND_POINTER && expr->size > target->word;

	if (type == USER_DATA_TYPE_SLICE) {
		if (kind == USER_DATA_KIND_POINTER ||
		    (kind != USER_DATA_KIND_ARRAY && place->size >= 2 * target->word))
			return true;
		return fail_at(target, expr->type_pos,
			       "a slice is a pointer that is followed by a length, and this is not");
	}

	if (kind == USER_DATA_KIND_UNKNOWN && pointer_sized)
		return fail_at(target, expr->root_pos,
			       "without DWARF, '%s' may be a pointer or an array; use %s",
			       expr->symbol,
			       "+0(@SYMBOL):string for a pointer or @SYMBOL:string for an array");

	return kind == USER_DATA_KIND_POINTER || place->type == USER_DATA_TYPE_SLICE;
}

/* Settle place->type and place->size, which so far are what the object says. */
static int apply_type(struct user_data_target *target, const struct user_data_expr *expr,
		      struct user_data_place *place, enum user_data_kind kind)
{
	enum user_data_type type = expr->has_type ? expr->type : place->type;
	int indirect = is_indirect(target, expr, place, kind, type);
	bool known = expr->root == USER_DATA_ROOT_VARIABLE && is_integer_size(place->size);

	if (indirect < 0)
		return indirect;

	if (place->bit_size && !user_data_type__is_integer(type))
		return fail_at(target, expr->type_pos, "a bit field is an integer");

	if (indirect) {
		user_data_chain__load(&place->chain, 0);
		place->size = 0;
		if (place->type == USER_DATA_TYPE_SLICE && type == USER_DATA_TYPE_STRING)
			type = USER_DATA_TYPE_SLICE;
	}

	if (!user_data_type__is_integer(type)) {
		if (expr->codec)
			place->size = expr->codec->size;
		else if (type != USER_DATA_TYPE_BYTES && place->size > PERF_USER_DATA_MAX_SIZE / 8)
			place->size = PERF_USER_DATA_MAX_SIZE / 8;
		place->size = expr->size ?: place->size ?: DEFAULT_SIZE;
	} else if (!expr->has_type) {
		place->size = place->size ?: target->word;
		if (!is_integer_size(place->size))
			type = USER_DATA_TYPE_BYTES;
	} else if (!place->bit_size && !(known && place->size < expr->size)) {
		/* A wider type than the variable's would take in its neighbour. */
		place->size = expr->size;
	}

	place->type = type;
	place->codec = expr->codec;
	return 0;
}

/* As in perf probe, the last name in the expression. */
static const char *default_name(const struct user_data_expr *expr)
{
	const char *colon = expr->symbol ? strrchr(expr->symbol, ':') : NULL;

	for (unsigned int i = expr->nr_steps; i--;) {
		if (expr->steps[i].member)
			return expr->steps[i].member;
	}

	if (expr->root != USER_DATA_ROOT_SYMBOL && expr->root != USER_DATA_ROOT_VARIABLE)
		return NULL;
	return colon ? colon + 1 : expr->symbol;
}

static int add_memory(struct user_data_plan *plan, struct user_data_target *target,
		      const struct user_data_expr *expr)
{
	bool in_register = expr->root == USER_DATA_ROOT_BASE || expr->root == USER_DATA_ROOT_REG;
	struct user_data_place place = { .type = USER_DATA_TYPE_HEX };
	enum user_data_kind kind = USER_DATA_KIND_UNKNOWN;
	const char *name = expr->name ?: default_name(expr);
	char numbered[32];
	int err;

	err = locate_root(target, expr, &place, &kind);
	if (err)
		return err;

	if (expr->nr_derefs && expr->root == USER_DATA_ROOT_VARIABLE &&
	    (place.bit_size || (place.size && place.size < target->word)))
		return fail(target, -EINVAL, "this is too small to be a pointer");

	for (unsigned int i = 0; i < expr->nr_derefs; i++) {
		if (!i && in_register)
			user_data_chain__add(&place.chain, expr->derefs[i]);
		else
			user_data_chain__load(&place.chain, expr->derefs[i]);

		place.type = USER_DATA_TYPE_HEX;
		place.size = 0;
	}

	err = apply_type(target, expr, &place, kind);
	if (err)
		return err;

	snprintf(numbered, sizeof(numbered), "data%u", plan->desc ? plan->desc->nr_values + 1 : 1);
	err = user_data_plan__add_value(plan, target, &place, name ?: numbered, expr->text);
	return min(err, 0);
}

int user_data_plan__add(struct user_data_plan *plan, struct user_data_target *target,
			const struct user_data_expr *expr)
{
	if (expr->root == USER_DATA_ROOT_REG && !expr->nr_derefs)
		return add_register(plan, target, expr);
	return add_memory(plan, target, expr);
}

void user_data_plan__exit(struct user_data_plan *plan)
{
	if (plan->desc)
		user_data_desc__put(plan->desc);
	memset(plan, 0, sizeof(*plan));
}

void user_data_plan__debug(const struct user_data_plan *plan)
{
	char chain[512];

	for (u32 i = 0; i < plan->desc->nr_values; i++) {
		const struct user_data_value *value = &plan->desc->values[i];

		if (value->source == USER_DATA_SOURCE_REG)
			snprintf(chain, sizeof(chain), "register %u", value->index);
		else
			user_data_field__scnprintf(&plan->fields[value->index],
						   chain, sizeof(chain));

		pr_debug("user data: %s = %s%s%s\n", value->name, chain,
			 value->program ? " in " : "", value->program ? value->program->path : "");
	}
}
