// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file reads the pointers in a Go program's file. In a PIE or a library they are relocated. */
#include <unistd.h>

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

/* Add the relocations of a section that have no symbol, so that their value is the addend. */
static bool add_relocations(struct go_image *image, int fd, const GElf_Shdr *shdr)
{
	size_t nr = min_t(u64, shdr->sh_size, image->module->inode.size) / sizeof(Elf64_Rela);
	struct go_relocation *all;
	Elf64_Rela some[256];

	all = reallocarray(image->relocations, image->nr_relocations + nr + 1, sizeof(*all));
	if (!all)
		return false;
	image->relocations = all;

	for (size_t i = 0; i < nr; i++) {
		const Elf64_Rela *rela = &some[i % ARRAY_SIZE(some)];
		ssize_t size = min(nr - i, ARRAY_SIZE(some)) * sizeof(*some);

		if (rela == some &&
		    pread(fd, some, size, shdr->sh_offset + i * sizeof(*some)) != size)
			return false;
		if (!ELF64_R_SYM(rela->r_info))
			all[image->nr_relocations++] = (struct go_relocation) {
				rela->r_offset, rela->r_addend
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
	while (file && gelf_getshdr(section = elf_nextscn(file->elf, section), &shdr)) {
		if (shdr.sh_type == SHT_RELA && (shdr.sh_flags & SHF_ALLOC) &&
		    !add_relocations(image, file->fd, &shdr))
			return false;
	}
	return file;
}

void go_image__exit(struct go_image *image)
{
	free(image->relocations);
}

bool go_image__read(const struct go_image *image, u64 addr, void *buf, size_t size)
{
	return !elf_file__read(image->module->file, addr, buf, size);
}

u64 go_image__word(const struct go_image *image, u64 addr)
{
	const struct go_relocation key = { .addr = addr }, *found = NULL;
	u64 word;

	if (image->relocations)
		found = bsearch(&key, image->relocations, image->nr_relocations, sizeof(key),
				compare);
	if (found)
		return found->value;

	return go_image__read(image, addr, &word, sizeof(word)) ? word : 0;
}
