// SPDX-License-Identifier: GPL-2.0
/*
 * The libraries of a process. Which those are, and where, is read from the lists
 * that its dynamic linker keeps for debuggers, and never worked out from DT_NEEDED.
 */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <sys/sysmacros.h>
#include <linux/kernel.h>

#include "util/debug.h"
#include "user-data/program/link.h"
#include "user-data/program/mappings.h"
#include "user-data/program/pids.h"

#define fail user_data_target__fail
#define refuse user_data_target__refuse

/* The lists are in memory that the process can corrupt into a loop. */
#define MAX_MODULES	8192
#define MAX_NAMESPACES	256
/* More than glibc's struct link_map has before l_file_id, and fewer than it has in all. */
#define LINK_MAP_SCAN(word)	((word) == 8 ? 1120 : 580)

static int still_linking(struct user_data_target *target)
{
	target->linking = true;
	return fail(target, USER_DATA_NOT_READY, "process %d is loading libraries", target->pid);
}

bool user_data_target__uses_musl(struct user_data_target *target)
{
	struct user_data_module *exe = target->linker ?: target->modules[0];
	struct user_data_symbol symbol;

	return exe->file->is_linker ?
	       !user_data_module__find_exported(exe, "_dl_debug_addr", &symbol) :
	       exe->file->uses_musl;
}

static int find_r_debug(struct user_data_target *target)
{
	struct user_data_module *exe = target->modules[0];
	struct user_data_symbol symbol;
	int err;

	if (target->r_debug)
		return 0;

	err = user_data_target__exe_bias(target, &exe->bias);
	if (err)
		return err;

	if (exe->file->dt_debug)
		err = user_data_target__read_word(target, exe->bias + exe->file->dt_debug,
						  &target->r_debug);
	else if (!exe->file->is_linker)
		return refuse(target, "%s has no DT_DEBUG to find its libraries by", exe->path);
	else if (!user_data_module__find_exported(exe, "_dl_debug_addr", &symbol))
		err = user_data_target__read_word(target, exe->bias + symbol.value,
						  &target->r_debug);
	else if (!user_data_module__find_exported(exe, "_r_debug", &symbol))
		target->r_debug = exe->bias + symbol.value;
	else
		return refuse(target, "%s is not a known dynamic linker", exe->path);

	return err ?: target->r_debug ? 0 : still_linking(target);
}

/* Get the first link map of the namespace at *@r_debug, and move that on to the next. */
static int read_namespace(struct user_data_target *target, u64 *r_debug, u64 *map)
{
	u64 words[R_DEBUG_WORDS], at = *r_debug;
	int err = user_data_target__read_words(target, at, words, R_DEBUG_NEXT);

	*map = words[R_DEBUG_MAP];
	*r_debug = 0;
	if (!err && (u32)words[R_DEBUG_VERSION] >= 2)
		err = user_data_target__read_word(target, at + R_DEBUG_NEXT * target->word,
						  r_debug);
	if (err)
		return err;

	if ((u32)words[R_DEBUG_STATE] == RT_CONSISTENT && (*map || at != target->r_debug))
		return 0;

	err = still_linking(target);
	return target->relocating && (u32)words[R_DEBUG_STATE] != RT_DELETE ? 0 : err;
}

int user_data_target__linked(struct user_data_target *target)
{
	u64 r_debug, map;
	int err;

	if (user_data_target__is_static(target))
		return 0;

	err = find_r_debug(target);
	r_debug = target->r_debug;
	for (int i = 0; !err && r_debug && i < MAX_NAMESPACES; i++)
		err = read_namespace(target, &r_debug, &map);
	return err;
}

u64 user_data_target__inode_offset(struct user_data_target *target,
				   const struct user_data_module *module)
{
	const u64 id[] = { module->file->st.st_dev, module->file->st.st_ino };
	char link_map[LINK_MAP_SCAN(sizeof(u64))];
	size_t size = LINK_MAP_SCAN(target->word);
	const char *found;

	if (user_data_target__read(target, module->link_map, link_map, size))
		return 0;

	found = memmem(link_map, size, id, sizeof(id));
	return found ? found - link_map + sizeof(id[0]) : 0;
}

