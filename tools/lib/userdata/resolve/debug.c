// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file opens the DWARF of an ELF file, and lists its variables and types in one pass. */
#include <dwarf.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>
#include <bpf/hashmap.h>
#include <elfutils/libdwelf.h>

#include "resolve/debug.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD	2
#endif

/* Bad DWARF can nest scopes and imports without end. */
#define MAX_DEPTH	128

#define debug_info__explain(dwarf, ...) \
	scnprintf((dwarf)->problem, sizeof((dwarf)->problem), __VA_ARGS__)

struct indexer {
	struct debug_info	*dwarf;
	struct open_elf		*file, *debug;
	const char		*name;
	/* These are the file of dwz, and the units in it that have been listed. */
	Dwarf			*alt;
	struct hashmap		imported;
	/* GCC gives a thread-local variable no location on arm64. */
	bool			tls_unplaced;
};

static Elf_Scn *dies_in(const struct open_elf *file)
{
	GElf_Shdr shdr;
	Elf_Scn *section = open_elf__section(file, ".debug_info", &shdr) ?:
			   open_elf__section(file, ".zdebug_info", &shdr);

	return section && shdr.sh_type != SHT_NOBITS ? section : NULL;
}

bool debug_info__is_in(const struct open_elf *file)
{
	return dies_in(file);
}

/* libdw calls this for a debug file if *@data is set, and otherwise for the file of dwz. */
static int find_debuginfo(Dwfl_Module *mod, void **data, const char *name, Dwarf_Addr base,
			  const char *file_name, const char *link, GElf_Word crc, char **found)
{
	struct indexer *x = *data;
	char path[64];
	int fd;

	/* With nothing to check a debug file by, libdw would go by its name alone. */
	*data = NULL;
	if (x && !crc && !*open_elf__build_id(x->file).hex)
		return -1;

	fd = dwfl_standard_find_debuginfo(mod, data, name, base, file_name, link, crc, found);
	if (fd < 0 || !x || x->debug->elf)
		return fd;

	scnprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (!open_elf__init_debug(x->debug, path, x->file))
		return fd;

	close(fd);
	zfree(found);
	return -1;
}

static Dwarf *open_dwarf(struct indexer *x)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo		= find_debuginfo,
		.section_address	= dwfl_offline_section_address,
	};
	struct open_elf *file = !dies_in(x->file) && dies_in(x->debug) ? x->debug : x->file;
	struct debug_info *dwarf = x->dwarf;
	Dwfl_Module *mod = NULL;
	Dwarf_Addr bias;
	void **data;
	int fd;

	/* The name that it was opened by may lead to another file by now, or nowhere. */
	fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
	dwarf->dwfl = dwfl_begin(&callbacks);
	if (fd >= 0 && dwarf->dwfl)
		mod = dwfl_report_elf(dwarf->dwfl, "", file->path, fd, 0, false);
	if (!mod) {
		close(fd);
		return NULL;
	}

	dwfl_report_end(dwarf->dwfl, NULL, NULL);
	dwfl_module_info(mod, &data, NULL, NULL, NULL, NULL, NULL, NULL);
	*data = dies_in(file) ? NULL : x;
	return dwfl_module_getdwarf(mod, &bias);
}

/* libdw's last resort for the file of dwz is to open it by its name, without any check. */
static bool check_alt(struct debug_info *dwarf, Dwarf *dbg)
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

	debug_info__explain(dwarf, "dwz has moved part of it to %s, which is %s", name,
			    alt ? "of another build" : "missing");
	return false;
}

static void explain_none(struct debug_info *dwarf, Elf_Scn *section)
{
	GElf_Chdr chdr;

	if (section && gelf_getchdr(section, &chdr) && chdr.ch_type == ELFCOMPRESS_ZSTD)
		debug_info__explain(dwarf,
				    "it is compressed with zstd, which this libelf cannot read; %s",
				    "use elfutils 0.189 or later, or objcopy --decompress-debug-sections");
	else if (section)
		debug_info__explain(dwarf, "libdw cannot read it");
}

static void explain_skeleton(struct indexer *x, Dwarf_Die *unit)
{
	char package[PATH_MAX + 8];
	Dwarf_Attribute attr;

	if (!dwarf_attr(unit, DW_AT_dwo_name, &attr) &&
	    !dwarf_attr(unit, DW_AT_GNU_dwo_name, &attr))
		return;

	scnprintf(package, sizeof(package), "%s.dwp", x->file->path);
	if (access(package, F_OK))
		debug_info__explain(x->dwarf, "it is split, and %s is missing or of another build",
				    dwarf_formstring(&attr) ?: "a .dwo file");
	else
		debug_info__explain(x->dwarf, "it is in %s.dwp, which is of another build, or %s",
				    x->name,
				    "needs libdw 0.191 or later; the .dwo files will do too");
}

static void add_entry(struct indexer *x, struct dwarf_entries *entries, Dwarf_Die *die,
		      bool in_function)
{
	const char *name = dwarf_diename(die);

	if (!name)
		return;

	if (entries->nr == entries->room) {
		void *all = realloc(entries->all, (2 * entries->nr + 64) * sizeof(*entries->all));

		if (!all) {
			debug_info__explain(x->dwarf, "out of memory");
			return;
		}
		entries->all = all;
		entries->room = 2 * entries->nr + 64;
	}
	entries->all[entries->nr++] = (struct dwarf_entry) { *die, name, in_function };
}

/* This goes by the first operation, since libdw would keep each location that it parses. */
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

/* Returns whether @dbg has any units. */
static bool add_units(struct indexer *x, Dwarf *dbg)
{
	Dwarf_Die unit, split;
	Dwarf_CU *cu = NULL;
	bool any = false;
	GElf_Ehdr ehdr;
	u8 type;

	x->alt = dwarf_getalt(dbg);
	x->tls_unplaced = gelf_getehdr(x->file->elf, &ehdr) && ehdr.e_machine == EM_AARCH64;
	hashmap__init(&x->imported, address_hash, address_equal, NULL);
	for (; !dwarf_get_units(dbg, cu, &cu, NULL, &type, &unit, &split); any = true) {
		if (type != DW_UT_skeleton)
			add_children(x, &unit, false, 0);
		else if (split.addr)
			add_children(x, &split, false, 0);
		else
			explain_skeleton(x, &unit);
	}
	hashmap__clear(&x->imported);
	return any;
}

struct debug_info *debug_info__new(struct open_elf *file, struct open_elf *debug, const char *name)
{
	struct indexer x = { zalloc(sizeof(*x.dwarf)), .file = file, .debug = debug, .name = name };
	Dwarf *dbg = x.dwarf ? open_dwarf(&x) : NULL;

	if (x.dwarf && (!dbg || (check_alt(x.dwarf, dbg) && !add_units(&x, dbg))))
		explain_none(x.dwarf, dies_in(file) ?: dies_in(debug));
	return x.dwarf;
}

void debug_info__delete(struct debug_info *dwarf)
{
	if (!dwarf)
		return;

	dwfl_end(dwarf->dwfl);
	free(dwarf->variables.all);
	free(dwarf->types.all);
	free(dwarf);
}
