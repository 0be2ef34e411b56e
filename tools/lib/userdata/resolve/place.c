// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file finds the memory that a parsed expression means, and its type, with or without
 * DWARF.
 */
#include "resolve/debug.h"
#include "resolve/find.h"
#include "resolve/lookup.h"
#include "resolve/place.h"
#include "resolve/steps.h"

static bool is_from_llvm(struct module *module)
{
	Elf_Data *data = open_elf__data(module__symtab(module), ".comment");

	return data && (memmem(data->d_buf, data->d_size, "clang", 5) ||
			memmem(data->d_buf, data->d_size, "rustc", 5));
}

/* Returns why the bytes of a symbol may not be the value of its variable, or NULL. */
static const char *doubt(const struct found *found, const struct expression *expr)
{
	const struct variable *v = &found->match->best;
	bool typed = expr->has_type || expr->root == ROOT_SYMBOL;

	if (!strcmp(v->raw, expr->symbol) && typed)
		return NULL;

	/* GCC numbers the static variables of C's functions, and LLVM the pieces of any. */
	if (v->numbered && (v->demangled || is_from_llvm(found->module)))
		return "is a piece of what has been optimized";

	if (v->storage.tls && (strstr(v->raw, "__RUST_STD_INTERNAL_VAL") ||
			       strstr(v->raw, "__getit") || strstr(v->raw, "3VAL")))
		return "is kept by thread_local! in a structure of its own";

	if (expr->root == ROOT_VARIABLE && strstr(v->raw, "B5cxx11") &&
	    !(expr->has_type && expr->type == USERDATA_TYPE_BYTES))
		return "is a class of the C++ library, or has one in it";

	if (!typed && v->sym.st_size == 1 && !v->storage.tls &&
	    GELF_ST_BIND(v->sym.st_info) == STB_LOCAL && is_from_llvm(found->module))
		return "has one byte, which may be all that it has been optimized into";
	return NULL;
}

/* Can a variable that DWARF does not describe be read all the same? */
static int check_untyped(struct program *program, const struct found *found,
			 const struct expression *expr)
{
	const char *problem = debug_info__problem(found->module->file->dwarf);
	const char *name = found->match->name, *path = found->module->path;
	const char *why = doubt(found, expr);
	const struct variable *v = &found->match->best;
	bool variable = expr->root == ROOT_VARIABLE;
	bool has_steps = expr->nr_steps > v->steps;
	int pos = has_steps ? expr->steps[v->steps].pos : -1;

	if (variable && problem && (has_steps || why || !(expr->has_type || expr->nr_derefs)))
		return program__refuse_at(program, pos,
					  "cannot read the DWARF of %s: %s\nTo do without it, write @%s:TYPE.",
					  path, problem, v->raw);

	if (has_steps) {
		program__refuse_at(program, pos,
				   "no DWARF for '%s' in %s\nYou can use +OFFSET(@%s) or @SYMBOL+OFFSET.",
				   name, path, expr->symbol);
		return program__ask_for_debug(program, found->module, "Otherwise,");
	}
	if (why && variable) {
		program__refuse(program,
				"'%s' %s, and %s has no DWARF for it\nFor the bytes as they are, write @%s:TYPE.",
				name, why, path, v->raw);
		return program__ask_for_debug(program, found->module, "Otherwise,");
	}
	if (why)
		return program__refuse(program, "'%s' %s; leave out the '@', or write @%s:TYPE",
				       name, why, v->raw);

	if (variable && !expr->has_type && !expr->nr_derefs)
		program__note(program,
			      "no DWARF for '%s' in %s, so it is read as %s; give a :TYPE if it is not",
			      name, path,
			      is_integer_size(v->sym.st_size ?: 1) ? "unsigned" : "bytes");
	return 0;
}

static int locate_symbol(struct program *program, const struct expression *expr,
			 const struct elf_symbol *symbol, struct place *place)
{
	int err = chain__to_symbol(&place->chain, program, symbol);

	chain__add(&place->chain, expr->offset);
	if (!expr->offset && symbol->size) {
		place->size = symbol->size;
		place->type = USERDATA_TYPE_UNSIGNED;
	}
	return err;
}

/* No variable has the name, but a function may. */
static int locate_function(struct program *program, const struct expression *expr,
			   struct place *place)
{
	struct userdata_error absent = program->error;
	struct elf_symbol symbol;

	if (expr->library || expr->file || expr->nr_steps ||
	    program__find(program, expr->symbol, &symbol) ||
	    (symbol.type != STT_FUNC && symbol.type != STT_GNU_IFUNC)) {
		program->error = absent;
		return USERDATA_ERR_ABSENT;
	}

	if (expr->root == ROOT_SYMBOL)
		return locate_symbol(program, expr, &symbol, place);

	program__refuse(program, "'%s' is a function in %s, not a variable%s", expr->symbol,
			symbol.module->path, strstr(absent.msg, "\n" STRIPPED) ?: "");
	program->error.hint = absent.hint & USERDATA_HINT_DEBUGINFOD;
	return USERDATA_ERR_REFUSED;
}

