// SPDX-License-Identifier: GPL-2.0
/* Which of the modules of a program a name belongs to. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "user-data/program/find.h"
#include "user-data/program/link.h"

#define fail user_data_target__fail
#define refuse user_data_target__refuse

static int ambiguous(struct user_data_target *target, const char *name, const char *where)
{
	return refuse(target, "several static variables are called '%s' in %s; %s",
		      name, where, "rename one, or use @SYMBOL+OFFSET from a neighbour");
}

static int not_found(struct user_data_target *target, const char *name)
{
	struct user_data_module *exe = target->modules[0];
	const char *stripped = "";

	for (unsigned int i = 1; i < target->nr_modules; i++) {
		if (!target->modules[i]->file && target->modules[i]->path[0] == '/')
			return refuse(target, "cannot open %s, to look for '%s' in it",
				      target->modules[i]->path, name);
	}

	/* It was looked in just now if it is new; no file is opened again only for a hint. */
	if (exe->file->dso && !exe->file->elf.symtab && !user_data_module__debug_file(exe)->symtab)
		stripped = "\nIt is stripped: install its debug symbols, or use a build with them.";

	return fail(target, USER_DATA_ABSENT, "no symbol '%s' in %s%s%s\n%s", name, exe->path,
		    user_data_target__is_static(target) ? "" : " or its libraries", stripped,
		    "If it only starts the program, name that with --user-data-exe.");
}

/* In the one library that has it, among those from dlmopen() or among the others. */
static int find_unique(struct user_data_target *target, const char *name, bool isolated,
		       struct user_data_symbol *symbol)
{
	bool found = false;

	for (unsigned int i = 1; i < target->nr_modules; i++) {
		struct user_data_module *module = target->modules[i];
		struct user_data_symbol candidate;
		int err;

		if (module->isolated != isolated)
			continue;

		err = user_data_module__find(module, name, &candidate);
		if (err == -ENOENT)
			continue;
		if (!err && found && isolated)
			return refuse(target, "'%s' is in several namespaces of dlmopen()", name);
		if (err || found)
			return ambiguous(target, name, err ? module->path : "the libraries");

		*symbol = candidate;
		found = true;
	}
	return found ? 0 : USER_DATA_ABSENT;
}

/*
 * The program's own variables come first, then what libraries export, in the
 * order in which the dynamic linker binds it, then what they keep to themselves,
 * and last what is in other namespaces.
 */
int user_data_target__find(struct user_data_target *target, const char *name,
			   struct user_data_symbol *symbol)
{
	int err = user_data_module__find(target->modules[0], name, symbol);

	if (err != -ENOENT)
		return err ? ambiguous(target, name, user_data_target__path(target)) : 0;

	err = user_data_target__load_libraries(target);
	if (err)
		return err;

	for (unsigned int i = 1; i < target->nr_modules && !target->modules[i]->isolated; i++) {
		if (!user_data_module__find_exported(target->modules[i], name, symbol))
			return 0;
	}

	err = find_unique(target, name, false, symbol);
	if (err == USER_DATA_ABSENT)
		err = find_unique(target, name, true, symbol);
	return err == USER_DATA_ABSENT ? not_found(target, name) : err;
}

int user_data_target__address(struct user_data_target *target,
			      const struct user_data_symbol *symbol, u64 *addr)
{
	struct user_data_module *module = symbol->module;
	int err = 0;

	if (module == target->modules[0] && !target->linker)
		err = user_data_target__exe_bias(target, &module->bias);

	*addr = module->bias + symbol->value;
	return err;
}

int user_data_target__find_address(struct user_data_target *target, const char *name, u64 *addr,
				   struct user_data_symbol *symbol)
{
	return user_data_target__find(target, name, symbol) ?:
	       user_data_target__address(target, symbol, addr);
}

/* A descriptor is either a size, or three words of which the last is an offset. */
int user_data_target__thread_db(struct user_data_target *target, const char *name, u32 *value)
{
	struct user_data_symbol symbol;
	char full[128];

	snprintf(full, sizeof(full), "_thread_db_%s", name);
	for (unsigned int i = 0; i < target->nr_modules; i++) {
		struct user_data_module *module = target->modules[i];

		/* Before glibc 2.34 they were in libpthread. */
		if (i && !strstr(module->path, "/libc.") && !strstr(module->path, "/libc-") &&
		    !strstr(module->path, "/libpthread"))
			continue;

		if (!user_data_module__find(module, full, &symbol) &&
		    symbol.size >= sizeof(*value) &&
		    !user_data_module__read(module, symbol.value + symbol.size - sizeof(*value),
					    value, sizeof(*value)))
			return 0;
	}

	return refuse(target, "the C library of %s does not describe its threads (no %s)",
		      user_data_target__path(target), full);
}

bool user_data_target__may_spawn(struct user_data_target *target)
{
	for (unsigned int i = 0; i < target->nr_modules; i++) {
		if (target->modules[i]->file && target->modules[i]->file->spawns)
			return true;
	}
	return false;
}

bool user_data_target__may_load(struct user_data_target *target)
{
	for (unsigned int i = 0; i < target->nr_modules; i++) {
		if (target->modules[i]->file && target->modules[i]->file->loads)
			return true;
	}
	return false;
}

/* To execute itself again with more libraries, a program has to spell this out. */
bool user_data_target__may_preload(struct user_data_target *target)
{
	static const char variable[] = "LD_PRELOAD";
	struct user_data_module *exe = target->modules[0];
	const char *contents = NULL;
	size_t size;

	if (exe->file->spawns && user_data_module__elf(exe))
		contents = elf_rawfile(exe->file->elf.elf, &size);
	return contents && memmem(contents, size, variable, strlen(variable));
}
