// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Properties of stored schemas, of sifting and of escapes, on random schemas and samples. */
#include <stdint.h>

#include "decode/otel.h"
#include "lib/property.h"

#define NR_VALUES	8
/* Each value has nodes of its own: its bytes, their length or start, and a guard. */
#define NODES_EACH	3
/* The bytes of a value whose guard fails. */
#define SECRET		'#'

static void make_location(struct location *l, u8 node)
{
	static const u8 types[] = {
		USERDATA_TYPE_UNSIGNED, USERDATA_TYPE_SIGNED, USERDATA_TYPE_STRING,
		USERDATA_TYPE_SLICE, USERDATA_TYPE_BYTES, USERDATA_TYPE_OTEL,
	};

	l->type = types[below(ARRAY_SIZE(types))];
	l->source = SOURCE_ITEM;
	l->index = node;
	l->form_node = node + 1;

	if (userdata_type__is_integer(l->type)) {
		l->size = 1 << below(4);
		l->bit_offset = below(2) * below(4);
		l->bit_size = l->bit_offset ? 1 + below(4) : 0;
		enum__add(&l->names, below(4), "Name");
	}
	if (type__is_text(l->type))
		l->limit = 1 + below(20);
	if (l->type == USERDATA_TYPE_SLICE) {
		l->form = below(2) ? FORM_COUNTED : FORM_SHORT;
		l->size = l->limit + 1;
	}
	for (int i = below(3); l->type == USERDATA_TYPE_OTEL && i; i--)
		location__add_key(l, i == 1 ? "route" : "v0");

	l->nr_guards = below(2);
	if (l->nr_guards)
		l->guards[0] = (struct guard) {
			.node		= node + 2,
			.value		= 1,
			.is_range	= below(2),
			.state		= USERDATA_NULL,
		};
}

static struct userdata_schema *make_schema(void)
{
	struct userdata_schema *schema = schema__new();
	struct layout *layout;

	for (char name[] = "v0"; schema->nr_values < NR_VALUES; name[1]++)
		schema__declare(schema, name, below(2) ? name : NULL, USERDATA_TYPE_STRING);

	layout = layout__new(schema, 1, "/program");
	for (int i = 0; i < NR_VALUES; i++)
		make_location(&layout->values[i], 1 + i * NODES_EACH);
	schema__add_layout(schema, layout);
	return schema;
}

/* Returns its data, which is mostly small numbers. */
static u8 *add_item(struct sample *sample, u8 node, u8 status, size_t size)
{
	u8 *data = sample__add(sample, node, status, size);

	for (size_t i = 0; i < size; i++)
		data[i] = below(4) ? below(4) : 'a' + below(26);
	return data;
}

static void add_value(struct sample *sample, const struct location *l)
{
	size_t size = userdata_type__is_integer(l->type) ? l->size : below(64), start = below(6);
	u8 *data = add_item(sample, l->index, below(5) ? 0 : below(5), size), *more;
	bool hidden = l->nr_guards && below(2);

	/* Make it a valid record, with room for some attributes. */
	if (l->type == USERDATA_TYPE_OTEL && size >= OTEL_MIN_SIZE)
		memcpy(data + 24, &(struct { u8 valid, flags; u16 size; }) { 1, 0, below(36) }, 4);
	if (hidden)
		memset(data, SECRET, size);

	more = add_item(sample, l->form_node, below(9) ? 0 : below(5), 1 + start);
	more[0] = 2 * start + below(2);
	*add_item(sample, l->index + 2, PERF_USER_DATA_OK, 1) = !hidden;
}

static size_t make_sample(struct sample *sample, const struct userdata_schema *schema)
{
	memset(sample, 0, sizeof(*sample));
	sample->head.id = 1;
	for (int i = 0; i < NR_VALUES; i++)
		add_value(sample, &schema__layout(schema, 1)->values[i]);
	return sample__size(sample);
}

static bool sifting_keeps_values(struct userdata_reader *reader, struct userdata_schema *schema)
{
	struct sample sample, sifted;
	char *before = show(reader, schema, &sample, make_sample(&sample, schema));
	size_t size = userdata_reader__sift(reader, &sifted, sizeof(sifted));

	return same(before, show(reader, schema, &sifted, size));
}

static bool sifting_hides(struct userdata_reader *reader, struct userdata_schema *schema)
{
	struct sample sample, sifted;
	struct items items = { };

	free(show(reader, schema, &sample, make_sample(&sample, schema)));
	userdata_reader__sift(reader, &sifted, sizeof(sifted));
	items__index(&items, sifted.items, sifted.head.size);

	for (u8 node = 1; node <= NR_VALUES * NODES_EACH; node++) {
		struct bytes item = items__peek(&items, node);

		if (item.state == USERDATA_NOT_RECORDED ||
		    (node % NODES_EACH == 1 && item.size && item.data[0] == SECRET))
			return false;
	}
	return true;
}

