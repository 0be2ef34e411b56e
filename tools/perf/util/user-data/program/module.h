/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PROGRAM_MODULE_H
#define __PERF_USER_DATA_PROGRAM_MODULE_H

#include <gelf.h>
#include <stdbool.h>
#include <linux/types.h>

#include "util/symsrc.h"

struct debuginfo;
struct dso;

/**
 * struct user_data_module - an executable or a library
 * @path: what the process calls it
 * @dso: the file, under a name that perf can open; %NULL if there is none
 * @elf: its contents
 * @debug: its separate debug file, once looked for and found
 * @debug_tried: whether that was looked for
 * @dwarf: its DWARF, once that has been opened
 * @link_map: address of the dynamic linker's entry for it, in a process
 * @bias: what the process adds to its addresses
 */
struct user_data_module {
	char			*path;
	struct dso		*dso;
	struct symsrc		elf;
	struct symsrc		debug;
	bool			debug_tried;
	struct debuginfo	*dwarf;
	u64			link_map;
	u64			bias;
};

/* @value is an address in the file or, for STT_TLS, an offset in its PT_TLS. */
struct user_data_symbol {
	struct user_data_module	*module;
	u64			value;
	u64			size;
	u8			type;
	bool			local;
};

int user_data_module__open(struct user_data_module *module, const char *file);
void user_data_module__exit(struct user_data_module *module);

/* The separate debug file if there is one, or else the file itself. */
struct symsrc *user_data_module__debug_file(struct user_data_module *module);

/* Both return 0, -ENOENT, or -ENOTUNIQ if several static variables have @name. */
int user_data_module__find_exported(struct user_data_module *module, const char *name,
				    struct user_data_symbol *symbol);
int user_data_module__find(struct user_data_module *module, const char *name,
			   struct user_data_symbol *symbol);

bool user_data_module__segment(const struct user_data_module *module, u32 type, GElf_Phdr *phdr);
u64 user_data_module__start_code(const struct user_data_module *module);
u64 user_data_module__dt_debug(const struct user_data_module *module);
int user_data_module__read(const struct user_data_module *module, u64 addr, void *buf, size_t size);

#endif /* __PERF_USER_DATA_PROGRAM_MODULE_H */
