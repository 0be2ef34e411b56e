// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* The named, typed values of a sample, and its stack. */
#include <linux/bits.h>

#include "decode/otel.h"
#include "decode/read.h"

/* Find value @i in the program that the sample is from. Returns why it is not there, if so. */
static enum userdata_state locate(const struct userdata_reader *reader, unsigned int i,
				  const struct location **location)
{
	const struct location *own = reader->layout ? &reader->layout->values[i] : NULL;
	const struct perf_user_data_bound *bound = reader->bound;

	*location = &reader->sample.schema->values[i];

	/* To a field of the attr, a layout can only add keys. */
	if ((*location)->source != SOURCE_LAYOUT) {
		if (own && own->source == (*location)->source)
			*location = own;
		return USERDATA_OK;
	}

	if (!bound)
		return USERDATA_NOT_RECORDED;
	if (bound->status == PERF_USER_DATA_NO_USER)
		return USERDATA_NO_USER;
	if (bound->status == PERF_USER_DATA_SKIPPED && (!own || own->source != SOURCE_LAYOUT))
		return USERDATA_SKIPPED;
	if (own ? own->source == SOURCE_LAYOUT : !bound->id)
		return USERDATA_OTHER_PROGRAM;
	if (bound->status)
		return USERDATA_DENIED;
	if (!own || own->source != SOURCE_ITEM)
		return USERDATA_UNBOUND;

	*location = own;
	return USERDATA_OK;
}

/* The same, but the value also has to pass its guards, and can be read afterwards. */
static enum userdata_state prepare(struct userdata_reader *reader, unsigned int i,
				   const struct location **location)
{
	enum userdata_state state = locate(reader, i, location);

	if (state)
		return state;

	reader__choose(reader, *location);
	return reader__check(reader, *location);
}

/* Read value @i. Returns its location if its guards hold, or else NULL. */
static const struct location *read_value(struct userdata_reader *reader, unsigned int i,
					 struct decoded *out)
{
	const struct location *location;
	enum userdata_state state = prepare(reader, i, &location);

	if (state) {
		location = NULL;
		out->bytes = bytes__missing(state);
	} else {
		out->bytes.state = reader__read(reader, location, out);
		if (location->type == USERDATA_TYPE_OTEL)
			out->bytes.state = otel__state(&reader->items, out->bytes);
	}

	if ((reader->sample.other_program & BIT_ULL(i)) && out->bytes.state != USERDATA_NO_USER &&
	    out->bytes.state != USERDATA_NOT_RECORDED) {
		location = NULL;
		out->bytes = bytes__missing(USERDATA_OTHER_PROGRAM);
	}

	reader->known |= BIT_ULL(i);
	reader->states[i] = out->bytes.state;
	return location;
}

const char *userdata_reader__name_futex(struct userdata_reader *reader, __u64 address)
{
	for (u32 i = 0; reader->layout && i < reader->sample.schema->nr_values; i++) {
		const struct location *l = &reader->layout->values[i];
		const struct decoder *decoder = reader__decoder(reader, l);

		/* The lock is the same whether or not the guards of the value hold. */
		if (decoder && decoder->name_futex) {
			reader__choose(reader, l);
			return decoder->name_futex(&l->reading, &reader->items, address);
		}
	}
	return NULL;
}

enum userdata_state userdata_reader__state(struct userdata_reader *reader, unsigned int index)
{
	struct decoded out;

	if (index >= reader->sample.schema->nr_values)
		return USERDATA_NOT_RECORDED;
	if (!(reader->known & BIT_ULL(index)))
		read_value(reader, index, &out);
	return reader->states[index];
}

static void fill_integer(const struct location *l, u64 num, struct userdata_value *value)
{
	unsigned int unused = 64 - (l->bit_size ?: l->size * 8 - l->bit_offset);
	const char *name;

	num = num >> l->bit_offset << unused;
	value->num = l->type == USERDATA_TYPE_SIGNED ? (u64)((s64)num >> unused) : num >> unused;

	name = enum__name(&l->names, value->num);
	if (name) {
		value->type = USERDATA_TYPE_STRING;
		value->names = &l->names;
		value->data = (const u8 *)name;
		value->len = strlen(name);
	}
}

/* Give @value the meaning of what has been read from @l into @in. */
static void fill(const struct location *l, struct decoded *in, struct userdata_value *value)
{
	union {
		u32	bits;
		float	real;
	} single = { .bits = in->num };

	value->type = type__is_text(l->type) ? USERDATA_TYPE_STRING : l->type;
	if (l->type == USERDATA_TYPE_FLOAT && l->size == sizeof(float)) {
		value->real = userdata_widen(single.real);
	} else if (l->type == USERDATA_TYPE_FLOAT) {
		value->num = in->num;
	} else if (userdata_type__is_integer(l->type)) {
		fill_integer(l, in->num, value);
	} else {
		if (value->type == USERDATA_TYPE_STRING)
			in->bytes = bytes__mark(in->bytes, in->buf, PERF_USER_DATA_MAX_SIZE);
		value->data = in->bytes.data;
		value->len = min_t(size_t, in->bytes.size, PERF_USER_DATA_MAX_SIZE);
		value->cut = value->type == USERDATA_TYPE_STRING && in->bytes.cut;
	}
}

