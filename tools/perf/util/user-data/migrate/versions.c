// SPDX-License-Identifier: GPL-2.0
/*
 * Turning HEADER_USER_DATA of versions 1 to 5 into today's version. This only moves
 * bytes: whether they make sense is checked afterwards, as for any other section.
 *
 * Version 2 added layouts, 3 ranges, forms and enums, 4 decoders, and 5 the limits of texts.
 * Documentation/perf.data-file-format.txt has the details.
 */
#include <stdint.h>
#include <string.h>
#include <userdata.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/evlist.h"
#include "user-data/migrate/programs.h"
#include "user-data/migrate/versions.h"

/* From libuserdata-schema(5). */
#define SCHEMA_VERSION	1
#define IS_EXTRA	1
#define IS_LABELS	2
#define IS_PRIVATE	4
#define SOURCE_LAYOUT	2
#define SOURCE_ITEM	3
#define SOURCE_UNBOUND	4
#define FORM_CHOICE	3
#define FORM_DECODED	4
#define FORM_LABEL	5
#define READING_SIZE	112

/**
 * struct migration - one schema that is being converted
 * @in: the old section
 * @version: its version
 * @out: today's stored schema
 */
struct migration {
	struct section_reader	in;
	u32			version;
	struct section_writer	out;
};

/* What an old place has that today's format keeps elsewhere. */
struct place {
	bool	has_name;
	u8	name_field, count_min, count_field;
	u32	program;
};

/* Copy an integer that exists from version @since on, and is 0 before that. */
static u64 copy_int(struct migration *m, size_t size, u32 since)
{
	u64 num = m->version >= since ? section__get_int(&m->in, size) : 0;

	section__put_int(&m->out, num, size);
	return num;
}

static void copy_bytes(struct migration *m, size_t size)
{
	const u8 *bytes = section__get_bytes(&m->in, size);

	section__put_bytes(&m->out, bytes, bytes ? size : 0);
}

/* A string has lost the size before it. */
static const char *copy_string(struct migration *m)
{
	const char *string = user_data_section__get_string(&m->in);

	section__put_bytes(&m->out, string, strlen(string) + 1);
	return string;
}

static void copy_guards(struct migration *m, const struct place *place, bool in_layout)
{
	u8 nr = in_layout ? section__get_int(&m->in, 1) : 0;

	section__put_int(&m->out, min(nr + !!place->count_min, UINT8_MAX), 1);
	while (nr--) {
		copy_bytes(m, 8 + 3);
		copy_int(m, 2, 3);
		copy_int(m, 8, 3);
	}

	/* "The list has at least count_min entries" is a range, outside which the value is null. */
	if (place->count_min) {
		const u8 rest[] = { place->count_field, false, true, true, 0 };

		section__put_int(&m->out, place->count_min, 8);
		section__put_bytes(&m->out, rest, sizeof(rest));
		section__put_int(&m->out, UINT64_MAX - place->count_min, 8);
	}
}

static void copy_form(struct migration *m, const struct place *place, bool in_layout)
{
	static const u8 plain[1 + 1 + 16 + 1 + 4];
	struct section_reader none = { plain, plain + sizeof(plain), false };
	struct section_reader *in = in_layout && m->version >= 3 ? &m->in : &none;
	u8 form = section__get_int(in, 1), node = section__get_int(in, 1);
	const u8 *choices = section__get_bytes(in, 16);
	bool label = place->has_name && form != FORM_DECODED;
	u32 nr_names;

	m->in.bad |= form >= FORM_LABEL || (label && form);
	section__put_int(&m->out, label ? FORM_LABEL : form, 1);
	section__put_int(&m->out, label ? place->name_field : node, 1);
	section__put_bytes(&m->out, choices, choices && form == FORM_CHOICE ? 16 : 0);
	section__put_int(&m->out, section__get_int(in, 1), 1);

	nr_names = section__get_int(in, 4);
	section__put_int(&m->out, nr_names, 4);
	while (nr_names-- && !m->in.bad) {
		copy_bytes(m, form == FORM_DECODED ? 4 : 8);
		if (form == FORM_DECODED)
			copy_bytes(m, strnlen((const char *)in->pos, in->end - in->pos) + 1);
		else
			copy_string(m);
	}

	if (form == FORM_DECODED)
		copy_bytes(m, READING_SIZE);
}

/* An old place, and @in_layout its guards and form, make one location. */
static struct place copy_location(struct migration *m, bool in_layout)
{
	struct place place;
	size_t unplaced;
	u8 source;

	copy_int(m, 1, 1);
	source = copy_int(m, 1, 1);
	unplaced = m->out.sb->len;
	copy_bytes(m, 6);

	place.has_name = section__get_int(&m->in, 1);
	place.name_field = section__get_int(&m->in, 1);
	place.count_min = section__get_int(&m->in, 1);
	place.count_field = section__get_int(&m->in, 1);
	place.program = section__get_int(&m->in, 4);
	m->in.bad |= (place.program && in_layout) || (place.count_min && source == SOURCE_ITEM);

