// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * The watcher decides when to update which process. It hears of forks, execs, exits and new
 * code by an event of its own, since the caller's rings may be overwritten, disabled or unread.
 *
 * A record is only a hint that an update is due. It may be late, out of order or lost without
 * making any value wrong, since the kernel knows what is bound to whom. An update is put off
 * for a moment, so that one update does for all records of a start-up, and so that a process
 * that is soon over costs next to nothing.
 */
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <bpf/hashmap.h>

#include "bind/rings.h"
#include "bind/task.h"
#include "bind/watcher.h"

/* An update comes this long after a record. */
#define UPDATE_DELAY	(10 * NSEC_PER_MSEC)
/* If a process has to be polled, the pauses grow from the first of these to the second. */
#define FIRST_PAUSE	NSEC_PER_MSEC
#define LAST_PAUSE	(100 * NSEC_PER_MSEC)
/* With many such processes, the pause is this for each, so that they cost no more in all. */
#define PAUSE_EACH	(2 * NSEC_PER_MSEC)
/* A process that has not been ready for this long is worth reporting. */
#define STALL_TIME	NSEC_PER_SEC
/* Two rescans are at least this far apart, and this far if there are no records at all. */
#define RESCAN_PAUSE	(50 * NSEC_PER_MSEC)
#define DEAF_PAUSE	NSEC_PER_SEC
/* Records may gather for this long, so that a storm does not wake the thread for each. */
#define GATHER_USEC	2000

/* An exec takes about a kilobyte. The small ring leaves a user's locked memory to the samples. */
#define LARGE_RING	(128 * 1024)
#define SMALL_RING	(16 * 1024)

/* This is PERF_RECORD_FORK and PERF_RECORD_EXIT. PERF_RECORD_COMM starts with the pid too. */
struct task_record {
	struct perf_event_header	header;
	u32				pid, ppid, tid;
};

struct mmap2_record {
	struct perf_event_header	header;
	u32				pid, tid;
	u64				start, len, pgoff;
	u32				maj, min;
	u64				ino, ino_generation;
	u32				prot, flags;
	char				path[];
};

/**
 * struct watched - a process
 * @process: what has been done about it
 * @due: when to update it, or 0 if it is not in the queue
 * @pause: the time until the update after that, if it has to be polled
 * @since: when it was last heard of
 * @hinted: it has been heard of since the last update
 * @polled: it is in the queue only to be polled
 * @fresh: it has executed a program, whose file is the next file that it maps
 * @headless: its main thread has exited
 */
struct watched {
	struct process	process;
	u64		due, pause, since;
	bool		hinted, polled, fresh, headless;
};

/**
 * struct watcher - the state of the thread that watches processes
 * @thread: that thread
 * @everybody: it is for all processes, and not only for descendants of those that it knows
 * @lock: protects the members below
 * @rings: have the records; none is open if the kernel has refused the event
 * @binder: does the work
 * @all: each &struct watched, by its pid
 * @queue: a tsearch() tree of the processes that are due, ordered by time
 * @nr_polled: how many of those are there only to be polled
 * @missed: something may have happened without a record
 * @next_rescan: the earliest time to make up for that
 * @stop: tells @thread to end
 */
struct watcher {
	pthread_t	thread;
	bool		everybody;
	pthread_mutex_t	lock;
	struct rings	*rings;
	struct binder	*binder;
	struct hashmap	all;
	void		*queue;
	unsigned int	nr_polled;
	bool		missed;
	u64		next_rescan;
	bool		stop;
};

static size_t pid_hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool pid_equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

static struct watched *find(struct watcher *watcher, pid_t pid)
{
	struct watched *w = NULL;

	hashmap__find(&watcher->all, (long)pid, &w);
	return w;
}

static struct watched *get(struct watcher *watcher, pid_t pid)
{
	struct watched *w = find(watcher, pid);

	/* A process outside of the caller's pid namespace has the id 0. */
	if (w || pid <= 0)
		return w;

	w = zalloc(sizeof(*w));
	if (!w || hashmap__add(&watcher->all, (long)pid, w)) {
		free(w);
		return NULL;
	}

