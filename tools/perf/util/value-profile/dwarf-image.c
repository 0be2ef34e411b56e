// SPDX-License-Identifier: GPL-2.0
/*
 * Opening the DWARF of a DSO, and finding the function, the call frame information and the
 * code at an address.
 */
#include "value-profile/dwarf-image.h"

#include <stdlib.h>
#include <string.h>
#include <dwarf-regs.h>
#include <elfutils/libdwelf.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/build-id.h"
#include "util/debuginfo.h"
#include "util/dso.h"
#include "util/namespaces.h"
#include "util/path.h"
#include "util/perf_regs.h"
#include "util/symbol.h"

struct dwarf_range {
	u64 start, end;
	struct dwarf_function func;
	/* In the range of a compile unit, this gets its functions when one is first needed. */
	struct dwarf_range_table funcs;
};

static int table__add(struct dwarf_range_table *table, Dwarf_Die *owner,
		      const struct dwarf_function *func, u64 from, u64 to)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t pos = 0;

	while ((pos = dwarf_ranges(owner, pos, &base, &start, &end)) > 0) {
		/* The linker leaves code that it discards at address 0. */
		if (!start || start >= end || end <= from || start >= to)
			continue;

		if (table->nr == table->alloc) {
			size_t alloc = table->alloc * 2 + 1;
			void *ranges = reallocarray(table->ranges, alloc, sizeof(*table->ranges));

			if (!ranges)
				return -ENOMEM;
			table->ranges = ranges;
			table->alloc = alloc;
		}
		table->ranges[table->nr++] = (struct dwarf_range){ start, end, *func, {} };
	}
	return 0;
}

static int range__cmp(const void *va, const void *vb)
{
	const struct dwarf_range *a = va, *b = vb;

	return (a->start > b->start) - (a->start < b->start);
}

static int range__cmp_pc(const void *vpc, const void *vrange)
{
	const struct dwarf_range *range = vrange;
	const u64 *pc = vpc;

	return (*pc >= range->end) - (*pc < range->start);
}

static void table__finish(struct dwarf_range_table *table)
{
	if (table->nr)
		qsort(table->ranges, table->nr, sizeof(*table->ranges), range__cmp);
	table->filled = true;
}

static struct dwarf_range *table__find(struct dwarf_range_table *table, u64 pc)
{
	if (!table->nr)
		return NULL;
	return bsearch(&pc, table->ranges, table->nr, sizeof(*table->ranges), range__cmp_pc);
}

static void table__exit(struct dwarf_range_table *table)
{
	for (size_t i = 0; i < table->nr; i++) {
		table__exit(&table->ranges[i].funcs);
		free(table->ranges[i].func.priv);
	}
	free(table->ranges);
}

/* dwarf_addrdie() needs .debug_aranges, which clang does not emit. */
static void index_units(struct dwarf_image *image)
{
	struct dwarf_function unit = {};
	Dwarf_CU *cu = NULL;
	u8 type;

	while (!dwarf_get_units(image->dinfo->dbg, cu, &cu, NULL, &type, &unit.unit, &unit.die)) {
		/* For a skeleton, libdw has put the split unit there, if it found it. */
		if (type != DW_UT_skeleton || !unit.die.addr)
			unit.die = unit.unit;
		if (table__add(&image->units, &unit.unit, &unit, 0, UINT64_MAX))
			break;
	}
	table__finish(&image->units);
}

static int index_function(Dwarf_Die *die, void *arg)
{
	struct dwarf_range *unit = arg;
	struct dwarf_function func = { .die = *die, .unit = unit->func.unit };

	if (table__add(&unit->funcs, die, &func, unit->start, unit->end))
		return DWARF_CB_ABORT;
	return DWARF_CB_OK;
}

struct dwarf_function *dwarf_image__function(struct dwarf_image *image, u64 pc)
{
	struct dwarf_range *range = table__find(&image->units, pc);

	if (!range)
		return NULL;
	if (!range->funcs.filled) {
		dwarf_getfuncs(&range->func.die, index_function, range, 0);
		table__finish(&range->funcs);
	}
	range = table__find(&range->funcs, pc);
	return range ? &range->func : NULL;
}

Dwarf_Frame *dwarf_image__frame(struct dwarf_image *image, u64 pc)
{
	Dwarf_Frame *frame;

	if (!dwarf_cfi_addrframe(image->eh_frame, pc, &frame) ||
	    !dwarf_cfi_addrframe(dwarf_getcfi(image->dinfo->dbg), pc, &frame))
		return frame;
	return NULL;
}

