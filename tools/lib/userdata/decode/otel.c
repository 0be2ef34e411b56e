// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* The type :otel, which is the record of OpenTelemetry's thread context in OTEP 4947. */
#include "decode/otel.h"

struct otel_record {
	u8	trace_id[16];
	u8	span_id[8];
	u8	valid;
	u8	trace_flags;
	u16	attrs_size;
	/* Packed entries: the index of a key, a length, and that many bytes. */
	u8	attrs[];
};

_Static_assert(sizeof(struct otel_record) == OTEL_MIN_SIZE, "the record has no padding");

const char * const otel_members[] = { "trace_id", "span_id", NULL };

static const struct {
	size_t	offset, size;
} otel_ids[] = {
	{ offsetof(struct otel_record, trace_id),	16 },
	{ offsetof(struct otel_record, span_id),	8 },
};

/* Returns how many bytes the record at @data says that it has. */
static size_t record_size(const struct items *items, const u8 *data)
{
	return sizeof(struct otel_record) +
	       items__load(items, data + offsetof(struct otel_record, attrs_size), sizeof(u16));
}

static bool is_valid(struct bytes record)
{
	return record.size >= sizeof(struct otel_record) &&
	       record.data[offsetof(struct otel_record, valid)] == 1;
}

enum userdata_state otel__state(const struct items *items, struct bytes record)
{
	/* A fault need not matter, since most records end before all that is copied. */
	if (record.state && record.state != USERDATA_FAULT)
		return record.state;
	if (record.size < sizeof(struct otel_record))
		return USERDATA_FAULT;
	if (!is_valid(record))
		return USERDATA_NULL;
	return record_size(items, record.data) > record.size ? USERDATA_CUT : USERDATA_OK;
}

void otel__walk_members(struct bytes record, userdata_value_fn fn, void *arg)
{
	static const u8 no_id[16];

	/* Only its attributes are cut. */
	if (record.state == USERDATA_CUT && is_valid(record))
		record.state = USERDATA_OK;

	for (size_t i = 0; i < ARRAY_SIZE(otel_ids); i++) {
		const u8 *id = record.state ? no_id : record.data + otel_ids[i].offset;
		struct userdata_value value = {
			.name		= otel_members[i],
			.name_len	= strlen(otel_members[i]),
			.state		= record.state,
		};

		if (!value.state && !memcmp(id, no_id, otel_ids[i].size))
			value.state = USERDATA_NULL;

		if (!value.state) {
			value.type = USERDATA_TYPE_BYTES;
			value.data = id;
			value.len = otel_ids[i].size;
		}
		fn(&value, arg);
	}
}

/**
 * struct attributes - the entries of a valid record
 * @start: the first entry
 * @end: the end of what was copied of them
 * @cut: the record has more than was copied, which may replace any of them
 * @latest: by key, the entry that counts. A writer updates an attribute by appending it again.
 */
struct attributes {
	const u8	*start, *end;
	bool		cut;
	const u8	*latest[MAX_KEYS];
};

/* Returns where the entry at @pos ends, or NULL if it is not all there. */
static const u8 *entry_end(const struct attributes *a, const u8 *pos)
{
	return a->end - pos >= 2 && a->end - pos >= 2 + pos[1] ? pos + 2 + pos[1] : NULL;
}

static void find_attributes(struct attributes *a, const struct items *items, struct bytes record)
{
	size_t size = record_size(items, record.data);

	a->cut = size > record.size;
	a->start = record.data + sizeof(struct otel_record);
	a->end = record.data + min(size, record.size);
	for (const u8 *pos = a->start, *next; (next = entry_end(a, pos)); pos = next)
		a->latest[pos[0]] = pos;
}

void otel__walk_attributes(const struct location *location, const struct items *items,
			   struct bytes record, userdata_value_fn fn, void *arg)
{
	u32 nr_keys = location__nr_keys(location);
	struct attributes a;

	if ((record.state && record.state != USERDATA_CUT) || !is_valid(record))
		return;

	find_attributes(&a, items, record);
	for (const u8 *pos = a.start, *next; (next = entry_end(&a, pos)); pos = next) {
		struct userdata_value value = { .state = a.cut ? USERDATA_CUT : USERDATA_OK };
		char numbered[16];

		/* An index outside the table of keys is to be ignored, if there is a table. */
		if (a.latest[pos[0]] != pos || (nr_keys && pos[0] >= nr_keys))
			continue;

		if (!nr_keys)
			scnprintf(numbered, sizeof(numbered), "attr_%u", pos[0]);
		value.name = nr_keys ? location->keys[pos[0]] : numbered;
		value.name_len = strlen(value.name);
		if (!a.cut) {
			value.type = USERDATA_TYPE_STRING;
			value.data = pos + 2;
			value.len = pos[1];
		}
		fn(&value, arg);
	}
}

size_t otel__sift(const struct items *items, struct bytes record, u8 *kept)
{
	struct attributes a;

	if (record.state && record.state != USERDATA_FAULT)
		return 0;
	if (!is_valid(record))
		return min(record.size, sizeof(struct otel_record));

	find_attributes(&a, items, record);
	memcpy(kept, record.data, sizeof(struct otel_record));

	/* Each entry keeps its key and its length, even the one that does not fit. */
	for (const u8 *pos = a.start, *next; pos && a.end - pos >= 2; pos = next) {
		u8 *to = memcpy(kept + (pos - record.data), pos, 2);

		next = entry_end(&a, pos);
		if (!next || a.cut)
			continue;

		/* Should the key be published after all, it must not name the zeros. */
		if (!items->has_key(items, pos[0]))
			to[0] = MAX_KEYS - 1;
		else if (a.latest[pos[0]] == pos)
			memcpy(to, pos, next - pos);
	}
	return a.end - record.data;
}

struct bytes otel__get(const struct items *items, u8 node)
{
	struct bytes record = items__peek(items, node);
	u8 *kept = items__keep(items, node, 0);

	if (kept)
		items__keep(items, node, otel__sift(items, record, kept));
	return record;
}
