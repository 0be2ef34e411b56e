// SPDX-License-Identifier: GPL-2.0
/* From a parsed expression to the memory that it means, and its type. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>

#include "user-data/plan/dwarf.h"
#include "user-data/plan/place.h"
#include "user-data/program/find.h"

#define refuse user_data_target__refuse
#define fail_at(target, pos, ...) \
	user_data_error__set(&(target)->error, USER_DATA_REFUSED, pos, __VA_ARGS__)

/* What [N] is when neither the user nor the object says. */
#define DEFAULT_SIZE	64

static bool is_integer_size(u64 size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/*
 * In Go, the first dots of "main.config.port" belong to the symbol. Returns how
 * many steps went into @name, or an error.
 */
static int find_root(struct user_data_target *target, const struct user_data_expr *expr,
		     char *name, size_t size, struct user_data_symbol *symbol)
{
	size_t len = scnprintf(name, size, "%s", expr->symbol);

	for (unsigned int i = 0; i < expr->nr_steps; i++) {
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

	if (!user_data_expr__names_symbol(expr)) {
		place->chain.path.base = expr->base;
		place->chain.path.reg = expr->reg;
		user_data_chain__add(&place->chain, expr->offset);
		return 0;
	}

	used = find_root(target, expr, name, sizeof(name), &symbol);
	err = used < 0 ? used : user_data_chain__to_symbol(&place->chain, target, &symbol);
	if (err)
		return err;

	if (expr->root == USER_DATA_ROOT_VARIABLE) {
		if (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC)
			return refuse(target, "'%s' is a function in %s, not a variable",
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

int user_data_place__locate(struct user_data_place *place, struct user_data_target *target,
			    const struct user_data_expr *expr)
{
	bool in_register = expr->root == USER_DATA_ROOT_BASE || expr->root == USER_DATA_ROOT_REG;
	enum user_data_kind kind = USER_DATA_KIND_UNKNOWN;
	int err;

	*place = (struct user_data_place) { .type = USER_DATA_TYPE_HEX };
	err = locate_root(target, expr, place, &kind);
	if (err)
		return err;

	if (expr->nr_derefs && expr->root == USER_DATA_ROOT_VARIABLE &&
	    (place->bit_size || (place->size && place->size < target->word)))
		return refuse(target, "this is too small to be a pointer");

	for (unsigned int i = 0; i < expr->nr_derefs; i++) {
		if (!i && in_register)
			user_data_chain__add(&place->chain, expr->derefs[i]);
		else
			user_data_chain__load(&place->chain, expr->derefs[i]);

		place->type = USER_DATA_TYPE_HEX;
		place->size = 0;
	}

	return apply_type(target, expr, place, kind);
}

void user_data_place__describe(const struct user_data_place *place, struct user_data_value *value)
{
	value->type = place->type;
	if (user_data_type__is_integer(place->type)) {
		value->size = place->size;
		value->bit_offset = place->bit_offset;
		value->bit_size = place->bit_size;
	}
}
