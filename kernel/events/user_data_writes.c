// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: noticing that a bound executable has been rewritten in place.
 *
 * Its size and its mtime need not show that, since reproducible builds give each version the
 * same time. Its ctime also changes with a rename or a new link, while processes still run it.
 */

#include <linux/init.h>
#include <linux/slab.h>

#include "user_data_writes.h"

static struct fsnotify_group *group __ro_after_init;

static int note_write(struct fsnotify_mark *mark, u32 mask, struct inode *inode,
		      struct inode *dir, const struct qstr *name, u32 cookie)
{
	WRITE_ONCE(container_of(mark, struct perf_user_data_writes, mark)->seen, true);
	return 0;
}

static void free_mark(struct fsnotify_mark *mark)
{
	kfree_rcu(container_of(mark, struct perf_user_data_writes, mark), rcu);
}

/* Returns an ERR_PTR() on failure. */
struct perf_user_data_writes *perf_user_data_watch_writes(struct inode *inode)
{
	struct perf_user_data_writes *writes;
	int err;

	if (IS_ERR(group))
		return ERR_CAST(group);

	writes = kzalloc(sizeof(*writes), GFP_KERNEL_ACCOUNT);
	if (!writes)
		return ERR_PTR(-ENOMEM);

	fsnotify_init_mark(&writes->mark, group);
	writes->mark.mask = FS_MODIFY;
	err = fsnotify_add_inode_mark(&writes->mark, inode, 0);
	if (err)
		fsnotify_put_mark(&writes->mark);
	return err ? ERR_PTR(err) : writes;
}

void perf_user_data_unwatch_writes(struct perf_user_data_writes *writes)
{
	fsnotify_destroy_mark(&writes->mark, group);
	fsnotify_put_mark(&writes->mark);
}

static int __init perf_user_data_writes_init(void)
{
	static const struct fsnotify_ops ops = {
		.handle_inode_event	= note_write,
		.free_mark		= free_mark,
	};

	group = fsnotify_alloc_group(&ops, FSNOTIFY_GROUP_DUPS);
	return PTR_ERR_OR_ZERO(group);
}
fs_initcall(perf_user_data_writes_init);
