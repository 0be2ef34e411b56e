// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file works out what a name means in one module. It lists every variable that the name
 * could mean, from the symbol tables and from DWARF, and ranks them. A variable that the
 * optimizer has removed is listed too, or else a namesake would be taken for it.
 */
#include "resolve/match.h"

struct search {
	struct module			*module;
	const struct expression		*expr;
	/* This is the symbol of the expression, and any members that may belong to it. */
	char				name[USERDATA_MAX_TEXT + 1];
	struct variables		list;
};

static bool is_data(const struct elf_symbols *s)
{
	int type = GELF_ST_TYPE(s->sym.st_info);

	/* Leave out the virtual tables, type information and guard variables of C++. */
	return type != STT_FUNC && type != STT_GNU_IFUNC && !strstarts(s->name, "_ZT") &&
	       !strstarts(s->name, "_ZG");
}

static bool is_listed(struct variables *list, const struct elf_symbols *s, const char *name)
{
	variables__for_each(list, v) {
		if (v->sym.st_value == s->sym.st_value && !strcmp(v->name, name) &&
		    GELF_ST_TYPE(v->sym.st_info) == GELF_ST_TYPE(s->sym.st_info))
			return true;
	}
	return false;
}

static void add_symbols(struct variables *list, struct module *module,
			bool dynamic, const char *wanted)
{
	struct open_elf *file = dynamic ? &module->file->elf : module__symtab(module);
	struct elf_symbols s = elf_symbols__start(file, dynamic);
	char last[USERDATA_MAX_TEXT + 1];
	size_t len;
	const char *part = name__last(wanted, &len);

	scnprintf(last, sizeof(last), "%.*s", (int)len, part);
	while (elf_symbols__next(&s)) {
		struct variable *v = NULL;
		bool demangled;
		char *name;

		/* Demangling every symbol of a large program would take seconds. */
		if (!is_data(&s) || !strstr(s.name, last))
			continue;

		name = name__of_symbol(s.name, module->files->demangle, &demangled);
		list->failed |= !name;
		/* If a symbol cannot be demangled, only DWARF can tell what it is called. */
		if (name && (!strcmp(s.name, wanted) || name__ends_alike(name, wanted) ||
			     name__is_mangled(name)) && !is_listed(list, &s, name))
			v = variables__add(list);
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
		name__stem(s.name, &v->numbered);
		v->numbered &= !!strcmp(s.name, wanted);
		v->storage = (struct storage) {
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

static const char *name_of(const struct variable *v)
{
	if (v->demangled || !v->scoped)
		return v->name;
	return !v->name || name__is_mangled(v->name) ||
	       name__ends_alike(v->name, v->scoped) ? v->scoped : v->name;
}

static enum rank rank(const struct variable *v, const struct search *search)
{
	const char *wanted = search->name, *file = search->expr->file;
	enum fit fit = v->name ? name__fit(v->name, wanted) : FIT_NONE;
	bool in_function = v->scoped ? v->in_function : v->numbered;

	/* Only a mangled name tells overloads apart. */
	if (v->scoped && !v->demangled)
		fit = max(fit, name__fit(v->scoped, wanted));
	if (v->raw && !strcmp(v->raw, wanted))
		fit = FIT_FULL;

	if (!fit || v->dropped ||
	    (in_function && strstarts(wanted, "::") && !strchr(wanted + 2, ':')))
		return RANK_NONE;

	if (file && !path__ends_with(v->declared_in, file) &&
	    !path__ends_with(v->unit, file) && !path__ends_with(v->file, file))
		return RANK_NONE;

	/* A standard library has a variable of many a short name. */
	if (strstarts(name_of(v), "std::") && !strstr(wanted, "std") && !same_text(v->raw, wanted))
		return RANK_NONE;

	if (fit == FIT_PART)
		return RANK_PART;
	if (v->exported && !v->obsolete)
		return RANK_EXPORTED;
	if (in_function)
		return RANK_IN_FUNCTION;
	if (v->external || (v->raw && GELF_ST_BIND(v->sym.st_info) != STB_LOCAL))
		return RANK_GLOBAL;
	return RANK_STATIC;
}

/* Add the variables that the symbol with @steps members can mean. Returns their best rank. */
static enum rank add_name(struct search *search, unsigned int steps, bool deep)
{
	struct module *module = search->module;
	enum rank best = RANK_NONE;
	struct variables found = { };

	expression__dotted_name(search->expr, steps, search->name, sizeof(search->name));
	add_symbols(&found, module, true, search->name);
	add_symbols(&found, module, false, search->name);
	if (search->expr->root == ROOT_VARIABLE && (deep || found.nr))
		variables__define(&found, module, search->name);

	search->list.failed |= found.failed;
	variables__for_each(&found, v) {
		struct variable *kept;

		v->rank = rank(v, search);
		v->steps = steps;
		best = max(best, v->rank);

		kept = v->rank ? variables__add(&search->list) : NULL;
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
	const struct expression *expr = search->expr;

	for (unsigned int i = 0; i < expr->nr_steps; i++) {
		if (expr->steps[i].kind != STEP_DOT || isdigit(*expr->steps[i].name))
			break;
		if (add_name(search, i + 1, deep) > RANK_PART)
			return true;
	}
	return false;
}

/* Does @v say nothing that @other does not? */
static bool is_covered_by(const struct variable *v, const struct variable *other)
{
	if (v->storage.nr)
		return other->storage.nr && v->storage.tls == other->storage.tls &&
		       v->storage.pieces[0].address == other->storage.pieces[0].address &&
		       v->steps == other->steps && v->rank <= other->rank &&
		       (other->entry || !v->entry);

	/* Nobody profiles by a constant, and headers have many. */
	if (v->storage.is_constant && !other->storage.is_constant)
		return true;

	/* It is an unused copy of a header's variable, or a leftover of LTO or of a Rust macro. */
	return !v->raw && same_text(v->scoped, other->scoped) &&
	       ((v->external && other->external) || same_text(v->declared_in, other->declared_in));
}

static void drop_copies(struct variables *list)
{
	variables__for_each(list, v) {
		variables__for_each(list, other) {
			if (other != v && other->rank && is_covered_by(v, other))
				v->rank = RANK_NONE;
		}
	}
}

static const char *file_of(const struct variable *v)
{
	if (v->external || v->exported)
		return NULL;

	/* The units of Rust and Go are not files. */
	return v->unit && strchr(basename(v->unit), '.') && !strchr(v->unit, '@') ? v->unit :
	       v->declared_in ?: v->file;
}

/* Add the shortest way to write @v that tells it from the other variables in @list. */
static void list_variable(struct near_names *names, struct variables *list,
			  const struct variable *v)
{
	const char *file = file_of(v), *name = name_of(v);
	bool has_namesake = false, whole_path = false;
	char raw[256];

	variables__for_each(list, other) {
		const char *its = file_of(other);

		if (other == v || !other->rank || strcmp(name_of(other), name_of(v)))
			continue;

		has_namesake = true;
		whole_path |= file && its && !strcmp(basename(file), basename(its));
		if (v->raw && (file ? same_text(file, its) : !its)) {
			scnprintf(raw, sizeof(raw), "'%s'", v->raw);
			near_names__add(names, NULL, raw);
			return;
		}
	}

	if (file && !whole_path)
		file = basename(file);
	near_names__add(names, has_namesake ? file : NULL, name);
}

static void choose(struct name_match *match, struct variables *list, const struct expression *expr)
{
	const struct variable *best = NULL;
	enum rank least;

	variables__for_each(list, v) {
		if (v->rank && (!best || v->rank > best->rank))
			best = v;
	}
	if (!best)
		return;

	/* If a namesake has DWARF, a static variable without any is probably the C library's. */
	least = best->rank;
	variables__for_each(list, v) {
		if (v->rank && v->entry && !best->entry && best->rank < RANK_GLOBAL)
			least = min(least, v->rank);
	}

	variables__for_each(list, v) {
		match->nr += v->rank >= least;
		if (v->rank && (v->rank >= least || !v->obsolete))
			list_variable(v->rank >= least ? &match->choices : &match->others, list, v);
	}

	match->rank = best->rank;
	match->best = *best;
	match->best.name = NULL;
	match->best.scoped = NULL;
	scnprintf(match->name, sizeof(match->name), "%s", name_of(best));
	expression__dotted_name(expr, best->steps, match->written, sizeof(match->written));
}

static void suggest(struct near_names *near, struct search *search)
{
	const struct expression *expr = search->expr;
	struct open_elf *file = module__symtab(search->module);
	struct elf_symbols s = file->symtab ? elf_symbols__start(file, false) :
			       elf_symbols__start(&search->module->file->elf, true);
	bool dotted = expr->nr_steps && expr->steps[0].kind == STEP_DOT;

	while (elf_symbols__next(&s)) {
		bool demangled;
		char *name;

		if (!is_data(&s))
			continue;

		name = name__of_symbol(s.name, search->module->files->demangle, &demangled);
		/* The last word of a Go name has been parsed as a member. */
		if (name)
			near_names__suggest(near, name, dotted && strchr(name, '.') ?
					    expr->steps[0].name : expr->symbol);
		free(name);
	}
}

const struct name_match *module__match(struct module *module,
				       const struct expression *expr, bool deep)
{
	static const char kinds[2];
	struct search search = { .module = module, .expr = expr };
	struct name_match *match;

	match = elf_file__memo(module->file, &kinds[deep], expr->text);
	if (match || !module__elf(module))
		return match;

	/* Reading the DWARF can fetch a debug file, which then has the symbols. */
	if (deep && !module__symtab(module)->symtab)
		module__dwarf(module);

	if (module__is_go(module) && !add_dotted_names(&search, deep))
		add_name(&search, 0, deep);
	if (!module__is_go(module) && !add_name(&search, 0, deep))
		add_dotted_names(&search, deep);
	drop_copies(&search.list);

	if (!search.list.failed)
		match = elf_file__add_memo(module->file, &kinds[deep], expr->text, sizeof(*match));
	if (match) {
		choose(match, &search.list, expr);
		if (match->rank)
			elf_files__keep(module->files, module->file);
		else if (deep)
			suggest(&match->near, &search);
	}

	variables__for_each(&search.list, v) {
		free(v->name);
		free(v->scoped);
	}
	free(search.list.all);
	return match;
}
