// SPDX-License-Identifier: GPL-2.0
/*
 * For recordings of format 1, which have no bindings: which processes run the
 * program that a value was resolved in.
 *
 * The kernel follows a chain in whatever task it samples, and in another
 * program that gives plausible garbage. A thread's maps cannot tell the two
 * apart, as they are not cleared on exec, so follow exec, mmap and fork here.
 */
#include <errno.h>
#include <string.h>
#include <linux/err.h>

#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/hashmap.h"
#include "user-data/format/desc.h"
#include "user-data/report/process.h"

enum {
	/* It ran before the recording did: its mappings come in any order. */
	PROCESS_UNKNOWN,
	/* The next file that it maps is its executable. */
	PROCESS_EXECED,
	PROCESS_OURS,
	PROCESS_OTHER,
	PROCESS_STATE_MASK = 3,
	/* This pid has lost an address space in which the addresses held. */
	PROCESS_SPENT = 4,
};

static size_t pid_hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool pid_equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

static long get_process(const struct user_data_program *program, u32 pid)
{
	long process = PROCESS_UNKNOWN;

	if (program->processes)
		hashmap__find(program->processes, (long)pid, &process);
	return process;
}

static long get_state(const struct user_data_program *program, u32 pid)
{
	return get_process(program, pid) & PROCESS_STATE_MASK;
}

static int set_state(struct user_data_program *program, u32 pid, long state)
{
	long old = get_process(program, pid);

	if (!program->processes) {
		struct hashmap *map = hashmap__new(pid_hash, pid_equal, NULL);

		if (IS_ERR(map))
			return PTR_ERR(map);
		program->processes = map;
	}

	if ((old & PROCESS_SPENT) || (old == PROCESS_OURS && state != PROCESS_OURS))
		state |= PROCESS_SPENT;
	return hashmap__set(program->processes, (long)pid, state, NULL, NULL);
}

bool user_data_program__runs_in(const struct user_data_program *program, u32 pid)
{
	return get_state(program, pid) == PROCESS_OURS;
}

static bool is_eligible(const struct user_data_program *program, u32 pid)
{
	for (u32 i = 0; i < program->nr_pids; i++) {
		if (program->pids[i] == pid)
			return !(get_process(program, pid) & PROCESS_SPENT);
	}
	return !program->nr_pids;
}

static bool maps_program(const struct user_data_program *program, const union perf_event *event,
			 const char *path)
{
	const struct perf_record_mmap2 *mmap2 = &event->mmap2;
	bool same_path = !strcmp(path, program->path);

	if (event->header.type != PERF_RECORD_MMAP2)
		return same_path;

	if (event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		if (!program->build_id_size || !mmap2->build_id_size)
			return same_path;
		return mmap2->build_id_size >= program->build_id_size &&
		       !memcmp(mmap2->build_id, program->build_id, program->build_id_size);
	}

	if (!program->ino || !mmap2->ino)
		return same_path;

	/* On overlayfs and btrfs, stat() and mmap records name different devices. */
	return mmap2->ino == program->ino &&
	       (same_path || (mmap2->maj == program->maj && mmap2->min == program->min));
}

static int track_mmap(struct user_data_program *program, const union perf_event *event,
		      const char *path)
{
	u32 pid = event->mmap.pid;
	long state = get_state(program, pid);

	if (state == PROCESS_OURS || state == PROCESS_OTHER ||
	    path >= (const char *)event + event->header.size ||
	    (event->header.misc & PERF_RECORD_MISC_MMAP_DATA) ||
	    !memchr(path, '\0', (const char *)event + event->header.size - path) ||
	    path[0] != '/' || !strcmp(path, "//anon"))
		return 0;

	if (maps_program(program, event, path) && is_eligible(program, pid))
		return set_state(program, pid, PROCESS_OURS);

	return state == PROCESS_EXECED ? set_state(program, pid, PROCESS_OTHER) : 0;
}

static int track(struct user_data_program *program, const union perf_event *event)
{
	switch (event->header.type) {
	case PERF_RECORD_MMAP:
		return track_mmap(program, event, event->mmap.filename);
	case PERF_RECORD_MMAP2:
		return track_mmap(program, event, event->mmap2.filename);
	case PERF_RECORD_COMM:
		if (!(event->header.misc & PERF_RECORD_MISC_COMM_EXEC))
			return 0;
		return set_state(program, event->comm.pid, PROCESS_EXECED);
	case PERF_RECORD_FORK:
		/* A new thread, or a process that perf found already running. */
		if (event->fork.pid == event->fork.ppid ||
		    (event->header.misc & PERF_RECORD_MISC_FORK_EXEC))
			return 0;
		return set_state(program, event->fork.pid, get_state(program, event->fork.ppid));
	default:
		return 0;
	}
}

/* Call with every event but samples, in order of time. */
int evlist__track_user_data(struct evlist *evlist, const union perf_event *event)
{
	u8 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct user_data_desc *last = NULL;
	struct evsel *evsel;

	if (cpumode == PERF_RECORD_MISC_GUEST_KERNEL || cpumode == PERF_RECORD_MISC_GUEST_USER)
		return 0;

	evlist__for_each_entry(evlist, evsel) {
		/* Only to save time: an event that is seen twice changes nothing. */
		if (!evsel->user_data || evsel->user_data == last)
			continue;

		last = evsel->user_data;
		for (u32 i = 0; i < last->nr_programs; i++) {
			int err = track(&last->programs[i], event);

			if (err)
				return err;
		}
	}
	return 0;
}

bool evlist__has_user_data_programs(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->user_data && evsel->user_data->nr_programs)
			return true;
	}
	return false;
}
