// SPDX-License-Identifier: GPL-2.0
/*
 * From a symbol to the pointer chain that the kernel can follow to it.
 *
 * The ABI fixes where the executable's variables are. Where a library's are is
 * up to the dynamic linker, which is asked. It can change its mind before perf
 * hears of that, so each sample then also reads what shows the answer to stand.
 */
#include <link.h>

#include "user-data/format/item.h"
#include "user-data/program/chain.h"
#include "user-data/program/find.h"
#include "user-data/program/link.h"

#define refuse user_data_target__refuse

/* Each has some 64 module ids, and the process can corrupt them into a loop. */
#define MAX_SLOT_LISTS	256

/**
 * struct tls_abi - the thread-local storage of an architecture
 * @machine: its ELF e_machine
 * @above: whether the blocks are above the thread pointer (variant I), where
 *	they follow two reserved words, or end at it (variant II)
 * @glibc_dtv: the word, from the thread pointer, that points to glibc's DTV
 * @musl_dtv: the same for musl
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
static int exe_tls(struct user_data_chain *chain, struct user_data_target *target,
		   const struct tls_abi *abi)
{
	u64 mask, reserved = 2 * target->word;
	GElf_Phdr tls;

	if (!user_data_module__segment(target->modules[0], PT_TLS, &tls))
		return refuse(target, "%s has no PT_TLS", user_data_target__path(target));

	mask = tls.p_align ? tls.p_align - 1 : 0;
	if (abi->above)
		user_data_chain__add(chain, reserved + ((tls.p_vaddr - reserved) & mask));
	else
		user_data_chain__add(chain, -(tls.p_memsz + (-(tls.p_vaddr + tls.p_memsz) & mask)));
	return 0;
}

static int read_link_map(struct user_data_target *target, struct user_data_module *module,
			 const char *member, u64 *value)
{
	u32 offset;

	return user_data_target__thread_db(target, member, &offset) ?:
	       user_data_target__read_word(target, module->link_map + offset, value);
}

/* A check that the @size bytes at the address @addr, which may then be led on, are @value. */
static struct user_data_check *add_check(struct user_data_chain *chain, u64 addr, u8 size,
					 u64 value)
{
	struct user_data_check *check = &chain->checks[chain->nr_checks++];

	*check = (struct user_data_check) {
		.path	= { .base = PERF_USER_DATA_BASE_ABS, .offsets = { addr } },
		.size	= size,
		.guard	= { .value = value, .state = USER_DATA_UNBOUND },
	};
	return check;
}

/* Until the dynamic linker is done, a variable may not have its first value. */
static void check_linked(struct user_data_chain *chain, struct user_data_target *target)
{
	u64 r_debug = target->r_debug, word = target->word;

	add_check(chain, r_debug + R_DEBUG_STATE * word, sizeof(int), RT_CONSISTENT);
	add_check(chain, r_debug + R_DEBUG_MAP * word, word, 1)->guard.at_least = true;
}

/*
 * Nothing announces a dlclose(), and the next dlopen() or mmap() tends to get the
 * same addresses. Is the file still in the list, and something of it still there?
 */
static void check_loaded(struct user_data_chain *chain, struct user_data_target *target,
			 const struct user_data_module *module)
{
	u64 offset = user_data_target__inode_offset(target, module), word = target->word;
	const struct user_data_file *file = module->file;

	if (offset) {
		struct user_data_path *path;

		path = &add_check(chain, module->link_map, sizeof(u64), file->st.st_ino)->path;
		if (module->has_previous) {
			user_data_path__add(path, LINK_MAP_PREV * word);
			user_data_path__load(path, LINK_MAP_NEXT * word);
			user_data_path__load(path, 0);
		}
		user_data_path__add(path, offset);
	}

	if (file->mark)
		add_check(chain, module->bias + file->mark, word, file->mark_value);
}

/* Where glibc notes in which generation it gave out the module id @id; 0 if it does not say. */
static u64 find_generation(struct user_data_target *target, u64 id)
{
	u32 first, len_at, next_at, slots_at, slot_size, generation_at;
	struct user_data_symbol symbol;
	u64 globals, list, len;

	if (user_data_target__thread_db(target, "rtld_global__dl_tls_dtv_slotinfo_list", &first) ||
	    user_data_target__thread_db(target, "dtv_slotinfo_list_len", &len_at) ||
	    user_data_target__thread_db(target, "dtv_slotinfo_list_next", &next_at) ||
	    user_data_target__thread_db(target, "dtv_slotinfo_list_slotinfo", &slots_at) ||
	    user_data_target__thread_db(target, "sizeof_dtv_slotinfo", &slot_size) ||
	    user_data_target__thread_db(target, "dtv_slotinfo_gen", &generation_at) ||
	    user_data_target__find(target, "_rtld_global", &symbol) ||
	    user_data_target__address(target, &symbol, &globals))
		return 0;

	/* A read that fails gives 0. */
	user_data_target__read_word(target, globals + first, &list);
	for (int i = 0; list && i < MAX_SLOT_LISTS; i++, id -= len) {
		user_data_target__read_word(target, list + len_at, &len);
		if (id < len)
			return list + slots_at + id * slot_size + generation_at;
		user_data_target__read_word(target, list + next_at, &list);
	}
	return 0;
}

