// SPDX-License-Identifier: GPL-2.0
/*
 * What a name comes to in one module. Every variable that it could mean is listed,
 * from the symbol tables and from DWARF, and ranked. One that the optimizer has
 * removed is listed too, or a namesake would be taken for it.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/symbol.h"
#include "user-data/plan/expr.h"
#include "user-data/plan/variable.h"
#include "user-data/program/debug.h"
#include "user-data/program/symbols.h"

struct search {
	struct user_data_module		*module;
	const struct user_data_expr	*expr;
	/* That of the expression, with @steps of its members. */
	char				name[USER_DATA_MAX_TEXT + 1];
	unsigned int			steps;
	struct user_data_variables	list;
};

struct user_data_variable *user_data_variables__add(struct user_data_variables *list)
{
	struct user_data_variable *all = realloc(list->all, (list->nr + 1) * sizeof(*all));

	list->failed |= !all;
	if (!all)
		return NULL;

	list->all = all;
	return memset(&all[list->nr++], 0, sizeof(*all));
}

static bool is_data(const struct user_data_symbols *s)
{
	int type = GELF_ST_TYPE(s->sym.st_info);

	/* Not C++'s virtual tables, type information and guards. */
	return type != STT_FUNC && type != STT_GNU_IFUNC && !strstarts(s->name, "_ZT") &&
	       !strstarts(s->name, "_ZG");
}

static bool is_listed(struct user_data_variables *list, const struct user_data_symbols *s,
		      const char *name)
{
	user_data_variables__for_each(list, v) {
		if (v->sym.st_value == s->sym.st_value && !strcmp(v->name, name) &&
		    GELF_ST_TYPE(v->sym.st_info) == GELF_ST_TYPE(s->sym.st_info))
			return true;
	}
	return false;
}

static void add_symbols(struct user_data_variables *list, struct user_data_module *module,
			bool dynamic, const char *wanted)
{
	struct symsrc *file = dynamic ? &module->file->elf : user_data_module__symtab(module);
	struct user_data_symbols s = user_data_symbols__start(file, dynamic);
	char last[USER_DATA_MAX_TEXT + 1];
	size_t len;
	const char *part = user_data_name__last(wanted, &len);

	scnprintf(last, sizeof(last), "%.*s", (int)len, part);
	while (user_data_symbols__next(&s)) {
		struct user_data_variable *v = NULL;
		bool demangled;
		char *name;

		/* Demangling every symbol of a large program would take seconds. */
		if (!is_data(&s) || !strstr(s.name, last))
			continue;

		name = user_data_name__of_symbol(module->file->dso, s.name, &demangled);
		list->failed |= !name;
		/* If perf has no demangler for it, only DWARF can tell what it is called. */
		if (name && (!strcmp(s.name, wanted) || user_data_name__ends_alike(name, wanted) ||
			     user_data_name__is_mangled(name)) && !is_listed(list, &s, name))
			v = user_data_variables__add(list);
		if (!v) {
			free(name);
			continue;
		}

		v->name = name;
		v->raw = s.name;
		v->file = s.file;
		v->sym = s.sym;
		v->exported = dynamic && GELF_ST_BIND(s.sym.st_info) != STB_LOCAL;
		v->versioned = s.versioned;
		v->obsolete = s.obsolete;
		v->demangled = demangled;
		user_data_name__stem(s.name, &v->numbered);
		v->numbered &= !!strcmp(s.name, wanted);
		v->location = (struct user_data_location) {
			.tls	= GELF_ST_TYPE(s.sym.st_info) == STT_TLS,
			.nr	= 1,
			.pieces	= { { .size = UINT64_MAX, .address = s.sym.st_value } },
		};
	}
}

static bool same_text(const char *a, const char *b)
{
	return a && b && !strcmp(a, b);
}

static const char *name_of(const struct user_data_variable *v)
{
	if (v->demangled || !v->scoped)
		return v->name;
	return !v->name || user_data_name__is_mangled(v->name) ||
	       user_data_name__ends_alike(v->name, v->scoped) ? v->scoped : v->name;
}

static enum user_data_rank rank(const struct user_data_variable *v, const struct search *search)
{
	const char *wanted = search->name, *file = search->expr->file;
	enum user_data_fit fit = v->name ? user_data_name__fit(v->name, wanted) :
					   USER_DATA_FIT_NONE;
	bool in_function = v->scoped ? v->in_function : v->numbered;