/* The plain name is better where it is the same file: debug files are found by it. */
static bool open_as(struct user_data_module *module, const char *name, const char *source)
{
	return !user_data_module__open(module, user_data__same_file(name, source) ? name : source);
}

/* The file of a mapping, even if that is in a container or has been replaced. */
static void open_mapped(struct user_data_target *target, struct user_data_module *module,
			const struct user_data_mapping *mapping)
{
	char source[PATH_MAX + 64];
	struct stat st;

	if (!stat(mapping->name, &st) && st.st_ino == mapping->ino &&
	    st.st_dev == makedev(mapping->maj, mapping->min) &&
	    !user_data_module__open(module, mapping->name))
		return;

	snprintf(source, sizeof(source), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
		 target->pid, mapping->start, mapping->end);
	if (open_as(module, mapping->name, source))
		return;

	/* map_files takes a capability. Some file systems give stat() another device. */
	snprintf(source, sizeof(source), "/proc/%d/root%s", target->pid, mapping->name);
	if (stat(source, &st) || st.st_ino != mapping->ino ||
	    !open_as(module, mapping->name, source))
		pr_debug("user data: cannot open %s\n", mapping->name);
}

/* A library that has moved itself to other memory has only its name, which may be stale. */
static void open_named(struct user_data_target *target, struct user_data_module *module, u64 name)
{
	char source[PATH_MAX + 64] = "";
	int len = snprintf(source, sizeof(source), "/proc/%d/root", target->pid);

	if (pread(target->mem, source + len, PATH_MAX, name) <= 0 || source[len] != '/' ||
	    user_data_module__open(module, source))
		return;

	if (!user_data_target__inode_offset(target, module))
		module->file = NULL;
}

/* l_name may be relative, or name a newer file: go by what is mapped at l_ld. */
static int add_module(struct user_data_target *target, const struct user_data_mappings *maps,
		      u64 link_map, const u64 *words)
{
	const struct user_data_mapping *mapping =
		user_data_mappings__find(maps, words[LINK_MAP_LD]);
	struct user_data_module *module;
	GElf_Phdr dynamic;

	if (!mapping)
		return still_linking(target);

	module = user_data_target__add_module(target, mapping->name);
	if (!module)
		return refuse(target, "out of memory");

	module->link_map = link_map;
	module->bias = words[LINK_MAP_ADDR];
	module->has_previous = words[LINK_MAP_PREV];
	if (mapping->name[0] == '/')
		open_mapped(target, module, mapping);
	if (!module->file && strcmp(mapping->name, "[vdso]"))
		open_named(target, module, words[LINK_MAP_NAME]);

	/* The maps and the list were not read at the same moment. */
	if (module->file && (!user_data_module__segment(module, PT_DYNAMIC, &dynamic) ||
			     module->bias + dynamic.p_vaddr != words[LINK_MAP_LD]))
		return still_linking(target);
	return 0;
}

/* musl publishes its list last of all. The first entry is in its own data. */
static int find_musl_list(struct user_data_target *target, const struct user_data_mappings *maps,
			  u64 linker_bias, u64 *map)
{
	const struct user_data_mapping *mapping = user_data_mappings__find(maps, linker_bias);
	struct user_data_module linker = { .files = target->files }, *exe = target->modules[0];
	u64 words[8192 / sizeof(u64)];
	GElf_Phdr dynamic;

	if (mapping && user_data_module__segment(exe, PT_DYNAMIC, &dynamic))
		open_mapped(target, &linker, mapping);

	for (size_t i = 0; linker.file && !*map && i < linker.file->nr_segments; i++) {
		const GElf_Phdr *data = &linker.file->segments[i];
		u64 at = linker_bias + data->p_vaddr, end = at + data->p_memsz;

		if (data->p_type != PT_LOAD || !(data->p_flags & PF_W))
			continue;

		for (at -= at % target->word; !*map && at + LINK_MAP_WORDS * target->word <= end;) {
			size_t nr = min_t(u64, ARRAY_SIZE(words), (end - at) / target->word);

			user_data_target__read_words(target, at, words, nr);
			for (size_t w = 0; !*map && w + LINK_MAP_WORDS <= nr;
			     w++, at += target->word) {
				if (words[w + LINK_MAP_LD] == exe->bias + dynamic.p_vaddr &&
				    words[w + LINK_MAP_ADDR] == exe->bias &&
				    !words[w + LINK_MAP_PREV])
					*map = at;
			}
		}
	}

	user_data_module__exit(&linker);
	return *map ? 0 : still_linking(target);
}

