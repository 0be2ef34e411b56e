// SPDX-License-Identifier: GPL-2.0
/* The structures of one unit, for a preset, which cannot wait for all of a file's DWARF. */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/dwarf-aux.h"
#include "util/hashmap.h"
#include "user-data/plan/die.h"
#include "user-data/plan/structs.h"
#include "user-data/program/module.h"

/**
 * struct user_data_types - the structures in some units of a file's DWARF
 * @elf: a private view of the file, without the sections that say nothing of types
 * @dwarf: of that
 * @by_name: the offset of each one's DIE, or 0 if there are several of different sizes
 */
struct user_data_types {
	Elf		*elf;
	Dwarf		*dwarf;
	struct hashmap	by_name;
};

static size_t name_hash(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static bool name_equal(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

/* libdw begins by decompressing all that it knows, and a process is waiting for its values. */
static void hide_sections(Elf *elf)
{
	static const char * const unused[] = {
		"line", "frame", "loc", "loclists", "ranges", "rnglists",
	};
	Elf_Scn *section = NULL;
	GElf_Shdr shdr;
	size_t names;

	while (!elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &shdr)) {
		const char *name = strstr(elf_strptr(elf, names, shdr.sh_name) ?: "", "debug_");

		for (size_t i = 0; name && i < ARRAY_SIZE(unused); i++) {
			if (strcmp(name + strlen("debug_"), unused[i]))
				continue;

			shdr.sh_type = SHT_NOBITS;
			gelf_update_shdr(section, &shdr);
		}
	}
}

static int index_struct(Dwarf_Die *die, void *data)
{
	struct user_data_types *types = data;
	const char *name = die__is_struct(die) ? dwarf_diename(die) : NULL;
	Dwarf_Die first;
	long offset;

	if (!name || dwarf_hasattr(die, DW_AT_declaration))
		return DIE_FIND_CB_SIBLING;

	if (!hashmap__find(&types->by_name, name, &offset))
		offset = dwarf_dieoffset(die);
	else if (!offset || !dwarf_offdie(types->dwarf, offset, &first) ||
		 die__size(&first) != die__size(die))
		offset = 0;

	hashmap__set(&types->by_name, name, offset, NULL, NULL);
	return DIE_FIND_CB_SIBLING;
}

struct user_data_types *user_data_types__open(struct user_data_module *module, const char *unit)
{
	struct user_data_types *types = zalloc(sizeof(*types));
	const struct symsrc *files[] = { user_data_module__debug_file(module), &module->file->elf };
	Dwarf_CU *cu = NULL;
	Dwarf_Die die, none;

	if (!types)
		return NULL;

	hashmap__init(&types->by_name, name_hash, name_equal, NULL);
	for (size_t i = 0; !types->dwarf && i < ARRAY_SIZE(files); i++) {
		elf_end(types->elf);
		types->elf = elf_begin(files[i]->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
		hide_sections(types->elf);
		types->dwarf = types->elf ? dwarf_begin_elf(types->elf, DWARF_C_READ, NULL) : NULL;
	}

	while (types->dwarf && !dwarf_get_units(types->dwarf, cu, &cu, NULL, NULL, &die, NULL)) {
		if (die_compare_name(&die, unit))
			die_find_child(&die, index_struct, types, &none);
	}
	return types;
}

void user_data_types__close(struct user_data_types *types)
{
	if (!types)
		return;

	hashmap__clear(&types->by_name);
	dwarf_end(types->dwarf);
	elf_end(types->elf);
	free(types);
}

bool user_data_types__member(struct user_data_types *types, const char *name, const char *member,
			     u64 *offset, u64 *size)
{
	struct user_data_member found;
	Dwarf_Die type, child;
	long at = 0;

	if (!types || !hashmap__find(&types->by_name, name, &at) || !at ||
	    !dwarf_offdie(types->dwarf, at, &type))
		return false;

	*offset = 0;
	*size = die__size(&type);
	if (!member)
		return true;

	die__for_each_child(&type, &child) {
		if (die__member(&child, &found) && !strcmp(found.name, member)) {
			*offset = found.bits / 8;
			*size = die__size(&found.type);
			return !found.unplaced;
		}
	}
	return false;
}