/* Does the walk give a value under the name of declaration @i, or under those of its members? */
static bool is_shown(const struct userdata_reader *reader, unsigned int i)
{
	const struct userdata_declaration *d = &reader->sample.schema->declarations[i];
	const struct location *location;
	enum userdata_state state;

	if (d->is_labels || d->type == USERDATA_TYPE_STACK)
		return false;
	if (!d->is_extra)
		return true;

	state = locate(reader, i, &location);
	return state != USERDATA_OTHER_PROGRAM && state != USERDATA_NO_USER;
}

static bool name_is_taken(const struct userdata_reader *reader, const struct userdata_value *label)
{
	for (u32 i = 0; i < reader->sample.schema->nr_values; i++) {
		const struct userdata_declaration *d = &reader->sample.schema->declarations[i];

		for (const char * const *member = d->members; member && *member; member++) {
			if (userdata_value__is_named(label, *member))
				return true;
		}

		if (!d->members && userdata_value__is_named(label, d->name) && is_shown(reader, i))
			return true;
	}
	return false;
}

struct walk {
	struct userdata_reader	*reader;
	unsigned int		index;
	userdata_value_fn	fn;
	void			*arg;
};

static void give_member(const struct userdata_value *member, void *arg)
{
	struct userdata_value value = *member;
	const struct walk *walk = arg;

	value.index = walk->index;
	walk->fn(&value, walk->arg);
}

/* The program has named @label, which must not pose as a value that the user has named. */
static void give_label(const struct userdata_value *label, void *arg)
{
	struct userdata_value value = *label;
	char name[2 * (USERDATA_MAX_NAME + 1)];
	const struct walk *walk = arg;

	if (!value.name_len)
		return;

	if (name_is_taken(walk->reader, label)) {
		const struct userdata_schema *schema = walk->reader->sample.schema;

		value.name = name;
		value.name_len = scnprintf(name, sizeof(name), "%s.%.*s",
					   schema->declarations[walk->index].name,
					   (int)label->name_len, label->name);
	}

	value.index = walk->index;
	value.is_label = true;
	walk->fn(&value, walk->arg);
}

/* @value has been read from @l, but has no name yet. */
static void give_labels(struct walk *walk, const struct location *l, struct userdata_value *value)
{
	const struct decoder *decoder = reader__decoder(walk->reader, l);
	struct bytes key;

	if (decoder && decoder->walk_labels) {
		decoder->walk_labels(l, &walk->reader->items, give_label, walk);
		reader__rewind(walk->reader);
	}

	key = l->form == FORM_LABEL ? reader__text(walk->reader, l, l->form_node, 0) :
				      bytes__missing(USERDATA_NULL);
	if (key.state)
		return;

	/* An empty string of Go has no pointer. */
	if (value->state == USERDATA_NULL && l->type == USERDATA_TYPE_SLICE)
		*value = (struct userdata_value) { .type = USERDATA_TYPE_STRING, .data = key.data };

	value->name = (const char *)key.data;
	value->name_len = key.size;
	give_label(value, walk);
}

#define BUILTIN_FILE	"[builtin]"

/* @frame has a code. */
static struct userdata_frame show_frame(const struct frame *frame)
{
	struct code *code = frame->code;

	return (struct userdata_frame) {
		.function	= code->names[0],
		.file		= code->builtin && !code->file.size ? BUILTIN_FILE : code->names[1],
		.line		= frame->line_state ? 0 : frame->line,
		.first_line	= code->first_line,
		.cookie		= &code->cookie,
		.is_builtin	= code->builtin,
		.is_entry	= frame->is_entry,
	};
}

static void give(struct walk *walk)
{
	struct userdata_reader *reader = walk->reader;
	const struct userdata_declaration *d = &reader->sample.schema->declarations[walk->index];
	struct userdata_value value = { .name = d->name, .name_len = strlen(d->name) };
	struct userdata_frame frame;
	struct decoded out;
	const struct location *l = read_value(reader, walk->index, &out);
	const struct decoder *decoder = l ? reader__decoder(reader, l) : NULL;

	if ((l ? l->type : d->type) == USERDATA_TYPE_OTEL) {
		otel__walk_members(out.bytes, give_member, walk);
		if (l)
			otel__walk_attributes(l, &reader->items, out.bytes, give_label, walk);
		return;
	}

	value.index = walk->index;
	value.state = out.bytes.state;
	if (!value.state)
		fill(l, &out, &value);
	if (!value.state && out.frame.code) {
		frame = show_frame(&out.frame);
		value.frame = &frame;
	}
	if (!value.state && decoder && decoder->finish)
		decoder->finish(l, &reader->items, &value, &reader->memory[l->reading.decoder]);

	if (!d->is_labels)
		walk->fn(&value, walk->arg);
	else if (l)
		give_labels(walk, l, &value);
}

