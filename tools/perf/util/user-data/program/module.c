// SPDX-License-Identifier: GPL-2.0
/*
 * The variables and segments of one ELF file.
 *
 * dso__load() is of no use for this: it drops thread-local symbols and turns
 * addresses into file offsets, which a variable in .bss does not have.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/build-id.h"
#include "util/debuginfo.h"
#include "util/dso.h"
#include "util/symbol.h"
#include "user-data/program/module.h"

int user_data_module__open(struct user_data_module *module, const char *file)
{
	struct build_id bid = { };
	struct dso *dso;

	if (access(file, R_OK))
		return -errno;

	dso = dso__new(file);
	if (!dso)
		return -ENOMEM;

	if (symsrc__init(&module->elf, dso, file, DSO_BINARY_TYPE__SYSTEM_PATH_DSO)) {
		dso__put(dso);
		return -ENOEXEC;
	}

	if (filename__read_build_id(file, &bid) > 0)
		dso__set_build_id(dso, &bid);

	module->dso = dso;
	return 0;
}

void user_data_module__exit(struct user_data_module *module)
{
	debuginfo__delete(module->dwarf);
	if (module->debug.elf)
		symsrc__destroy(&module->debug);
	if (module->dso)
		symsrc__destroy(&module->elf);

	dso__put(module->dso);
	free(module->path);
}

struct symsrc *user_data_module__debug_file(struct user_data_module *module)
{
	static const enum dso_binary_type types[] = {
		DSO_BINARY_TYPE__BUILDID_DEBUGINFO,
		DSO_BINARY_TYPE__DEBUGLINK,
		DSO_BINARY_TYPE__FEDORA_DEBUGINFO,
		DSO_BINARY_TYPE__UBUNTU_DEBUGINFO,
		DSO_BINARY_TYPE__MIXEDUP_UBUNTU_DEBUGINFO,
		DSO_BINARY_TYPE__OPENEMBEDDED_DEBUGINFO,
		DSO_BINARY_TYPE__BUILD_ID_CACHE_DEBUGINFO,
	};
	char path[PATH_MAX], root[] = "";

	/* Without a build id, a debug file could be that of another build. */
	if (!module->debug_tried && dso__has_build_id(module->dso)) {
		for (size_t i = 0; i < ARRAY_SIZE(types) && !module->debug.elf; i++) {
			if (!dso__read_binary_type_filename(module->dso, types[i], root,
							    path, sizeof(path)))
				symsrc__init(&module->debug, module->dso, path, types[i]);
		}
	}

	module->debug_tried = true;
	return module->debug.elf ? &module->debug : &module->elf;
}

/* How well a symbol answers to a name. */
enum match {
	MATCH_NONE,
	MATCH_RENAMED,
	MATCH_LOCAL,
	MATCH_GLOBAL,
};

static bool demangles_to(struct dso *dso, const char *mangled, const char *name)
{
	const char *last = strrchr(name, ':');
	char *plain;
	bool same;

	if (!strstarts(mangled, "_Z") && !strstarts(mangled, "_R"))
		return false;

	/* Demangling every symbol of a large program would take seconds. */
	if (!strstr(mangled, last ? last + 1 : name))
		return false;

	plain = dso__demangle_sym(dso, 0, mangled);
	if (!plain)
		return false;

	last = plain;
	if (strstarts(last, "(anonymous namespace)::"))
		last = strchr(last, ':') + 2;

	same = !strcmp(last, name);
	free(plain);
	return same;
}

static enum match match(struct dso *dso, const GElf_Sym *sym, const char *have, const char *name)
{
	enum match exact = GELF_ST_BIND(sym->st_info) == STB_LOCAL ? MATCH_LOCAL : MATCH_GLOBAL;
	const char *rest;

	if (!strstarts(have, name))
		return demangles_to(dso, have, name) ? exact : MATCH_NONE;

	/* .symtab spells out symbol versions. */
	rest = have + strlen(name);
	if (!*rest || *rest == '@')
		return exact;

	/* What compilers make of static variables, in a function or under LTO. */
	if (*rest == '.' && GELF_ST_TYPE(sym->st_info) != STT_FUNC &&
	    (isdigit(rest[1]) || strstarts(rest, ".lto_priv.") || strstarts(rest, ".llvm.")))
		return MATCH_RENAMED;