static bool storing_keeps_values(struct userdata_reader *reader, struct userdata_schema *schema)
{
	struct userdata_schema *loaded = NULL;
	struct userdata_error error;
	struct sample sample;
	size_t size = make_sample(&sample, schema);
	void *data = NULL;
	ssize_t len = userdata_schema__store(schema, 0, SIZE_MAX, &data, &error);
	bool good = len > 0 && !userdata_schema__load(&loaded, &attr, data, len, &error) &&
		    same(show(reader, schema, &sample, size), show(reader, loaded, &sample, size));

	userdata_schema__put(loaded);
	free(data);
	return good;
}

/* AddressSanitizer finds what else can go wrong here. */
static bool damage_is_survived(struct userdata_reader *reader, struct userdata_schema *schema)
{
	struct userdata_schema *loaded = NULL;
	struct userdata_error error;
	struct sample sample;
	size_t size = make_sample(&sample, schema);
	void *data = NULL;
	ssize_t len = userdata_schema__store(schema, 0, SIZE_MAX, &data, &error);
	bool cut = !below(8);
	int err;

	for (int i = cut ? 0 : 1 + below(3); i; i--) {
		((u8 *)data)[below(len)] = below(2) ? below(9) : below(256);
		((u8 *)&sample)[below(size)] = below(2) ? below(9) : below(256);
	}

	err = userdata_schema__load(&loaded, &attr, data, cut ? below(len) : len, &error);
	if (loaded)
		free(show(reader, loaded, &sample, size));

	userdata_schema__put(loaded);
	free(data);
	return err ? err == USERDATA_ERR_INVALID && error.kind == err && !loaded : !cut;
}

static bool escapes_are_undone(struct userdata_reader *reader __maybe_unused,
			       struct userdata_schema *schema __maybe_unused)
{
	char bytes[32], text[USERDATA_ESCAPED_SIZE(sizeof(bytes))];
	size_t len = below(sizeof(bytes));

	for (size_t i = 0; i < len; i++)
		bytes[i] = below(2) ? "\\\"x\xc2\x9b\xe2\x80\xae"[below(8)] : below(256);

	userdata_escape(text, bytes, len, "x");
	for (const char *at = text; *at; at++) {
		if (*at < ' ' || !strncmp(at, "\xc2\x9b", 2) || !strncmp(at, "\xe2\x80\xae", 3))
			return false;
	}
	return userdata_unescape(text) == (ssize_t)len && !memcmp(text, bytes, len);
}

static void check_changes(void)
{
	struct userdata_schema *schema = make_schema();
	struct layout *more = layout__clone(schema__layout(schema, 1), 1);
	struct userdata_error error;
	void *data;

	schema__add_layout(schema, layout__clone(more, 7));
	tap__check(userdata_schema__next_change(schema) == 1 &&
		   userdata_schema__next_change(schema) == 7 &&
		   !userdata_schema__next_change(schema), "each new layout is one change");

	location__add_key(&more->values[0], "new");
	schema__add_layout(schema, more);
	tap__check(userdata_schema__next_change(schema) == 1 &&
		   !userdata_schema__next_change(schema), "a new key is a change of its layout");

	tap__check(userdata_schema__store(schema, 1, 50, &data, &error) == USERDATA_ERR_TOO_BIG,
		   "a schema that does not fit is refused");
	userdata_schema__put(schema);
}

static void check_sizes(void)
{
	struct userdata_schema *schema = make_schema();
	struct userdata_reader *reader = userdata_reader__new();
	struct {
		struct userdata_sample	known;
		u64			later;
	} sample = { { .sz = sizeof(sample), .schema = schema, .attr = &attr }, 0 };

	tap__check(!userdata_reader__load(reader, &sample.known),
		   "a later structure is taken if its new members are zero");
	sample.later = 1;
	tap__check(userdata_reader__load(reader, &sample.known) == USERDATA_ERR_INVALID,
		   "a later structure is refused if it uses a new member");
	sample.known.sz = 0;
	tap__check(userdata_reader__load(reader, &sample.known) == USERDATA_ERR_INVALID,
		   "a structure without a size is refused");

	userdata_reader__delete(reader);
	userdata_schema__put(schema);
}

int main(void)
{
	check_property("a sifted sample has the same values", sifting_keeps_values);
	check_property("a sifted sample has nothing of a value whose guard fails", sifting_hides);
	check_property("a stored schema gives the same values", storing_keeps_values);
	check_property("a damaged schema is refused or harmless", damage_is_survived);
	check_property("escaped text has no controls, and can be undone", escapes_are_undone);
	check_changes();
	check_sizes();
	return tap__finish();
}
