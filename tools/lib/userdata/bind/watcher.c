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
#include <sys/stat.h>
#include <bpf/hashmap.h>

#include "bind/expiry.h"
#include "bind/poll.h"
#include "bind/watcher.h"

/* An update comes this long after a record. */
#define UPDATE_DELAY	(10 * NSEC_PER_MSEC)
/* If a process has to be polled, the pauses grow from this on. */
#define FIRST_PAUSE	NSEC_PER_MSEC
/* A process that has never got ready is reported once it is this old, or that old if it goes on. */
#define STALL_TIME	NSEC_PER_SEC
#define LIVE_STALL_TIME	(10ULL * NSEC_PER_SEC)
/* Files are closed and programs are forgotten at most this long after anything has happened. */
#define EXPIRY_DELAY	(500 * NSEC_PER_MSEC)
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
 * @polling: when to look again after that, if it has to be polled
 * @since: when it was last heard of
 * @hinted: it has been heard of since the last update
 * @polled: it is in the queue only to be polled
 * @fresh: it has executed a program, whose file is the next file that it maps
 * @headless: its main thread has exited
 */
struct watched {
	struct process	process;
	struct polling	polling;
	u64		due, since;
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
 * @next_expiry: when to let go of what is no longer needed, or ULLONG_MAX
 * @examiners: search large executables meanwhile
 * @in_thread: how @thread updates a process. Before it has started, nothing is left to @examiners.
 * @stop: tells @thread to end
 */
struct watcher {
	pthread_t		thread;
	bool			everybody;
	pthread_mutex_t		lock;
	struct rings		*rings;
	struct binder		*binder;
	struct hashmap		all;
	void			*queue;
	unsigned int		nr_polled;
	bool			missed;
	u64			next_rescan, next_expiry;
	struct examiner		examiners[MAX_EXAMINERS];
	struct update_opts	in_thread;
	bool			stop;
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
	w->polling.pause = pause;
	w->since = clock__now();
	enqueue(watcher, w, w->since + delay);
}

static void report_stall(struct watcher *watcher, struct watched *w, u64 age)
{
	if (w->process.stall && w->process.copy && clock__now() - w->since > age)
		binder__refuse(watcher->binder, w->process.copy->exe, USERDATA_ERR_NOT_READY,
			       w->process.stall);
}

/* The binder is about to be used, and may open files. */
static void use_binder(struct watcher *watcher)
{
	u64 now = clock__now();

	watcher->binder->files.now = now;
	watcher->next_expiry = min_t(u64, watcher->next_expiry, now + EXPIRY_DELAY);
}

static bool needs_polling(const struct process *process)
{
	return process->progress.not_ready || process->watches.anything || process->watches.nr;
}

static void look(struct watcher *watcher, struct watched *w, const struct update_opts *opts)
{
	struct process *process = &w->process;
	u64 begun = polling__begin_look(&w->polling);

	if (process->progress.not_ready || watches__changed(&process->watches, process->thread)) {
		use_binder(watcher);
		process__update(process, watcher->binder, opts);
	}
	polling__end_look(&w->polling, begun);
}

/* This frees @w if the process has gone. */
static void update(struct watcher *watcher, struct watched *w, const struct update_opts *opts)
{
	struct process *process = &w->process;

	dequeue(watcher, w);
	if (w->hinted) {
		w->hinted = false;
		polling__start(&w->polling, process->pid);
		use_binder(watcher);
		process__update(process, watcher->binder, opts);
	} else if (!polling__check(&w->polling, process->pid)) {
		report_stall(watcher, w, LIVE_STALL_TIME);
	} else if (polling__is_worthwhile(&w->polling, watcher->nr_polled + 1)) {
		look(watcher, w, opts);
		report_stall(watcher, w, LIVE_STALL_TIME);
	}

	if (process->gone) {
		hashmap__delete(&watcher->all, (long)process->pid, NULL, NULL);
		process__exit(process);
		free(w);
	} else if (needs_polling(process)) {
		enqueue(watcher, w, polling__next(&w->polling, watcher->nr_polled + 1));
		w->polled = true;
		watcher->nr_polled++;
	}
}

/*
 * Bind the executable at once, so that its next processes have what the file can tell, however
 * short their lives are. Returns it, unless that has to wait.
 */
static struct exe_copy *see_program(struct watcher *watcher, const struct mmap2_record *mmap)
{
	char rooted[PATH_MAX + 64];
	const char * const sources[] = { rooted, mmap->path };
	struct exe_copy *copy = NULL;
	struct program program;
	struct stat st;

	use_binder(watcher);
	snprintf(rooted, sizeof(rooted), "/proc/%u/root%s", mmap->pid, mmap->path);
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		if (stat(sources[i], &st) || st.st_ino != mmap->ino)
			continue;

		program__init(&program, &watcher->binder->files);
		if (!program__open_file(&program, mmap->path, sources[i]) &&
		    !program__hand_over(&program, watcher->binder, &watcher->in_thread))
			copy = binder__see(watcher->binder, &program, false);
		program__exit(&program);
		break;
	}
	return copy;
}

