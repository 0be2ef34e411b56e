// SPDX-License-Identifier: GPL-2.0
/*
 * Recordings of format 1 have no bindings. The kernel followed their fields in whatever task
 * it sampled, which gives plausible garbage in a program other than the one that the addresses
 * were resolved in. No conversion of the header can mend that, so this file finds out which
 * processes ran the right program.
 *
 * A thread's maps cannot tell, as they are not cleared on exec. So follow the exec, mmap and
 * fork records.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <userdata.h>
#include <linux/bits.h>
#include <linux/zalloc.h>

#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "user-data/intmap.h"
#include "user-data/migrate/programs.h"

#define BUILD_ID_ROOM	20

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

/**
 * struct program - an executable that addresses were resolved in
 * @path: as /proc/PID/maps spells it
 * @build_id: its first @build_id_size bytes count
 * @build_id_size: 0 if it has none
 * @maj: the major number of its device
 * @min: the minor number of its device
 * @ino: its inode, or 0 if that is unknown
 * @nr_pids: 0 if the addresses hold in any process that runs the program
 * @pids: the processes that the addresses hold in, together with those that they fork,
 *	until they exec again
 * @values: a bit for each value that was resolved in it
 * @processes: what the events so far say of each process
 */
struct program {
	const char		*path;
	const u8		*build_id;
	u8			build_id_size;
	u32			maj, min;
	u64			ino;
	u32			nr_pids;
	struct section_reader	pids;
	u64			values;
	struct hashmap		processes;
};

/* The programs of one event. They point into @block, which is stored again as it is. */
struct user_data_programs {
	u32		nr;
	struct program	all[USERDATA_MAX_VALUES];
	size_t		size;
	u8		block[];
};

static long get_process(const struct program *program, u32 pid)
{
	long process = PROCESS_UNKNOWN;

	hashmap__find(&program->processes, (long)pid, &process);
	return process;
}

static long get_state(const struct program *program, u32 pid)
{
	return get_process(program, pid) & PROCESS_STATE_MASK;
}

static int set_state(struct program *program, u32 pid, long state)
{
	long old = get_process(program, pid);

	if ((old & PROCESS_SPENT) || (old == PROCESS_OURS && state != PROCESS_OURS))
		state |= PROCESS_SPENT;
	return hashmap__set(&program->processes, (long)pid, state, NULL, NULL);
}

static bool is_eligible(const struct program *program, u32 pid)
{
	struct section_reader pids = program->pids;

	for (u32 i = 0; i < program->nr_pids; i++) {
		if (section__get_int(&pids, 4) == pid)
			return !(get_process(program, pid) & PROCESS_SPENT);
	}
	return !program->nr_pids;
}

static bool maps_program(const struct program *program, const union perf_event *event,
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

static int track_mmap(struct program *program, const union perf_event *event,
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

static int track(struct program *program, const union perf_event *event)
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

int evlist__track_user_data(struct evlist *evlist, const union perf_event *event)
{
	u8 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct evsel *evsel;
	int err = 0;

	if (cpumode == PERF_RECORD_MISC_GUEST_KERNEL || cpumode == PERF_RECORD_MISC_GUEST_USER)
		return 0;

	evlist__for_each_entry(evlist, evsel) {
		struct user_data_programs *programs = evsel->user_data_programs;

		for (u32 i = 0; !err && programs && i < programs->nr; i++)
			err = track(&programs->all[i], event);
	}
	return err;
}

bool evlist__has_user_data_programs(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->user_data_programs)
			return true;
	}
	return false;
}

u64 user_data_programs__others(const struct user_data_programs *programs, u32 pid)
{
	u64 values = 0;

	for (u32 i = 0; programs && i < programs->nr; i++) {
		if (get_state(&programs->all[i], pid) != PROCESS_OURS)
			values |= programs->all[i].values;
	}
	return values;
}

const char *user_data_programs__path(const struct user_data_programs *programs, unsigned int index)
{
	for (u32 i = 0; programs && i < programs->nr; i++) {
		if (programs->all[i].values & BIT_ULL(index))
			return programs->all[i].path;
	}
	return NULL;
}

const char *user_data_section__get_string(struct section_reader *r)
{
	struct section_reader block = section__get_block(r);
	size_t size = block.end - block.pos;

	r->bad |= !size || strnlen((const char *)block.pos, size) != size - 1;
	return r->bad ? "" : (const char *)block.pos;
}

/* Returns how many programs there are. */
static u32 get_programs(struct section_reader *r, struct program all[USERDATA_MAX_VALUES])
{
	u32 nr = section__get_int(r, 4);

	r->bad |= nr > USERDATA_MAX_VALUES;
	for (struct program *program = all; !r->bad && program < all + nr; program++) {
		program->path = user_data_section__get_string(r);
		program->build_id_size = section__get_int(r, 1);
		program->build_id = section__get_bytes(r, BUILD_ID_ROOM);
		program->maj = section__get_int(r, 4);
		program->min = section__get_int(r, 4);
		program->ino = section__get_int(r, 8);
		program->nr_pids = section__get_int(r, 4);
		program->pids = *r;
		section__get_bytes(r, (size_t)program->nr_pids * sizeof(u32));
		r->bad |= program->build_id_size > BUILD_ID_ROOM;
		hashmap__init(&program->processes, intmap__hash, intmap__equal, NULL);
	}
	return r->bad ? 0 : nr;
}

u32 user_data_programs__copy(struct section_reader *from, struct section_writer *to)
{
	struct program all[USERDATA_MAX_VALUES];
	const u8 *start = from->pos;
	u32 nr = get_programs(from, all);

	section__put_bytes(to, start, from->pos - start);
	return nr;
}

/* After the table, the block has a byte for each value: the number of its program, or 0. */
bool user_data_programs__get(struct user_data_programs **result, struct section_reader block)
{
	size_t size = block.end - block.pos;
	struct user_data_programs *programs = size ? zalloc(sizeof(*programs) + size) : NULL;

	*result = programs;
	if (!programs)
		return !size;

	programs->size = size;
	block.pos = memcpy(programs->block, block.pos, size);
	block.end = block.pos + size;
	programs->nr = get_programs(&block, programs->all);

	for (int i = 0; !block.bad && block.pos < block.end; i++) {
		u8 number = section__get_int(&block, 1);

		block.bad = i == USERDATA_MAX_VALUES || number > programs->nr;
		if (number && !block.bad)
			programs->all[number - 1].values |= BIT_ULL(i);
	}
	return !block.bad;
}

void user_data_programs__put(const struct user_data_programs *programs, struct section_writer *w)
{
	section__put_block(w, programs ? programs->block : NULL, programs ? programs->size : 0);
}

void user_data_programs__delete(struct user_data_programs *programs)
{
	for (u32 i = 0; programs && i < programs->nr; i++)
		hashmap__clear(&programs->all[i].processes);
	free(programs);
}
