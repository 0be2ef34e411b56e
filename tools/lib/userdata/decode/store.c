// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * A schema as bytes. libuserdata-schema(5) gives the format. It is little-endian, so
 * that no reader has to know who wrote it.
 */
#include <stdio.h>

#include "decode/error.h"
#include "decode/schema.h"

#define VERSION		1

#define IS_EXTRA	1
#define IS_LABELS	2
#define IS_PRIVATE	4

/* After a failure, all reads give zeros. The failure is checked for at the end. */
struct input {
	const u8	*pos, *end;
	bool		bad;
};

static void put_int(FILE *out, u64 num, size_t size)
{
	for (; size; size--, num >>= 8)
		putc_unlocked(num, out);
}

static void put_string(FILE *out, const char *string)
{
	do {
		put_int(out, *string, 1);
	} while (*string++);
}

static u64 get_int(struct input *in, size_t size)
{
	u64 num = 0;

	in->bad |= size > (size_t)(in->end - in->pos);
	for (size_t i = 0; !in->bad && i < size; i++)
		num |= (u64)*in->pos++ << 8 * i;
	return num;
}

static const char *get_string(struct input *in)
{
	const char *string = (const char *)in->pos;

	while (get_int(in, 1))
		;
	return in->bad ? "" : string;
}

static void put_guard(FILE *out, const struct guard *guard)
{
	put_int(out, guard->value, 8);
	put_int(out, guard->node, 1);
	put_int(out, guard->at_least, 1);
	put_int(out, guard->state == USERDATA_NULL, 1);
	put_int(out, guard->is_range, 1);
	put_int(out, guard->minus_node, 1);
	put_int(out, guard->span, 8);
}

static void get_guard(struct input *in, struct guard *guard)
{
	guard->value = get_int(in, 8);
	guard->node = get_int(in, 1);
	guard->at_least = get_int(in, 1);
	guard->state = get_int(in, 1) ? USERDATA_NULL : USERDATA_UNBOUND;
	guard->is_range = get_int(in, 1);
	guard->minus_node = get_int(in, 1);
	guard->span = get_int(in, 8);
}

static void put_reading(FILE *out, const struct reading *reading)
{
	put_int(out, reading->decoder, 1);
	put_int(out, reading->part, 1);
	put_int(out, reading->limit, 2);
	for (size_t i = 0; i < MAX_SLOTS; i++)
		put_int(out, reading->slots[i], 1);
	for (size_t i = 0; i < MAX_PARAMS; i++)
		put_int(out, reading->params[i], 8);
}

static void get_reading(struct input *in, struct reading *reading)
{
	reading->decoder = get_int(in, 1);
	reading->part = get_int(in, 1);
	reading->limit = get_int(in, 2);
	for (size_t i = 0; i < MAX_SLOTS; i++)
		reading->slots[i] = get_int(in, 1);
	for (size_t i = 0; i < MAX_PARAMS; i++)
		reading->params[i] = get_int(in, 8);
}

/* A decoder can have thousands of names, and their numbers are small. */
static size_t number_size(const struct location *l)
{
	return location__is_decoded(l) ? 4 : 8;
}

static void put_location(FILE *out, const struct location *l, bool with_names)
{
	u32 nr_keys = location__nr_keys(l), nr_names = with_names ? l->names.nr : 0;

	put_int(out, l->type, 1);
	put_int(out, l->source, 1);
	if (!location__is_placed(l))
		return;

	put_int(out, l->index, 1);
	put_int(out, l->size, 1);
	put_int(out, l->offset, 2);
	put_int(out, l->bit_offset, 1);
	put_int(out, l->bit_size, 1);
	put_int(out, nr_keys, 4);
	for (u32 i = 0; i < nr_keys; i++)
		put_string(out, l->keys[i]);
	put_int(out, l->limit, 2);

	put_int(out, l->nr_guards, 1);
	for (u32 i = 0; i < l->nr_guards; i++)
		put_guard(out, &l->guards[i]);

	put_int(out, l->form, 1);
	put_int(out, l->form_node, 1);
	for (int i = 0; l->form == FORM_CHOICE && i < 2; i++)
		put_int(out, l->choices[i], 8);

	put_int(out, l->names.has_rest, 1);
	put_int(out, nr_names, 4);
	for (u32 i = 0; i < nr_names; i++) {
		put_int(out, l->names.all[i].num, number_size(l));
		put_string(out, l->names.all[i].name);
	}

	if (location__is_decoded(l))
		put_reading(out, &l->reading);
}

static void get_place(struct input *in, struct location *l)
{
	l->index = get_int(in, 1);
	l->size = get_int(in, 1);
	l->offset = get_int(in, 2);
	l->bit_offset = get_int(in, 1);
	l->bit_size = get_int(in, 1);
	for (u32 nr = get_int(in, 4); nr && !in->bad; nr--) {
		if (location__add_key(l, get_string(in)))
			in->bad = true;
	}
	l->limit = get_int(in, 2);

	l->nr_guards = get_int(in, 1);
	in->bad |= l->nr_guards > MAX_GUARDS;
	for (u32 i = 0; i < l->nr_guards && !in->bad; i++)
		get_guard(in, &l->guards[i]);

	l->form = get_int(in, 1);
	l->form_node = get_int(in, 1);
	for (int i = 0; l->form == FORM_CHOICE && i < 2; i++)
		l->choices[i] = get_int(in, 8);

	l->names.has_rest = get_int(in, 1);
	for (u32 nr = get_int(in, 4); nr && !in->bad; nr--) {
		u64 num = get_int(in, number_size(l));

		if (enum__add(&l->names, num, get_string(in)))
			in->bad = true;
	}

	if (location__is_decoded(l))
		get_reading(in, &l->reading);
}

