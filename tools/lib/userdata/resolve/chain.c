// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file makes the chain of pointers that the kernel can follow to a symbol.
 *
 * The ABI fixes where the executable's variables are. The dynamic linker decides where a
 * library's variables are, so this file reads its records. The linker can unload the library
 * before anyone hears of that, so each sample also reads some words that show whether the
 * answer still holds.
 */
#include <link.h>

#include "resolve/chain.h"
#include "resolve/find.h"
#include "resolve/link.h"

/* Each list has some 64 module ids. The process can corrupt the lists into a loop. */
#define MAX_SLOT_LISTS	256

/**
 * struct tls_abi - the thread-local storage of an architecture
 * @machine: its ELF e_machine
 * @above: whether the blocks are above the thread pointer (variant I), where
 *	they follow two reserved words, or end at it (variant II)
 * @glibc_dtv: the word, from the thread pointer, that points to glibc's DTV
 * @musl_dtv: the word that points to musl's DTV
 */
static const struct tls_abi {
	u16	machine;
	bool	above;
	int	glibc_dtv;
	int	musl_dtv;
} tls_abis[] = {
	{ EM_X86_64,	false,	1,  1 },
	{ EM_386,	false,	1,  1 },
	{ EM_AARCH64,	true,	0, -1 },
	{ EM_ARM,	true,	0, -1 },
	{ }
};

/* The executable's block is the nearest that keeps p_vaddr modulo p_align. */
static int exe_tls(struct chain *chain, struct program *program, const struct tls_abi *abi)
{
	u64 mask, reserved = 2 * program->word;
	GElf_Phdr tls;

	if (!module__segment(program->modules[0], PT_TLS, &tls))
		return program__refuse(program, "%s has no PT_TLS", program__path(program));

	mask = tls.p_align ? tls.p_align - 1 : 0;
	if (abi->above)
		chain__add(chain, reserved + ((tls.p_vaddr - reserved) & mask));
	else
		chain__add(chain, -(tls.p_memsz + (-(tls.p_vaddr + tls.p_memsz) & mask)));
	return 0;
}

static int read_link_map(struct program *program, struct module *module,
			 const char *member, u64 *value)
{
	u32 offset;

	return program__thread_db(program, member, &offset) ?:
	       program__read_word(program, module->link_map + offset, value);
}

/* Add a check that the @size bytes at @addr are @value. The caller may extend its path. */
static struct check *add_check(struct chain *chain, u64 addr, u8 size, u64 value)
{
	struct check *check = &chain->checks[chain->nr_checks++];

	*check = (struct check) {
		.path	= { .base = PERF_USER_DATA_BASE_ABS, .offsets = { addr } },
		.size	= size,
		.guard	= { .value = value, .state = USERDATA_UNBOUND },
	};
	return check;
}

/* Until the dynamic linker is done, a variable may not have its first value. */
static void check_linked(struct chain *chain, struct program *program)
{
	u64 r_debug = program->r_debug, word = program->word;

	add_check(chain, r_debug + R_DEBUG_STATE * word, sizeof(int), RT_CONSISTENT);
	add_check(chain, r_debug + R_DEBUG_MAP * word, word, 1)->guard.at_least = true;
}

/*
 * Nothing announces a dlclose(), and the next dlopen() or mmap() tends to get the
 * same addresses. Is the file still in the list, and something of it still there?
 */
static void check_loaded(struct chain *chain, struct program *program, const struct module *module)
{
	u64 offset = program__inode_offset(program, module), word = program->word;
	const struct elf_file *file = module->file;

	if (offset) {
		struct path *path;

		path = &add_check(chain, module->link_map, sizeof(u64), module->inode.ino)->path;
		if (module->has_previous) {
			path__add(path, LINK_MAP_PREV * word);
			path__load(path, LINK_MAP_NEXT * word);
			path__load(path, 0);
		}
		path__add(path, offset);
	}

	if (file->mark)
		add_check(chain, module->bias + file->mark, word, file->mark_value);
}

/* Returns where glibc notes the generation in which it gave out the module id @id, or 0. */
static u64 find_generation(struct program *program, u64 id)
{
	u32 first, len_at, next_at, slots_at, slot_size, generation_at;
	struct elf_symbol symbol;
	u64 globals, list, len;

	if (program__thread_db(program, "rtld_global__dl_tls_dtv_slotinfo_list", &first) ||
	    program__thread_db(program, "dtv_slotinfo_list_len", &len_at) ||
	    program__thread_db(program, "dtv_slotinfo_list_next", &next_at) ||
	    program__thread_db(program, "dtv_slotinfo_list_slotinfo", &slots_at) ||
	    program__thread_db(program, "sizeof_dtv_slotinfo", &slot_size) ||
	    program__thread_db(program, "dtv_slotinfo_gen", &generation_at) ||
	    program__find(program, "_rtld_global", &symbol) ||
	    program__address(program, &symbol, &globals))
		return 0;

	/* A read that fails gives 0. */
	program__read_word(program, globals + first, &list);
	for (int i = 0; list && i < MAX_SLOT_LISTS; i++, id -= len) {
		program__read_word(program, list + len_at, &len);
		if (id < len)
			return list + slots_at + id * slot_size + generation_at;
		program__read_word(program, list + next_at, &list);
	}
	return 0;
}

