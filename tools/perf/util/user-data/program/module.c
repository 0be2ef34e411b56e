// SPDX-License-Identifier: GPL-2.0
/*
 * The variables of an executable or a library.
 *
 * dso__load() is of no use for this: it drops thread-local symbols and turns
 * addresses into file offsets, which a variable in .bss does not have.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/dso.h"
#include "util/symbol.h"
#include "user-data/program/module.h"

/* What a name has come to in a file. */
struct lookup {
	struct user_data_memo	memo;
	bool			exported;
	int			err;
	struct user_data_symbol	symbol;
	char			name[];
};

int user_data_module__open(struct user_data_module *module, const char *source)
{
	module->file = user_data_files__get(module->files, source);
	if (!module->file)
		return -errno;

	free(module->source);
	module->source = strdup(source);
	if (!module->source)
		module->file = NULL;
	return module->file ? 0 : -ENOMEM;
}

void user_data_module__exit(struct user_data_module *module)
{
	free(module->path);
	free(module->source);
}

struct symsrc *user_data_module__elf(struct user_data_module *module)
{
	if (!module->file || !user_data_files__open(module->files, module->file, module->source))
		return NULL;
	return &module->file->elf;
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
	struct user_data_file *file = module->file;
	char path[PATH_MAX], root[] = "";

	if (!user_data_module__elf(module))
		return NULL;

	/* Without a build id, a debug file could be that of another build. */
	if (!file->debug_tried && dso__has_build_id(file->dso)) {
		for (size_t i = 0; i < ARRAY_SIZE(types) && !file->debug.elf; i++) {
			if (!dso__read_binary_type_filename(file->dso, types[i], root,
							    path, sizeof(path)))
				symsrc__init(&file->debug, file->dso, path, types[i]);
		}
	}

	file->debug_tried = true;
	return file->debug.elf ? &file->debug : &file->elf;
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
		how = have ? match(module->file->dso, &sym, have, name) : MATCH_NONE;
		if (how > best) {
			best = how;
			several = false;
			*symbol = (struct user_data_symbol) {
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

static struct lookup *add_lookup(struct user_data_module *module, const char *name, bool exported)
{
	struct symsrc *elf = user_data_module__elf(module);
	struct lookup *lookup = elf ? zalloc(sizeof(*lookup) + strlen(name) + 1) : NULL;

	if (!lookup)
		return NULL;

	if (!exported && !elf->symtab)
		elf = user_data_module__debug_file(module);

	memcpy(lookup->name, name, strlen(name));
	lookup->exported = exported;
	lookup->err = find_in_table(module, elf->elf, exported ? elf->dynsym : elf->symtab, name,
				    &lookup->symbol);
	list_add(&lookup->memo.list, &module->file->lookups);
	if (!lookup->err)
		user_data_files__keep(module->files, module->file);
	return lookup;
}

static struct lookup *get_lookup(struct user_data_module *module, const char *name, bool exported)
{
	struct lookup *lookup;

	list_for_each_entry(lookup, &module->file->lookups, memo.list) {
		if (lookup->exported == exported && !strcmp(lookup->name, name))
			return lookup;
	}
	return add_lookup(module, name, exported);
}

static int find(struct user_data_module *module, const char *name, bool exported,
		struct user_data_symbol *symbol)
{
	struct lookup *lookup = module->file ? get_lookup(module, name, exported) : NULL;

	if (!lookup || lookup->err)
		return lookup ? lookup->err : -ENOENT;

	*symbol = lookup->symbol;
	symbol->module = module;
	symbol->memo = &lookup->memo;
	return 0;
}

int user_data_module__find_exported(struct user_data_module *module, const char *name,
				    struct user_data_symbol *symbol)
{
	return find(module, name, true, symbol);
}

int user_data_module__find(struct user_data_module *module, const char *name,
			   struct user_data_symbol *symbol)
{
	int err = find(module, name, true, symbol);

	return err == -ENOENT ? find(module, name, false, symbol) : err;
}

u64 user_data_module__start_code(const struct user_data_module *module)
{
	u64 start = UINT64_MAX;

	for (size_t i = 0; i < module->file->nr_segments; i++) {
		const GElf_Phdr *phdr = &module->file->segments[i];

		if (phdr->p_type == PT_LOAD && (phdr->p_flags & PF_X) && phdr->p_vaddr < start)
			start = phdr->p_vaddr;
	}
	return start;
}
