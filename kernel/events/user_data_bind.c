// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: which description is bound to which process.
 *
 * Several events can share a set, which is a hash table of bindings. The key of a
 * binding is an mm, or the inode of an executable. A sample looks only into the set
 * of its own event, under RCU, so the bindings of other profilers cost it nothing.
 * An mm also has a list of its bindings in all sets, so that fork can copy them and
 * the last user of the mm can drop them. The binding of a file holds its dentry but
 * no mount, and is dropped when its file system goes away.
 *
 * A description that is bound to an mm is read with the rights of whoever bound it.
 * user_data_binder.c has the rules for a description that is bound to a file.
 */

#include <linux/dcache.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/hash.h>
#include <linux/perf_bindings.h>
#include <linux/perf_event.h>
#include <linux/proc_fs.h>
#include <linux/rculist.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "user_data_access.h"
#include "user_data_bind.h"
#include "user_data_binder.h"
#include "user_data_buffer.h"
#include "user_data_quota.h"
#include "user_data_writes.h"

#define SET_BITS	12

/* What a user is charged. A grant also keeps credentials, and a file's inode and dentry. */
#define SET_SIZE	(BIT(SET_BITS) * sizeof(struct hlist_head) + SZ_256)
#define GRANT_SIZE	SZ_2K
#define COPY_SIZE	SZ_128

/* Protects all lists of bindings, and the counts of sets and grants. */
static DEFINE_SPINLOCK(bindings_lock);
/* The bindings of files, in all sets. */
static HLIST_HEAD(file_bindings);

struct perf_user_data_set {
	refcount_t			events;
	unsigned int			nr_grants;
	atomic64_t			epoch;
	struct hlist_head		*buckets;
	struct perf_user_data_charge	charge;
};

/**
 * struct grant - the result of one ioctl, which forks share
 * @desc: what to read
 * @access: for an mm, the rights of the caller
 * @binder: for a file, the rights of the caller
 * @exe: for a file, keeps its inode from being reused
 * @writes: for a file, tells if it has been rewritten in place
 * @mtime: when it was last written, which also shows a write by a mapping or another machine
 * @size: how large the file was
 * @charge: pays for the grant and its first binding. The same user pays for copies.
 * @nr_bindings: how many bindings refer to the grant
 * @rcu: waits for samples that still use the grant
 */
struct grant {
	struct perf_user_data_desc	*desc;
	enum perf_user_data_access	access;
	struct perf_user_data_binder	binder;
	struct dentry			*exe;
	struct perf_user_data_writes	*writes;
	struct timespec64		mtime;
	loff_t				size;
	struct perf_user_data_charge	charge;
	unsigned int			nr_bindings;
	struct rcu_head			rcu;
};

/**
 * struct binding - gives a grant to an mm or an inode, in one set
 * @in_set: in a bucket of @set
 * @key: the mm or the inode
 * @grant: what it gives
 * @set: where it is
 * @in_mm: in mm->perf_bindings or in file_bindings; once it is unlinked, in a list to be freed
 * @last: once it is unlinked, whether @grant is to be freed with it
 * @rcu: waits for samples that have found the binding
 */
struct binding {
	struct hlist_node		in_set;
	const void			*key;
	struct grant			*grant;
	struct perf_user_data_set	*set;
	struct hlist_node		in_mm;
	bool				last;
	struct rcu_head			rcu;
};

static struct hlist_head *bucket_of(struct perf_user_data_set *set, const void *key)
{
	return &set->buckets[hash_32((unsigned long)key, SET_BITS)];
}

static __always_inline struct binding *lookup(struct perf_user_data_set *set, const void *key)
{
	struct binding *binding;

	hlist_for_each_entry_rcu(binding, bucket_of(set, key), in_set,
				 lockdep_is_held(&bindings_lock)) {
		if (binding->key == key)
			return binding;
	}

	return NULL;
}

static bool is_unchanged(const struct grant *grant, const struct inode *inode)
{
	return inode_get_mtime_sec(inode) == grant->mtime.tv_sec &&
	       inode_get_mtime_nsec(inode) == grant->mtime.tv_nsec &&
	       i_size_read(inode) == grant->size && !READ_ONCE(grant->writes->seen);
}

/* How far @event may read the description of a file. */
static enum perf_user_data_access file_access(struct perf_event *event, const struct grant *grant,
					      struct task_struct *task)
{
	const struct perf_user_data_binder *binder = &grant->binder;

