// SPDX-License-Identifier: GPL-2.0
/*
 * Writing an ELF file that only gives names to addresses. It has a header, then a few bytes of
 * zeros for each function, the symbols, and their names. An address is the same as its offset.
 */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/util.h"
#include "user-data/report/symbol-file.h"

#define FUNCTION_SIZE	8
#define ID_SIZE		20

enum { NOTE = 1, SHSTRTAB, TEXT, SYMTAB, STRTAB, NR_SECTIONS };

static const char section_names[NR_SECTIONS][24] = {
	[NOTE]		= ".note.gnu.build-id",
	[SHSTRTAB]	= ".shstrtab",
	[TEXT]		= ".text",
	[SYMTAB]	= ".symtab",
	[STRTAB]	= ".strtab",
};

struct head {
	Elf64_Ehdr	file;
	Elf64_Phdr	segments[2];
	Elf64_Shdr	sections[NR_SECTIONS];
	char		section_names[sizeof(section_names)];
	struct {
		Elf64_Nhdr	header;
		char		owner[sizeof(ELF_NOTE_GNU)];
		u8		id[ID_SIZE];
	} note;
};

int symbol_file__create(struct symbol_file *file, const char *path)
{
	char old[PATH_MAX + sizeof(".old")];
	struct stat st;
	int fd;

	file->build_id.size = ID_SIZE;
	if (getrandom(file->build_id.data, ID_SIZE, 0) != ID_SIZE)
		return -errno;

	/* Keep an earlier file, as perf does with perf.data, and never write through a link. */
	scnprintf(old, sizeof(old), "%s.old", path);
	if (!lstat(path, &st) && S_ISREG(st.st_mode) && rename(path, old))
		return -errno;

	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return -errno;

	file->out = fdopen(fd, "w");
	if (!file->out) {
		close(fd);
		return -ENOMEM;
	}

	file->path = realpath(path, NULL);
	return file->path ? 0 : -errno;
}

static u64 start_of(u32 function)
{
	return sizeof(struct head) + (u64)function * FUNCTION_SIZE;
}

u64 symbol_file__offset(struct symbol_file *file, const char *name)
{
	u32 function = user_data_table__add(&file->names, name, strlen(name) + 1);

	/* Some readers look just before a return address, to find the call. */
	return start_of(function) + FUNCTION_SIZE / 2;
}

static Elf64_Shdr *add_section(struct head *head, int index, u32 type, u64 offset, u64 size)
{
	head->sections[index] = (Elf64_Shdr) {
		.sh_name	= index * sizeof(section_names[0]),
		.sh_type	= type,
		.sh_offset	= offset,
		.sh_size	= size,
		.sh_addralign	= type == SHT_NOTE ? 4 : 1,
	};
	return &head->sections[index];
}

static void load_section(Elf64_Shdr *section, u64 flags)
{
	section->sh_flags = SHF_ALLOC | flags;
	section->sh_addr = section->sh_offset;
}

static void add_sections(struct head *head, const struct user_data_table *names)
{
	u64 text = start_of(0), symbols = start_of(names->nr);
	Elf64_Shdr *symtab;

	memcpy(head->section_names, section_names, sizeof(section_names));
	add_section(head, SHSTRTAB, SHT_STRTAB, offsetof(struct head, section_names),
		    sizeof(section_names));
	load_section(add_section(head, NOTE, SHT_NOTE, offsetof(struct head, note),
				 sizeof(head->note)), 0);
	load_section(add_section(head, TEXT, SHT_PROGBITS, text, symbols - text), SHF_EXECINSTR);

	/* The first symbol and the first name are empty. */
	symtab = add_section(head, SYMTAB, SHT_SYMTAB, symbols,
			     (names->nr + 1ULL) * sizeof(Elf64_Sym));
	symtab->sh_link = STRTAB;
	symtab->sh_info = 1;
	symtab->sh_entsize = sizeof(Elf64_Sym);
	add_section(head, STRTAB, SHT_STRTAB, symbols + symtab->sh_size, names->keys.len + 1);
}

static void write_head(const struct symbol_file *file)
{
	struct head head;

	memset(&head, 0, sizeof(head));
	head.file = (Elf64_Ehdr) {
		.e_ident	= {
			ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			host_is_bigendian() ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT,
		},
		.e_type		= ET_DYN,
		.e_version	= EV_CURRENT,
		.e_phoff	= offsetof(struct head, segments),
		.e_shoff	= offsetof(struct head, sections),
		.e_ehsize	= sizeof(Elf64_Ehdr),
		.e_phentsize	= sizeof(Elf64_Phdr),
		.e_phnum	= ARRAY_SIZE(head.segments),
		.e_shentsize	= sizeof(Elf64_Shdr),
		.e_shnum	= NR_SECTIONS,
		.e_shstrndx	= SHSTRTAB,
	};
	head.segments[0] = (Elf64_Phdr) {
		.p_type		= PT_LOAD,
		.p_flags	= PF_R | PF_X,
		.p_filesz	= start_of(file->names.nr),
		.p_memsz	= start_of(file->names.nr),
	};
	head.segments[1] = (Elf64_Phdr) {
		.p_type		= PT_NOTE,
		.p_flags	= PF_R,
		.p_offset	= offsetof(struct head, note),
		.p_vaddr	= offsetof(struct head, note),
		.p_filesz	= sizeof(head.note),
		.p_memsz	= sizeof(head.note),
		.p_align	= 4,
	};
	add_sections(&head, &file->names);

	head.note.header = (Elf64_Nhdr) { sizeof(ELF_NOTE_GNU), ID_SIZE, NT_GNU_BUILD_ID };
	memcpy(head.note.owner, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU));
	memcpy(head.note.id, file->build_id.data, ID_SIZE);
	fwrite(&head, sizeof(head), 1, file->out);
}

int symbol_file__write(struct symbol_file *file)
{
	const struct user_data_table *names = &file->names;
	static const char zeros[FUNCTION_SIZE];
	Elf64_Sym symbol = { };
	size_t len;

	if (names->failed || names->keys.len >= UINT_MAX)
		return -ENOMEM;

	write_head(file);
	for (u32 i = 0; i < names->nr; i++)
		fwrite(zeros, sizeof(zeros), 1, file->out);

	fwrite(&symbol, sizeof(symbol), 1, file->out);
	for (u32 i = 0; i < names->nr; i++) {
		const char *name = user_data_table__key(names, i, &len);

		symbol = (Elf64_Sym) {
			.st_name	= 1 + name - names->keys.buf,
			.st_info	= ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx	= TEXT,
			.st_value	= start_of(i),
			.st_size	= FUNCTION_SIZE,
		};
		fwrite(&symbol, sizeof(symbol), 1, file->out);
	}

	fputc('\0', file->out);
	if (names->nr)
		fwrite(names->keys.buf, names->keys.len, 1, file->out);
	return fflush(file->out) || ferror(file->out) ? -(errno ?: EIO) : 0;
}

void symbol_file__exit(struct symbol_file *file)
{
	if (file->out)
		fclose(file->out);
	zfree(&file->path);
	user_data_table__exit(&file->names);
}
