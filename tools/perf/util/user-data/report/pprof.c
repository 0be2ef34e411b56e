// SPDX-License-Identifier: GPL-2.0
/*
 * Encoding a profile as the protocol buffer that pprof's profile.proto defines.
 *
 * Parca accepts the ids of mappings, functions and locations only if they count up from 1.
 * Pyroscope refuses a '-' in the name of a sample type, and joins those names with ':'.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "user-data/wait.h"
#include "user-data/report/caveats.h"
#include "user-data/report/profile.h"

/* The numbers of the fields of each message. */
enum {
	PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION,
	PROFILE_FUNCTION, PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION, PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD, PROFILE_COMMENT, PROFILE_DEFAULT_TYPE,

	TYPE_NAME = 1, TYPE_UNIT,
	SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL,
	LABEL_KEY = 1, LABEL_STR, LABEL_NUM, LABEL_UNIT,
	MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_FILE,
	MAPPING_BUILD_ID, MAPPING_HAS_FUNCTIONS,
	LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE,
	LINE_FUNCTION = 1, LINE_NUMBER,
	FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4, FUNCTION_START_LINE,
};

/**
 * struct encoder - the state of user_data_profile__encode_pprof()
 * @profile: what to encode
 * @levels: the messages that are open, from the outermost
 * @depth: the index of the innermost message in @levels
 * @err: set once memory has run out
 * @columns: the events that have samples
 * @nr_columns: entries in @columns
 * @count: the number of the string "count"
 */
struct encoder {
	struct user_data_profile	*profile;
	struct strbuf			levels[3];
	int				depth;
	int				err;
	u32				*columns;
	u32				nr_columns;
	u32				count;
};

static void put_varint(struct encoder *e, u64 val)
{
	u8 bytes[10];
	size_t n = 0;

	for (; val >= 0x80; val >>= 7)
		bytes[n++] = val | 0x80;
	bytes[n++] = val;
	e->err |= strbuf_add(&e->levels[e->depth], bytes, n);
}

static void put_int(struct encoder *e, u32 field, u64 val)
{
	if (val) {
		put_varint(e, field << 3);
		put_varint(e, val);
	}
}

static void put_bytes(struct encoder *e, u32 field, const void *data, size_t len)
{
	put_varint(e, field << 3 | 2);
	put_varint(e, len);
	if (len)
		e->err |= strbuf_add(&e->levels[e->depth], data, len);
}

/* Begin a nested message, or a run of packed integers. end() finishes it. */
static void begin(struct encoder *e)
{
	e->levels[++e->depth].len = 0;
}

static void end(struct encoder *e, u32 field)
{
	const struct strbuf *inner = &e->levels[e->depth--];

	put_bytes(e, field, inner->buf, inner->len);
}

static const struct user_data_profile_event *event_of(const struct encoder *e, u32 event)
{
	return user_data_table__extra(&e->profile->events, event);
}

static void event_name(const struct encoder *e, u32 event, char *name, size_t size)
{
	size_t len;
	const char *key = user_data_table__key(&e->profile->events, event, &len);

	scnprintf(name, size, "%.*s", (int)len, key);
}

/* Order the events by their first samples, but put waits last, since the first is the default. */
static void choose_columns(struct encoder *e)
{
	char name[sizeof(OFFCPU_EVENT) + 1];

	for (int waits = 0; waits < 2; waits++) {
		for (u32 event = 0; event < e->profile->events.nr; event++) {
			event_name(e, event, name, sizeof(name));
			if (event_of(e, event)->total.samples &&
			    waits == !strcmp(name, OFFCPU_EVENT))
				e->columns[e->nr_columns++] = event;
		}
	}
}

static void put_type(struct encoder *e, u32 field, u32 name, u32 unit)
{
	begin(e);
	put_int(e, TYPE_NAME, name);
	put_int(e, TYPE_UNIT, unit);
	end(e, field);
}

/* Write the sample types: a count of all samples, and then a column for each event. */
static void put_types(struct encoder *e)
{
	struct user_data_profile *profile = e->profile;
	u32 nanoseconds = user_data_profile__string(profile, "nanoseconds");
	bool has_cpu = false;

	put_type(e, PROFILE_SAMPLE_TYPE, user_data_profile__string(profile, "samples"), e->count);

	for (u32 i = 0; i < e->nr_columns; i++) {
		const struct user_data_profile_event *event = event_of(e, e->columns[i]);
		char name[256];
		u32 type, unit;

		event_name(e, e->columns[i], name, sizeof(name));
		unit = event->is_clock || !strcmp(name, OFFCPU_EVENT) ||
		       !strcmp(name, USER_DATA_WALL_CLOCK) ? nanoseconds : e->count;
		if (event->is_clock && !has_cpu) {
			scnprintf(name, sizeof(name), "cpu");
			has_cpu = true;
		}

		for (char *c = name; *c; c++)
			*c = isascii(*c) && isalnum(*c) ? *c : '_';

		type = user_data_profile__string(profile, name);
		put_type(e, PROFILE_SAMPLE_TYPE, type, unit);
		if (!i) {
			put_type(e, PROFILE_PERIOD_TYPE, type, unit);
			put_int(e, PROFILE_PERIOD, event->total.period / event->total.samples);
			put_int(e, PROFILE_DEFAULT_TYPE, type);
		}
	}
}

/* pprof takes the first mapping for the program, so libraries and the kernel go last. */
static int rank(const struct encoder *e, u32 dso)
{
	size_t len;
	const char *name = user_data_table__key(&e->profile->strings, dso, &len);

	return len && *name == '[' ? 2 : !!memmem(name, len, ".so", strlen(".so"));
}