	return MATCH_NONE;
}

static int find_in_table(struct user_data_module *module, Elf *elf, Elf_Scn *table,
			 const char *name, struct user_data_symbol *symbol)
{
	Elf_Data *data = table ? elf_getdata(table, NULL) : NULL;
	enum match best = MATCH_NONE;
	bool several = false;
	GElf_Shdr shdr;
	GElf_Sym sym;

	if (!data || !gelf_getshdr(table, &shdr))
		return -ENOENT;

	for (int i = 0; best != MATCH_GLOBAL && gelf_getsym(data, i, &sym); i++) {
		const char *have;
		enum match how;

		if (sym.st_shndx == SHN_UNDEF || sym.st_shndx == SHN_ABS)
			continue;

		have = elf_strptr(elf, shdr.sh_link, sym.st_name);
		how = have ? match(module->dso, &sym, have, name) : MATCH_NONE;
		if (how > best) {
			best = how;
			several = false;
			*symbol = (struct user_data_symbol) {
				.module	= module,
				.value	= sym.st_value,
				.size	= sym.st_size,
				.type	= GELF_ST_TYPE(sym.st_info),
				.local	= how != MATCH_GLOBAL,
			};
		} else if (how && how == best && sym.st_value != symbol->value) {
			several = true;
		}
	}

	if (!best)
		return -ENOENT;
	return several ? -ENOTUNIQ : 0;
}

int user_data_module__find_exported(struct user_data_module *module, const char *name,
				    struct user_data_symbol *symbol)
{
	if (!module->dso)
		return -ENOENT;

	return find_in_table(module, module->elf.elf, module->elf.dynsym, name, symbol);
}

int user_data_module__find(struct user_data_module *module, const char *name,
			   struct user_data_symbol *symbol)
{
	int err = user_data_module__find_exported(module, name, symbol);
	struct symsrc *file = &module->elf;

	if (err != -ENOENT || !module->dso)
		return err;

	if (!file->symtab)
		file = user_data_module__debug_file(module);

	return find_in_table(module, file->elf, file->symtab, name, symbol);
}

#define for_each_segment(module, phdr) \
	for (int __i = 0; gelf_getphdr((module)->elf.elf, __i, phdr); __i++)

bool user_data_module__segment(const struct user_data_module *module, u32 type, GElf_Phdr *phdr)
{
	for_each_segment(module, phdr) {
		if (phdr->p_type == type)
			return true;
	}
	return false;
}

/* The address in the file that load_elf_binary() makes mm->start_code of. */
u64 user_data_module__start_code(const struct user_data_module *module)
{
	u64 start = UINT64_MAX;
	GElf_Phdr phdr;

	for_each_segment(module, &phdr) {
		if (phdr.p_type == PT_LOAD && (phdr.p_flags & PF_X) && phdr.p_vaddr < start)
			start = phdr.p_vaddr;
	}
	return start;
}

/* Where the dynamic linker leaves the address of its struct r_debug, or 0. */
u64 user_data_module__dt_debug(const struct user_data_module *module)
{
	size_t word = module->elf.is_64_bit ? 8 : 4;
	GElf_Phdr phdr;
	Elf_Data *data;
	GElf_Dyn dyn;

	if (!user_data_module__segment(module, PT_DYNAMIC, &phdr))
		return 0;

	data = elf_getdata_rawchunk(module->elf.elf, phdr.p_offset, phdr.p_filesz, ELF_T_DYN);
	for (int i = 0; data && gelf_getdyn(data, i, &dyn); i++) {
		if (dyn.d_tag == DT_DEBUG)
			return phdr.p_vaddr + (2 * i + 1) * word;
	}
	return 0;
}

/* Read what the file puts at @addr, before any relocation. */
int user_data_module__read(const struct user_data_module *module, u64 addr, void *buf, size_t size)
{
	GElf_Phdr phdr;

	for_each_segment(module, &phdr) {
		u64 at = addr - phdr.p_vaddr;

		if (phdr.p_type == PT_LOAD && at < phdr.p_filesz && size <= phdr.p_filesz - at &&
		    pread(module->elf.fd, buf, size, phdr.p_offset + at) == (ssize_t)size)
			return 0;
	}
	return -EFAULT;
}