	/* Only a mangled name tells overloads apart. */
	if (v->scoped && !v->demangled)
		fit = max(fit, user_data_name__fit(v->scoped, wanted));
	if (v->raw && !strcmp(v->raw, wanted))
		fit = USER_DATA_FIT_FULL;

	if (!fit || v->dropped ||
	    (in_function && strstarts(wanted, "::") && !strchr(wanted + 2, ':')))
		return USER_DATA_RANK_NONE;

	if (file && !user_data_path__ends_with(v->declared_in, file) &&
	    !user_data_path__ends_with(v->unit, file) && !user_data_path__ends_with(v->file, file))
		return USER_DATA_RANK_NONE;

	/* A standard library has a variable of many a short name. */
	if (strstarts(name_of(v), "std::") && !strstr(wanted, "std") && !same_text(v->raw, wanted))
		return USER_DATA_RANK_NONE;

	if (fit == USER_DATA_FIT_PART)
		return USER_DATA_RANK_PART;
	if (v->exported && !v->obsolete)
		return USER_DATA_RANK_EXPORTED;
	if (in_function)
		return USER_DATA_RANK_IN_FUNCTION;
	if (v->external || (v->raw && GELF_ST_BIND(v->sym.st_info) != STB_LOCAL))
		return USER_DATA_RANK_GLOBAL;
	return USER_DATA_RANK_STATIC;
}

/* Add those that search->name can mean to search->list, and return their best rank. */
static enum user_data_rank add_name(struct search *search, bool deep)
{
	struct user_data_module *module = search->module;
	enum user_data_rank best = USER_DATA_RANK_NONE;
	struct user_data_variables found = { };

	add_symbols(&found, module, true, search->name);
	add_symbols(&found, module, false, search->name);
	if (search->expr->root == USER_DATA_ROOT_VARIABLE && (deep || found.nr))
		user_data_variables__define(&found, module, search->name);

	search->list.failed |= found.failed;
	user_data_variables__for_each(&found, v) {
		struct user_data_variable *kept;

		v->rank = rank(v, search);
		v->steps = search->steps;
		best = max(best, v->rank);

		kept = v->rank ? user_data_variables__add(&search->list) : NULL;
		if (kept) {
			*kept = *v;
		} else {
			free(v->name);
			free(v->scoped);
		}
	}

	free(found.all);
	return best;
}

/* In Go, the first dots of "main.config.port" belong to the name, as may that of Clang's "f.n". */
static bool add_dotted_names(struct search *search, bool deep)
{
	const struct user_data_expr *expr = search->expr;
	size_t size = sizeof(search->name), len = scnprintf(search->name, size, "%s", expr->symbol);

	for (search->steps = 0; search->steps < expr->nr_steps;) {
		const struct user_data_step *step = &expr->steps[search->steps++];

		if (step->kind != USER_DATA_STEP_DOT || isdigit(*step->name))
			break;

		len += scnprintf(search->name + len, size - len, ".%s", step->name);
		if (add_name(search, deep) > USER_DATA_RANK_PART)
			return true;
	}
	return false;
}

static void add_names(struct search *search, bool deep)
{
	bool go = user_data_module__is_go(search->module);

	if (go && add_dotted_names(search, deep))
		return;

	scnprintf(search->name, sizeof(search->name), "%s", search->expr->symbol);
	search->steps = 0;
	if (!add_name(search, deep) && !go)
		add_dotted_names(search, deep);
}

/* Does @v say nothing that @other does not? */
static bool is_covered_by(const struct user_data_variable *v,
			  const struct user_data_variable *other)
{
	if (v->location.nr)
		return other->location.nr && v->location.tls == other->location.tls &&
		       v->location.pieces[0].address == other->location.pieces[0].address &&
		       v->steps == other->steps && v->rank <= other->rank &&
		       (other->entry || !v->entry);

	/* Nobody profiles by a constant, and headers have many. */
	if (v->location.is_constant && !other->location.is_constant)
		return true;

	/* An unused copy of a header's, or what LTO or a macro of Rust has left. */
	return !v->raw && same_text(v->scoped, other->scoped) &&
	       ((v->external && other->external) || same_text(v->declared_in, other->declared_in));
}

static void drop_copies(struct user_data_variables *list)
{
	user_data_variables__for_each(list, v) {
		user_data_variables__for_each(list, other) {
			if (other != v && other->rank && is_covered_by(v, other))
				v->rank = USER_DATA_RANK_NONE;
		}
	}
}

