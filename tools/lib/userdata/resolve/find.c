// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file finds a symbol by its exact name among the modules of a program, as presets do. */
#include "resolve/find.h"
#include "resolve/link.h"

static int ambiguous(struct program *program, const char *name, const char *where)
{
	return program__refuse(program,
			       "several static variables are called '%s' in %s; rename one, or use @SYMBOL+OFFSET from a neighbour",
			       name, where);
}

int program__check_libraries(struct program *program, const char *name)
{
	for (unsigned int i = 1; i < program->nr_modules; i++) {
		if (!program->modules[i]->file && program->modules[i]->path[0] == '/')
			return program__refuse(program, "cannot open %s, to look for '%s' in it",
					       program->modules[i]->path, name);
	}
	return 0;
}

int program__ask_for_debug(struct program *program, struct module *module, const char *lead)
{
	struct build_id_text id = open_elf__build_id(module__elf(module) ?: &module->file->elf);
	const char *stale = "; those that are there are of another build";
	char which[256] = "";

	if (*id.hex) {
		program->error.hint |= USERDATA_HINT_DEBUGINFOD;
		scnprintf(which, sizeof(which), " (build id %s%s)", id.hex,
			  module->file->debug_stale ? stale : "");
	}
	return error__add_line(&program->error,
			       "%s install its debug symbols%s, or build it with -g.", lead, which);
}

static int not_found(struct program *program, const char *name)
{
	struct module *exe = program->modules[0];

	program__lacks(program, "no symbol '%s' in %s%s", name, exe->path,
		       program__is_static(program) ? "" : " or its libraries");

	/* A new file is still open, and no other is opened again only for the sake of advice. */
	if (exe->file->elf.elf && !module__symtab(exe)->symtab)
		program__ask_for_debug(program, exe, STRIPPED);
	return USERDATA_ERR_ABSENT;
}

/* Find @name in the one library that has it, among those from dlmopen() or among the others. */
static int find_unique(struct program *program, const char *name, bool isolated,
		       struct elf_symbol *symbol)
{
	bool found = false;

	for (unsigned int i = 1; i < program->nr_modules; i++) {
		struct module *module = program->modules[i];
		struct elf_symbol candidate;
		int err;

		if (module->isolated != isolated)
			continue;

		err = module__find(module, name, &candidate);
		if (err == -ENOENT)
			continue;
		if (!err && found && isolated)
			return program__refuse(program,
					       "'%s' is in several namespaces of dlmopen()", name);
		if (err || found)
			return ambiguous(program, name, err ? module->path : "the libraries");

		*symbol = candidate;
		found = true;
	}
	return found ? 0 : USERDATA_ERR_ABSENT;
}

/*
 * The program's own variables come first, then what libraries export, in the
 * order in which the dynamic linker binds it, then what they keep to themselves,
 * and last what is in other namespaces.
 */
int program__find(struct program *program, const char *name, struct elf_symbol *symbol)
{
	int err = module__find(program->modules[0], name, symbol);

	if (err != -ENOENT)
		return err ? ambiguous(program, name, program__path(program)) : 0;

	err = program__load_libraries(program);
	if (err)
		return err;

	for (unsigned int i = 1; i < program->nr_modules && !program->modules[i]->isolated; i++) {
		if (!module__find_exported(program->modules[i], name, symbol))
			return 0;
	}

	err = find_unique(program, name, false, symbol);
	if (err == USERDATA_ERR_ABSENT)
		err = find_unique(program, name, true, symbol);
	if (err == USERDATA_ERR_ABSENT)
		err = program__check_libraries(program, name) ?: not_found(program, name);
	return err;
}

int program__address(struct program *program, const struct elf_symbol *symbol, u64 *addr)
{
	struct module *module = symbol->module;
	int err = 0;

	if (module == program->modules[0] && !program->linker)
		err = program__exe_bias(program, &module->bias);

	*addr = module->bias + symbol->value;
	return err;
}

int program__find_address(struct program *program, const char *name, u64 *addr,
			  struct elf_symbol *symbol)
{
	return program__find(program, name, symbol) ?: program__address(program, symbol, addr);
}

/* A descriptor is either a size, or three words of which the last is an offset. */
int program__thread_db(struct program *program, const char *name, u32 *value)
{
	struct elf_symbol symbol;
	char full[128];

	scnprintf(full, sizeof(full), "_thread_db_%s", name);
	for (unsigned int i = 0; i < program->nr_modules; i++) {
		struct module *module = program->modules[i];

		/* Before glibc 2.34 they were in libpthread. */
		if (i && !strstr(module->path, "/libc.") && !strstr(module->path, "/libc-") &&
		    !strstr(module->path, "/libpthread"))
			continue;

		if (!module__find(module, full, &symbol) &&
		    symbol.size >= sizeof(*value) &&
		    !module__read(module, symbol.value + symbol.size - sizeof(*value),
				  value, sizeof(*value)))
			return 0;
	}

	return program__refuse(program, "the C library of %s does not describe its threads (no %s)",
			       program__path(program), full);
}

bool program__may_spawn(struct program *program)
{
	for (unsigned int i = 0; i < program->nr_modules; i++) {
		if (program->modules[i]->file && program->modules[i]->file->spawns)
			return true;
	}
	return false;
}

bool program__may_load(struct program *program)
{
	for (unsigned int i = 0; i < program->nr_modules; i++) {
		if (program->modules[i]->file && program->modules[i]->file->loads)
			return true;
	}
	return false;
}

/* A program that executes itself again with more libraries has this text in its file. */
bool program__may_preload(struct program *program)
{
	struct module *exe = program->modules[0];

	return exe->file->spawns && module__elf(exe) &&
	       elf_file__search(exe->file, 0, exe->inode.size, "LD_PRELOAD", NULL, NULL);
}