/* Returns 1 if DWARF has given @place its type. */
static int locate_root(struct program *program, const struct expression *expr, struct place *place)
{
	const struct variable *v;
	struct found found;
	int err;

	if (!expression__names_symbol(expr)) {
		place->chain.path.base = expr->base;
		place->chain.path.reg = expr->reg;
		chain__add(&place->chain, expr->offset);
		return 0;
	}

	err = program__identify(program, expr, &found);
	if (err)
		return err == USERDATA_ERR_ABSENT ? locate_function(program, expr, place) : err;

#ifdef HAVE_LIBDW_SUPPORT
	err = expr->root == ROOT_VARIABLE ? steps__follow(program, &found, expr, place) : -ENODATA;
	if (err != -ENODATA)
		return err ?: !expr->nr_derefs;
#endif

	v = &found.match->best;
	if (!v->raw)
		return program__refuse(program, "DWARF has no type for '%s'", found.match->name);

	return check_untyped(program, &found, expr) ?:
	       locate_symbol(program, expr, &(struct elf_symbol) {
		.module	= found.module,
		.value	= v->sym.st_value,
		.size	= v->sym.st_size,
		.type	= GELF_ST_TYPE(v->sym.st_info),
	}, place);
}

/* A variable of which only the size is known is read through if it must be a pointer. */
static int is_indirect(struct program *program, const struct expression *expr,
		       const struct place *place, enum userdata_type type)
{
	bool pointer_sized = place->size == program->word;

	if (expr->root != ROOT_VARIABLE || expr->nr_derefs)
		return false;

	if (expr->type == USERDATA_TYPE_OTEL)
		return pointer_sized;

	if (type == USERDATA_TYPE_SLICE && place->size < 2 * program->word)
		return program__refuse_at(program, expr->type_pos,
					  "a slice is a pointer that is followed by a length, and this is not");

	if (type == USERDATA_TYPE_STRING && pointer_sized)
		return program__refuse_at(program, expr->root_pos,
					  "without DWARF, '%s' may be a pointer or an array; use +0(@SYMBOL):string for a pointer or @SYMBOL:string for an array",
					  expr->symbol);

	return type == USERDATA_TYPE_SLICE;
}

/* Settle place->type and place->size, which so far have only what a symbol says. */
static int apply_type(struct program *program, const struct expression *expr, struct place *place)
{
	enum userdata_type type = expr->has_type ? expr->type : place->type;
	int indirect = is_indirect(program, expr, place, type);
	bool known = expr->root == ROOT_VARIABLE && is_integer_size(place->size);
	u64 all = indirect ? 0 : place->size;

	if (indirect < 0)
		return indirect;

	if (indirect) {
		chain__load(&place->chain, 0);
		place->size = 0;
	}

	if (!userdata_type__is_number(type)) {
		if (expr->type == USERDATA_TYPE_OTEL)
			place->size = OTEL_DEFAULT_SIZE;
		else if (type != USERDATA_TYPE_BYTES)
			place->size = min_t(u64, place->size, ARRAY_TEXT_SIZE);
		place->size = expr->size ?: place->size ?: DEFAULT_SIZE;
		place->is_whole = place->size == all;
	} else if (!expr->has_type) {
		place->size = place->size ?: program->word;
		if (!is_integer_size(place->size))
			type = USERDATA_TYPE_BYTES;
	} else if (type == USERDATA_TYPE_FLOAT && known && place->size != expr->size) {
		return program__refuse_at(program, expr->type_pos, "the variable has %u bytes",
					  (unsigned int)place->size);
	} else if (!(known && place->size < expr->size)) {
		/* A wider type than the variable's would take in its neighbour. */
		place->size = expr->size;
	}

	place->type = type;
	return 0;
}

int place__locate(struct place *place, struct program *program, const struct expression *expr)
{
	bool in_register = expr->root == ROOT_BASE || expr->root == ROOT_REG;
	int err;

	*place = (struct place) { .type = USERDATA_TYPE_HEX };
	err = locate_root(program, expr, place);
	if (err)
		return min(err, 0);

	if (expr->nr_derefs && expr->root == ROOT_VARIABLE && place->size &&
	    place->size < program->word)
		return program__refuse(program, "this is too small to be a pointer");

	for (unsigned int i = 0; i < expr->nr_derefs; i++) {
		if (!i && in_register)
			chain__add(&place->chain, expr->derefs[i]);
		else
			chain__load(&place->chain, expr->derefs[i]);

		place->type = USERDATA_TYPE_HEX;
		place->size = 0;
	}

	return apply_type(program, expr, place);
}

void place__describe(struct place *place, struct location *location)
{
	location->type = place->type;
	location->form = place->form;
	memcpy(location->choices, place->choices, sizeof(location->choices));
	location->names = place->names;
	place->names = (struct userdata_enum) { };

	if (userdata_type__is_number(place->type)) {
		location->size = place->size;
		location->bit_offset = place->bit_offset;
		location->bit_size = place->bit_size;
	}
}