static void finish_examiner(struct watcher *watcher, struct examiner *examiner)
{
	struct hashmap *all = &watcher->all;
	const struct module *module;
	struct hashmap_entry *entry;
	size_t bucket;

	use_binder(watcher);
	module = examiner__finish(examiner, &watcher->binder->files);
	binder__see_file(watcher->binder, module->path, module->source);
	examiner__exit(examiner);

	hashmap__for_each_entry(all, entry, bucket) {
		struct watched *w = entry->pvalue;

		if (w->process.waits)
			hint(watcher, w, 0, FIRST_PAUSE);
	}
}

static void hear_mmap(struct watcher *watcher, const struct mmap2_record *mmap)
{
	struct watched *w = mmap->ino ? get(watcher, mmap->pid) : NULL;

	if (w && w->fresh) {
		struct exe_copy *copy = see_program(watcher, mmap);
		const struct exe *exe = copy ? copy->exe : NULL;

		w->fresh = false;
		w->process.copy = copy;

		/* Is this process likely to gain by an update? */
		if (exe && exe->undecided && (exe->chosen || exe->had) && !watcher->everybody)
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
	w->process.copy = origin ? origin->process.copy : w->process.copy;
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
		report_stall(watcher, w, STALL_TIME);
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

static void expire(struct watcher *watcher, u64 now)
{
	watcher->binder->files.now = now;
	watcher->next_expiry = max_t(u64, binder__expire(watcher->binder, &watcher->all),
				     now + EXPIRY_DELAY);
}

/* Do one thing that is due. Returns when the next thing is due, or ULLONG_MAX. */
static u64 work(struct watcher *watcher)
{
	struct watched *w;
	u64 now, next;

	catch_up(watcher);
	for (int i = 0; i < MAX_EXAMINERS; i++) {
		if (examiner__is_done(&watcher->examiners[i]))
			finish_examiner(watcher, &watcher->examiners[i]);
	}

	now = clock__now();
	w = soonest(watcher);

	/* A rescan waits while there is a backlog, which may be from the last rescan. */
	if (watcher->next_expiry <= now)
		expire(watcher, now);
	else if (w && w->due <= now)
		update(watcher, w, &watcher->in_thread);
	else if (watcher->missed && watcher->next_rescan <= now)
		rescan(watcher);

	w = soonest(watcher);
	next = w ? min(w->due, watcher->next_expiry) : watcher->next_expiry;
	return watcher->missed ? min(next, watcher->next_rescan) : next;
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
		update(watcher, w, &(struct update_opts) { .relocating = relocating });
	}

	w = find(watcher, pid);
	if (w)
		progress = w->process.progress;

	/* The thread may have to poll the process, and has to close its files. */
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

/* A process may have published keys since its last update, and samples may have them already. */
static bool may_have_new_keys(struct watched *w)
{
	return w->process.layout && w->process.owns_layout &&
	       polling__check(&w->polling, w->process.pid);
}

void watcher__prepare_switch(struct watcher *watcher)
{
	struct hashmap *all = &watcher->all;
	struct hashmap_entry *entry;
	size_t bucket;

	pthread_mutex_lock(&watcher->lock);
	catch_up(watcher);

	/* Looking for a process's first keys takes too long to do it for each file. */
	hashmap__for_each_entry(all, entry, bucket) {
		struct watched *w = entry->pvalue;

		if (!w->process.watches.anything && may_have_new_keys(w))
			look(watcher, w, &watcher->in_thread);
	}

	binder__mark_unused(watcher->binder, all);
	pthread_mutex_unlock(&watcher->lock);
	rings__wake(watcher->rings);
}

void watcher__finish_switch(struct watcher *watcher)
{
	pthread_mutex_lock(&watcher->lock);
	schema__drop_unused(watcher->binder->requests->schema);
	pthread_mutex_unlock(&watcher->lock);
}

static void delete_watcher(struct watcher *watcher)
{
	struct hashmap *all = &watcher->all;
	struct hashmap_entry *entry;
	size_t bucket;

	for (int i = 0; i < MAX_EXAMINERS; i++) {
		if (watcher->examiners[i].requests)
			finish_examiner(watcher, &watcher->examiners[i]);
	}

	hashmap__for_each_entry(all, entry, bucket) {
		struct watched *w = entry->pvalue;

		if (may_have_new_keys(w) || (w->process.stall && !w->headless))
			look(watcher, w, &(struct update_opts) { });

		report_stall(watcher, w, STALL_TIME);
		dequeue(watcher, w);
		process__exit(&w->process);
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
	watcher->next_expiry = ULLONG_MAX;
	listen_to(watcher, pids);

	/* The processes that exist already have their values from the first sample on. */
	rescan(watcher);
	for (u64 start = clock__now(); (w = soonest(watcher)) && w->due <= start; catch_up(watcher))
		update(watcher, w, &watcher->in_thread);

	watcher->in_thread.examiners = watcher->examiners;
	watcher->in_thread.rings = watcher->rings;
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
