// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file reads the pointers in a Go program's file. In a PIE or a library they are relocated. */
#include "resolve/module.h"
#include "runtimes/go/go.h"

struct go_relocation {
	u64	addr, value;
};

static int compare(const void *a, const void *b)
{
	const struct go_relocation *x = a, *y = b;

	return (x->addr > y->addr) - (x->addr < y->addr);
}

/* Add the relocations of @section that have no symbol, so that their value is the addend. */
static bool add_relocations(struct go_image *image, Elf_Scn *section, size_t nr)
{
	Elf_Data *data = elf_getdata(section, NULL);
	struct go_relocation *all;
	GElf_Rela rela;

	if (!data || !nr)
		return true;

	all = reallocarray(image->relocations, image->nr_relocations + nr, sizeof(*all));
	if (!all)
		return false;
	image->relocations = all;

	for (size_t i = 0; i < nr && gelf_getrela(data, i, &rela); i++) {
		if (!GELF_R_SYM(rela.r_info))
			all[image->nr_relocations++] = (struct go_relocation) {
				rela.r_offset, rela.r_addend
			};
	}

	qsort(all, image->nr_relocations, sizeof(*all), compare);
	return true;
}

bool go_image__init(struct go_image *image, struct module *module)
{
	struct open_elf *file = module__elf(module);
	Elf_Scn *section = NULL;
	GElf_Shdr shdr;

	*image = (struct go_image) { .module = module };
	image->bytes = file ? (const u8 *)elf_rawfile(file->elf, &image->size) : NULL;
	if (!image->bytes)
		return false;

	while ((section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &shdr)) {
		if (shdr.sh_type == SHT_RELA && (shdr.sh_flags & SHF_ALLOC) &&
		    !add_relocations(image, section, shdr.sh_size / sizeof(Elf64_Rela)))
			return false;
	}
	return true;
}

void go_image__exit(struct go_image *image)
{
	free(image->relocations);
}

const u8 *go_image__bytes(const struct go_image *image, u64 addr, u64 size)
{
	const struct elf_file *file = image->module->file;

	for (size_t i = 0; i < file->nr_segments; i++) {
		const GElf_Phdr *phdr = &file->segments[i];
		u64 at = addr - phdr->p_vaddr;

		if (phdr->p_type == PT_LOAD && at < phdr->p_filesz && size <= phdr->p_filesz - at &&
		    phdr->p_offset <= image->size && at + size <= image->size - phdr->p_offset)
			return image->bytes + phdr->p_offset + at;
	}
	return NULL;
}

u64 go_image__word(const struct go_image *image, u64 addr)
{
	const struct go_relocation key = { .addr = addr }, *found = NULL;
	const u8 *bytes = go_image__bytes(image, addr, sizeof(u64));
	u64 word = 0;

	if (image->relocations)
		found = bsearch(&key, image->relocations, image->nr_relocations, sizeof(key),
				compare);
	if (found)
		return found->value;

	if (bytes)
		memcpy(&word, bytes, sizeof(word));
	return word;
}
