/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_FILES_H
#define __USERDATA_RESOLVE_FILES_H

#include "resolve/demangle.h"
#include "resolve/file.h"

struct hashmap;

/**
 * struct elf_files - the files that have been seen lately
 * @all: each &struct elf_file, by its key
 * @inodes: which of those each &struct inode_id has turned out to be
 * @idle: the files that are open but not needed, from the oldest
 * @nr_idle: entries in @idle
 * @needed: the other files that are open
 * @now: the caller advances this, for elf_files__expire()
 * @demangle: optional, from the caller; reads the symbols that the library cannot
 * @debug_dir: optional, from the caller; a cache that has .build-id/XX/REST/debug
 */
struct elf_files {
	struct hashmap		*all, *inodes;
	struct list_head	idle;
	unsigned int		nr_idle;
	struct list_head	needed;
	u64			now;
	demangle_fn		demangle;
	const char		*debug_dir;
};

int elf_files__init(struct elf_files *files);
void elf_files__exit(struct elf_files *files);

/* Returns the file at @path, which is read only if it is new, and sets @id; or NULL, with errno. */
struct elf_file *elf_files__get(struct elf_files *files, const char *path, struct inode_id *id);
/* Open @file again if it has been closed, provided that it, or a copy of it, is at @path. */
bool elf_files__open(struct elf_files *files, struct elf_file *file, const char *path);
/* Keep the open @file open, since its memos point into it, or its DWARF will be needed again. */
void elf_files__keep(struct elf_files *files, struct elf_file *file);
/* Close all but @nr of the files that are not needed. An open file keeps its mount busy. */
void elf_files__trim(struct elf_files *files, unsigned int nr);

/*
 * Close each file unless it is needed and a process keeps its mount busy anyway, as @is_busy
 * tells. What was last used before @old is also closed if it has been deleted, and is forgotten
 * if many files are known.
 */
void elf_files__expire(struct elf_files *files, u64 old, bool (*is_busy)(u64 mount, void *arg),
		       void *arg);
/* Move @file out of @from. It replaces its like in @files, unless that has an owner. */
void elf_files__adopt(struct elf_files *files, struct elf_files *from, struct elf_file *file);

#endif /* __USERDATA_RESOLVE_FILES_H */
