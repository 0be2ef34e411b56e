// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file gives each statement of PostgreSQL one name, so that it is one row in every output.
 *
 * The server's id says which samples are of one statement. An id is named after the
 * shape in its first sample, and if another id has had that shape, the id is added.
 *
 * A sample has no id if the server computes none, or has yet to parse the statement. It
 * then gets the name that its shape has led to so far, unless that is more than one.
 * Shapes that differ only in blanks and in the case of words count as the same.
 */
#include <inttypes.h>
#include <stdio.h>
#include <bpf/hashmap.h>

#include "runtimes/postgres/postgres.h"
#include "runtimes/postgres/token.h"

#define MAX_NOTE	48

/**
 * struct text - a shape or a name, and what is known of it
 * @at: its bytes
 * @len: their number
 * @id: the id of the statement that has this name, or of the first that had this shape; or 0
 * @name: for a shape, the name of its samples without an id
 * @is_shared: several ids have had this shape
 * @next: the next in the list of all texts
 * @bytes: where @at points, except in a text that is only searched for
 */
struct text {
	const char		*at;
	size_t			len;
	s64			id;
	const struct text	*name;
	bool			is_shared;
	struct text		*next;
	char			bytes[];
};

/* A reader keeps the texts that it has seen by their shapes, by their ids, and in a list. */
struct statements {
	struct hashmap	shapes, names;
	struct text	*all;
};

static size_t shape_hash(long key, void *ctx __maybe_unused)
{
	const struct text *shape = (const struct text *)key;
	size_t hash = 0;

	for (size_t i = 0; i < shape->len; i++) {
		if (shape->at[i] != ' ')
			hash = 31 * hash + (shape->at[i] | 0x20);
	}
	return hash;
}

static bool shape_equal(long key1, long key2, void *ctx __maybe_unused)
{
	const struct text *a = (const struct text *)key1, *b = (const struct text *)key2;
	struct sql_token x = { .at = a->at }, y = { .at = b->at };

	if (a->len == b->len && !memcmp(a->at, b->at, a->len))
		return true;

	do {
		x = sql__token(x.at + x.len, a->at + a->len, /*backslashes=*/false);
		y = sql__token(y.at + y.len, b->at + b->len, /*backslashes=*/false);
		if (!sql_token__equal(&x, &y))
			return false;
	} while (x.kind != SQL_END);
	return true;
}

static size_t id_hash(long key, void *ctx __maybe_unused)
{
	return *(const s64 *)key;
}

static bool id_equal(long key1, long key2, void *ctx __maybe_unused)
{
	return *(const s64 *)key1 == *(const s64 *)key2;
}

/* Make a copy of @from with a @note after it. The mark of a cut stays at the end. */
static struct text *text__new(struct statements *seen, const struct text *from, const char *note)
{
	const size_t mark = strlen(USERDATA_CUT_MARK);
	const size_t max = PERF_USER_DATA_MAX_SIZE - MAX_NOTE - mark;
	struct text *text = calloc(1, sizeof(*text) + from->len + MAX_NOTE + mark);
	size_t len = from->len;
	bool cut = sql__is_cut(from->at, len);

	if (!text)
		return NULL;

	len -= cut ? mark : 0;
	if (*note && len > max) {
		len = max;
		cut = true;
	}

	memcpy(text->bytes, from->at, len);
	text->len = len + sprintf(text->bytes + len, "%s%s", note, cut ? USERDATA_CUT_MARK : "");
	text->at = text->bytes;
	text->next = seen->all;
	seen->all = text;
	return text;
}

static struct text *find_shape(struct statements *seen, const struct userdata_value *query)
{
	struct text key = { .at = (const char *)query->data, .len = query->len }, *shape;

	if (hashmap__find(&seen->shapes, &key, &shape))
		return shape;

	shape = text__new(seen, &key, "");
	if (!shape || hashmap__add(&seen->shapes, shape, shape))
		return NULL;

	shape->name = shape;
	return shape;
}

static const struct text *find_name(struct statements *seen, const struct text *shape, s64 id)
{
	char note[MAX_NOTE] = "";
	struct text *name;

	if (hashmap__find(&seen->names, &id, &name))
		return name;

	if (shape->id)
		scnprintf(note, sizeof(note), " /* query_id %" PRId64 " */", id);
	name = text__new(seen, shape, note);
	if (!name)
		return NULL;

	name->id = id;
	return hashmap__add(&seen->names, &name->id, name) ? NULL : name;
}

/* Returns NULL if memory has run out. */
static const struct text *name_of(struct statements *seen, const struct userdata_value *query,
				  s64 id)
{
	struct text *shape = find_shape(seen, query);
	const struct text *name;

	if (!shape || !id)
		return shape ? shape->name : NULL;

	name = find_name(seen, shape, id);
	if (name && !shape->id) {
		shape->id = id;
		shape->name = name;
	} else if (name && shape->id != id && !shape->is_shared) {
		shape->is_shared = true;
		shape->name = text__new(seen, shape, " /* no query_id yet */");
	}
	return name;
}

void postgres__name(void **memory, struct userdata_value *query, s64 id)
{
	struct statements *seen = *memory;
	const struct text *name;

	if (!seen) {
		seen = zalloc(sizeof(*seen));
		if (!seen)
			return;

		hashmap__init(&seen->shapes, shape_hash, shape_equal, NULL);
		hashmap__init(&seen->names, id_hash, id_equal, NULL);
		*memory = seen;
	}

	name = name_of(seen, query, id);
	if (name) {
		query->data = (const u8 *)name->at;
		query->len = name->len;
		query->cut = sql__is_cut(name->at, name->len);
	}
}

void postgres__forget(void *memory)
{
	struct statements *seen = memory;

	hashmap__clear(&seen->shapes);
	hashmap__clear(&seen->names);
	for (struct text *text = seen->all, *next; text; text = next) {
		next = text->next;
		free(text);
	}
	free(seen);
}
