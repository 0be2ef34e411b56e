// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file tells files apart on a machine whose file systems come and go. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <linux/time64.h>

#include "resolve/inode.h"

/* Each kernel with user data has this, but not each C library. */
#ifndef STATX_MNT_ID_UNIQUE
#define STATX_MNT_ID_UNIQUE	0x4000U
#endif

static u64 nanoseconds(struct statx_timestamp time)
{
	return (u64)time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static int identify(struct inode_id *id, int fd, const char *path, int flags)
{
	struct statx st;

	if (statx(fd, path, flags, STATX_BASIC_STATS | STATX_MNT_ID_UNIQUE, &st))
		return -errno;

	*id = (struct inode_id) {
		.dev	= makedev(st.stx_dev_major, st.stx_dev_minor),
		.ino	= st.stx_ino,
		.mount	= st.stx_mnt_id,
		.ctime	= nanoseconds(st.stx_ctime),
		.mtime	= nanoseconds(st.stx_mtime),
		.size	= st.stx_size,
	};
	return S_ISREG(st.stx_mode) ? 0 : -ENOEXEC;
}

int inode_id__of_path(struct inode_id *id, const char *path)
{
	return identify(id, AT_FDCWD, path, 0);
}

int inode_id__of_fd(struct inode_id *id, int fd)
{
	return identify(id, fd, "", AT_EMPTY_PATH);
}
