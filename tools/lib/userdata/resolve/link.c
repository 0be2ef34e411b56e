// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file lists the libraries of a process. It reads which libraries there are, and where,
 * from the lists that the dynamic linker keeps for debuggers. It never works that out from
 * DT_NEEDED.
 */
#include <limits.h>
#include <link.h>

#include "resolve/link.h"

/* The lists are in memory that the process can corrupt into a loop. */
#define MAX_MODULES	8192
#define MAX_NAMESPACES	256
/* This is more than glibc's struct link_map has before l_file_id, and less than its size. */
#define LINK_MAP_SCAN(word)	((word) == 8 ? 1120 : 580)

static int still_linking(struct program *program)
{
	program->linking = true;
	return program__fail(program, USERDATA_ERR_NOT_READY, "process %d is loading libraries",
			     program->pid);
}

bool program__uses_musl(struct program *program)
{
	struct module *exe = program->linker ?: program->modules[0];
	struct elf_symbol symbol;

	return exe->file->is_linker ?
	       !module__find_exported(exe, "_dl_debug_addr", &symbol) :
	       exe->file->uses_musl;
}

static int find_r_debug(struct program *program)
{
	struct module *exe = program->modules[0];
	struct elf_symbol symbol;
	int err;

	if (program->r_debug)
		return 0;

	err = program__exe_bias(program, &exe->bias);
	if (err)
		return err;

	if (exe->file->dt_debug)
		err = program__read_word(program, exe->bias + exe->file->dt_debug,
					 &program->r_debug);
	else if (!exe->file->is_linker)
		return program__refuse(program, "%s has no DT_DEBUG to find its libraries by",
				       exe->path);
	else if (!module__find_exported(exe, "_dl_debug_addr", &symbol))
		err = program__read_word(program, exe->bias + symbol.value, &program->r_debug);
	else if (!module__find_exported(exe, "_r_debug", &symbol))
		program->r_debug = exe->bias + symbol.value;
	else
		return program__refuse(program, "%s is not a known dynamic linker", exe->path);

	return err ?: program->r_debug ? 0 : still_linking(program);
}

/* Get the first link map of the namespace at *@r_debug, and move that on to the next. */
static int read_namespace(struct program *program, u64 *r_debug, u64 *map)
{
	u64 words[R_DEBUG_WORDS], at = *r_debug;
	int err = program__read_words(program, at, words, R_DEBUG_NEXT);

	*map = words[R_DEBUG_MAP];
	*r_debug = 0;
	if (!err && (u32)words[R_DEBUG_VERSION] >= 2)
		err = program__read_word(program, at + R_DEBUG_NEXT * program->word, r_debug);
	if (err)
		return err;

	if ((u32)words[R_DEBUG_STATE] == RT_CONSISTENT && (*map || at != program->r_debug))
		return 0;

	err = still_linking(program);
	return program->relocating && (u32)words[R_DEBUG_STATE] != RT_DELETE ? 0 : err;
}

int program__linked(struct program *program)
{
	u64 r_debug, map;
	int err;

	if (program__is_static(program))
		return 0;

	err = find_r_debug(program);
	r_debug = program->r_debug;
	for (int i = 0; !err && r_debug && i < MAX_NAMESPACES; i++)
		err = read_namespace(program, &r_debug, &map);
	return err;
}

u64 program__inode_offset(struct program *program, const struct module *module)
{
	const u64 id[] = { module->inode.dev, module->inode.ino };
	char link_map[LINK_MAP_SCAN(sizeof(u64))];
	size_t size = LINK_MAP_SCAN(program->word);
	const char *found;

	if (program__read(program, module->link_map, link_map, size))
		return 0;

	found = memmem(link_map, size, id, sizeof(id));
	return found ? found - link_map + sizeof(id[0]) : 0;
}

static int compare_mapping(const void *key, const void *entry)
{
	const struct mapping *mapping = entry;
	u64 addr = *(const u64 *)key;

	return addr < mapping->start ? -1 : addr >= mapping->end;
}

static const struct mapping *find_mapping(const struct mappings *maps, u64 addr)
{
	return bsearch(&addr, maps->all, maps->nr, sizeof(*maps->all), compare_mapping);
}

/* A library that has moved itself to other memory has only its name, which may be stale. */
static void open_named(struct program *program, struct module *module, u64 name)
{
	char path[PATH_MAX] = "";
	struct mapping named = { .name = path };

	if (program__peek(program, name, path, sizeof(path) - 1) > 0 && *path == '/' &&
	    !program__open_mapped(program, module, &named) &&
	    !program__inode_offset(program, module))
		module->file = NULL;
}

/* l_name may be relative, or name a newer file: go by what is mapped at l_ld. */
static int add_module(struct program *program, const struct mappings *maps,
		      u64 link_map, const u64 *words)
{
	const struct mapping *mapping = find_mapping(maps, words[LINK_MAP_LD]);
	struct module *module;
	GElf_Phdr dynamic;

	if (!mapping)
		return still_linking(program);

	module = program__add_module(program, mapping->name);
	if (!module)
		return error__no_memory(&program->error);

	module->link_map = link_map;
	module->bias = words[LINK_MAP_ADDR];
	module->has_previous = words[LINK_MAP_PREV];
	if (mapping->name[0] == '/' && program__open_mapped(program, module, mapping))
		log__print(USERDATA_LOG_DEBUG, "cannot open %s", mapping->name);
	if (!module->file && strcmp(mapping->name, "[vdso]"))
		open_named(program, module, words[LINK_MAP_NAME]);

	/* The maps and the list were not read at the same moment. */
	if (module->file && (!module__segment(module, PT_DYNAMIC, &dynamic) ||
			     module->bias + dynamic.p_vaddr != words[LINK_MAP_LD]))
		return still_linking(program);
	return 0;
}

