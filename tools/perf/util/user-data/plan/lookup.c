// SPDX-License-Identifier: GPL-2.0
/*
 * Which module's variable a name means. The dynamic linker takes the first that is
 * exported, and so do the presets, whose names are an ABI. A user may mean any.
 */
#include <stdio.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "user-data/plan/expr.h"
#include "user-data/plan/lookup.h"
#include "user-data/program/debug.h"
#include "user-data/program/link.h"
#include "user-data/program/package.h"
#include "user-data/program/symbols.h"

#define fail user_data_target__fail
#define note user_data_target__note
#define refuse user_data_target__refuse

/**
 * struct survey - what some libraries have for a name
 * @first: the first of those that count
 * @nr: how many different variables do
 * @rivals: how to name each
 * @others: the same for those that do not count
 */
struct survey {
	struct user_data_found	first;
	unsigned int		nr;
	struct user_data_names	rivals, others;
};

/* Nearly every process has these, and they have a variable of nearly every short name. */
static bool is_system(const struct user_data_module *module)
{
	static const char * const names[] = {
		"ld", "libc", "libc++", "libc++abi", "libdl", "libgcc_s", "libm", "libpthread",
		"libresolv", "librt", "libstdc++",
	};
	const char *file = basename(module->path);

	if (strstarts(file, "ld-linux") || strstarts(file, "ld-musl") || strstarts(file, "libnss_"))
		return true;

	/* Older ones are called libc-2.31.so, but libc-client.so is another library. */
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		size_t len = strlen(names[i]);

		if (strstarts(file, names[i]) &&
		    (file[len] == '.' || (file[len] == '-' && isdigit(file[len + 1]))))
			return true;
	}
	return false;
}

/* "libfoo.so" and "libfoo.so.1" both name /usr/lib/libfoo.so.1.2, also once it is deleted. */
static bool is_called(const struct user_data_module *module, const char *name)
{
	char path[PATH_MAX];

	scnprintf(path, sizeof(path), "%s", module->path);
	while (!user_data_path__ends_with(path, name)) {
		char *end = strrchr(path, '/') ?: path;

		end = strrchr(end, ' ') ?: strrchr(end, '.');
		if (!end)
			return false;
		*end = '\0';
	}
	return true;
}

static void list(struct user_data_names *names, struct user_data_target *target,
		 const struct user_data_found *found)
{
	const char *name = basename(found->module->path);
	char scope[PATH_MAX];

	for (unsigned int i = 0; i < target->nr_modules; i++) {
		if (target->modules[i] != found->module && is_called(target->modules[i], name))
			name = found->module->path;
	}

	scnprintf(scope, sizeof(scope), strstr(name, ".so") && !strchr(name, ' ') ? "%s" : "'%s'",
		  name);
	user_data_names__add(names, found->module == target->modules[0] ? NULL : scope,
			     found->match->name);
}

/* Does the dynamic linker make @later use the variable of @earlier in place of its own? */
static bool overrides(const struct user_data_found *earlier, const struct user_data_found *later)
{
	const struct user_data_variable *a = &earlier->match->best, *b = &later->match->best;

	if (!a->exported || !b->exported || strcmp(a->raw, b->raw) ||
	    earlier->module->isolated || later->module->isolated ||
	    GELF_ST_VISIBILITY(b->sym.st_other) != STV_DEFAULT ||
	    !user_data_symbols__is_relocated(&later->module->file->elf, &b->sym))
		return false;

	if (GELF_ST_BIND(a->sym.st_info) == STB_GNU_UNIQUE &&
	    GELF_ST_BIND(b->sym.st_info) == STB_GNU_UNIQUE)
		return true;

	/* What dlopen() loads is usually private, and two libraries' versions differ. */
	return !earlier->module->late &&
	       (!a->versioned || !b->versioned || earlier->module->file->dt_debug);
}

