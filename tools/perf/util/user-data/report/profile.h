/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_PROFILE_H
#define __PERF_USER_DATA_REPORT_PROFILE_H

#include <stdbool.h>
#include <linux/types.h>

#include "user-data/report/export.h"
#include "user-data/report/origin.h"
#include "user-data/report/table.h"

struct addr_location;
struct callchain_cursor;
struct evsel;
struct perf_sample;

#define USER_DATA_MAX_LABELS	512

/*
 * A profile keeps each distinct string, frame, stack, event and sum once, in a table, and
 * refers to it by its number there. Each u32 below is the number of a string, unless its
 * comment says otherwise.
 */

/*
 * A frame. In a frame of an interpreter, @file is the source file, @first_line and @line are
 * plain numbers, and @dso is "[interpreted]". In any other frame, @file is the DSO. The members
 * before @line say which function it is. The rest are only for pprof: @mapping is a number in its
 * table, @address lies in that mapping, and @is_unnamed leaves the function for a store to find.
 */
struct user_data_profile_frame {
	u32	dso, function, file;
	u32	first_line, line;
	u32	mapping;
	bool	is_unnamed;
	u64	address;
};

/*
 * The code of one DSO, where the first process with a sample in it had it. @offset is that of
 * @start in the file. With @has_unnamed, some frame in it has @is_unnamed.
 */
struct user_data_profile_mapping {
	u32	dso, build_id;
	u64	start, limit, offset;
	bool	has_unnamed;
};

/* A label. Its @value is an integer if @is_number is set, and else the number of a string. */
struct user_data_label {
	u32	name;
	u32	is_number;
	u64	value;
};

/*
 * What the samples of one sum have in common. @event and @stack are numbers in their tables,
 * and @pid and @tid are plain. Only the labels that are in use are stored.
 */
struct user_data_sum_key {
	u32			event;
	u32			stack;
	u32			comm;
	u32			pid, tid;
	struct user_data_label	labels[USER_DATA_MAX_LABELS];
};

/* How many samples have been added up, and the total of their periods. */
struct user_data_sum {
	u64	samples, period;
};

static inline void user_data_sum__add(struct user_data_sum *sum, const struct user_data_sum *more)
{
	sum->samples += more->samples;
	sum->period += more->period;
}

/* An event. Its @frequency is 0 if it has a fixed period. */
struct user_data_profile_event {
	struct user_data_sum	total;
	u64			frequency;
	bool			is_tracepoint, is_clock;
	/* A bit for each &enum origin that its samples tell. */
	u8			origins;
};

/* One sample, with the number of its @sum. For a wait, @state is its value of "offcpu". */
struct user_data_profile_sample {
	u64	time, period;
	u32	sum, state;
};

/**
 * struct user_data_profile - samples, added up by event, stack and values
 * @as_roots: the profile is for a flame graph, so each sum is of one process. A sum then has
 *	one label for each name of @export, which is 0 where the value does not apply, unless
 *	@export has all values. Without @as_roots, a sum has the labels that its samples have, and
 *	one for each &enum origin.
 * @by_thread: with @as_roots, each sum is of one thread
 * @keeps_samples: also keep each sample in @samples
 * @event: the name of the only event to add up, or %NULL for all
 * @export: which values become labels
 * @strings: the strings, which are all printable. The first is empty.
 * @frames: the frames, each with a &struct user_data_profile_frame as its extra
 * @mappings: each with a &struct user_data_profile_mapping as its extra
 * @origins: the threads, each with the number of a string, or 0, for each &enum origin
 * @interpreted: the addresses of interpreters' frames, each with its number in @frames
 * @stacks: the stacks, each of which is the numbers of its frames from the innermost
 * @events: the names of the events, each with a &struct user_data_profile_event as its extra
 * @sums: the keys of the sums, each with a &struct user_data_sum as its extra
 * @samples: an array of &struct user_data_profile_sample
 * @start: the time when the first sample began
 * @end: the time when the last sample ended
 * @scratch: room for building a frame, a stack and a name
 */
struct user_data_profile {
	bool				as_roots, by_thread, keeps_samples;
	char				*event;
	struct user_data_export		export;
	struct user_data_table		strings, frames, mappings, origins, interpreted;
	struct user_data_table		stacks, events, sums;
	struct strbuf			samples;
	u64				start, end;
	struct strbuf			scratch[3];
};

/* The caller zeroes @profile, and sets the members from @as_roots to @export. */
int user_data_profile__init(struct user_data_profile *profile);
void user_data_profile__exit(struct user_data_profile *profile);
/* Returns the number of @text, which is added to the strings if it is new. */
u32 user_data_profile__string(struct user_data_profile *profile, const char *text);
/* Add @sample to its sum. @cursor has its call chain, or is NULL. */
int user_data_profile__add(struct user_data_profile *profile, struct evsel *evsel,
			   struct perf_sample *sample, struct addr_location *al,
			   struct callchain_cursor *cursor);

/*
 * Viewers merge functions by their names. So if a file has several of one name, this makes each
 * NAME:LINE, with the line at which it starts. Call it after the last sample.
 */
int user_data_profile__rename_twins(struct user_data_profile *profile);

/* Returns the key of sum number @id, and sets *@nr_labels. */
const struct user_data_sum_key *user_data_profile__key(const struct user_data_profile *profile,
						       u32 id, unsigned int *nr_labels);

/*
 * Simplify a profile that has @as_roots. Only the sums of those events are kept whose entry
 * in @chosen is true. If a label has more than @max values, those that have less than 1/@max
 * of the total weight become one value, and the entry in @folded gets their number. The
 * weight is the number of samples, or with @by_period the total of their periods.
 */
int user_data_profile__fold(struct user_data_profile *profile, const bool *chosen, bool by_period,
			    u32 max, u32 *folded);

/* Append a profile without @as_roots to @sb, for pprof. @start is in ns since the epoch. */
int user_data_profile__encode_pprof(struct user_data_profile *profile, u64 start,
				    struct strbuf *sb);

#endif /* __PERF_USER_DATA_REPORT_PROFILE_H */