	if (binder->opener &&
	    (binder->opener != event->user_data_opener ||
	     (binder->task && binder->task != (event->parent ?: event)->hw.target)))
		return PERF_USER_DATA_NEVER;

	return perf_user_data_access_now(event, grant->desc->window ? event->user_data_access :
								      event->user_data_exe_access,
					 task);
}

static noinline const struct perf_user_data_desc *
use_if_allowed(const struct perf_user_data_desc *desc, enum perf_user_data_access access,
	       struct task_struct *task, struct perf_user_data_bound *head)
{
	if (perf_user_data_may_read(access, task))
		return desc;

	head->status = PERF_USER_DATA_DENIED;
	return NULL;
}

static __always_inline const struct perf_user_data_desc *
use_desc(const struct perf_user_data_desc *desc, enum perf_user_data_access access,
	 struct task_struct *task, struct perf_user_data_bound *head)
{
	head->id = desc->id;
	return access >= PERF_USER_DATA_ALWAYS ? desc : use_if_allowed(desc, access, task, head);
}

/**
 * perf_user_data_find - what is a sample to read from its task?
 * @event: has a set
 * @regs: those of the sample
 * @task: the task of the sample, whose mm is the current one
 * @head: gets the id and the status, and a size of 0
 *
 * Context: any, under rcu_read_lock().
 *
 * Return: the description, or %NULL.
 */
const struct perf_user_data_desc *perf_user_data_find(struct perf_event *event,
						      struct pt_regs *regs,
						      struct task_struct *task,
						      struct perf_user_data_bound *head)
{
	struct binding *binding;
	struct mm_struct *mm;
	struct inode *inode;
	struct file *exe;

	*head = (struct perf_user_data_bound){ .status = PERF_USER_DATA_OK };
	if (unlikely(!perf_user_data_has_context(event, regs, task))) {
		head->status = PERF_USER_DATA_NO_USER;
		return NULL;
	}

	mm = current->mm;
	if (!hlist_empty(&mm->perf_bindings)) {
		binding = lookup(event->user_data_set, mm);
		if (binding)
			return use_desc(binding->grant->desc, binding->grant->access, task, head);
	}

	exe = rcu_dereference(mm->exe_file);
	if (!exe)
		return NULL;

	/* After PR_SET_MM_EXE_FILE, the old file can be reused within a grace period. */
	inode = READ_ONCE(exe->f_inode);
	binding = lookup(event->user_data_set, inode);
	if (!binding)
		return NULL;

	/* Order the load of f_inode before the second one of exe_file. */
	smp_rmb();
	if (exe != rcu_access_pointer(mm->exe_file) || !is_unchanged(binding->grant, inode))
		return NULL;

	return use_desc(binding->grant->desc, file_access(event, binding->grant, task), task, head);
}

/* A binding that replaces @old goes in front of it, so that a sample finds one of the two. */
static void link_binding(struct binding *binding, struct mm_struct *mm, struct binding *old)
{
	if (!binding->grant->nr_bindings++)
		binding->set->nr_grants++;

	if (old)
		hlist_add_before_rcu(&binding->in_set, &old->in_set);
	else
		hlist_add_head_rcu(&binding->in_set, bucket_of(binding->set, binding->key));

	hlist_add_head(&binding->in_mm, mm ? &mm->perf_bindings : &file_bindings);
}

static void move_binding(struct binding *binding, struct hlist_head *to)
{
	hlist_del(&binding->in_mm);
	hlist_add_head(&binding->in_mm, to);
}

static void unlink_binding(struct binding *binding, struct hlist_head *unlinked)
{
	struct dentry *exe = binding->grant->exe;

	binding->last = !--binding->grant->nr_bindings;
	if (binding->last)
		binding->set->nr_grants--;
	else
		perf_user_data_uncharge_copy(&binding->grant->charge, COPY_SIZE);

	hlist_del_init_rcu(&binding->in_set);

	/*
	 * A file system has to last until free_grant() has put its dentry. If it is too late
	 * for that, the binding stays in file_bindings for perf_bindings_sb_exit() to free.
	 */
	if (!exe || atomic_inc_not_zero(&exe->d_sb->s_active))
		move_binding(binding, unlinked);
}

static void free_grant_rcu(struct rcu_head *rcu)
{
	struct grant *grant = container_of(rcu, struct grant, rcu);

	perf_user_data_uncharge(&grant->charge);
	kvfree(grant->desc);
	kfree(grant);
}