/*
 * A thread brings its DTV up to date only when it next needs to. Until then, the
 * entry @id is past the end, or is that of a library that has been unloaded.
 */
static int check_dtv(struct chain *chain, struct program *program, u64 id)
{
	u64 generation, slot = find_generation(program, id);
	struct check *check;
	int err;

	if (!slot)
		return 0;

	/* glibc sets the generation last, once the block can no longer get a fixed place. */
	err = program__read_word(program, slot, &generation);
	if (err)
		return err;
	if (!generation)
		return program__fail(program, USERDATA_ERR_NOT_READY,
				     "process %d is loading a library", program->pid);

	program__watch(program, slot, program->word, generation);
	add_check(chain, slot, program->word, generation);

	check = add_check(chain, 0, program->word, generation);
	check->path = chain->path;
	check->guard.at_least = true;
	check->guard.state = USERDATA_NULL;
	return 0;
}

/*
 * Whichever access model and dialect a library was compiled for, its link map says whether its
 * block has a fixed place. The libraries that are loaded at start-up have such blocks, and so
 * have small TLSDESC libraries from dlopen(). Any other block is found through the DTV.
 */
static int glibc_tls(struct chain *chain, struct program *program,
		     const struct tls_abi *abi, struct module *module)
{
	u64 offset = 0, id = 0;
	int err;

	err = read_link_map(program, module, "link_map_l_tls_offset", &offset) ?:
	      read_link_map(program, module, "link_map_l_tls_modid", &id);
	if (err)
		return err;

	/* "None" is 0, -1 or -2, depending on the version and the reason. */
	if ((s32)offset > 0) {
		chain__add(chain, abi->above ? offset : -offset);
		return 0;
	}

	if (!id)
		return program__refuse(program, "%s has no thread-local storage", module->path);

	chain__add(chain, (s64)abi->glibc_dtv * program->word);
	chain__load(chain, 0);
	err = check_dtv(chain, program, id);

	chain__add(chain, id * 2 * program->word);
	chain__load(chain, 0);
	return err;
}

/*
 * musl numbers the modules with a PT_TLS as it loads them, never unloads one,
 * and keeps the DTV of every thread complete.
 */
static int musl_tls(struct chain *chain, struct program *program,
		    const struct tls_abi *abi, struct module *module)
{
	GElf_Phdr tls;
	u64 id = 1;

	for (struct module **earlier = program->modules; *earlier != module; earlier++) {
		if ((*earlier)->file)
			id += module__segment(*earlier, PT_TLS, &tls);
		else if ((*earlier)->path[0] == '/')
			return program__refuse(program,
					       "cannot open %s, which was loaded before %s",
					       (*earlier)->path, module->path);
	}

	chain__add(chain, (s64)abi->musl_dtv * program->word);
	chain__load(chain, id * program->word);
	chain__load(chain, 0);
	return 0;
}

static int to_tls_block(struct chain *chain, struct program *program, struct module *module)
{
	const struct tls_abi *abi = tls_abis;

	while (abi->machine != program->machine) {
		if (!(++abi)->machine)
			return program__refuse(program, "the TLS layout of machine %u is not known",
					       program->machine);
	}

	chain->path.base = PERF_USER_DATA_BASE_TLS;
	if (module == program->modules[0])
		return exe_tls(chain, program, abi);
	if (program__uses_musl(program))
		return musl_tls(chain, program, abi, module);
	return glibc_tls(chain, program, abi, module);
}

int chain__to_symbol(struct chain *chain, struct program *program, const struct elf_symbol *symbol)
{
	struct module *module = symbol->module;
	bool executed = module == program->modules[0] && !program->linker;
	int err = 0;

	*chain = (struct chain) { };
	if (!executed && program->linking)
		check_linked(chain, program);
	if (module->unloadable)
		check_loaded(chain, program, module);

	if (symbol->type == STT_TLS) {
		err = to_tls_block(chain, program, module);
	} else if (executed) {
		chain->path.base = PERF_USER_DATA_BASE_EXE;
		chain__add(chain, -module__start_code(module));
	} else {
		chain->path.base = PERF_USER_DATA_BASE_ABS;
		chain__add(chain, module->bias);
	}

	chain__add(chain, symbol->value);
	return err;
}
