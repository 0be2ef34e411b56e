// SPDX-License-Identifier: GPL-2.0
/* An executable or a library: its files, and its symbols by their exact names. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/dso.h"
#include "util/symbol.h"
#include "user-data/program/module.h"
#include "user-data/program/name.h"
#include "user-data/program/symbols.h"

/* What a name has come to in a file. */
struct lookup {
	int			err;
	struct user_data_symbol	symbol;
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
							    path, sizeof(path)) &&
			    symsrc__init(&file->debug, file->dso, path, types[i]))
				file->debug_stale |= *dso__load_errno(file->dso) ==
						     DSO_LOAD_ERRNO__MISMATCHING_BUILDID;
		}
	}

	file->debug_tried = true;
	return file->debug.elf ? &file->debug : &file->elf;
}

struct symsrc *user_data_module__symtab(struct user_data_module *module)
{
	struct symsrc *elf = user_data_module__elf(module);

	return elf && !elf->symtab ? user_data_module__debug_file(module) : elf;
}

/* How well a symbol answers to a name. */
enum match {
	MATCH_NONE,
	MATCH_RENAMED,
	MATCH_LOCAL,
	MATCH_OBSOLETE,
	MATCH_GLOBAL,
};

static enum match match(const struct user_data_symbols *s, const char *name, size_t len)
{
	bool numbered;

	if (strncmp(s->name, name, len))
		return MATCH_NONE;

	if (!s->name[len] || s->name[len] == '@')
		return GELF_ST_BIND(s->sym.st_info) == STB_LOCAL ? MATCH_LOCAL :
		       s->obsolete ? MATCH_OBSOLETE : MATCH_GLOBAL;

	/* What LTO makes of a static variable. One with only a number may be a piece of it. */
	if (GELF_ST_TYPE(s->sym.st_info) != STT_FUNC &&
	    user_data_name__stem(s->name, &numbered) == len && !numbered)
		return MATCH_RENAMED;

	return MATCH_NONE;
}

static int find_in_table(struct user_data_symbols s, const char *name,
			 struct user_data_symbol *symbol)
{
	enum match best = MATCH_NONE;
	size_t len = strlen(name);
	bool several = false;

	while (best != MATCH_GLOBAL && user_data_symbols__next(&s)) {
		enum match how = match(&s, name, len);

		if (how > best) {
			best = how;
			several = false;
			*symbol = (struct user_data_symbol) {
				.value	= s.sym.st_value,
				.size	= s.sym.st_size,
				.type	= GELF_ST_TYPE(s.sym.st_info),
			};
		} else if (how && how == best && s.sym.st_value != symbol->value) {
			several = true;
		}
	}

	if (!best)
		return -ENOENT;
	return several ? -ENOTUNIQ : 0;
}

static struct lookup *get_lookup(struct user_data_module *module, const char *name, bool exported)
{
	static const char kinds[2];
	struct lookup *lookup = user_data_file__memo(module->file, &kinds[exported], name);
	struct symsrc *elf;

	if (lookup)
		return lookup;

	elf = exported ? user_data_module__elf(module) : user_data_module__symtab(module);
	if (elf)
		lookup = user_data_file__add_memo(module->file, &kinds[exported], name,
						  sizeof(*lookup));
	if (!lookup)
		return NULL;

	lookup->err = find_in_table(user_data_symbols__start(elf, exported), name, &lookup->symbol);
	if (!lookup->err)
		user_data_files__keep(module->files, module->file);
	return lookup;
}

static int find(struct user_data_module *module, const char *name, bool exported,
		struct user_data_symbol *symbol)
{
	struct lookup *lookup = module->file ? get_lookup(module, name, exported) : NULL;

	if (!lookup || lookup->err)
		return lookup ? lookup->err : -ENOENT;

	*symbol = lookup->symbol;
	symbol->module = module;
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

const char *user_data_module__text_after(struct user_data_module *module, const char *prefix)
{
	static const char kind;
	char *text = user_data_file__memo(module->file, &kind, prefix);
	const char *file, *found;
	size_t size, len = 0;

	if (text)
		return *text ? text : NULL;

	file = user_data_module__elf(module) ? elf_rawfile(module->file->elf.elf, &size) : NULL;
	if (!file)
		return NULL;

	found = memmem(file, size, prefix, strlen(prefix));
	if (found) {
		found += strlen(prefix);
		len = strnlen(found, min_t(size_t, (file + size - found), NAME_MAX));
	}

	text = user_data_file__add_memo(module->file, &kind, prefix, len + 1);
	return text && len ? memcpy(text, found, len) : NULL;
}

Elf_Scn *user_data_module__section(struct user_data_module *module, const char *name,
				   GElf_Shdr *shdr)
{
	struct symsrc *elf = user_data_module__elf(module);

	return elf ? elf_section_by_name(elf->elf, &elf->ehdr, shdr, name, NULL) : NULL;
}

bool user_data_module__is_go(struct user_data_module *module)
{
	static const char kind;
	bool *is_go = module->file ? user_data_file__memo(module->file, &kind, "") : NULL;
	GElf_Shdr shdr;

	if (!is_go && user_data_module__elf(module)) {
		is_go = user_data_file__add_memo(module->file, &kind, "", sizeof(*is_go));
		if (is_go)
			*is_go = user_data_module__section(module, ".go.buildinfo", &shdr);
	}
	return is_go && *is_go;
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