/*
 * A thread brings its DTV up to date only when it next needs to. Until then, the
 * entry @id is past the end, or is that of a library that has been unloaded.
 */
static int check_dtv(struct user_data_chain *chain, struct user_data_target *target, u64 id)
{
	u64 generation, slot = find_generation(target, id);
	struct user_data_check *check;
	int err;

	if (!slot)
		return 0;

	/* That is set last, once the block can no longer be given a fixed place. */
	err = user_data_target__read_word(target, slot, &generation);
	if (err)
		return err;
	if (!generation)
		return user_data_target__fail(target, USER_DATA_NOT_READY,
					      "process %d is loading a library", target->pid);

	user_data_target__watch(target, slot, target->word, generation);
	add_check(chain, slot, target->word, generation);

	check = add_check(chain, 0, target->word, generation);
	check->path = chain->path;
	check->guard.at_least = true;
	check->guard.state = USER_DATA_NULL;
	return 0;
}

/*
 * Whichever access model and dialect a library was compiled for, its link map
 * says whether its block has a fixed place, as those of libraries loaded at
 * start-up do, and small TLSDESC ones from dlopen(). If not, the DTV has it.
 */
static int glibc_tls(struct user_data_chain *chain, struct user_data_target *target,
		     const struct tls_abi *abi, struct user_data_module *module)
{
	u64 offset = 0, id = 0;
	int err;

	err = read_link_map(target, module, "link_map_l_tls_offset", &offset) ?:
	      read_link_map(target, module, "link_map_l_tls_modid", &id);
	if (err)
		return err;

	/* "None" is 0, -1 or -2, depending on the version and the reason. */
	if ((s32)offset > 0) {
		user_data_chain__add(chain, abi->above ? offset : -offset);
		return 0;
	}

	if (!id)
		return refuse(target, "%s has no thread-local storage", module->path);

	user_data_chain__add(chain, (s64)abi->glibc_dtv * target->word);
	user_data_chain__load(chain, 0);
	err = check_dtv(chain, target, id);

	user_data_chain__add(chain, id * 2 * target->word);
	user_data_chain__load(chain, 0);
	return err;
}

/*
 * musl numbers the modules with a PT_TLS as it loads them, never unloads one,
 * and keeps the DTV of every thread complete.
 */
static int musl_tls(struct user_data_chain *chain, struct user_data_target *target,
		    const struct tls_abi *abi, struct user_data_module *module)
{
	GElf_Phdr tls;
	u64 id = 1;

	for (struct user_data_module **earlier = target->modules; *earlier != module; earlier++) {
		if ((*earlier)->file)
			id += user_data_module__segment(*earlier, PT_TLS, &tls);
		else if ((*earlier)->path[0] == '/')
			return refuse(target, "cannot open %s, which was loaded before %s",
				      (*earlier)->path, module->path);
	}

	user_data_chain__add(chain, (s64)abi->musl_dtv * target->word);
	user_data_chain__load(chain, id * target->word);
	user_data_chain__load(chain, 0);
	return 0;
}

static int to_tls_block(struct user_data_chain *chain, struct user_data_target *target,
			struct user_data_module *module)
{
	const struct tls_abi *abi = tls_abis;

	while (abi->machine != target->machine) {
		if (!(++abi)->machine)
			return refuse(target, "the TLS layout of machine %u is not known",
				      target->machine);
	}

	chain->path.base = PERF_USER_DATA_BASE_TLS;
	if (module == target->modules[0])
		return exe_tls(chain, target, abi);
	if (user_data_target__uses_musl(target))
		return musl_tls(chain, target, abi, module);
	return glibc_tls(chain, target, abi, module);
}

int user_data_chain__to_symbol(struct user_data_chain *chain, struct user_data_target *target,
			       const struct user_data_symbol *symbol)
{
	struct user_data_module *module = symbol->module;
	bool executed = module == target->modules[0] && !target->linker;
	int err = 0;

	*chain = (struct user_data_chain) { };
	if (!executed && target->linking)
		check_linked(chain, target);
	if (module->unloadable)
		check_loaded(chain, target, module);

	if (symbol->type == STT_TLS) {
		err = to_tls_block(chain, target, module);
	} else if (executed) {
		chain->path.base = PERF_USER_DATA_BASE_EXE;
		user_data_chain__add(chain, -user_data_module__start_code(module));
	} else {
		chain->path.base = PERF_USER_DATA_BASE_ABS;
		user_data_chain__add(chain, module->bias);
	}

	user_data_chain__add(chain, symbol->value);
	return err;
}
