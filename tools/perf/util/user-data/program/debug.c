// SPDX-License-Identifier: GPL-2.0
/*
 * Opening the DWARF of a module, and listing its variables and types in one pass.
 *
 * debuginfo__new() is of no use for this: it prefers whatever is at some paths under
 * /usr/lib/debug, of any build, and takes DWARF that it cannot read for none.
 */
#include <dwarf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <elfutils/libdwelf.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/dso.h"
#include "util/hashmap.h"
#include "util/symbol.h"
#include "user-data/program/debug.h"
#include "user-data/program/module.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD	2
#endif

/* Of scopes and imports, which bad DWARF can nest without end. */
#define MAX_DEPTH	128

#define set_problem(dwarf, ...) scnprintf((dwarf)->problem, sizeof((dwarf)->problem), __VA_ARGS__)

struct indexer {
	struct user_data_dwarf	*dwarf;
	Dwarf			*alt;
	/* The units of that file that have been listed. */
	struct hashmap		imported;
	/* GCC gives a thread-local variable no location on arm64. */
	bool			tls_unplaced;
};

static Elf_Scn *dies_in(struct symsrc *file)
{
	GElf_Shdr shdr;
	Elf_Scn *section = elf_section_by_name(file->elf, &file->ehdr, &shdr, ".debug_info", NULL);

	if (!section)
		section = elf_section_by_name(file->elf, &file->ehdr, &shdr, ".zdebug_info", NULL);
	return section && shdr.sh_type != SHT_NOBITS ? section : NULL;
}

/* Called for a debug file if there is a @dwarf->module, and otherwise for the file of dwz. */
static int find_debuginfo(Dwfl_Module *mod, void **data, const char *name, Dwarf_Addr base,
			  const char *file_name, const char *link, GElf_Word crc, char **found)
{
	struct user_data_dwarf *dwarf = *data;
	struct user_data_file *file = dwarf->module ? dwarf->module->file : NULL;
	char path[64];
	int fd;

	dwarf->module = NULL;
	/* With nothing to check it by, libdw would go by the name alone. */
	if (file && !crc && !dso__has_build_id(file->dso))
		return -1;

	fd = dwfl_standard_find_debuginfo(mod, data, name, base, file_name, link, crc, found);
	if (fd < 0 || !file || file->debug.elf)
		return fd;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (!symsrc__init(&file->debug, file->dso, path, DSO_BINARY_TYPE__BUILDID_DEBUGINFO))
		return fd;

	close(fd);
	zfree(found);
	return -1;
}

static Dwarf *open_dwarf(struct user_data_dwarf *dwarf, struct user_data_module *module)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo		= find_debuginfo,
		.section_address	= dwfl_offline_section_address,
	};
	struct symsrc *file = &module->file->elf;
	Dwfl_Module *mod = NULL;
	Dwarf_Addr bias;
	void **data;
	int fd;

	if (!dies_in(file) && dies_in(user_data_module__debug_file(module)))
		file = &module->file->debug;
	if (!dies_in(file))
		dwarf->module = module;

	/* The name that it was opened by may lead to another file by now, or nowhere. */
	fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
	dwarf->dwfl = dwfl_begin(&callbacks);
	if (fd >= 0 && dwarf->dwfl)
		mod = dwfl_report_elf(dwarf->dwfl, "", file->name, fd, 0, false);
	if (!mod) {
		close(fd);
		return NULL;
	}

	dwfl_report_end(dwarf->dwfl, NULL, NULL);
	dwfl_module_info(mod, &data, NULL, NULL, NULL, NULL, NULL, NULL);
	*data = dwarf;
	return dwfl_module_getdwarf(mod, &bias);
}

/* libdw's last resort for this file is to open it by name, unchecked. */
static bool check_alt(struct user_data_dwarf *dwarf, Dwarf *dbg)
{
	const void *wanted, *id;
	const char *name;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dbg, &name, &wanted);
	Dwarf *alt = size > 0 ? dwarf_getalt(dbg) : NULL;

	if (size <= 0)
		return true;

	if (alt && dwelf_elf_gnu_build_id(dwarf_getelf(alt), &id) == size &&
	    !memcmp(id, wanted, size))
		return true;

	set_problem(dwarf, "dwz has moved part of it to %s, which is %s", name,
		    alt ? "of another build" : "missing");
	return false;
}

static void explain_none(struct user_data_dwarf *dwarf, struct user_data_module *module)
{
	Elf_Scn *section = dies_in(&module->file->elf) ?:
			   dies_in(user_data_module__debug_file(module));
	GElf_Chdr chdr;

	if (section && gelf_getchdr(section, &chdr) && chdr.ch_type == ELFCOMPRESS_ZSTD)
		set_problem(dwarf, "it is compressed with zstd, which this libelf cannot read; %s",
			    "use elfutils 0.189 or later, or objcopy --decompress-debug-sections");
	else if (section)
		set_problem(dwarf, "libdw cannot read it");
}

static void explain_skeleton(struct user_data_dwarf *dwarf, struct user_data_module *module,
			     Dwarf_Die *unit)
{
	char package[PATH_MAX + 8];
	Dwarf_Attribute attr;

	if (!dwarf_attr(unit, DW_AT_dwo_name, &attr) &&
	    !dwarf_attr(unit, DW_AT_GNU_dwo_name, &attr))
		return;

	scnprintf(package, sizeof(package), "%s.dwp", module->source);
	if (access(package, F_OK))
		set_problem(dwarf, "it is split, and %s is missing or of another build",
			    dwarf_formstring(&attr) ?: "a .dwo file");
	else
		set_problem(dwarf, "it is in %s.dwp, which is of another build, or %s",
			    module->path, "needs libdw 0.191 or later; the .dwo files will do too");
}