	w->process.pid = pid;
	return w;
}

static int compare_due(const void *left, const void *right)
{
	const struct watched *a = left, *b = right;

	if (a->due != b->due)
		return a->due < b->due ? -1 : 1;
	return a->process.pid - b->process.pid;
}

/* A search that always turns left passes the first entry last. */
static int turn_left(const void *last, const void *entry)
{
	*(const void **)last = entry;
	return -1;
}

static struct watched *soonest(struct watcher *watcher)
{
	struct watched *w = NULL;

	tfind(&w, &watcher->queue, turn_left);
	return w;
}

static void dequeue(struct watcher *watcher, struct watched *w)
{
	if (w->due)
		tdelete(w, &watcher->queue, compare_due);
	w->due = 0;
	watcher->nr_polled -= w->polled;
	w->polled = false;
}

/* Have @w updated no later than at @due. */
static void enqueue(struct watcher *watcher, struct watched *w, u64 due)
{
	if (w->due && w->due <= due)
		return;

	dequeue(watcher, w);
	w->due = due;
	if (!tsearch(w, &watcher->queue, compare_due)) {
		w->due = 0;
		watcher->missed = true;
	}
}

static void hint(struct watcher *watcher, struct watched *w, u64 delay, u64 pause)
{
	if (!w)
		return;

	w->hinted = true;
	w->pause = pause;
	w->since = clock__now();
	enqueue(watcher, w, w->since + delay);
}

static void report_stall(struct watcher *watcher, struct watched *w)
{
	if (w->process.stall.why && clock__now() - w->since > STALL_TIME)
		diagnosis__add_problem(&watcher->binder->diagnosis, w->process.stall.program,
				       USERDATA_ERR_NOT_READY, w->process.stall.why);
}

/* This frees @w if the process has gone. */
static void update(struct watcher *watcher, struct watched *w, bool relocating)
{
	struct process *process = &w->process;

	dequeue(watcher, w);
	if (w->hinted || process->progress.not_ready ||
	    watches__changed(&process->watches, process->thread))
		process__update(process, watcher->binder, relocating);
	w->hinted = false;

	if (process->gone) {
		hashmap__delete(&watcher->all, (long)process->pid, NULL, NULL);
		process__exit(process);
		free(w);
	} else if (process->progress.not_ready || process->watches.anything ||
		   process->watches.nr) {
		enqueue(watcher, w, clock__now() + w->pause);
		w->pause = min_t(u64, w->pause + w->pause / 4,
				 max_t(u64, LAST_PAUSE, (u64)watcher->nr_polled * PAUSE_EACH));
		w->polled = true;
		watcher->nr_polled++;
	}
}

/*
 * Bind the executable at once, so that its next processes have what the file can tell, however
 * short their lives are. Returns whether this process is likely to gain by an update.
 */
static bool see_program(struct watcher *watcher, const struct mmap2_record *mmap)
{
	char rooted[PATH_MAX + 64];
	const char * const sources[] = { rooted, mmap->path };
	struct program program;
	struct exe *exe = NULL;
	struct stat st;

	snprintf(rooted, sizeof(rooted), "/proc/%u/root%s", mmap->pid, mmap->path);
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		if (stat(sources[i], &st) || st.st_ino != mmap->ino)
			continue;

		program__init(&program, &watcher->binder->files);
		if (!program__open_file(&program, mmap->path, sources[i]))
			exe = binder__exe(watcher->binder, &program, false);
		program__exit(&program);
		break;
	}
	return exe && exe->undecided && (exe->chosen || exe->had);
}

static void hear_mmap(struct watcher *watcher, const struct mmap2_record *mmap)
{
	struct watched *w = mmap->ino ? get(watcher, mmap->pid) : NULL;

	if (w && w->fresh) {
		w->fresh = false;
		if (see_program(watcher, mmap) && !watcher->everybody)
			hint(watcher, w, FIRST_PAUSE, FIRST_PAUSE);
	}
	hint(watcher, w, UPDATE_DELAY, FIRST_PAUSE);
}

