// SPDX-License-Identifier: GPL-2.0
/*
 * Describing, at the start of each file of --switch-output, the processes and threads that have
 * inherited the events. perf itself describes only those that it was given, so the others would
 * have no names or native symbols after the file in which they were started.
 */
#include <errno.h>
#include <signal.h>

#include "util/event.h"
#include "user-data/intmap.h"
#include "user-data/record/children.h"

/* Only a recording with one thread can switch its output. The keys are process ids. */
static struct hashmap children = { .hash_fn = intmap__hash, .equal_fn = intmap__equal };
static bool are_followed;

void user_data_children__begin(void)
{
	are_followed = true;
}

bool user_data_children__are_followed(void)
{
	return are_followed;
}

/* An exit says too little: other threads may live on, and the rings are read in any order. */
void user_data_children__note(const union perf_event *event)
{
	if (are_followed && event->header.type == PERF_RECORD_FORK)
		hashmap__set(&children, (long)event->fork.pid, 0L, NULL, NULL);
}

void user_data_children__synthesize(const struct perf_tool *tool, perf_event__handler_t process,
				    struct machine *machine, bool needs_mmap, bool mmap_data)
{
	struct hashmap_entry *entry, *next;
	size_t bucket;

	hashmap__for_each_entry_safe((&children), entry, next, bucket) {
		if (kill(entry->key, 0) && errno == ESRCH)
			hashmap__delete(&children, entry->key, NULL, NULL);
		else
			perf_event__synthesize_process(tool, entry->key, process, machine,
						       needs_mmap, mmap_data);
	}
}
