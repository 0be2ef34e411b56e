// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file finds the debug file of an executable or a library, and its symbols by exact name. */
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "resolve/debug.h"
#include "resolve/module.h"
#include "resolve/name.h"

#define DEBUG_DIR	"/usr/lib/debug"

/* The result of looking for a name in a file, which is kept for other processes. */
struct lookup {
	int			err;
	struct elf_symbol	symbol;
};

struct module *module__new(struct elf_files *files, const char *path)
{
	struct module *module = zalloc(sizeof(*module));

	if (module)
		*module = (struct module) { .files = files, .path = strdup(path) };
	if (module && !module->path)
		zfree(&module);
	return module;
}

int module__open(struct module *module, const char *source)
{
	module->file = elf_files__get(module->files, source, &module->inode);
	if (!module->file)
		return -errno;

	free(module->source);
	module->source = strdup(source);
	if (!module->source)
		module->file = NULL;
	return module->file ? 0 : -ENOMEM;
}

void module__delete(struct module *module)
{
	if (module) {
		free(module->path);
		free(module->source);
	}
	free(module);
}

struct open_elf *module__elf(struct module *module)
{
	if (!module->file || !elf_files__open(module->files, module->file, module->source))
		return NULL;
	return &module->file->elf;
}

/* Returns whether @file has a debug file, which may be at the path that @fmt makes. */
static __printf(2, 3) bool try_debug_file(struct elf_file *file, const char *fmt, ...)
{
	char path[PATH_MAX];
	struct inode_id id;
	va_list args;

	va_start(args, fmt);
	vsnprintf(path, sizeof(path), fmt, args);
	va_end(args);

	if (!inode_id__of_path(&id, path) && !inode_id__same_file(&id, &file->opened) &&
	    open_elf__init_debug(&file->debug, path, &file->elf) == -ESTALE)
		file->debug_stale = true;
	return file->debug.elf;
}

/*
 * libdw searches some of these places too. But a build without libdw needs the symbols as well,
 * and libdw would ask a debuginfod server about each file of the machine.
 */
static bool find_debug_file(struct elf_file *file, const char *cache)
{
	struct build_id_text id = open_elf__build_id(&file->elf);
	Elf_Data *data = open_elf__data(&file->elf, ".gnu_debuglink");
	const char *path = file->elf.path, *name = basename(path), *link = "";
	int dir = name - path;

	if (data && memchr(data->d_buf, 0, data->d_size))
		link = data->d_buf;

	/* Without a build id, a debug file could be that of another build. */
	if (!*id.hex)
		return false;

	return try_debug_file(file, DEBUG_DIR "/.build-id/%.2s/%s.debug", id.hex, id.hex + 2) ||
	       (*link && (try_debug_file(file, "%s", link) ||
			  try_debug_file(file, "%.*s%s", dir, path, link) ||
			  try_debug_file(file, "%.*s.debug/%s", dir, path, link) ||
			  try_debug_file(file, DEBUG_DIR "%.*s%s", dir, path, link))) ||
	       /* These are the places of Fedora, of Ubuntu (two) and of OpenEmbedded. */
	       try_debug_file(file, DEBUG_DIR "%s.debug", path) ||
	       try_debug_file(file, DEBUG_DIR "%s", path) ||
	       (strstarts(path, "/usr/lib/") &&
		try_debug_file(file, DEBUG_DIR "%s", path + strlen("/usr"))) ||
	       try_debug_file(file, "%.*s.debug/%s", dir, path, name) ||
	       (cache && (try_debug_file(file, "%s/.build-id/%.2s/%s/debug", cache, id.hex,
					 id.hex + 2) ||
			  try_debug_file(file, "%s/.build-id/%.2s/%s", cache, id.hex, id.hex + 2)));
}

/* Returns the separate debug file of an open module if it has one, or else its own file. */
static struct open_elf *debug_file(struct module *module)
{
	struct elf_file *file = module->file;

	if (!file->debug_tried && !file->debug.elf)
		find_debug_file(file, module->files->debug_dir);

	file->debug_tried = true;
	return file->debug.elf ? &file->debug : &file->elf;
}

struct debug_info *module__dwarf(struct module *module)
{
	struct elf_file *file = module->file;