static void add_entry(struct indexer *x, struct user_data_entries *entries, Dwarf_Die *die,
		      bool in_function)
{
	const char *name = dwarf_diename(die);

	if (!name)
		return;

	if (entries->nr == entries->room) {
		void *all = realloc(entries->all, (2 * entries->nr + 64) * sizeof(*entries->all));

		if (!all) {
			set_problem(x->dwarf, "out of memory");
			return;
		}
		entries->all = all;
		entries->room = 2 * entries->nr + 64;
	}
	entries->all[entries->nr++] = (struct user_data_entry) { *die, name, in_function };
}

/* Told by the first operation, since libdw would keep each location that it parses. */
static bool may_be_static(struct indexer *x, Dwarf_Die *variable)
{
	Dwarf_Attribute attr;
	Dwarf_Block block;

	if (!dwarf_attr(variable, DW_AT_location, &attr))
		return dwarf_hasattr(variable, DW_AT_declaration) ||
		       (x->tls_unplaced && !dwarf_hasattr(variable, DW_AT_abstract_origin));

	if (dwarf_formblock(&attr, &block) || !block.length)
		return false;

	switch (block.data[0]) {
	case DW_OP_addr:
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
	case DW_OP_const4u:
	case DW_OP_const8u:
	case DW_OP_constx:
	case DW_OP_GNU_const_index:
	case DW_OP_piece:
		return true;
	default:
		return false;
	}
}

static void add_children(struct indexer *x, Dwarf_Die *scope, bool in_function, int depth);

/* The file of dwz also has what only the other programs of a package use. */
static void add_import(struct indexer *x, Dwarf_Die *import, int depth)
{
	Dwarf_Attribute attr;
	Dwarf_Die unit;

	if (dwarf_formref_die(dwarf_attr(import, DW_AT_import, &attr), &unit) &&
	    dwarf_cu_getdwarf(unit.cu) == x->alt && !hashmap__add(&x->imported, unit.addr, 1L))
		add_children(x, &unit, false, depth);
}

static void add_children(struct indexer *x, Dwarf_Die *scope, bool in_function, int depth)
{
	Dwarf_Die die;

	if (depth++ == MAX_DEPTH)
		return;

	for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
		switch (dwarf_tag(&die)) {
		case DW_TAG_variable:
			if (!in_function || may_be_static(x, &die))
				add_entry(x, &x->dwarf->variables, &die, in_function);
			break;
		case DW_TAG_structure_type:
		case DW_TAG_class_type:
		case DW_TAG_union_type:
			add_children(x, &die, in_function, depth);
			fallthrough;
		case DW_TAG_enumeration_type:
		case DW_TAG_typedef:
		case DW_TAG_base_type:
			if (!in_function && !dwarf_hasattr(&die, DW_AT_declaration) &&
			    !dwarf_hasattr(&die, DW_AT_signature))
				add_entry(x, &x->dwarf->types, &die, false);
			break;
		case DW_TAG_namespace:
		case DW_TAG_module:
			add_children(x, &die, in_function, depth);
			break;
		case DW_TAG_subprogram:
		case DW_TAG_lexical_block:
			add_children(x, &die, true, depth);
			break;
		case DW_TAG_imported_unit:
			add_import(x, &die, depth);
			break;
		default:
			break;
		}
	}
}

static size_t address_hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool address_equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

/* Returns whether there are any. */
static bool add_units(struct user_data_dwarf *dwarf, struct user_data_module *module, Dwarf *dbg)
{
	struct indexer x = {
		.dwarf		= dwarf,
		.alt		= dwarf_getalt(dbg),
		.tls_unplaced	= module->file->machine == EM_AARCH64,
	};
	Dwarf_Die unit, split;
	Dwarf_CU *cu = NULL;
	bool any = false;
	u8 type;

	hashmap__init(&x.imported, address_hash, address_equal, NULL);
	for (; !dwarf_get_units(dbg, cu, &cu, NULL, &type, &unit, &split); any = true) {
		if (type != DW_UT_skeleton)
			add_children(&x, &unit, false, 0);
		else if (split.addr)
			add_children(&x, &split, false, 0);
		else
			explain_skeleton(dwarf, module, &unit);
	}
	hashmap__clear(&x.imported);
	return any;
}

struct user_data_dwarf *user_data_module__dwarf(struct user_data_module *module)
{
	struct user_data_dwarf *dwarf;
	Dwarf *dbg;

	if (!user_data_module__elf(module))
		return NULL;
	if (module->file->dwarf)
		return module->file->dwarf;

	dwarf = zalloc(sizeof(*dwarf));
	if (!dwarf)
		return NULL;

	dbg = open_dwarf(dwarf, module);
	dwarf->module = NULL;
	if (!dbg || (check_alt(dwarf, dbg) && !add_units(dwarf, module, dbg)))
		explain_none(dwarf, module);

	module->file->dwarf = dwarf;
	return dwarf;
}

void user_data_dwarf__delete(struct user_data_dwarf *dwarf)
{
	if (!dwarf)
		return;

	dwfl_end(dwarf->dwfl);
	free(dwarf->variables.all);
	free(dwarf->types.all);
	free(dwarf);
}