static void survey(struct survey *s, struct user_data_target *target,
		   const struct user_data_expr *expr, bool isolated, bool partial, bool deep)
{
	for (unsigned int i = 1; i < target->nr_modules; i++) {
		struct user_data_found found = { .module = target->modules[i] };
		bool system = is_system(found.module);

		if (found.module->isolated == isolated)
			found.match = user_data_module__match(found.module, expr, deep && !system);
		if (!found.match || !found.match->rank ||
		    (partial ? found.match->rank > USER_DATA_RANK_PART :
			       found.match->rank == USER_DATA_RANK_PART))
			continue;

		if ((system && found.match->rank != USER_DATA_RANK_EXPORTED) ||
		    (s->nr && overrides(&s->first, &found))) {
			list(&s->others, target, &found);
			continue;
		}

		if (!s->nr++)
			s->first = found;
		list(&s->rivals, target, &found);
	}
}

static int settle(struct user_data_target *target, const struct user_data_expr *expr,
		  const struct user_data_found *found)
{
	const struct user_data_match *match = found->match;

	if (match->nr > 1)
		return refuse(target, "several %svariables are called '%s' in %s; write one of: %s",
			      match->rank == USER_DATA_RANK_STATIC ? "static " : "", match->written,
			      found->module->path, match->choices.text);

	if (match->rank == USER_DATA_RANK_PART)
		note(target, "'%s' is taken to mean %s", match->written, match->name);
	else if (match->others.len && !expr->file)
		note(target, "'%s' is taken to mean %s, and not %s", match->written,
		     match->choices.text, match->others.text);
	return 0;
}

static bool is_stripped(struct user_data_module *module)
{
	struct symsrc *file = user_data_module__symtab(module);

	return file && !file->symtab;
}

static int not_found(struct user_data_target *target, const struct user_data_expr *expr,
		     struct user_data_module *module, const struct user_data_names *near)
{
	bool alone = expr->library || user_data_target__is_static(target);
	char advice[sizeof(target->error.msg) / 2] = "", name[512];
	int n = 0;

	if (near->len)
		n = scnprintf(advice, sizeof(advice), "\nDid you mean %s?", near->text);

	if (is_stripped(module))
		n += scnprintf(advice + n, sizeof(advice) - n, "\nIt is stripped: %s.",
			       user_data_module__debug_advice(module));
	else if (user_data_dwarf__problem(module->file->dwarf))
		n += scnprintf(advice + n, sizeof(advice) - n, "\nIts DWARF cannot be read: %s.",
			       user_data_dwarf__problem(module->file->dwarf));

	n = scnprintf(name, sizeof(name), "%s%s%s", expr->file ?: "", expr->file ? "::" : "",
		      expr->symbol);
	for (unsigned int i = 0; i < expr->nr_steps && expr->steps[i].kind == USER_DATA_STEP_DOT;
	     i++)
		n += scnprintf(name + n, sizeof(name) - n, ".%s", expr->steps[i].name);

	return fail(target, USER_DATA_ABSENT, "no symbol '%s' in %s%s%s%s", name, module->path,
		    alone ? "" : " or its libraries", advice, near->len || expr->library ? "" :
		    "\nIf it only starts the program, name that with --user-data-exe.");
}

/* In a library that is named, its code may be using the variable of another. */
static void follow_override(struct user_data_target *target, const struct user_data_expr *expr,
			    struct user_data_found *found)
{
	for (unsigned int i = 0; target->modules[i] != found->module; i++) {
		struct user_data_found earlier = {
			target->modules[i],
			user_data_module__match(target->modules[i], expr, false),
		};

		if (earlier.match && earlier.match->rank && overrides(&earlier, found)) {
			note(target, "%s uses the '%s' of %s, so that is read", expr->library,
			     found->match->written, earlier.module->path);
			*found = earlier;
			return;
		}
	}
}

static int in_library(struct user_data_target *target, const struct user_data_expr *expr,
		      struct user_data_found *found)
{
	struct user_data_names loaded = { };
	int err = 0;

	if (!is_called(target->modules[0], expr->library))
		err = user_data_target__load_libraries(target);
	if (err)
		return err;