/* Sets *@end to the address of the NULL that ends the list, unless that is empty. */
static int add_namespace(struct user_data_target *target, const struct user_data_mappings *maps,
			 u64 map, u64 linker_bias, bool isolated, u64 *end)
{
	bool musl = user_data_target__uses_musl(target), late = isolated;
	u64 words[LINK_MAP_WORDS];
	int err = 0;

	for (int i = 0; !err && map && i < MAX_MODULES; i++, map = words[LINK_MAP_NEXT]) {
		struct user_data_module *module;

		err = user_data_target__read_words(target, map, words, LINK_MAP_WORDS);
		if (err)
			break;

		*end = map + LINK_MAP_NEXT * target->word;
		if (!i && !isolated && !target->linker) {
			target->modules[0]->link_map = map;
			continue;
		}

		/* The other namespaces only have a stand-in for the dynamic linker. */
		if (isolated && (!words[LINK_MAP_LD] || words[LINK_MAP_ADDR] == linker_bias))
			continue;

		err = add_module(target, maps, map, words);
		if (err)
			break;

		/* What precedes glibc's linker was there at start-up. musl never unloads. */
		module = target->modules[target->nr_modules - 1];
		module->isolated = isolated;
		module->late = late;
		module->unloadable = late && !musl;
		late |= module->bias == linker_bias && module->has_previous;
	}
	return err;
}

static bool is_listed(const struct user_data_target *target,
		      const struct user_data_mapping *mapping)
{
	for (unsigned int i = 0; i < target->nr_modules; i++) {
		const struct user_data_module *module = target->modules[i];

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

static bool has_unlisted_code(const struct user_data_target *target,
			      const struct user_data_mappings *maps)
{
	for (size_t i = 0; i < maps->nr; i++) {
		if (maps->all[i].is_code && maps->all[i].ino && !is_listed(target, &maps->all[i]))
			return true;
	}
	return false;
}

static int add_all(struct user_data_target *target, const struct user_data_mappings *maps,
		   u64 linker_bias)
{
	u64 r_debug = target->r_debug, map, ends[MAX_NAMESPACES];
	int err = 0, i;

	for (i = 0; !err && r_debug && i < MAX_NAMESPACES; i++) {
		ends[i] = r_debug + R_DEBUG_MAP * target->word;
		err = read_namespace(target, &r_debug, &map);
		if (!err && !i && !map)
			err = user_data_target__uses_musl(target) && !target->linker ?
				      find_musl_list(target, maps, linker_bias, &map) :
				      still_linking(target);
		err = err ?: add_namespace(target, maps, map, linker_bias, i, &ends[i]);
	}

	if (!err && !target->modules[0]->file)
		return refuse(target, "cannot open %s", user_data_target__path(target));

	/* dlopen() maps a library before it owns up to it, and no record tells of the rest. */
	if (!err && has_unlisted_code(target, maps)) {
		while (i--)
			user_data_target__watch(target, ends[i], target->word, 0);
	}
	return err;
}

int user_data_target__load_libraries(struct user_data_target *target)
{
	struct user_data_module *exe = target->modules[0];
	struct user_data_mappings maps;
	u64 linker_bias;
	int err;

	if (target->has_libraries || user_data_target__is_static(target))
		return 0;

	err = user_data_target__linked(target) ?:
	      user_data_target__auxv(target, AT_BASE, &linker_bias);
	if (err)
		return err;

	if (exe->file->is_linker) {
		linker_bias = exe->bias;
		target->linker = exe;
		target->nr_modules = 0;
	}

	err = user_data_mappings__read(&maps, target->pid);
	if (err)
		err = user_data_target__cannot_read(target, -err);

	err = err ?: add_all(target, &maps, linker_bias) ?: user_data_target__linked(target);
	user_data_mappings__exit(&maps);

	if (err) {
		user_data_target__drop_modules(target, !target->linker);
		target->modules[0] = exe;
		target->nr_modules = 1;
		target->linker = NULL;
	}
	target->has_libraries = !err;
	return err;
}