/* musl publishes its list last of all. Until then, search musl's data for the first entry. */
static int find_musl_list(struct program *program, const struct mappings *maps,
			  u64 linker_bias, u64 *map)
{
	const struct mapping *mapping = find_mapping(maps, linker_bias);
	struct module *linker = module__new(program->files, ""), *exe = program->modules[0];
	u64 words[8192 / sizeof(u64)];
	GElf_Phdr dynamic;

	if (!linker)
		return error__no_memory(&program->error);
	if (mapping && module__segment(exe, PT_DYNAMIC, &dynamic))
		program__open_mapped(program, linker, mapping);

	for (size_t i = 0; linker->file && !*map && i < linker->file->nr_segments; i++) {
		const GElf_Phdr *data = &linker->file->segments[i];
		u64 at = linker_bias + data->p_vaddr, end = at + data->p_memsz;

		if (data->p_type != PT_LOAD || !(data->p_flags & PF_W))
			continue;

		at -= at % program->word;
		while (!*map && at + LINK_MAP_WORDS * program->word <= end) {
			size_t nr = min_t(u64, ARRAY_SIZE(words), (end - at) / program->word);

			program__read_words(program, at, words, nr);
			for (size_t w = 0; !*map && w + LINK_MAP_WORDS <= nr;
			     w++, at += program->word) {
				if (words[w + LINK_MAP_LD] == exe->bias + dynamic.p_vaddr &&
				    words[w + LINK_MAP_ADDR] == exe->bias &&
				    !words[w + LINK_MAP_PREV])
					*map = at;
			}
		}
	}

	module__delete(linker);
	return *map ? 0 : still_linking(program);
}

/* Sets *@end to the address of the NULL that ends the list, unless that is empty. */
static int add_namespace(struct program *program, const struct mappings *maps,
			 u64 map, u64 linker_bias, bool isolated, u64 *end)
{
	bool musl = program__uses_musl(program), late = isolated;
	u64 words[LINK_MAP_WORDS];
	int err = 0;

	for (int i = 0; !err && map && i < MAX_MODULES; i++, map = words[LINK_MAP_NEXT]) {
		struct module *module;

		err = program__read_words(program, map, words, LINK_MAP_WORDS);
		if (err)
			break;

		*end = map + LINK_MAP_NEXT * program->word;
		if (!i && !isolated && !program->linker) {
			program->modules[0]->link_map = map;
			continue;
		}

		/* The other namespaces only have a stand-in for the dynamic linker. */
		if (isolated && (!words[LINK_MAP_LD] || words[LINK_MAP_ADDR] == linker_bias))
			continue;

		err = add_module(program, maps, map, words);
		if (err)
			break;

		/* What precedes glibc's linker was loaded at start-up. musl never unloads. */
		module = program->modules[program->nr_modules - 1];
		module->isolated = isolated;
		module->late = late;
		module->unloadable = late && !musl;
		late |= module->bias == linker_bias && module->has_previous;
	}
	return err;
}

static bool is_listed(const struct program *program, const struct mapping *mapping)
{
	for (unsigned int i = 0; i < program->nr_modules; i++) {
		const struct module *module = program->modules[i];

		for (size_t s = 0; module->file && s < module->file->nr_segments; s++) {
			const GElf_Phdr *load = &module->file->segments[s];
			u64 start = module->bias + load->p_vaddr;

			if (load->p_type == PT_LOAD && start < mapping->end &&
			    mapping->start < start + load->p_memsz)
				return true;
		}
	}
	return false;
}

static bool has_unlisted_code(const struct program *program, const struct mappings *maps)
{
	for (size_t i = 0; i < maps->nr; i++) {
		if (maps->all[i].is_code && maps->all[i].ino && !is_listed(program, &maps->all[i]))
			return true;
	}
	return false;
}

static int add_all(struct program *program, const struct mappings *maps, u64 linker_bias)
{
	u64 r_debug = program->r_debug, map, ends[MAX_NAMESPACES];
	int err = 0, i;

	for (i = 0; !err && r_debug && i < MAX_NAMESPACES; i++) {
		ends[i] = r_debug + R_DEBUG_MAP * program->word;
		err = read_namespace(program, &r_debug, &map);
		if (!err && !i && !map)
			err = program__uses_musl(program) && !program->linker ?
				      find_musl_list(program, maps, linker_bias, &map) :
				      still_linking(program);
		err = err ?: add_namespace(program, maps, map, linker_bias, i, &ends[i]);
	}

	if (!err && !program->modules[0]->file)
		return program__refuse(program, "cannot open %s", program__path(program));

	/* dlopen() maps a library before it lists it, and no event tells when it does that. */
	if (!err && has_unlisted_code(program, maps)) {
		while (i--)
			program__watch(program, ends[i], program->word, 0);
	}
	return err;
}

int program__load_libraries(struct program *program)
{
	struct module *exe = program->modules[0];
	struct mappings maps;
	u64 linker_bias;
	int err;

	if (program->has_libraries || program__is_static(program))
		return 0;

	err = program__linked(program) ?: program__auxv(program, AT_BASE, &linker_bias);
	if (err)
		return err;

	if (exe->file->is_linker) {
		linker_bias = exe->bias;
		program->linker = exe;
		program->nr_modules = 0;
	}

	err = program__mappings(program, &maps) ?: add_all(program, &maps, linker_bias) ?:
	      program__linked(program);
	mappings__exit(&maps);

	if (err) {
		program__drop_modules(program, !program->linker);
		program->modules[0] = exe;
		program->nr_modules = 1;
		program->linker = NULL;
	}
	program->has_libraries = !err;
	return err;
}
