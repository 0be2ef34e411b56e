// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file decides which module's variable a name means. The dynamic linker takes the first
 * variable that is exported, and so do the presets, whose names are an ABI. A user may mean any
 * of them, so a name that could mean several is refused, with a way to write each.
 */
#include <limits.h>

#include "resolve/debug.h"
#include "resolve/find.h"
#include "resolve/link.h"
#include "resolve/lookup.h"
#include "resolve/match.h"

/**
 * struct survey - what some libraries have for a name
 * @first: the first variable that the name can mean
 * @nr: how many different variables it can mean
 * @rivals: how to name each of those variables
 * @others: how to name the namesakes that are passed over
 */
struct survey {
	struct found		first;
	unsigned int		nr;
	struct near_names	rivals, others;
};

/* Nearly every process has these libraries, and they have a variable of many a short name. */
static bool is_system(const struct module *module)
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
static bool is_called(const struct module *module, const char *name)
{
	char path[PATH_MAX];

	scnprintf(path, sizeof(path), "%s", module->path);
	while (!path__ends_with(path, name)) {
		char *end = strrchr(path, '/') ?: path;

		end = strrchr(end, ' ') ?: strrchr(end, '.');
		if (!end)
			return false;
		*end = '\0';
	}
	return true;
}

static void list(struct near_names *names, struct program *program, const struct found *found)
{
	const char *name = basename(found->module->path);
	char scope[PATH_MAX];

	for (unsigned int i = 0; i < program->nr_modules; i++) {
		if (program->modules[i] != found->module && is_called(program->modules[i], name))
			name = found->module->path;
	}

	scnprintf(scope, sizeof(scope), strstr(name, ".so") && !strchr(name, ' ') ? "%s" : "'%s'",
		  name);
	near_names__add(names, found->module == program->modules[0] ? NULL : scope,
			found->match->name);
}

/* Does the dynamic linker make @later use the variable of @earlier in place of its own? */
static bool overrides(const struct found *earlier, const struct found *later)
{
	const struct variable *a = &earlier->match->best, *b = &later->match->best;

	if (!a->exported || !b->exported || strcmp(a->raw, b->raw) ||
	    earlier->module->isolated || later->module->isolated ||
	    GELF_ST_VISIBILITY(b->sym.st_other) != STV_DEFAULT ||
	    !open_elf__relocates(&later->module->file->elf, &b->sym))
		return false;

	if (GELF_ST_BIND(a->sym.st_info) == STB_GNU_UNIQUE &&
	    GELF_ST_BIND(b->sym.st_info) == STB_GNU_UNIQUE)
		return true;

	/* What dlopen() loads is usually private. Two libraries differ in their versions. */
	return !earlier->module->late &&
	       (!a->versioned || !b->versioned || earlier->module->file->dt_debug);
}

static void survey(struct survey *s, struct program *program,
		   const struct expression *expr, bool isolated, bool partial, bool deep)
{
	for (unsigned int i = 1; i < program->nr_modules; i++) {
		struct found found = { .module = program->modules[i] };
		bool system = is_system(found.module);

		if (found.module->isolated == isolated)
			found.match = module__match(found.module, expr, deep && !system);
		if (!found.match || !found.match->rank ||
		    (partial ? found.match->rank > RANK_PART :
			       found.match->rank == RANK_PART))
			continue;

		if ((system && found.match->rank != RANK_EXPORTED) ||
		    (s->nr && overrides(&s->first, &found))) {
			list(&s->others, program, &found);
			continue;
		}

		if (!s->nr++)
			s->first = found;
		list(&s->rivals, program, &found);
	}
}

static int settle(struct program *program, const struct expression *expr, const struct found *found)
{
	const struct name_match *match = found->match;

	if (match->nr > 1)
		return program__refuse(program,
				       "several %svariables are called '%s' in %s; write one of: %s",
				       match->rank == RANK_STATIC ? "static " : "", match->written,
				       found->module->path, match->choices.text);

	if (match->rank == RANK_PART)
		program__note(program, "'%s' is taken to mean %s", match->written, match->name);
	else if (match->others.len && !expr->file)
		program__note(program, "'%s' is taken to mean %s, and not %s", match->written,
			      match->choices.text, match->others.text);
	return 0;
}

static int not_found(struct program *program, const struct expression *expr,
		     struct module *module, const struct near_names *near)
{
	bool alone = expr->library || program__is_static(program);
	struct open_elf *file = module__symtab(module);
	const char *problem = debug_info__problem(module->file->dwarf);
	unsigned int dots = 0;
	char name[512];

	while (dots < expr->nr_steps && expr->steps[dots].kind == STEP_DOT)
		dots++;
	expression__dotted_name(expr, dots, name, sizeof(name));

	program__lacks(program, "no symbol '%s%s%s' in %s%s", expr->file ?: "",
		       expr->file ? "::" : "", name, module->path,
		       alone ? "" : " or its libraries");
	if (near->len || expr->library)
		program->error.hint = USERDATA_HINT_NONE;

