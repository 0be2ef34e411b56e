/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PROGRAM_FILE_H
#define __PERF_USER_DATA_PROGRAM_FILE_H

#include <gelf.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <linux/list.h>
#include <linux/types.h>

#include "util/symsrc.h"

struct dso;
struct hashmap;
struct user_data_dwarf;

/**
 * struct user_data_file - what is known of an ELF file, for all processes that have it
 * @st: its device, inode, size and time of modification identify it
 * @err: why it cannot be made sense of, as a negative errno; then nothing else counts
 * @machine: its e_machine
 * @word: the size of its pointers
 * @entry: its e_entry
 * @nr_segments: entries in @segments
 * @segments: its program headers
 * @dt_debug: where the dynamic linker leaves the address of its struct r_debug, or 0
 * @mark: the address of a word in its dynamic section that is never relocated, or 0
 * @mark_value: that word
 * @uses_musl: its interpreter is musl's
 * @is_linker: it is a dynamic linker
 * @loads: it calls dlopen(), or the like
 * @spawns: it calls execve(), or the like
 * @memos: what has been worked out from it, such as the names looked for
 * @owner: for the caller
 * @needed: something was found in it, so it stays open
 * @in_idle: if it is open and not @needed, its place in the list of those
 * @dso: the open file; %NULL while it is closed, and so are the members below
 * @elf: its contents
 * @debug: its separate debug file, once looked for and found
 * @debug_tried: whether that was looked for
 * @debug_stale: one was found, but is of another build
 * @dwarf: its DWARF, once looked for
 */
struct user_data_file {
	struct stat		st;
	int			err;
	u16			machine;
	u8			word;
	u64			entry;
	size_t			nr_segments;
	GElf_Phdr		*segments;
	u64			dt_debug;
	u64			mark, mark_value;
	bool			uses_musl, is_linker, loads, spawns;
	struct list_head	memos;
	void			*owner;
	bool			needed;
	struct list_head	in_idle;
	struct dso		*dso;
	struct symsrc		elf;
	struct symsrc		debug;
	bool			debug_tried, debug_stale;
	struct user_data_dwarf	*dwarf;
};

/* Each file that has been seen. */
struct user_data_files {
	struct hashmap		*all;
	struct list_head	idle;
	unsigned int		nr_idle;
};

int user_data_files__init(struct user_data_files *files);
void user_data_files__exit(struct user_data_files *files);

/* The file at @path, which is read only if it is new. NULL, with errno, if that fails. */
struct user_data_file *user_data_files__get(struct user_data_files *files, const char *path);
/* Open @file again if it has been closed, provided that it is still at @path. */
bool user_data_files__open(struct user_data_files *files, struct user_data_file *file,
			   const char *path);
/* Keep the open @file open for good. */
void user_data_files__keep(struct user_data_files *files, struct user_data_file *file);
/* Close all but @nr of those that are not needed. An open file keeps its mount busy. */
void user_data_files__trim(struct user_data_files *files, unsigned int nr);

/* What has been noted under @key. @kind is an address that only the caller uses. */
void *user_data_file__memo(struct user_data_file *file, const void *kind, const char *key);
/* Room for that, zeroed, which lasts as long as @file. */
void *user_data_file__add_memo(struct user_data_file *file, const void *kind, const char *key,
			       size_t size);

/* Is @st that of @file, unchanged? */
bool user_data_file__is(const struct user_data_file *file, const struct stat *st);
bool user_data_file__segment(const struct user_data_file *file, u32 type, GElf_Phdr *phdr);
/* Read what the open @file puts at @addr, before any relocation. */
int user_data_file__read(const struct user_data_file *file, u64 addr, void *buf, size_t size);

#endif /* __PERF_USER_DATA_PROGRAM_FILE_H */
