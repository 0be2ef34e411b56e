// SPDX-License-Identifier: GPL-2.0
/*
 * Describing the processes of a machine at the start of each file of --switch-output.
 *
 * To read them all from /proc takes many times longer than anything else that perf does at a low
 * frequency. But the kernel tells of each change in the threads, the names and the mappings of a
 * process. So the records that describe a process are kept, until the kernel has told of one.
 */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/event.h"
#include "util/strbuf.h"
#include "util/synthetic-events.h"
#include "user-data/intmap.h"
#include "user-data/record/tasks.h"

/* No process has this id. Its entry has the records of all cgroups. */
#define CGROUPS		0L
/* A process that does not fit in this many bytes is read again for each file. */
#define MOST_KEPT	(16 << 20)
#define BATCH_SIZE	(64 << 10)

struct task {
	bool	is_listed;
	size_t	size;
	char	records[];
};

/* Only a recording with one thread can switch its output. */
static struct hashmap tasks = { .hash_fn = intmap__hash, .equal_fn = intmap__equal };
static struct strbuf batch;
static size_t kept_size;
static bool are_kept;

static void forget(long pid)
{
	struct task *task;

	if (hashmap__delete(&tasks, pid, NULL, &task)) {
		kept_size -= task->size;
		free(task);
	}
}

static void forget_all(void)
{
	struct hashmap_entry *entry, *next;
	size_t bucket;

	hashmap__for_each_entry_safe((&tasks), entry, next, bucket)
		forget(entry->key);
	hashmap__clear(&tasks);
}

void user_data_tasks__begin(void)
{
	are_kept = true;
}

void user_data_tasks__end(void)
{
	are_kept = false;
	forget_all();
}

bool user_data_tasks__are_kept(void)
{
	return are_kept;
}

void user_data_tasks__note(const union perf_event *event)
{
	if (!are_kept)
		return;

	switch (event->header.type) {
	case PERF_RECORD_COMM:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_FORK:
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_NAMESPACES:
		/* Each of these starts with the id of its process. */
		forget(event->comm.pid);
		break;
	case PERF_RECORD_CGROUP:
		forget(CGROUPS);
		break;
	case PERF_RECORD_LOST:
		forget_all();
		break;
	default:
		break;
	}
}

static int gather(const struct perf_tool *tool __maybe_unused, union perf_event *event,
		  struct perf_sample *sample __maybe_unused, struct machine *machine __maybe_unused)
{
	return strbuf_add(&batch, event, event->header.size);
}

/* Add the records for @pid to the batch, unless they have been kept. */
static void describe(const struct perf_tool *tool, struct machine *machine, long pid)
{
	size_t start = batch.len, size;
	struct task *task;

	if (hashmap__find(&tasks, pid, &task)) {
		task->is_listed = true;
		return;
	}

	if (pid == CGROUPS ? perf_event__synthesize_cgroups(tool, gather, machine) :
	    perf_event__synthesize_process(tool, pid, gather, machine, /*needs_mmap=*/true,
					   /*mmap_data=*/false))
		return;

	size = batch.len - start;
	task = size && kept_size + size <= MOST_KEPT ? malloc(sizeof(*task) + size) : NULL;
	if (!task || hashmap__add(&tasks, pid, task)) {
		free(task);
		return;
	}

	*task = (struct task) { .is_listed = true, .size = size };
	memcpy(task->records, batch.buf + start, size);
	kept_size += size;
}

static int flush(size_t least, int (*write)(void *to, void *buf, size_t size), void *to)
{
	size_t size = batch.len;

	if (size < least)
		return 0;

	batch.len = 0;
	return write(to, batch.buf, size);
}

int user_data_tasks__write(const struct perf_tool *tool, struct machine *machine,
			   int (*write)(void *to, void *buf, size_t size), void *to)
{
	struct hashmap_entry *entry, *next;
	DIR *proc = opendir("/proc");
	int err = proc ? 0 : -errno;
	struct dirent *each;
	size_t bucket;

	/* A process that has exited only now can have samples in the new file. */
	hashmap__for_each_entry((&tasks), entry, bucket) {
		struct task *task = entry->pvalue;

		task->is_listed = false;
		err = err ?: strbuf_add(&batch, task->records, task->size) ?:
		      flush(BATCH_SIZE, write, to);
	}

	describe(tool, machine, CGROUPS);
	while (!err && (each = readdir(proc))) {
		if (atol(each->d_name) > 0)
			describe(tool, machine, atol(each->d_name));
		err = flush(BATCH_SIZE, write, to);
	}

	hashmap__for_each_entry_safe((&tasks), entry, next, bucket) {
		if (!((struct task *)entry->pvalue)->is_listed)
			forget(entry->key);
	}

	err = err ?: flush(1, write, to);
	strbuf_release(&batch);
	if (proc)
		closedir(proc);
	return err;
}
