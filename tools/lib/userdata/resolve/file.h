/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_FILE_H
#define __USERDATA_RESOLVE_FILE_H

#include <sys/stat.h>
#include <linux/list.h>

#include "resolve/demangle.h"
#include "resolve/elf.h"

struct hashmap;
struct debug_info;

/**
 * struct elf_file - what is known of an ELF file, for all processes that have it
 * @st: its device, inode, size and time of modification identify it
 * @err: a negative errno if it is not a sound ELF file, in which case the rest is not valid
 * @machine: its e_machine
 * @word: the size of its pointers
 * @entry: its e_entry
 * @nr_segments: entries in @segments
 * @segments: its program headers
 * @dt_debug: where the dynamic linker leaves the address of its struct r_debug, or 0
 * @mark: the address of a word in its dynamic section that is never relocated, or 0
 * @mark_value: the value of that word
 * @uses_musl: its interpreter is musl's
 * @is_linker: it is a dynamic linker
 * @is_go: it has the runtime of Go
 * @loads: it calls dlopen(), or the like
 * @spawns: it calls execve(), or the like
 * @memos: what has been worked out from it, such as the results of looking for names
 * @owner: for the caller to use
 * @needed: something was found in it, so it stays open
 * @in_idle: if it is open and not @needed, its place in the list of idle files
 * @elf: its contents. While the file is closed, this and the members below are zero.
 * @debug: its separate debug file, if one has been found
 * @debug_tried: a debug file has been looked for
 * @debug_stale: a debug file was found, but it is of another build
 * @dwarf: its DWARF, once that has been read
 */
struct elf_file {
	struct stat		st;
	int			err;
	u16			machine;
	u8			word;
	u64			entry;
	size_t			nr_segments;
	GElf_Phdr		*segments;
	u64			dt_debug;
	u64			mark, mark_value;
	bool			uses_musl, is_linker, is_go, loads, spawns;
	struct list_head	memos;
	void			*owner;
	bool			needed;
	struct list_head	in_idle;
	struct open_elf		elf;
	struct open_elf		debug;
	bool			debug_tried, debug_stale;
	struct debug_info	*dwarf;
};

/**
 * struct elf_files - each file that has been seen
 * @all: the files, by their &struct stat
 * @idle: the files that are open but not needed, from the oldest
 * @nr_idle: entries in @idle
 * @demangle: optional, from the caller; reads the symbols that the library cannot
 * @debug_dir: optional, from the caller; a cache that has .build-id/XX/REST/debug
 */
struct elf_files {
	struct hashmap		*all;
	struct list_head	idle;
	unsigned int		nr_idle;
	demangle_fn		demangle;
	const char		*debug_dir;
};

int elf_files__init(struct elf_files *files);
void elf_files__exit(struct elf_files *files);

/* Returns the file at @path, which is read only if it is new; or NULL, and sets errno. */
struct elf_file *elf_files__get(struct elf_files *files, const char *path);
/* Open @file again if it has been closed, provided that it is still at @path. */
bool elf_files__open(struct elf_files *files, struct elf_file *file, const char *path);
/* Keep the open @file open for good. */
void elf_files__keep(struct elf_files *files, struct elf_file *file);
/* Close all but @nr of the files that are not needed. An open file keeps its mount busy. */
void elf_files__trim(struct elf_files *files, unsigned int nr);

/*
 * Returns what has been noted under @key, or NULL. @file may be NULL too. @kind is any address
 * that only the caller uses, and keeps its keys apart from those of others.
 */
void *elf_file__memo(struct elf_file *file, const void *kind, const char *key);
/* Returns zeroed room for such a note, which lasts as long as @file; or NULL. */
void *elf_file__add_memo(struct elf_file *file, const void *kind, const char *key, size_t size);

/* Is @st that of @file, unchanged? */
bool elf_file__is(const struct elf_file *file, const struct stat *st);
bool elf_file__segment(const struct elf_file *file, u32 type, GElf_Phdr *phdr);
/* Read what the open @file puts at @addr, before any relocation. */
int elf_file__read(const struct elf_file *file, u64 addr, void *buf, size_t size);

#endif /* __USERDATA_RESOLVE_FILE_H */