static void free_grant(struct grant *grant)
{
	if (grant->writes)
		perf_user_data_unwatch_writes(grant->writes);

	if (grant->exe) {
		struct super_block *sb = grant->exe->d_sb;

		dput(grant->exe);
		deactivate_super(sb);
	}

	perf_user_data_put_binder(&grant->binder);
	call_rcu(&grant->rcu, free_grant_rcu);
}

static void free_bindings(struct hlist_head *unlinked)
{
	struct hlist_node *next;
	struct binding *binding;

	hlist_for_each_entry_safe(binding, next, unlinked, in_mm) {
		if (binding->last)
			free_grant(binding->grant);
		kfree_rcu(binding, rcu);
	}
}

static struct binding *alloc_binding(void)
{
	return kzalloc(sizeof(struct binding), GFP_KERNEL_ACCOUNT);
}

/* Copies are charged to the forking task, like the rest of its new mm. */
int __perf_bindings_mm_dup(struct mm_struct *mm, struct mm_struct *oldmm)
{
	struct binding *old, *new;
	HLIST_HEAD(spares);
	size_t nr = 0;

	spin_lock(&bindings_lock);
	for (size_t needed; nr < (needed = hlist_count_nodes(&oldmm->perf_bindings));) {
		spin_unlock(&bindings_lock);
		for (; nr < needed; nr++) {
			new = alloc_binding();
			if (!new) {
				free_bindings(&spares);
				return -ENOMEM;
			}
			hlist_add_head(&new->in_mm, &spares);
		}
		spin_lock(&bindings_lock);
	}

	hlist_for_each_entry(old, &oldmm->perf_bindings, in_mm) {
		/* That set is being emptied, and may be past the new one's bucket. */
		if (!refcount_read(&old->set->events))
			continue;

		/* A profiler's limit is no reason to fail the fork. */
		if (!perf_user_data_charge_copy(&old->grant->charge, COPY_SIZE))
			continue;

		new = hlist_entry(spares.first, struct binding, in_mm);
		hlist_del(&new->in_mm);
		new->key = mm;
		new->grant = old->grant;
		new->set = old->set;
		link_binding(new, mm, NULL);
	}
	spin_unlock(&bindings_lock);

	free_bindings(&spares);
	return 0;
}

void __perf_bindings_mm_exit(struct mm_struct *mm)
{
	struct hlist_node *next;
	struct binding *binding;
	HLIST_HEAD(unlinked);

	scoped_guard(spinlock, &bindings_lock) {
		hlist_for_each_entry_safe(binding, next, &mm->perf_bindings, in_mm)
			unlink_binding(binding, &unlinked);
	}

	free_bindings(&unlinked);
}

/* @sb has lost its last active reference, so nothing can run or bind its files. */
void perf_bindings_sb_exit(struct super_block *sb)
{
	struct hlist_node *next;
	struct binding *binding;
	HLIST_HEAD(unlinked);

	if (hlist_empty(&file_bindings))
		return;

	scoped_guard(spinlock, &bindings_lock) {
		hlist_for_each_entry_safe(binding, next, &file_bindings, in_mm) {
			if (binding->grant->exe->d_sb != sb)
				continue;

			if (!hlist_unhashed(&binding->in_set))
				unlink_binding(binding, &unlinked);
			move_binding(binding, &unlinked);
		}
	}

	hlist_for_each_entry(binding, &unlinked, in_mm)
		dput(no_free_ptr(binding->grant->exe));
	free_bindings(&unlinked);
}

static void free_set(struct perf_user_data_set *set)
{
	perf_user_data_uncharge(&set->charge);
	kvfree(set->buckets);
	kfree(set);
}

static int alloc_set(struct perf_event *event)
{
	struct perf_user_data_set *set = kzalloc(sizeof(*set), GFP_KERNEL_ACCOUNT);
	int err;

	if (!set)
		return -ENOMEM;

	err = perf_user_data_charge(&set->charge, SET_SIZE);
	if (err) {
		kfree(set);
		return err;
	}

	set->buckets = kvcalloc(BIT(SET_BITS), sizeof(*set->buckets), GFP_KERNEL_ACCOUNT);
	if (!set->buckets || perf_user_data_get_buffers()) {
		free_set(set);
		return -ENOMEM;
	}

	refcount_set(&set->events, 1);
	event->user_data_set = set;
	return 0;
}

