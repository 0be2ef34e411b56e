// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file keeps track of the ELF files of a machine. A thousand processes have few files
 * between them, and each container of an image has its own copies of the same ones. So a file
 * is known by its contents and is searched once. What was learnt is kept, and the file is closed.
 */
#include <sys/stat.h>
#include <bpf/hashmap.h>
#include <linux/err.h>

#include "decode/error.h"
#include "resolve/files.h"

/* Up to this many inodes are remembered however long ago they were used. */
#define SPARE_INODES	1024

/* @file is NULL if the inode is not an ELF file. */
struct known_inode {
	struct inode_id	id;
	struct elf_file	*file;
	u64		used;
};

static size_t id_hash(long key, void *ctx __maybe_unused)
{
	const struct inode_id *id = (const void *)key;

	return id->ino + 31 * (id->mount + 31 * (id->mtime + id->size));
}

static bool id_equal(long a, long b, void *ctx __maybe_unused)
{
	return inode_id__equal((const void *)a, (const void *)b);
}

int elf_files__init(struct elf_files *files)
{
	elf_version(EV_CURRENT);
	INIT_LIST_HEAD(&files->idle);
	INIT_LIST_HEAD(&files->needed);
	files->nr_idle = 0;
	files->all = hashmap__new(id_hash, id_equal, NULL);
	files->inodes = hashmap__new(id_hash, id_equal, NULL);
	return IS_ERR(files->all) || IS_ERR(files->inodes) ? -ENOMEM : 0;
}

void elf_files__exit(struct elf_files *files)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!IS_ERR_OR_NULL(files->all)) {
		hashmap__for_each_entry(files->all, entry, bucket)
			elf_file__delete(entry->pvalue);
	}
	if (!IS_ERR_OR_NULL(files->inodes)) {
		hashmap__for_each_entry(files->inodes, entry, bucket)
			free(entry->pvalue);
	}

	hashmap__free(files->all);
	hashmap__free(files->inodes);
	files->all = NULL;
	files->inodes = NULL;
}

static void list_open(struct elf_files *files, struct elf_file *file)
{
	if (!file->elf.elf)
		return;

	list_add_tail(&file->in_open, file->needed ? &files->needed : &files->idle);
	files->nr_idle += !file->needed;
}

static void unlist_open(struct elf_files *files, struct elf_file *file)
{
	if (!file->elf.elf)
		return;

	list_del(&file->in_open);
	files->nr_idle -= !file->needed;
}

static void close_file(struct elf_files *files, struct elf_file *file)
{
	unlist_open(files, file);
	elf_file__close(file);
}

/* Open @path, and set *@result to the file that has its contents. That file is then open. */
static int open_path(struct elf_files *files, const char *path, struct inode_id *id,
		     struct elf_file **result)
{
	struct elf_file *file = NULL;
	struct open_elf elf;
	struct inode_id key;
	int err = open_elf__init(&elf, path);

	if (err)
		return err;

	err = inode_id__of_fd(id, elf.fd);
	if (!err) {
		key = elf_file__key(&elf, id);
		hashmap__find(files->all, &key, &file);
	}

	if (!err && !file) {
		log__print(USERDATA_LOG_TRACE, "reading %s", path);
		err = elf_file__new(&file, &elf, &key);
		if (!err && hashmap__add(files->all, &file->key, file)) {
			elf_file__delete(file);
			err = -ENOMEM;
		}
	}

	if (err || file->elf.elf) {
		open_elf__exit(&elf);
	} else {
		file->elf = elf;
		file->opened = *id;
		list_open(files, file);
	}

	*result = err ? NULL : file;
	return err;
}

bool elf_files__open(struct elf_files *files, struct elf_file *file, const char *path)
{
	struct elf_file *found;
	struct inode_id id;

	return file->elf.elf || (!open_path(files, path, &id, &found) && found == file);
}

struct elf_file *elf_files__get(struct elf_files *files, const char *path, struct inode_id *id)
{
	struct known_inode *inode = NULL;
	struct elf_file *file = NULL;
	int err = inode_id__of_path(id, path);

	if (!err && !hashmap__find(files->inodes, id, &inode)) {
		/* A file that is not ELF is remembered too. Any other failure may pass. */
		err = open_path(files, path, id, &file);
		inode = !err || err == -ENOEXEC ? zalloc(sizeof(*inode)) : NULL;
		if (inode)
			*inode = (struct known_inode) { .id = *id, .file = file };
		if (inode && hashmap__add(files->inodes, &inode->id, inode))
			zfree(&inode);
	}

	if (inode) {
		inode->used = files->now;
		file = inode->file;
	}
	if (file)
		file->used = files->now;
	errno = err ? -err : ENOEXEC;
	return file;
}

void elf_files__keep(struct elf_files *files, struct elf_file *file)
{
	if (!file->elf.elf)
		return;

	unlist_open(files, file);
	file->needed = true;
	list_open(files, file);
}

void elf_files__trim(struct elf_files *files, unsigned int nr)
{
	while (files->nr_idle > nr)
		close_file(files, list_first_entry(&files->idle, struct elf_file, in_open));
}

static bool is_deleted(const struct elf_file *file)
{
	struct stat st;

	return fstat(file->elf.fd, &st) || !st.st_nlink;
}

/* A file is used whenever one of its inodes is, so no inode outlasts its file. */
static void forget_old(struct elf_files *files, u64 old)
{
	struct hashmap_entry *entry, *next;
	size_t bucket;

	hashmap__for_each_entry_safe(files->inodes, entry, next, bucket) {
		struct known_inode *inode = entry->pvalue;

		if (inode->used < old) {
			hashmap__delete(files->inodes, &inode->id, NULL, NULL);
			free(inode);
		}
	}

	hashmap__for_each_entry_safe(files->all, entry, next, bucket) {
		struct elf_file *file = entry->pvalue;

		if (file->used < old && !file->owner && !file->elf.elf) {
			hashmap__delete(files->all, &file->key, NULL, NULL);
			elf_file__delete(file);
		}
	}
}

void elf_files__expire(struct elf_files *files, u64 old, bool (*is_busy)(u64 mount, void *arg),
		       void *arg)
{
	struct elf_file *file, *next;

	elf_files__trim(files, 0);
	list_for_each_entry_safe(file, next, &files->needed, in_open) {
		if (!is_busy(file->opened.mount, arg) || (file->used < old && is_deleted(file)))
			close_file(files, file);
	}

	if (hashmap__size(files->inodes) > SPARE_INODES)
		forget_old(files, old);
}

void elf_files__adopt(struct elf_files *files, struct elf_files *from, struct elf_file *file)
{
	struct hashmap_entry *entry;
	struct elf_file *old = NULL;
	size_t bucket;

	hashmap__find(files->all, &file->key, &old);
	if ((old && old->owner) || hashmap__set(files->all, &file->key, file, NULL, NULL))
		return;

	hashmap__delete(from->all, &file->key, NULL, NULL);
	unlist_open(from, file);
	list_open(files, file);
	file->used = files->now;
	if (!old)
		return;

	hashmap__for_each_entry(files->inodes, entry, bucket) {
		struct known_inode *inode = entry->pvalue;

		if (inode->file == old)
			inode->file = file;
	}

	unlist_open(files, old);
	elf_file__delete(old);
}