	for (u32 nr = copy_int(m, 4, 1); nr && !m->in.bad; nr--)
		copy_string(m);
	copy_int(m, 2, 5);
	copy_guards(m, &place, in_layout);
	copy_form(m, &place, in_layout);

	if (source == SOURCE_LAYOUT || source == SOURCE_UNBOUND)
		m->out.sb->len = unplaced;
	return place;
}

/*
 * Only PostgreSQL's statement can hold passwords. Its expression is [NAME=]postgres[:TYPE].
 * The other values of that preset have the bare word as theirs, and are known by their names.
 */
static bool is_private(const char *name, const char *expr)
{
	static const char * const others[] = { "query", "query_id", "user", "database" };
	const char *equals = strchr(expr, '='), *dot = strchr(name, '.');
	const char *word = skip_spaces(equals ? equals + 1 : expr);

	if (!strstarts(word, "postgres"))
		return false;

	word = skip_spaces(word + strlen("postgres"));
	if (*word && (word[0] != ':' || word[1] == ':'))
		return false;

	for (size_t i = 0; !equals && i < ARRAY_SIZE(others); i++) {
		if (!strcmp(dot ? dot + 1 : name, others[i]))
			return false;
	}
	return true;
}

/* Returns the number of the program that the value was resolved in, or 0. */
static u32 copy_declaration(struct migration *m)
{
	const char *name = copy_string(m), *expr = copy_string(m);
	struct place place = copy_location(m, /*in_layout=*/false);
	bool is_extra = m->version >= 4 && section__get_int(&m->in, 1);

	section__put_int(&m->out, is_extra * IS_EXTRA | place.has_name * IS_LABELS |
				  is_private(name, expr) * IS_PRIVATE, 1);
	return place.program;
}

/* The old order is programs, values, events and layouts. Today's is events, programs, schema. */
static void copy_schema(struct migration *m, struct section_writer *section)
{
	struct strbuf schema = STRBUF_INIT, programs = STRBUF_INIT;
	struct section_writer table = { .sb = &programs };
	u32 nr_programs = user_data_programs__copy(&m->in, &table), nr_values, nr_events;
	const u8 *events;

	m->out = (struct section_writer) { .sb = &schema };
	section__put_int(&m->out, SCHEMA_VERSION, 4);
	nr_values = copy_int(m, 4, 1);
	m->in.bad |= nr_values > USERDATA_MAX_VALUES;
	for (u32 i = 0; i < nr_values && !m->in.bad; i++) {
		u32 program = copy_declaration(m);

		m->in.bad |= program > nr_programs;
		section__put_int(&table, program, 1);
	}

	nr_events = section__get_int(&m->in, 4);
	events = section__get_bytes(&m->in, (size_t)nr_events * sizeof(u32));

	while (copy_int(m, 4, 2)) {
		copy_string(m);
		for (u32 i = 0; i < nr_values && !m->in.bad; i++)
			copy_location(m, /*in_layout=*/true);
	}

	m->in.bad |= m->out.err || table.err;
	if (!m->in.bad) {
		section__put_int(section, nr_events, 4);
		section__put_bytes(section, events, nr_events * sizeof(u32));
		section__put_block(section, programs.buf, nr_programs ? programs.len : 0);
		section__put_block(section, schema.buf, schema.len);
	}
	strbuf_release(&programs);
	strbuf_release(&schema);
}

struct section_reader user_data_section__migrate(struct section_reader old, u32 version,
						 struct strbuf *sb)
{
	struct migration m = { .in = old, .version = version };
	struct section_writer section = { .sb = sb };
	u32 nr = section__get_int(&m.in, 4);

	section__put_int(&section, nr, 4);
	while (nr-- && !m.in.bad)
		copy_schema(&m, &section);

	return (struct section_reader) {
		.pos	= (const u8 *)sb->buf,
		.end	= (const u8 *)sb->buf + sb->len,
		.bad	= !version || m.in.bad || section.err,
	};
}

bool user_data_section__is_first_format(struct evlist *evlist, const void *buf, size_t size)
{
	struct section_reader r = { .pos = buf, .end = buf + size }, rest;
	struct strbuf trial = STRBUF_INIT;
	u32 nr_schemas;
	bool whole;

	/* It has no magic. */
	if (!evlist || size % sizeof(u64) || section__get_int(&r, 4) != 1)
		return false;

	/* Each schema has an event of its own. */
	rest = r;
	nr_schemas = section__get_int(&r, 4);
	if (!nr_schemas || nr_schemas > (u32)evlist__nr_entries(evlist))
		return false;

	/* Where the samples have fields, damage must be reported, and not passed over. */
	if (__evlist__combined_sample_type(evlist) & PERF_SAMPLE_USER_DATA)
		return true;

	whole = !user_data_section__migrate(rest, 1, &trial).bad;
	strbuf_release(&trial);
	return whole;
}