/* The process @pid has executed a program, or else it is a new fork of @parent. */
static void hear_start(struct watcher *watcher, pid_t pid, pid_t parent, bool exec)
{
	struct watched *origin = find(watcher, parent), *w = get(watcher, pid);

	if (!w)
		return;

	w->process.layout = origin ? origin->process.layout : NULL;
	w->process.owns_layout = false;
	w->fresh |= exec;
	w->headless = false;

	/* Even a fork needs an update, if it has copied a binding just before that was replaced. */
	hint(watcher, w, UPDATE_DELAY, exec ? FIRST_PAUSE : UPDATE_DELAY);
}

/* Only an update can tell whether that was the last thread of its process. */
static void hear_exit(struct watcher *watcher, const struct task_record *task)
{
	struct watched *w = find(watcher, task->pid);

	if (w && (w->headless || task->tid == task->pid)) {
		report_stall(watcher, w);
		w->headless = true;
		hint(watcher, w, UPDATE_DELAY, FIRST_PAUSE);
	}
}

static void hear(const struct perf_event_header *record, void *arg)
{
	const struct task_record *task = (const void *)record;
	struct watcher *watcher = arg;

	if (record->type == PERF_RECORD_FORK && task->pid != task->ppid)
		hear_start(watcher, task->pid, task->ppid, false);
	else if (record->type == PERF_RECORD_COMM && (record->misc & PERF_RECORD_MISC_COMM_EXEC))
		hear_start(watcher, task->pid, 0, true);
	else if (record->type == PERF_RECORD_MMAP2)
		hear_mmap(watcher, (const void *)record);
	else if (record->type == PERF_RECORD_EXIT)
		hear_exit(watcher, task);
	else if (record->type == PERF_RECORD_LOST)
		watcher->missed = true;
}

static void catch_up(struct watcher *watcher)
{
	/* The kernel owns up to a loss only with its next record, which may never come. */
	if (rings__read(watcher->rings, hear, watcher) <= sizeof(struct mmap2_record) + PATH_MAX)
		watcher->missed = true;
}

static void rescan(struct watcher *watcher)
{
	struct hashmap *all = &watcher->all;
	struct hashmap_entry *entry;
	struct pids pids = { };
	size_t bucket;

	log__print(USERDATA_LOG_DEBUG, "looking at all processes");
	watcher->missed = !watcher->rings->nr;

	hashmap__for_each_entry(all, entry, bucket) {
		hint(watcher, entry->pvalue, 0, LAST_PAUSE / 8);
		if (!watcher->everybody)
			pids__add(&pids, entry->key);
	}

	if (watcher->everybody)
		pids__read_all(&pids);
	else
		pids__add_descendants(&pids);

	for (unsigned int i = 0; i < pids.nr; i++)
		hint(watcher, get(watcher, pids.pids[i]), 0, LAST_PAUSE / 8);

	pids__exit(&pids);
	watcher->next_rescan = clock__now() + (watcher->missed ? DEAF_PAUSE : RESCAN_PAUSE);
}

/* Do one thing that is due. Returns when the next thing is due, or ULLONG_MAX. */
static u64 work(struct watcher *watcher)
{
	struct watched *w;
	u64 now;

	catch_up(watcher);
	now = clock__now();
	w = soonest(watcher);

	/* A rescan waits while there is a backlog, which may be from the last rescan. */
	if (w && w->due <= now)
		update(watcher, w, false);
	else if (watcher->missed && watcher->next_rescan <= now)
		rescan(watcher);

	w = soonest(watcher);
	return min_t(u64, w ? w->due : ULLONG_MAX,
		     watcher->missed ? watcher->next_rescan : ULLONG_MAX);
}

static void *run(void *arg)
{
	struct watcher *watcher = arg;

	while (!__atomic_load_n(&watcher->stop, __ATOMIC_ACQUIRE)) {
		u64 next, now;

		pthread_mutex_lock(&watcher->lock);
		next = work(watcher);
		now = clock__now();
		if (next > now + UPDATE_DELAY)
			elf_files__trim(&watcher->binder->files, 0);
		pthread_mutex_unlock(&watcher->lock);

		if (next <= now)
			continue;

		rings__wait(watcher->rings,
			    next == ULLONG_MAX ? -1 : (int)DIV_ROUND_UP(next - now, NSEC_PER_MSEC));
		if (clock__now() + GATHER_USEC * NSEC_PER_USEC < next)
			usleep(GATHER_USEC);
	}
	return NULL;
}

