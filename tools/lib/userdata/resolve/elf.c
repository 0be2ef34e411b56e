// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file reads the sections, the build id and the symbol tables of an ELF file. */
#include <fcntl.h>
#include <unistd.h>

#include "resolve/elf.h"

#define VERSYM_HIDDEN	0x8000

#define for_each_section(file, section, shdr) \
	for (section = NULL; gelf_getshdr(section = elf_nextscn((file)->elf, section), shdr);)

int open_elf__init(struct open_elf *file, const char *path)
{
	/* Whoever owns the directory may have put a FIFO there. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	Elf_Scn *section;
	GElf_Shdr shdr;

	if (fd < 0)
		return -errno;

	*file = (struct open_elf) { .fd = fd, .path = strdup(path) };
	if (!file->path) {
		close(fd);
		return -ENOMEM;
	}

	/* A file that is mapped would raise SIGBUS if it were overwritten. */
	file->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!gelf_getehdr(file->elf, &(GElf_Ehdr) { })) {
		open_elf__exit(file);
		return -ENOEXEC;
	}

	for_each_section(file, section, &shdr) {
		if (shdr.sh_type == SHT_SYMTAB)
			file->symtab = section;
		if (shdr.sh_type == SHT_DYNSYM)
			file->dynsym = section;
	}
	return 0;
}

int open_elf__init_debug(struct open_elf *file, const char *path, const struct open_elf *of)
{
	struct build_id_text wanted = open_elf__build_id(of);
	int err = open_elf__init(file, path);

	if (err || !*wanted.hex || !strcmp(open_elf__build_id(file).hex, wanted.hex))
		return err;

	open_elf__exit(file);
	return -ESTALE;
}

void open_elf__exit(struct open_elf *file)
{
	elf_end(file->elf);
	if (file->path)
		close(file->fd);
	free(file->path);
	*file = (struct open_elf) { };
}

Elf_Scn *open_elf__section(const struct open_elf *file, const char *name, GElf_Shdr *shdr)
{
	Elf_Scn *section;
	size_t names;

	if (elf_getshdrstrndx(file->elf, &names))
		return NULL;

	for_each_section(file, section, shdr) {
		if (!strcmp(elf_strptr(file->elf, names, shdr->sh_name) ?: "", name))
			return section;
	}
	return NULL;
}

Elf_Data *open_elf__data(const struct open_elf *file, const char *name)
{
	Elf_Data *data = elf_getdata(open_elf__section(file, name, &(GElf_Shdr) { }), NULL);

	return data && data->d_buf ? data : NULL;
}

struct build_id_text open_elf__build_id(const struct open_elf *file)
{
	struct build_id_text id = { };
	Elf_Scn *section;
	GElf_Shdr shdr;
	GElf_Nhdr note;

	for_each_section(file, section, &shdr) {
		Elf_Data *data = shdr.sh_type == SHT_NOTE ? elf_getdata(section, NULL) : NULL;
		size_t at = 0, name, bits;

		while ((at = gelf_getnote(data, at, &note, &name, &bits))) {
			const u8 *bytes = data->d_buf;

			if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof("GNU") ||
			    memcmp(bytes + name, "GNU", sizeof("GNU")))
				continue;

			for (size_t i = 0; i < note.n_descsz && i < sizeof(id.hex) / 2; i++)
				scnprintf(id.hex + 2 * i, 3, "%02x", bytes[bits + i]);
			return id;
		}
	}
	return id;
}

static bool refers_to(const struct open_elf *file, GElf_Xword info, const GElf_Sym *sym)
{
	GElf_Sym other;

	return GELF_R_SYM(info) &&
	       gelf_getsym(elf_getdata(file->dynsym, NULL), GELF_R_SYM(info), &other) &&
	       other.st_shndx == sym->st_shndx && other.st_value == sym->st_value;
}

bool open_elf__relocates(const struct open_elf *file, const GElf_Sym *sym)
{
	Elf_Scn *section;
	GElf_Shdr shdr;
	GElf_Rela rela;
	GElf_Rel rel;

	for_each_section(file, section, &shdr) {
		Elf_Data *data = NULL;

		if (shdr.sh_link == elf_ndxscn(file->dynsym))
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

struct elf_symbols elf_symbols__start(const struct open_elf *file, bool dynamic)
{
	Elf_Scn *table = dynamic ? file->dynsym : file->symtab;
	struct elf_symbols symbols = { .elf = file->elf, .table = elf_getdata(table, NULL) };
	Elf_Scn *section;
	GElf_Shdr shdr;

	if (gelf_getshdr(table, &shdr))
		symbols.strings = shdr.sh_link;

	for_each_section(file, section, &shdr) {
		if (dynamic && shdr.sh_type == SHT_GNU_versym)
			symbols.versions = elf_getdata(section, NULL);
	}
	return symbols;
}

bool elf_symbols__next(struct elf_symbols *s)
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

		/* .symtab has the versions in its names, as name@OLD and name@@DEFAULT. */
		at = strchr(s->name, '@');
		if (s->versions)
			gelf_getversym(s->versions, s->index, &version);
		s->versioned = at || version > VER_NDX_GLOBAL;
		s->obsolete = at ? at[1] != '@' : version & VERSYM_HIDDEN;
		return true;
	}
	return false;
}