void userdata_reader__seek(struct userdata_reader *reader, const char *name, userdata_value_fn fn,
			   void *arg)
{
	const struct userdata_schema *schema = reader->sample.schema;

	for (struct walk walk = { reader, 0, fn, arg }; walk.index < schema->nr_values;
	     walk.index++) {
		const struct userdata_declaration *d = &schema->declarations[walk.index];

		if (name && !d->is_labels && !d->members && strcmp(d->name, name))
			continue;
		if (d->is_labels || is_shown(reader, walk.index))
			give(&walk);
	}
}

void userdata_reader__walk(struct userdata_reader *reader, userdata_value_fn fn, void *arg)
{
	userdata_reader__seek(reader, NULL, fn, arg);
}

enum userdata_state userdata_reader__why_absent(struct userdata_reader *reader, const char *name)
{
	enum userdata_state state = USERDATA_NOT_RECORDED;

	/* Of several runtimes that have labels, go by the one that the process has. */
	for (u32 i = 0; i < reader->sample.schema->nr_values; i++) {
		const struct userdata_declaration *d = &reader->sample.schema->declarations[i];

		if (!d->is_labels && !d->members && (!d->is_extra || strcmp(d->name, name)))
			continue;

		state = userdata_reader__state(reader, i) ?: USERDATA_NULL;
		if (state != USERDATA_OTHER_PROGRAM)
			break;
	}
	return state;
}

struct frame_walk {
	userdata_frame_fn	fn;
	void			*arg;
	bool			any, stopped;
};

static noinline bool give_frame_with_names(const struct frame *frame, struct frame_walk *walk)
{
	char names[2][FRAME_NAME_SIZE];

	return walk->fn(&(struct userdata_frame) {
		.function	= bytes__frame_name(frame->function, names[0]),
		.file		= frame->builtin && !frame->file.size ? BUILTIN_FILE :
				  bytes__frame_name(frame->file, names[1]),
		.line		= frame->line_state ? 0 : frame->line,
		.is_builtin	= frame->builtin,
		.is_entry	= frame->is_entry,
	}, walk->arg);
}

static bool give_frame(const struct frame *frame, void *arg)
{
	struct frame_walk *walk = arg;
	struct userdata_frame shown;

	walk->any = true;
	if (frame->code) {
		shown = show_frame(frame);
		walk->stopped = !walk->fn(&shown, walk->arg);
	} else {
		walk->stopped = !give_frame_with_names(frame, walk);
	}
	return !walk->stopped;
}

enum userdata_state userdata_reader__walk_frames(struct userdata_reader *reader,
						 userdata_frame_fn fn, void *arg)
{
	enum userdata_state state = USERDATA_NOT_RECORDED;
	struct frame_walk walk = { .fn = fn, .arg = arg };

	reader->entries = NULL;
	for (u32 i = 0; i < reader->sample.schema->nr_values; i++) {
		const struct decoder *decoder;
		const struct location *l;
		enum userdata_state missing;

		if (reader->sample.schema->declarations[i].type != USERDATA_TYPE_STACK)
			continue;

		missing = prepare(reader, i, &l);
		decoder = missing ? NULL : reader__decoder(reader, l);
		if (decoder && decoder->walk_frames) {
			reader->entries = decoder->entries;
			state = decoder->walk_frames(l, &reader->items, give_frame, &walk);
			reader__rewind(reader);
			state = state ?: walk.any ? USERDATA_OK : USERDATA_NULL;

			/* userdata_reader__state() would have to go through all frames again. */
			if (!walk.stopped && !(reader->sample.other_program & BIT_ULL(i))) {
				reader->known |= BIT_ULL(i);
				reader->states[i] = state;
			}
			return state;
		}

		if (missing && state != USERDATA_SKIPPED)
			state = missing;
	}
	return state;
}

enum userdata_keys userdata_reader__keys(struct userdata_reader *reader)
{
	struct decoded out;

	reader->items.lacks_key = false;
	for (u32 i = 0; reader->layout && i < reader->layout->nr_values; i++) {
		if (reader->layout->values[i].form == FORM_KEYED)
			read_value(reader, i, &out);
	}

	if (reader->items.lacks_key)
		return USERDATA_KEYS_UNKNOWN;
	return reader->awaits ? USERDATA_KEYS_AWAITED : USERDATA_KEYS_KNOWN;
}

enum userdata_role userdata_reader__runs_frames(const struct userdata_reader *reader,
						const char *symbol)
{
	for (const struct entry *entry = reader->entries; entry && entry->prefix; entry++) {
		if (*symbol == *entry->prefix &&
		    !strncmp(symbol, entry->prefix, strlen(entry->prefix)))
			return entry->role;
	}
	return USERDATA_ROLE_NONE;
}