struct progress watcher__update(struct watcher *watcher, pid_t pid, bool relocating)
{
	struct progress progress = { };
	struct watched *w;

	pthread_mutex_lock(&watcher->lock);

	/* What the process has done so far must not be taken for news afterwards. */
	catch_up(watcher);
	w = get(watcher, pid);
	if (w) {
		hint(watcher, w, 0, UPDATE_DELAY);
		update(watcher, w, relocating);
	}

	w = find(watcher, pid);
	if (w)
		progress = w->process.progress;
	if (w && w->polled && soonest(watcher) == w)
		rings__wake(watcher->rings);

	pthread_mutex_unlock(&watcher->lock);
	return progress;
}

void watcher__hurry(struct watcher *watcher, pid_t pid)
{
	pthread_mutex_lock(&watcher->lock);
	hint(watcher, find(watcher, pid), FIRST_PAUSE, FIRST_PAUSE);
	pthread_mutex_unlock(&watcher->lock);
	rings__wake(watcher->rings);
}

static void delete_watcher(struct watcher *watcher)
{
	struct hashmap *all = &watcher->all;
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(all, entry, bucket) {
		struct watched *w = entry->pvalue;
		struct process *process = &w->process;

		/* The process may have published keys since its last update. */
		if (process->layout && process->owns_layout &&
		    watches__changed(&process->watches, process->thread))
			process__update(process, watcher->binder, false);

		report_stall(watcher, w);
		dequeue(watcher, w);
		process__exit(process);
		free(w);
	}

	hashmap__clear(all);
	rings__delete(watcher->rings);
	pthread_mutex_destroy(&watcher->lock);
	free(watcher);
}

static void listen_to(struct watcher *watcher, const struct pids *pids)
{
	const struct perf_event_attr attr = {
		.size			= sizeof(attr),
		.type			= PERF_TYPE_SOFTWARE,
		.config			= PERF_COUNT_SW_DUMMY,
		.exclude_kernel		= 1,
		.exclude_hv		= 1,
		.task			= 1,
		.comm			= 1,
		.comm_exec		= 1,
		.mmap			= 1,
		.mmap2			= 1,
		.watermark		= 1,
		.wakeup_watermark	= 1,
	};
	int err = rings__open(watcher->rings, &attr, pids, geteuid() ? SMALL_RING : LARGE_RING);

	if (err)
		log__print(USERDATA_LOG_WARNING,
			   "cannot follow processes (%s); looking once a second instead.",
			   strerror(-err));

	for (unsigned int i = 0; pids && i < pids->nr; i++)
		get(watcher, pids->pids[i]);
}

struct watcher *watcher__start(struct binder *binder, const struct pids *pids)
{
	struct watcher *watcher = zalloc(sizeof(*watcher));
	struct watched *w;
	int err;

	if (watcher)
		watcher->rings = rings__new();
	if (!watcher || !watcher->rings) {
		free(watcher);
		return NULL;
	}

	hashmap__init(&watcher->all, pid_hash, pid_equal, NULL);
	pthread_mutex_init(&watcher->lock, NULL);
	watcher->binder = binder;
	watcher->everybody = !pids;
	listen_to(watcher, pids);

	/* The processes that exist already have their values from the first sample on. */
	rescan(watcher);
	for (u64 start = clock__now(); (w = soonest(watcher)) && w->due <= start; catch_up(watcher))
		update(watcher, w, false);

	err = thread__start(&watcher->thread, run, watcher);
	if (!err)
		return watcher;

	delete_watcher(watcher);
	errno = err;
	return NULL;
}

void watcher__stop(struct watcher *watcher)
{
	if (!watcher)
		return;

	__atomic_store_n(&watcher->stop, true, __ATOMIC_RELEASE);
	rings__wake(watcher->rings);
	pthread_join(watcher->thread, NULL);
	delete_watcher(watcher);
}