static void get_location(struct input *in, struct location *l, const struct perf_event_attr *attr)
{
	l->type = get_int(in, 1);
	l->source = get_int(in, 1);
	if (location__is_placed(l))
		get_place(in, l);
	in->bad = in->bad || !location__fits(l, attr);
}

/* Go through the layout @id, or for 0, through all. */
static const struct layout *next_to_put(const struct userdata_schema *schema, u32 id,
					const struct layout *last)
{
	if (id)
		return last ? NULL : schema__layout(schema, id);
	return schema__next_layout(schema, last ? last->id : 0);
}

static void put_schema(FILE *out, const struct userdata_schema *schema, u32 id, bool with_names)
{
	const struct layout *layout;

	put_int(out, VERSION, 4);
	put_int(out, schema->nr_values, 4);
	for (u32 i = 0; i < schema->nr_values; i++) {
		const struct userdata_declaration *d = &schema->declarations[i];

		put_string(out, d->name);
		put_string(out, d->expr ?: "");
		put_location(out, &schema->values[i], with_names);
		put_int(out, d->is_extra * IS_EXTRA | d->is_labels * IS_LABELS |
			     d->is_private * IS_PRIVATE, 1);
	}

	/* The layouts are not counted first, since another thread can add more meanwhile. */
	for (layout = NULL; (layout = next_to_put(schema, id, layout));) {
		put_int(out, layout->id, 4);
		put_string(out, layout->program);
		for (u32 i = 0; i < layout->nr_values; i++)
			put_location(out, &layout->values[i], with_names);
	}
	put_int(out, 0, 4);

	for (layout = NULL; (layout = next_to_put(schema, id, layout));) {
		if (layout->problem) {
			put_int(out, layout->id, 4);
			put_string(out, layout->problem);
		}
	}
}

ssize_t userdata_schema__store(const struct userdata_schema *schema, __u32 id, size_t max,
			       void **data, struct userdata_error *error)
{
	for (int with_names = 1; with_names >= 0; with_names--) {
		char *bytes;
		size_t size;
		bool failed;
		FILE *out = open_memstream(&bytes, &size);

		if (!out)
			return error__no_memory(error);

		put_schema(out, schema, id, with_names);
		failed = ferror(out);
		if (fclose(out) || failed) {
			free(bytes);
			return error__no_memory(error);
		}

		if (size > max) {
			free(bytes);
			continue;
		}

		if (!with_names)
			log__print(USERDATA_LOG_WARNING, "%s do not fit in one record: %s",
				   "The names of an enum or of C methods", "they are left out.");
		*data = bytes;
		return size;
	}
	return error__set(error, USERDATA_ERR_TOO_BIG, -1,
			  "the names of the user data take more than %zu bytes", max);
}

static void get_declaration(struct input *in, struct userdata_schema *schema,
			    const struct perf_event_attr *attr)
{
	const char *name = get_string(in), *expr = get_string(in);
	int i = schema__declare(schema, name, *expr ? expr : NULL, USERDATA_TYPE_STRING);
	u8 flags;

	in->bad |= i < 0 || !*name;
	if (in->bad)
		return;

	get_location(in, &schema->values[i], attr);
	in->bad |= schema->values[i].source > SOURCE_LAYOUT;
	schema__placed(schema, i);

	flags = get_int(in, 1);
	schema->declarations[i].is_extra = flags & IS_EXTRA;
	schema->declarations[i].is_labels = flags & IS_LABELS;
	schema->declarations[i].is_private = flags & IS_PRIVATE;
}

static void get_layouts(struct input *in, struct userdata_schema *schema,
			const struct perf_event_attr *attr)
{
	for (u32 id; (id = get_int(in, 4));) {
		struct layout *layout = layout__new(schema, id, get_string(in));

		in->bad |= !layout;
		for (u32 i = 0; !in->bad && i < schema->nr_values; i++)
			get_location(in, &layout->values[i], attr);

		if (in->bad)
			layout__delete(layout);
		else
			in->bad = schema__add_layout(schema, layout);
	}
}

/* A problem can be that of a layout which was added while the others were being stored. */
static void get_problems(struct input *in, struct userdata_schema *schema)
{
	while (!in->bad && in->pos != in->end) {
		struct layout *layout = schema__layout(schema, get_int(in, 4));
		const char *problem = get_string(in);

		if (layout && !layout->problem && !in->bad) {
			layout->problem = strdup(problem);
			in->bad = !layout->problem;
		}
	}
}

int userdata_schema__load(struct userdata_schema **schema, const struct perf_event_attr *attr,
			  const void *data, size_t size, struct userdata_error *error)
{
	struct input in = { .pos = data, .end = data + size };
	struct userdata_schema *loaded, *to;

	if (get_int(&in, 4) != VERSION)
		return error__set(error, USERDATA_ERR_INVALID, -1,
				  "the names of the user data are damaged, or of a later version");

	loaded = schema__new();
	if (!loaded)
		return error__no_memory(error);

	for (u32 nr = get_int(&in, 4); nr && !in.bad; nr--)
		get_declaration(&in, loaded, attr);

	to = *schema ?: loaded;
	in.bad |= to->nr_values != loaded->nr_values;
	for (u32 i = 0; !in.bad && i < to->nr_values; i++)
		in.bad = location__add_new_keys(&to->values[i], &loaded->values[i]);

	get_layouts(&in, to, attr);
	get_problems(&in, to);
	if (!in.bad && !*schema)
		*schema = userdata_schema__get(loaded);

	userdata_schema__put(loaded);
	return in.bad ? error__set(error, USERDATA_ERR_INVALID, -1,
				   "the names of the user data are damaged") : 0;
}