static const char *file_of(const struct user_data_variable *v)
{
	if (v->external || v->exported)
		return NULL;

	/* The units of Rust and Go are not files. */
	return v->unit && strchr(basename(v->unit), '.') && !strchr(v->unit, '@') ? v->unit :
	       v->declared_in ?: v->file;
}

/* As briefly as will tell @v from the others in @list. */
static void list_variable(struct user_data_names *names, struct user_data_variables *list,
			  const struct user_data_variable *v)
{
	const char *file = file_of(v), *name = name_of(v);
	bool has_namesake = false, whole_path = false;
	char raw[256];

	user_data_variables__for_each(list, other) {
		const char *its = file_of(other);

		if (other == v || !other->rank || strcmp(name_of(other), name_of(v)))
			continue;

		has_namesake = true;
		whole_path |= file && its && !strcmp(basename(file), basename(its));
		if (v->raw && (file ? same_text(file, its) : !its)) {
			scnprintf(raw, sizeof(raw), "'%s'", v->raw);
			user_data_names__add(names, NULL, raw);
			return;
		}
	}

	if (file && !whole_path)
		file = basename(file);
	user_data_names__add(names, has_namesake ? file : NULL, name);
}

static void choose(struct user_data_match *match, struct user_data_variables *list,
		   const struct user_data_expr *expr)
{
	const struct user_data_variable *best = NULL;
	enum user_data_rank least;
	size_t len;

	user_data_variables__for_each(list, v) {
		if (v->rank && (!best || v->rank > best->rank))
			best = v;
	}
	if (!best)
		return;

	/* A static one without DWARF is likely the C library's, if a namesake has it. */
	least = best->rank;
	user_data_variables__for_each(list, v) {
		if (v->rank && v->entry && !best->entry && best->rank < USER_DATA_RANK_GLOBAL)
			least = min(least, v->rank);
	}

	user_data_variables__for_each(list, v) {
		match->nr += v->rank >= least;
		if (v->rank && (v->rank >= least || !v->obsolete))
			list_variable(v->rank >= least ? &match->choices : &match->others, list, v);
	}

	match->rank = best->rank;
	match->best = *best;
	match->best.name = NULL;
	match->best.scoped = NULL;
	scnprintf(match->name, sizeof(match->name), "%s", name_of(best));

	len = scnprintf(match->written, sizeof(match->written), "%s", expr->symbol);
	for (unsigned int i = 0; i < best->steps; i++)
		len += scnprintf(match->written + len, sizeof(match->written) - len, ".%s",
				 expr->steps[i].name);
}

static void suggest(struct user_data_names *near, struct search *search)
{
	const struct user_data_expr *expr = search->expr;
	struct symsrc *file = user_data_module__symtab(search->module);
	struct user_data_symbols s = file->symtab ? user_data_symbols__start(file, false) :
				     user_data_symbols__start(&search->module->file->elf, true);
	struct dso *dso = search->module->file->dso;
	bool dotted = expr->nr_steps && expr->steps[0].kind == USER_DATA_STEP_DOT;

	while (user_data_symbols__next(&s)) {
		bool demangled;
		char *name;

		if (!is_data(&s))
			continue;

		name = user_data_name__of_symbol(dso, s.name, &demangled);
		/* The last word of a Go name has been parsed as a member. */
		if (name)
			user_data_names__suggest(near, name, dotted && strchr(name, '.') ?
						 expr->steps[0].name : expr->symbol);
		free(name);
	}
}

const struct user_data_match *user_data_module__match(struct user_data_module *module,
						      const struct user_data_expr *expr, bool deep)
{
	static const char kinds[2];
	struct search search = { .module = module, .expr = expr };
	struct user_data_match *match;

	match = module->file ? user_data_file__memo(module->file, &kinds[deep], expr->text) : NULL;
	if (match || !user_data_module__elf(module))
		return match;

	/* The debug file that this can fetch has the symbols. */
	if (deep && !user_data_module__symtab(module)->symtab)
		user_data_module__dwarf(module);

	add_names(&search, deep);
	drop_copies(&search.list);

	if (!search.list.failed)
		match = user_data_file__add_memo(module->file, &kinds[deep], expr->text,
						 sizeof(*match));
	if (match) {
		choose(match, &search.list, expr);
		if (match->rank)
			user_data_files__keep(module->files, module->file);
		else if (deep)
			suggest(&match->near, &search);
	}

	user_data_variables__for_each(&search.list, v) {
		free(v->name);
		free(v->scoped);
	}
	free(search.list.all);
	return match;
}