static int share_set(struct perf_event *event, const struct perf_event *other)
{
	if (!other->user_data_set)
		return -EINVAL;

	event->user_data_set = other->user_data_set;
	refcount_inc(&event->user_data_set->events);
	return 0;
}

/* Give a new @event on @task the set that its attr asks for, if it asks for one. */
int perf_user_data_join_set(struct perf_event *event, struct task_struct *task)
{
	const struct perf_user_data_field *field = perf_user_data_bound_field(&event->attr);
	struct file *file;
	int err;

	if (!field)
		return 0;

	perf_user_data_allow_files(event, task);
	if (field->offset < 0)
		return alloc_set(event);

	file = perf_event_get(field->offset);
	if (IS_ERR(file))
		return PTR_ERR(file);

	err = share_set(event, perf_get_event(file));
	fput(file);
	return err;
}

void perf_user_data_inherit_set(struct perf_event *child, struct perf_event *from)
{
	child->user_data_exe_access = from->user_data_exe_access;
	share_set(child, from);
}

void perf_user_data_leave_set(struct perf_event *event)
{
	struct perf_user_data_set *set = event->user_data_set;

	if (!refcount_dec_and_test(&set->events))
		return;

	for (unsigned int i = 0; i < BIT(SET_BITS); i++) {
		struct hlist_node *next;
		struct binding *binding;
		HLIST_HEAD(unlinked);

		/* The first time round, this waits for a fork that saw the set alive. */
		if (i && hlist_empty(&set->buckets[i]))
			continue;

		scoped_guard(spinlock, &bindings_lock) {
			hlist_for_each_entry_safe(binding, next, &set->buckets[i], in_set)
				unlink_binding(binding, &unlinked);
		}

		free_bindings(&unlinked);
		cond_resched();
	}

	/* Wait for samples of the last event, and for an exit that is unlinking its binding. */
	synchronize_rcu();
	perf_user_data_put_buffers();
	free_set(set);
}

static struct grant *alloc_grant(struct perf_user_data_set *set,
				 const struct perf_user_data_bind *bind)
{
	struct perf_user_data_node *nodes __free(kfree) =
		memdup_array_user(u64_to_user_ptr(bind->nodes), bind->nr_nodes, sizeof(*nodes));
	struct perf_user_data_desc *desc __free(kvfree) = NULL;
	struct grant *grant;

	if (IS_ERR(nodes))
		return ERR_CAST(nodes);

	desc = perf_user_data_make_desc(nodes, bind->nr_nodes);
	if (IS_ERR(desc))
		return ERR_CAST(desc);

	desc->id = bind->id;
	desc->epoch = &set->epoch;
	if (bind->flags & PERF_USER_DATA_SECOND_CHANCE) {
		desc->second_chance = true;
		desc->keys = true;
		/* Bringing pages in takes the full right to read. */
		desc->window = false;
	}

	grant = kzalloc(sizeof(*grant), GFP_KERNEL_ACCOUNT);
	if (!grant)
		return ERR_PTR(-ENOMEM);

	grant->desc = no_free_ptr(desc);
	return grant;
}

static size_t grant_size(const struct grant *grant)
{
	return GRANT_SIZE + grant->desc->memory + (grant->binder.task ? arch_task_struct_size : 0);
}

/* Bind @grant, or nothing, to @key, which is @mm or an inode. */
static int replace(struct perf_user_data_set *set, const void *key, struct mm_struct *mm,
		   struct grant *grant)
{
	struct binding *old, *new __free(kfree) = NULL;
	HLIST_HEAD(unlinked);

	if (grant) {
		int err = perf_user_data_charge(&grant->charge, grant_size(grant));

		if (err)
			return err;

		new = alloc_binding();
		if (!new)
			return -ENOMEM;

		new->key = key;
		new->grant = grant;
		new->set = set;
	}

	scoped_guard(spinlock, &bindings_lock) {
		old = lookup(set, key);
		if (!old && !new)
			return -ENOENT;

		if (new && set->nr_grants >= PERF_USER_DATA_MAX_BINDINGS &&
		    (!old || old->grant->nr_bindings > 1))
			return -ENOSPC;

		if (new)
			link_binding(no_free_ptr(new), mm, old);
		if (old)
			unlink_binding(old, &unlinked);
	}

	free_bindings(&unlinked);
	return 0;
}