	if (!module__elf(module))
		return NULL;

#ifdef HAVE_LIBDW_SUPPORT
	if (!file->dwarf && !debug_info__is_in(&file->elf))
		debug_file(module);
	file->dwarf = file->dwarf ?: debug_info__new(&file->elf, &file->debug, module->path);
#endif
	return file->dwarf;
}

struct open_elf *module__symtab(struct module *module)
{
	struct open_elf *elf = module__elf(module);

	return elf && !elf->symtab ? debug_file(module) : elf;
}

/* How well a symbol matches a name. */
enum match {
	MATCH_NONE,
	MATCH_RENAMED,
	MATCH_LOCAL,
	MATCH_OBSOLETE,
	MATCH_GLOBAL,
};

static enum match match(const struct elf_symbols *s, const char *name, size_t len)
{
	bool numbered;

	if (strncmp(s->name, name, len))
		return MATCH_NONE;

	if (!s->name[len] || s->name[len] == '@')
		return GELF_ST_BIND(s->sym.st_info) == STB_LOCAL ? MATCH_LOCAL :
		       s->obsolete ? MATCH_OBSOLETE : MATCH_GLOBAL;

	/* LTO renames static variables. A symbol with only a number added may be just a piece. */
	if (GELF_ST_TYPE(s->sym.st_info) != STT_FUNC &&
	    name__stem(s->name, &numbered) == len && !numbered)
		return MATCH_RENAMED;

	return MATCH_NONE;
}

static int find_in_table(struct elf_symbols s, const char *name, struct elf_symbol *symbol)
{
	enum match best = MATCH_NONE;
	size_t len = strlen(name);
	bool several = false;

	while (best != MATCH_GLOBAL && elf_symbols__next(&s)) {
		enum match how = match(&s, name, len);

		if (how > best) {
			best = how;
			several = false;
			*symbol = (struct elf_symbol) {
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

static int find(struct module *module, const char *name, bool exported, struct elf_symbol *symbol)
{
	static const char kinds[2];
	struct lookup *lookup = elf_file__memo(module->file, &kinds[exported], name);

	if (!lookup && module__elf(module)) {
		struct open_elf *elf = exported ? &module->file->elf : module__symtab(module);

		lookup = elf_file__add_memo(module->file, &kinds[exported], name, sizeof(*lookup));
		if (lookup)
			lookup->err = find_in_table(elf_symbols__start(elf, exported), name,
						    &lookup->symbol);
	}
	if (!lookup || lookup->err)
		return lookup ? lookup->err : -ENOENT;

	*symbol = lookup->symbol;
	symbol->module = module;
	return 0;
}

int module__find_exported(struct module *module, const char *name, struct elf_symbol *symbol)
{
	return find(module, name, true, symbol);
}

int module__find(struct module *module, const char *name, struct elf_symbol *symbol)
{
	int err = find(module, name, true, symbol);

	return err == -ENOENT ? find(module, name, false, symbol) : err;
}

static bool take_offset(u64 offset, void *found)
{
	*(u64 *)found = offset;
	return false;
}

const char *module__text_after(struct module *module, const char *prefix)
{
	static const char kind;
	struct elf_file *file = module->file;
	char *text = elf_file__memo(file, &kind, prefix);
	u64 at;

	if (!text && module__elf(module)) {
		text = elf_file__add_memo(file, &kind, prefix, NAME_MAX + 1);
		if (text && elf_file__search(file, 0, file->key.size, prefix, take_offset, &at) &&
		    pread(file->elf.fd, text, NAME_MAX, at + strlen(prefix)) < 0)
			*text = '\0';
	}
	return text && *text ? text : NULL;
}

Elf_Scn *module__section(struct module *module, const char *name, GElf_Shdr *shdr)
{
	struct open_elf *elf = module__elf(module);

	return elf ? open_elf__section(elf, name, shdr) : NULL;
}

u64 module__start_code(const struct module *module)
{
	u64 start = UINT64_MAX;

	for (size_t i = 0; i < module->file->nr_segments; i++) {
		const GElf_Phdr *phdr = &module->file->segments[i];

		if (phdr->p_type == PT_LOAD && (phdr->p_flags & PF_X) && phdr->p_vaddr < start)
			start = phdr->p_vaddr;
	}
	return start;
}
