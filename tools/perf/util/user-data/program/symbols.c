// SPDX-License-Identifier: GPL-2.0
/*
 * Symbol tables. dso__load() is of no use for variables: it drops thread-local symbols
 * and versions, and turns addresses into file offsets, which .bss does not have.
 */
#include <string.h>

#include "util/symsrc.h"
#include "user-data/program/symbols.h"

#define VERSYM_HIDDEN	0x8000

struct user_data_symbols user_data_symbols__start(const struct symsrc *file, bool dynamic)
{
	Elf_Scn *table = dynamic ? file->dynsym : file->symtab, *section = NULL;
	struct user_data_symbols symbols = {
		.elf		= file->elf,
		.table		= table ? elf_getdata(table, NULL) : NULL,
		.strings	= dynamic ? file->dynshdr.sh_link : file->symshdr.sh_link,
	};
	GElf_Shdr shdr;

	while (dynamic && (section = elf_nextscn(file->elf, section))) {
		if (gelf_getshdr(section, &shdr) && shdr.sh_type == SHT_GNU_versym)
			symbols.versions = elf_getdata(section, NULL);
	}
	return symbols;
}

bool user_data_symbols__next(struct user_data_symbols *s)
{
	while (s->table && gelf_getsym(s->table, ++s->index, &s->sym)) {
		int type = GELF_ST_TYPE(s->sym.st_info);
		GElf_Versym version = 0;
		const char *at;

		if (s->sym.st_shndx == SHN_UNDEF || type == STT_SECTION)
			continue;

		s->name = elf_strptr(s->elf, s->strings, s->sym.st_name) ?: "";
		if (type == STT_FILE)
			s->file = *s->name ? s->name : NULL;
		else if (GELF_ST_BIND(s->sym.st_info) != STB_LOCAL)
			s->file = NULL;

		if (s->sym.st_shndx == SHN_ABS || type == STT_FILE || !*s->name)
			continue;

		/* .symtab spells them out, as name@OLD and name@@DEFAULT. */
		at = strchr(s->name, '@');
		if (s->versions)
			gelf_getversym(s->versions, s->index, &version);
		s->versioned = at || version > VER_NDX_GLOBAL;
		s->obsolete = at ? at[1] != '@' : version & VERSYM_HIDDEN;
		return true;
	}
	return false;
}

static bool refers_to(const struct symsrc *file, GElf_Xword info, const GElf_Sym *sym)
{
	GElf_Sym other;

	return GELF_R_SYM(info) &&
	       gelf_getsym(elf_getdata(file->dynsym, NULL), GELF_R_SYM(info), &other) &&
	       other.st_shndx == sym->st_shndx && other.st_value == sym->st_value;
}

bool user_data_symbols__is_relocated(const struct symsrc *file, const GElf_Sym *sym)
{
	Elf_Scn *section = NULL;
	GElf_Shdr shdr;
	GElf_Rela rela;
	GElf_Rel rel;

	while ((section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &shdr)) {
		Elf_Data *data = NULL;

		if (shdr.sh_link == file->dynsym_idx)
			data = elf_getdata(section, NULL);

		for (int i = 0; shdr.sh_type == SHT_RELA && gelf_getrela(data, i, &rela); i++) {
			if (refers_to(file, rela.r_info, sym))
				return true;
		}
		for (int i = 0; shdr.sh_type == SHT_REL && gelf_getrel(data, i, &rel); i++) {
			if (refers_to(file, rel.r_info, sym))
				return true;
		}
	}
	return false;
}