	found->module = NULL;
	for (unsigned int i = 0; i < target->nr_modules; i++) {
		struct user_data_module *module = target->modules[i];

		if (i && module->file)
			user_data_names__add(&loaded, NULL, basename(module->path));
		if (!is_called(module, expr->library) ||
		    (found->module && module->isolated && !found->module->isolated))
			continue;

		if (found->module)
			return refuse(target, "'%s' can be %s or %s", expr->library,
				      found->module->path, module->path);
		found->module = module;
	}

	if (!found->module)
		return fail(target, USER_DATA_ABSENT, "%s has no library '%s'\nIt has: %s",
			    user_data_target__path(target), expr->library,
			    loaded.len ? loaded.text : "none");

	found->match = user_data_module__match(found->module, expr, true);
	if (!found->match)
		return refuse(target, "cannot open %s", found->module->path);
	if (!found->match->rank)
		return not_found(target, expr, found->module, &found->match->near);

	follow_override(target, expr, found);
	return settle(target, expr, found);
}

static int absent(struct user_data_target *target, const struct user_data_expr *expr,
		  const struct user_data_found *own, const struct survey *s)
{
	struct user_data_names near = own->match->near;

	for (unsigned int i = 1; i < target->nr_modules; i++) {
		struct user_data_module *module = target->modules[i];
		const struct user_data_match *match;

		if (!module->file && module->path[0] == '/')
			return refuse(target, "cannot open %s, to look for '%s' in it",
				      module->path, expr->symbol);

		match = is_system(module) ? NULL : user_data_module__match(module, expr, true);
		if (!match || !match->near.len)
			continue;

		if (!near.len || match->near.distance < near.distance)
			near = match->near;
		else if (match->near.distance == near.distance)
			user_data_names__add(&near, NULL, match->near.text);
	}

	/* What the system's libraries keep to themselves is read only if that is spelled out. */
	if (s->others.len && !near.len)
		near = s->others;
	else if (s->others.len)
		user_data_names__add(&near, NULL, s->others.text);
	return not_found(target, expr, own->module, &near);
}

/*
 * A whole name goes before a part of one, and the main namespace before those of
 * dlmopen(). Reading the DWARF of all libraries, or even fetching it, comes last.
 */
static void survey_all(struct survey *s, struct user_data_target *target,
		       const struct user_data_expr *expr, const struct user_data_found *own)
{
	for (int deep = 0; deep < 2 && !s->nr; deep++) {
		for (int partial = 0; partial < 2 && !s->nr; partial++) {
			if (partial && own->match->rank)
				return;

			survey(s, target, expr, false, partial, deep);
			if (!s->nr)
				survey(s, target, expr, true, partial, deep);
		}
	}
}

int user_data_target__identify(struct user_data_target *target, const struct user_data_expr *expr,
			       struct user_data_found *found)
{
	struct user_data_found own = { .module = target->modules[0] };
	struct survey s = { };
	const char *name;
	int err;

	if (expr->library)
		return in_library(target, expr, found);

	own.match = user_data_module__match(own.module, expr, true);
	if (!own.match)
		return refuse(target, "cannot open %s", own.module->path);

	*found = own;
	if (own.match->rank > USER_DATA_RANK_PART)
		return settle(target, expr, found);

	err = user_data_target__load_libraries(target);
	if (err)
		return err;

	survey_all(&s, target, expr, &own);
	if (!s.nr)
		return own.match->rank ? settle(target, expr, found) :
					 absent(target, expr, &own, &s);

	name = s.first.match->written;
	if (own.match->rank)
		list(is_system(s.first.module) ? &s.rivals : &s.others, target, &own);

	if (s.nr > 1 && s.first.module->isolated)
		return refuse(target, "'%s' is in several namespaces of dlmopen()", name);
	if (s.nr > 1 || (own.match->rank && is_system(s.first.module)))
		return refuse(target,
			      "several variables are called '%s' in %s and its libraries; %s%s",
			      name, own.module->path, "write one of: ", s.rivals.text);

	*found = s.first;
	if (s.others.len)
		note(target, "'%s' is taken to mean %s; there is also %s", name, s.rivals.text,
		     s.others.text);
	else if (is_system(found->module))
		note(target, "'%s' is taken to mean %s", name, s.rivals.text);
	return settle(target, expr, found);
}
