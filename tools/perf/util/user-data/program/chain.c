// SPDX-License-Identifier: GPL-2.0
/*
 * From a symbol to the pointer chain that the kernel can follow to it.
 *
 * The ABI fixes where the executable's variables are. Where a library's are is
 * up to the dynamic linker, which is asked.
 */
#include <errno.h>
#include <string.h>

#include "user-data/program/chain.h"
#include "user-data/program/target.h"

#define fail user_data_target__fail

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
		return fail(target, -EINVAL, "%s has no PT_TLS", user_data_target__path(target));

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
		return fail(target, -EINVAL, "%s has no thread-local storage", module->path);

	chain->scope = USER_DATA_SCOPE_PROCESS;
	user_data_chain__add(chain, (s64)abi->glibc_dtv * target->word);
	user_data_chain__load(chain, id * 2 * target->word);
	user_data_chain__load(chain, 0);
	return 0;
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
		if ((*earlier)->dso)
			id += user_data_module__segment(*earlier, PT_TLS, &tls);
		else if ((*earlier)->path[0] == '/')
			return fail(target, -EINVAL, "cannot open %s, which was loaded before %s",
				    (*earlier)->path, module->path);
	}

	user_data_chain__add(chain, (s64)abi->musl_dtv * target->word);
	user_data_chain__load(chain, id * target->word);
	user_data_chain__load(chain, 0);
	return 0;
}

static bool uses_musl(const struct user_data_target *target)
{
	const struct user_data_module *exe = target->modules[0];
	char interp[256] = "";
	GElf_Phdr phdr;

	return user_data_module__segment(exe, PT_INTERP, &phdr) && phdr.p_filesz < sizeof(interp) &&
	       !user_data_module__read(exe, phdr.p_vaddr, interp, phdr.p_filesz) &&
	       strstr(interp, "ld-musl-");
}

static int to_tls_block(struct user_data_chain *chain, struct user_data_target *target,
			struct user_data_module *module)
{
	const struct tls_abi *abi = tls_abis;

	while (abi->machine != target->machine) {
		if (!(++abi)->machine)
			return fail(target, -EINVAL, "the TLS layout of machine %u is not known",
				    target->machine);
	}

	chain->base = PERF_USER_DATA_BASE_TLS;
	if (module == target->modules[0])
		return exe_tls(chain, target, abi);
	if (uses_musl(target))
		return musl_tls(chain, target, abi, module);
	return glibc_tls(chain, target, abi, module);
}

/* Lead to address 0 of @module. */
static void to_load_address(struct user_data_chain *chain, struct user_data_target *target,
			    struct user_data_module *module)
{
	struct user_data_module *exe = target->modules[0];

	if (module != exe && !target->portable) {
		chain->base = PERF_USER_DATA_BASE_ABS;
		chain->scope = USER_DATA_SCOPE_PROCESS;
		user_data_chain__add(chain, module->bias);
		return;
	}

	chain->base = PERF_USER_DATA_BASE_EXE;
	user_data_chain__add(chain, -user_data_module__start_code(exe));
	if (module == exe)
		return;

	/* Have the kernel walk the dynamic linker's list, as a debugger would. */
	user_data_chain__add(chain, user_data_module__dt_debug(exe));
	user_data_chain__load(chain, R_DEBUG_MAP * target->word);
	for (struct user_data_module **earlier = target->modules; *earlier != module; earlier++)
		user_data_chain__load(chain, LINK_MAP_NEXT * target->word);
	user_data_chain__load(chain, LINK_MAP_ADDR * target->word);
	user_data_chain__load(chain, 0);
}

int user_data_chain__to_symbol(struct user_data_chain *chain, struct user_data_target *target,
			       const struct user_data_symbol *symbol)
{
	int err = 0;

	*chain = (struct user_data_chain) {
		.scope = symbol->module == target->modules[0] ? USER_DATA_SCOPE_PROGRAM :
								USER_DATA_SCOPE_LIBRARIES,
	};

	if (symbol->type == STT_TLS)
		err = to_tls_block(chain, target, symbol->module);
	else
		to_load_address(chain, target, symbol->module);

	user_data_chain__add(chain, symbol->value);
	return err;
}