const u8 *dwarf_image__code(struct dwarf_image *image, u64 pc, size_t *size)
{
	Elf_Scn *scn = NULL;

	while ((scn = elf_nextscn(image->code.elf, scn))) {
		Elf_Data *data;
		GElf_Shdr shdr;

		if (!gelf_getshdr(scn, &shdr) || !(shdr.sh_flags & SHF_EXECINSTR))
			continue;
		data = elf_getdata(scn, NULL);
		if (data && data->d_buf && pc - shdr.sh_addr < data->d_size) {
			*size = data->d_size - (pc - shdr.sh_addr);
			return data->d_buf + (pc - shdr.sh_addr);
		}
	}
	return NULL;
}

static bool is_recorded_build(struct dso *dso, Elf *elf)
{
	const struct build_id *bid = dso__bid(dso);
	const void *id;
	ssize_t size;

	if (!dso__has_build_id(dso))
		return true;
	/* perf.data pads a short id and cuts a long one. */
	size = dwelf_elf_gnu_build_id(elf, &id);
	return size > 0 && !memcmp(id, bid->data, min_t(size_t, size, bid->size));
}

static bool open_dwarf(struct dwarf_image *image, struct dso *dso, const char *path)
{
	/* debuginfo__new() puts the prefix back. */
	if (strstarts(path, symbol_conf.symfs))
		path += strlen(symbol_conf.symfs);

	image->dinfo = debuginfo__new(path);
	if (image->dinfo && !is_recorded_build(dso, dwarf_getelf(image->dinfo->dbg))) {
		debuginfo__delete(image->dinfo);
		image->dinfo = NULL;
	}
	return image->dinfo;
}

/* symsrc__init() refuses a file with another build id. */
static bool open_code(struct dwarf_image *image, struct dso *dso, const char *path)
{
	if (!is_regular_file(path) ||
	    symsrc__init(&image->code, dso, path, DSO_BINARY_TYPE__SYSTEM_PATH_DSO))
		return false;

	image->eh_frame = dwarf_getcfi_elf(image->code.elf);
	return true;
}

static void open_files(struct dwarf_image *image, struct dso *dso)
{
	const char *symsrc = dso__symsrc_filename(dso);
	char path[PATH_MAX];

	/* Try the file of the symbols first, since perf has looked in the usual places for it. */
	if (!(symsrc && open_dwarf(image, dso, symsrc)) &&
	    !(dso__long_name(dso)[0] == '/' && open_dwarf(image, dso, dso__long_name(dso))))
		return;

	symbol__join_symfs(path, dso__long_name(dso));
	if (!open_code(image, dso, path) && dso__build_id_filename(dso, path, sizeof(path), false))
		open_code(image, dso, path);
}

static int dwarf_regno(int perf_id, u16 e_machine)
{
	return get_dwarf_regnum_for_perf_regnum(perf_id, e_machine, /*flags=*/0,
						/*only_libdw_supported=*/false);
}

/* Fill in the zeroed @map by inverting perf's own table of DWARF's register numbers. */
static void reg_map__init(struct reg_map *map, u16 e_machine)
{
	if (e_machine == EM_X86_64 || e_machine == EM_386) {
		map->ip = __perf_reg_ip_x86();
		map->sp = __perf_reg_sp_x86();
	} else if (e_machine == EM_AARCH64) {
		map->ip = __perf_reg_ip_arm64();
		map->sp = __perf_reg_sp_arm64();
	} else {
		return;
	}

	/* On each of these machines, the instruction pointer follows the general registers. */
	map->nr = dwarf_regno(map->ip, e_machine) + 1;
	map->dwarf_sp = dwarf_regno(map->sp, e_machine);

	for (int id = 0; id < REG_MAP_SIZE; id++) {
		int regno = dwarf_regno(id, e_machine);

		if (regno >= 0 && regno < (int)map->nr)
			map->perf_id[regno] = id;
	}
}

struct dwarf_image *dwarf_image__new(struct dso *dso)
{
	struct dwarf_image *image = zalloc(sizeof(*image));
	struct nscookie nsc;
	GElf_Ehdr ehdr;

	if (!image)
		return NULL;

	nsinfo__mountns_enter(dso__nsinfo(dso), &nsc);
	open_files(image, dso);
	nsinfo__mountns_exit(&nsc);

	/* A kernel module is ET_REL: it has no link-time addresses. */
	if (!image->dinfo || !gelf_getehdr(dwarf_getelf(image->dinfo->dbg), &ehdr) ||
	    ehdr.e_type == ET_REL || ehdr.e_ident[EI_DATA] != ELFDATA2LSB) {
		dwarf_image__delete(image);
		return NULL;
	}
	image->e_machine = ehdr.e_machine;
	reg_map__init(&image->reg_map, ehdr.e_machine);
	image->addr_size = ehdr.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	index_units(image);
	return image;
}

void dwarf_image__delete(struct dwarf_image *image)
{
	if (!image)
		return;
	table__exit(&image->units);
	dwarf_cfi_end(image->eh_frame);
	if (image->code.elf)
		symsrc__destroy(&image->code);
	debuginfo__delete(image->dinfo);
	free(image);
}