/* @ids gets the id that each mapping has in the output. */
static void put_mappings(struct encoder *e, u32 *ids)
{
	const struct user_data_table *mappings = &e->profile->mappings;
	u32 nr = 0;

	for (int turn = 0; turn < 3; turn++) {
		for (u32 i = 0; i < mappings->nr; i++) {
			struct user_data_profile_mapping *m = user_data_table__extra(mappings, i);

			if (rank(e, m->dso) != turn)
				continue;

			ids[i] = ++nr;
			begin(e);
			put_int(e, MAPPING_ID, nr);
			put_int(e, MAPPING_START, m->start);
			put_int(e, MAPPING_LIMIT, m->limit);
			put_int(e, MAPPING_OFFSET, m->offset);
			put_int(e, MAPPING_FILE, m->dso);
			put_int(e, MAPPING_BUILD_ID, m->build_id);
			/* Without this, pprof or a store looks for the file by its build id. */
			put_int(e, MAPPING_HAS_FUNCTIONS, !m->has_unnamed);
			end(e, PROFILE_MAPPING);
		}
	}
}

/* Returns the id of the function of @frame, which is written unless it is in @functions. */
static u32 put_function(struct encoder *e, struct user_data_table *functions,
			const struct user_data_profile_frame *frame)
{
	u32 before = functions->nr;
	u32 function = user_data_table__add(functions, frame, offsetof(typeof(*frame), line));

	if (function == before) {
		begin(e);
		put_int(e, FUNCTION_ID, function + 1);
		/* If this were its system name too, pprof would cut out any <...>. */
		put_int(e, FUNCTION_NAME, frame->function);
		put_int(e, FUNCTION_FILE, frame->file);
		put_int(e, FUNCTION_START_LINE, frame->first_line);
		end(e, PROFILE_FUNCTION);
	}
	return function + 1;
}

static void put_frames(struct encoder *e)
{
	const struct user_data_table *frames = &e->profile->frames;
	u32 *mappings = calloc(e->profile->mappings.nr + 1, sizeof(*mappings));
	struct user_data_table functions = { };

	if (mappings)
		put_mappings(e, mappings);

	for (u32 id = 0; mappings && id < frames->nr; id++) {
		const struct user_data_profile_frame *frame = user_data_table__extra(frames, id);
		u32 function = frame->is_unnamed ? 0 : put_function(e, &functions, frame);

		begin(e);
		put_int(e, LOCATION_ID, id + 1);
		put_int(e, LOCATION_MAPPING, mappings[frame->mapping]);
		put_int(e, LOCATION_ADDRESS, frame->address);
		if (function) {
			begin(e);
			put_int(e, LINE_FUNCTION, function);
			put_int(e, LINE_NUMBER, frame->line);
			end(e, LOCATION_LINE);
		}
		end(e, PROFILE_LOCATION);
	}

	e->err |= !mappings || functions.failed;
	free(mappings);
	user_data_table__exit(&functions);
}

static void put_sample(struct encoder *e, u32 id)
{
	const struct user_data_sum *sum = user_data_table__extra(&e->profile->sums, id);
	unsigned int nr_labels;
	const struct user_data_sum_key *key = user_data_profile__key(e->profile, id, &nr_labels);
	size_t size;
	const u32 *stack = user_data_table__key(&e->profile->stacks, key->stack, &size);

	begin(e);

	begin(e);
	for (size_t i = 0; i < size / sizeof(*stack); i++)
		put_varint(e, stack[i] + 1);
	end(e, SAMPLE_LOCATIONS);

	begin(e);
	put_varint(e, sum->samples);
	for (u32 i = 0; i < e->nr_columns; i++)
		put_varint(e, e->columns[i] == key->event ? sum->period : 0);
	end(e, SAMPLE_VALUES);

	for (const struct user_data_label *label = key->labels; nr_labels--; label++) {
		begin(e);
		put_int(e, LABEL_KEY, label->name);
		put_int(e, label->is_number ? LABEL_NUM : LABEL_STR, label->value);
		/* Without a unit, a label of 0 would be the same as none. */
		put_int(e, LABEL_UNIT, label->is_number ? e->count : 0);
		end(e, SAMPLE_LABEL);
	}

	end(e, PROFILE_SAMPLE);
}

int user_data_profile__encode_pprof(struct user_data_profile *profile, u64 start, struct strbuf *sb)
{
	struct encoder e = {
		.profile	= profile,
		.levels[0]	= *sb,
		.columns	= calloc(profile->events.nr + 1, sizeof(*e.columns)),
		.count		= user_data_profile__string(profile, "count"),
	};

	if (!e.columns)
		return -ENOMEM;

	choose_columns(&e);
	put_types(&e);
	put_frames(&e);
	for (u32 id = 0; id < profile->sums.nr; id++)
		put_sample(&e, id);

	put_int(&e, PROFILE_COMMENT, user_data_profile__string(profile, user_data_caveats__text()));
	put_int(&e, PROFILE_TIME, start);
	/* Parca takes a profile without a duration for a snapshot, and does not add those up. */
	put_int(&e, PROFILE_DURATION, profile->end - profile->start ?: 1);

	for (u32 id = 0; id < profile->strings.nr; id++) {
		size_t len;
		const char *text = user_data_table__key(&profile->strings, id, &len);

		put_bytes(&e, PROFILE_STRING, text, len);
	}

	*sb = e.levels[0];
	strbuf_release(&e.levels[1]);
	strbuf_release(&e.levels[2]);
	free(e.columns);
	return e.err || profile->strings.failed ? -ENOMEM : 0;
}
