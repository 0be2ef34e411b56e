/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_FILE_H
#define __USERDATA_RESOLVE_FILE_H

#include <linux/list.h>

#include "resolve/elf.h"
#include "resolve/inode.h"

struct debug_info;

/**
 * struct elf_file - what is known of an ELF file, for all processes that have it or a copy of it
 * @key: identifies its contents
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
 * @is_searched: for the caller to set. It is cleared when the memos are dropped.
 * @used: when it was last asked for
 * @elf: its contents. While the file is closed, this and the members below are zero.
 * @opened: the copy that is open
 * @needed: it is to stay open. If it is closed all the same, it loses its memos.
 * @in_open: in one of the lists of open files
 * @debug: its separate debug file, if one has been found
 * @debug_tried: a debug file has been looked for
 * @debug_stale: a debug file was found, but it is of another build
 * @dwarf: its DWARF, once that has been read
 */
struct elf_file {
	struct inode_id		key;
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
	bool			is_searched;
	u64			used;
	struct open_elf		elf;
	struct inode_id		opened;
	bool			needed;
	struct list_head	in_open;
	struct open_elf		debug;
	bool			debug_tried, debug_stale;
	struct debug_info	*dwarf;
};

/* Returns the key of @elf, which is open at the inode @id. */
struct inode_id elf_file__key(const struct open_elf *elf, const struct inode_id *id);
/* Make *@file, which is closed, from the headers of @elf. Returns 0 or a negative errno. */
int elf_file__new(struct elf_file **file, const struct open_elf *elf, const struct inode_id *key);
void elf_file__close(struct elf_file *file);
void elf_file__delete(struct elf_file *file);

/*
 * Returns what has been noted under @key, or NULL. @file may be NULL too. @kind is any address
 * that only the caller uses, and keeps its keys apart from those of others.
 */
void *elf_file__memo(struct elf_file *file, const void *kind, const char *key);
/* Returns zeroed room for such a note, which lasts until files expire; or NULL. */
void *elf_file__add_memo(struct elf_file *file, const void *kind, const char *key, size_t size);

bool elf_file__segment(const struct elf_file *file, u32 type, GElf_Phdr *phdr);
/* Read what the open @file puts at @addr, before any relocation. */
int elf_file__read(const struct elf_file *file, u64 addr, void *buf, size_t size);

/* Is given the offset in the file of a match, and returns whether to look for more. */
typedef bool (*elf_match_fn)(u64 offset, void *arg);

/*
 * Look for @text in @size bytes at @offset of the open @file, which may be larger than memory.
 * Returns whether @fn has ended the search. Without @fn, the first match does.
 */
bool elf_file__search(const struct elf_file *file, u64 offset, u64 size, const char *text,
		      elf_match_fn fn, void *arg);

#endif /* __USERDATA_RESOLVE_FILE_H */