static int bind_mm(struct perf_event *event, struct file *file, struct grant *grant)
{
	bool overrides_dumpable;
	struct mm_struct *mm = proc_mem_access(file, &overrides_dumpable);
	int err;

	if (IS_ERR(mm))
		return PTR_ERR(mm);

	if (grant)
		grant->access = overrides_dumpable ? PERF_USER_DATA_ALWAYS :
						     PERF_USER_DATA_IF_DUMPABLE;

	err = replace(event->user_data_set, mm, mm, grant);
	mmput(mm);
	return err;
}

static int bind_exe(struct perf_event *event, struct file *file, struct grant *grant)
{
	struct inode *inode = file_inode(file);
	struct perf_user_data_writes *writes;
	int err;

	if (!S_ISREG(inode->i_mode))
		return -EBADF;

	if (grant) {
		err = perf_user_data_get_binder(&grant->binder, event, grant->desc->window);
		if (err)
			return err;

		writes = perf_user_data_watch_writes(inode);
		if (IS_ERR(writes))
			return PTR_ERR(writes);

		grant->writes = writes;
		grant->exe = dget(file->f_path.dentry);
		grant->mtime = inode_get_mtime(inode);
		grant->size = i_size_read(inode);
	}

	err = replace(event->user_data_set, inode, NULL, grant);
	if (err && grant)
		dput(no_free_ptr(grant->exe));
	return err;
}

/* PERF_EVENT_IOC_BIND_USER_DATA */
int perf_user_data_bind(struct perf_event *event, const struct perf_user_data_bind __user *arg)
{
	struct perf_user_data_bind bind;
	struct grant *grant = NULL;
	int err;

	if (copy_from_user(&bind, arg, sizeof(bind)))
		return -EFAULT;

	if (!event->user_data_set || (bind.flags & ~(u64)PERF_USER_DATA_SECOND_CHANCE) ||
	    (!bind.id && (bind.nr_nodes || bind.flags)) ||
	    (bind.target != PERF_USER_DATA_TARGET_MM && bind.target != PERF_USER_DATA_TARGET_EXE))
		return -EINVAL;

	if (bind.nr_nodes > PERF_USER_DATA_MAX_NODES)
		return -EOVERFLOW;

	CLASS(fd, target)(bind.fd);
	if (fd_empty(target))
		return -EBADF;

	if (bind.id) {
		grant = alloc_grant(event->user_data_set, &bind);
		if (IS_ERR(grant))
			return PTR_ERR(grant);
	}

	if (bind.target == PERF_USER_DATA_TARGET_MM)
		err = bind_mm(event, fd_file(target), grant);
	else
		err = bind_exe(event, fd_file(target), grant);

	if (err && grant)
		free_grant(grant);
	return err;
}

/* PERF_EVENT_IOC_UNBIND_USER_DATA */
int perf_user_data_unbind(struct perf_event *event, unsigned long id)
{
	struct hlist_node *next;
	struct binding *binding;
	HLIST_HEAD(unlinked);
	int err = -ENOENT;

	if (!event->user_data_set)
		return -EINVAL;

	scoped_guard(spinlock, &bindings_lock) {
		hlist_for_each_entry_safe(binding, next, &file_bindings, in_mm) {
			if (binding->set != event->user_data_set ||
			    binding->grant->desc->id != id || hlist_unhashed(&binding->in_set))
				continue;

			unlink_binding(binding, &unlinked);
			err = 0;
		}
	}

	free_bindings(&unlinked);
	return err;
}

/* PERF_EVENT_IOC_FORGET_USER_DATA */
int perf_user_data_forget(struct perf_event *event)
{
	if (!event->user_data_set)
		return -EINVAL;

	atomic64_inc(&event->user_data_set->epoch);

	/* Wait until each sample that has seen the old epoch is in its ring. */
	synchronize_rcu();
	return 0;
}

/* Do a round of the second chance @arg, if @event reads the description that it is for. */
void perf_user_data_take_chance(struct perf_event *event, void *arg)
{
	struct perf_user_data_again *again = arg;
	const struct perf_user_data_desc *desc;
	struct perf_user_data_bound head;

	if (!event->user_data_set || again->read || !READ_ONCE((event->parent ?: event)->rb))
		return;

	desc = perf_user_data_find(event, task_pt_regs(again->task), again->task, &head);
	if (desc && (again->task == current ? perf_user_data_is_asked_for(desc) :
					      desc->second_chance && !again->task->in_execve))
		perf_user_data_read_again(again, event, desc);
}
