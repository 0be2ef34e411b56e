// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Letting go of the programs that have stopped running. Nothing here counts references. From time
 * to time, all that the running processes refer to is marked, and the rest is dropped.
 */
#include <limits.h>
#include <bpf/hashmap.h>

#include "bind/expiry.h"

static bool is_busy(u64 mount, void *arg)
{
	struct hashmap *processes = arg;
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(processes, entry, bucket) {
		if (process__uses_mount(entry->pvalue, mount))
			return true;
	}
	return false;
}

/* A chosen program has its values from the start however seldom it runs. */
static void keep_chosen_paths(struct binder *binder)
{
	struct inode_id id;

	for (unsigned int i = 0; i < binder->nr_paths; i++) {
		if (!inode_id__of_path(&id, binder->paths[i]))
			binder__keep(binder, binder__find_copy(binder, &id));
	}
}

u64 binder__expire(struct binder *binder, struct hashmap *processes)
{
	u64 now = binder->files.now, old = now - min_t(u64, now, IDLE_TIME), next = ULLONG_MAX;
	struct exe_copy *copy, *next_copy;
	struct hashmap_entry *entry;
	struct exe *exe, *next_exe;
	size_t bucket;

	keep_chosen_paths(binder);
	hashmap__for_each_entry(processes, entry, bucket)
		binder__keep(binder, ((struct process *)entry->pvalue)->copy);

	list_for_each_entry_safe(copy, next_copy, &binder->copies, list) {
		if (copy->used < old)
			binder__drop_copy(binder, copy);
		else if (copy->used < now)
			next = min(next, copy->used + IDLE_TIME + 1);
	}

	/* An executable is used whenever one of its copies is. */
	list_for_each_entry_safe(exe, next_exe, &binder->exes, list) {
		if (exe->used < old && !exe->named)
			binder__drop_exe(exe);
		else if (exe->used < now && !exe->named)
			next = min(next, exe->used + IDLE_TIME + 1);
	}

	elf_files__expire(&binder->files, old, is_busy, processes);
	return next;
}

static void mark_used(struct layout *layout)
{
	if (layout)
		layout->is_unused = false;
}

void binder__mark_unused(struct binder *binder, struct hashmap *processes)
{
	struct hashmap_entry *entry;
	struct exe *exe;
	size_t bucket;

	schema__for_each_layout(binder->requests->schema, layout)
		layout->is_unused = !layout->has_file;

	list_for_each_entry(exe, &binder->exes, list)
		mark_used(exe->problem);

	hashmap__for_each_entry(processes, entry, bucket) {
		struct process *process = entry->pvalue;

		mark_used(process->layout);
		mark_used(process->problem);
	}
}
