/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_INODE_H
#define __USERDATA_RESOLVE_INODE_H

#include "decode/util.h"

/**
 * struct inode_id - tells one state of one file from all others, without keeping it open
 * @dev: its device. Once a file system is unmounted, the next can get the same number.
 * @ino: its inode number. Once a file is deleted, the next can get the same number.
 * @mount: the mount that it was reached by. The kernel never uses this number again.
 * @ctime: when its inode was last changed, in nanoseconds
 * @mtime: when it claims to have been written, which for an image can be always the same
 * @size: its bytes
 */
struct inode_id {
	u64	dev, ino, mount, ctime, mtime, size;
};

/* Both return 0 or a negative errno, which is -ENOEXEC if that is not a regular file. */
int inode_id__of_path(struct inode_id *id, const char *path);
int inode_id__of_fd(struct inode_id *id, int fd);

static inline bool inode_id__equal(const struct inode_id *a, const struct inode_id *b)
{
	return !memcmp(a, b, sizeof(*a));
}

/* If both exist now, are they the same file with the same contents, by whatever mount or name? */
static inline bool inode_id__same_file(const struct inode_id *a, const struct inode_id *b)
{
	return a->dev == b->dev && a->ino == b->ino && a->mtime == b->mtime && a->size == b->size;
}

#endif /* __USERDATA_RESOLVE_INODE_H */