	near_names__offer(near, &program->error);
	if (file && !file->symtab)
		program__ask_for_debug(program, module, STRIPPED);
	else if (problem)
		error__add_line(&program->error, "Its DWARF cannot be read: %s.", problem);
	return USERDATA_ERR_ABSENT;
}

/* The code of the library that the user has named may be using the variable of another module. */
static void follow_override(struct program *program, const struct expression *expr,
			    struct found *found)
{
	for (unsigned int i = 0; program->modules[i] != found->module; i++) {
		struct found earlier = {
			program->modules[i],
			module__match(program->modules[i], expr, false),
		};

		if (earlier.match && earlier.match->rank && overrides(&earlier, found)) {
			program__note(program, "%s uses the '%s' of %s, so that is read",
				      expr->library, found->match->written, earlier.module->path);
			*found = earlier;
			return;
		}
	}
}

static int in_library(struct program *program, const struct expression *expr, struct found *found)
{
	struct near_names loaded = { };
	int err = 0;

	if (!is_called(program->modules[0], expr->library))
		err = program__load_libraries(program);
	if (err)
		return err;

	found->module = NULL;
	for (unsigned int i = 0; i < program->nr_modules; i++) {
		struct module *module = program->modules[i];

		if (i && module->file)
			near_names__add(&loaded, NULL, basename(module->path));
		if (!is_called(module, expr->library) ||
		    (found->module && module->isolated && !found->module->isolated))
			continue;

		if (found->module)
			return program__refuse(program, "'%s' can be %s or %s", expr->library,
					       found->module->path, module->path);
		found->module = module;
	}

	if (!found->module)
		return program__fail(program, USERDATA_ERR_ABSENT,
				     "%s has no library '%s'\nIt has: %s", program__path(program),
				     expr->library, loaded.len ? loaded.text : "none");

	found->match = module__match(found->module, expr, true);
	if (!found->match)
		return program__refuse(program, "cannot open %s", found->module->path);
	if (!found->match->rank)
		return not_found(program, expr, found->module, &found->match->near);

	follow_override(program, expr, found);
	return settle(program, expr, found);
}

static int absent(struct program *program, const struct expression *expr,
		  const struct found *own, const struct survey *s)
{
	struct near_names near = own->match->near;

	for (unsigned int i = 1; i < program->nr_modules; i++) {
		struct module *module = program->modules[i];
		const struct name_match *match;

		match = is_system(module) ? NULL : module__match(module, expr, true);
		if (!match || !match->near.len)
			continue;

		if (!near.len || match->near.distance < near.distance)
			near = match->near;
		else if (match->near.distance == near.distance)
			near_names__add(&near, NULL, match->near.text);
	}

	/* A private variable of a system library is read only if the user names that library. */
	if (s->others.len && !near.len)
		near = s->others;
	else if (s->others.len)
		near_names__add(&near, NULL, s->others.text);
	return not_found(program, expr, own->module, &near);
}

/*
 * A whole name goes before a part of one, and the main namespace before those of
 * dlmopen(). Reading the DWARF of all libraries, or even fetching it, comes last.
 */
static void survey_all(struct survey *s, struct program *program,
		       const struct expression *expr, const struct found *own)
{
	for (int deep = 0; deep < 2 && !s->nr; deep++) {
		for (int partial = 0; partial < 2 && !s->nr; partial++) {
			if (partial && own->match->rank)
				return;

			survey(s, program, expr, false, partial, deep);
			if (!s->nr)
				survey(s, program, expr, true, partial, deep);
		}
	}
}

int program__identify(struct program *program, const struct expression *expr, struct found *found)
{
	struct found own = { .module = program->modules[0] };
	struct survey s = { };
	const char *name;
	int err;

	if (expr->library)
		return in_library(program, expr, found);

	own.match = module__match(own.module, expr, true);
	if (!own.match)
		return program__refuse(program, "cannot open %s", own.module->path);

	*found = own;
	if (own.match->rank > RANK_PART)
		return settle(program, expr, found);

	err = program__load_libraries(program);
	if (err)
		return err;

	survey_all(&s, program, expr, &own);
	if (!s.nr)
		return own.match->rank ? settle(program, expr, found) :
		       program__check_libraries(program, expr->symbol) ?:
		       absent(program, expr, &own, &s);

	name = s.first.match->written;
	if (own.match->rank)
		list(is_system(s.first.module) ? &s.rivals : &s.others, program, &own);

	if (s.nr > 1 && s.first.module->isolated)
		return program__refuse(program, "'%s' is in several namespaces of dlmopen()", name);
	if (s.nr > 1 || (own.match->rank && is_system(s.first.module)))
		return program__refuse(program,
				       "several variables are called '%s' in %s and its libraries; write one of: %s",
				       name, own.module->path, s.rivals.text);

	*found = s.first;
	if (s.others.len)
		program__note(program, "'%s' is taken to mean %s; there is also %s", name,
			      s.rivals.text, s.others.text);
	else if (is_system(found->module))
		program__note(program, "'%s' is taken to mean %s", name, s.rivals.text);
	return settle(program, expr, found);
}
