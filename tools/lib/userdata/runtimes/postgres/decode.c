// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file makes the statement of a PostgreSQL backend out of the items of a sample. */
#include "runtimes/postgres/postgres.h"
#include "runtimes/postgres/token.h"

/* Returns why the backend's entry in pg_stat_activity shows no statement, or USERDATA_OK. */
static enum userdata_state check_status(const struct reading *r, const struct items *items)
{
	enum userdata_state state = items__state(items, r->slots[POSTGRES_STATE]);

	if (state || items__integer(items, r->slots[POSTGRES_STATE]) != r->params[POSTGRES_RUNNING])
		return state ?: USERDATA_NULL;

	/* The two copies of the process id agree only if the offsets are right. */
	if (items__integer(items, r->slots[POSTGRES_PID]) !=
	    items__integer(items, r->slots[POSTGRES_OWN_PID]))
		return USERDATA_FAULT;
	return USERDATA_OK;
}

/*
 * A prepared statement is committed on the next message from the client. By then the
 * backend has cleared debug_query_string, but still says that it runs the statement.
 */
static u8 find_statement(const struct reading *r, const struct items *items)
{
	struct bytes activity = items__peek(items, r->slots[POSTGRES_ACTIVITY]);

	if (items__state(items, r->slots[POSTGRES_TEXT]) == USERDATA_NULL &&
	    (activity.state || activity.size) && !check_status(r, items))
		return r->slots[POSTGRES_ACTIVITY];
	return r->slots[POSTGRES_TEXT];
}

/* Has the server or the sample left out the end of the statement that @node has? */
static bool is_cut(const struct reading *r, const struct items *items, u8 node)
{
	size_t size = items__peek(items, node).size;

	return size >= r->params[POSTGRES_COPIED] ||
	       (node == r->slots[POSTGRES_ACTIVITY] &&
		size + 1 >= items__integer(items, r->slots[POSTGRES_ACTIVITY_SIZE]));
}

/*
 * A backend sets debug_query_string first, and then its entry in pg_stat_activity. In
 * between, that entry still has the text and the id of the statement before.
 */
static bool id_is_stale(const struct reading *r, const struct items *items)
{
	struct bytes text = items__peek(items, r->slots[POSTGRES_TEXT]);
	struct bytes activity = items__peek(items, r->slots[POSTGRES_ACTIVITY]);

	/* Where sifting has stored a shape, it has left out the texts and a stale id. */
	if (text.state || activity.state || items__state(items, MADE_NODE) != USERDATA_NOT_RECORDED)
		return false;
	if (text.size > activity.size && is_cut(r, items, r->slots[POSTGRES_ACTIVITY]))
		text.size = activity.size;
	return text.size != activity.size || memcmp(text.data, activity.data, text.size);
}

static enum userdata_state read_id(const struct reading *r, const struct items *items, u64 *id)
{
	enum userdata_state state = check_status(r, items);

	*id = state || id_is_stale(r, items) ? 0 : items__integer(items, r->slots[POSTGRES_ID]);
	return state ?: *id ? USERDATA_OK : USERDATA_NULL;
}

static struct bytes read_sql(const struct reading *r, const struct items *items)
{
	u8 node = find_statement(r, items);
	struct bytes text = items__text(items, node, r->limit);

	text.cut |= !text.state && is_cut(r, items, node);
	return text;
}

/* Keep the last shape, since consecutive samples tend to be of the same statement. */
static struct bytes shape_of(struct bytes text, bool backslashes)
{
	static __thread struct {
		bool	is_set, cut, backslashes;
		size_t	len, shape_len;
		char	text[PERF_USER_DATA_MAX_SIZE], shape[PERF_USER_DATA_MAX_SIZE];
	} last;
	size_t len = min(text.size, sizeof(last.text));

	if (!last.is_set || last.len != len || last.cut != text.cut ||
	    last.backslashes != backslashes || memcmp(last.text, text.data, len)) {
		last.is_set = true;
		last.len = len;
		last.cut = text.cut;
		last.backslashes = backslashes;
		memcpy(last.text, text.data, len);
		last.shape_len = postgres__shape(last.shape, sizeof(last.shape), last.text, len,
						 text.cut, backslashes);
	}
	return (struct bytes) { .data = (const u8 *)last.shape, .size = last.shape_len };
}

/* This keeps no byte of the statement, because sifting stores its shape instead. */
static struct bytes read_query(const struct location *location, const struct items *items)
{
	const struct reading *r = &location->reading;
	struct bytes conforming = items__peek(items, r->slots[POSTGRES_CONFORMING]);
	struct bytes text = items__peek(items, MADE_NODE);
	u8 node;

	if (text.state != USERDATA_NOT_RECORDED)
		return text;

	node = find_statement(r, items);
	text = bytes__limit(items__peek(items, node), location->limit);
	if (text.state)
		return text;

	/* Without that setting, a literal could be taken to end before it does. */
	if (r->slots[POSTGRES_CONFORMING] && conforming.state)
		return conforming;

	text.cut |= is_cut(r, items, node);
	text = shape_of(text, conforming.size && !*conforming.data);
	items__make(items, text);
	return text;
}

static enum userdata_state read_backend(const struct location *location, struct items *items,
					struct decoded *out)
{
	const struct reading *r = &location->reading;
	struct bytes text;

	switch (r->part) {
	case POSTGRES_QUERY_ID:
		return read_id(r, items, &out->num);
	case POSTGRES_USER:
		text = items__get(items, r->slots[POSTGRES_USER_NAME]);
		break;
	case POSTGRES_DATABASE:
		text = items__get(items, r->slots[POSTGRES_DATABASE_NAME]);
		break;
	case POSTGRES_APPLICATION:
		text = items__get(items, r->slots[POSTGRES_APPLICATION_NAME]);
		break;
	case POSTGRES_QUERY:
		/* A shape has the mark of a cut already, which the reader would add again. */
		text = read_query(location, items);
		text.cut = sql__is_cut((const char *)text.data, text.size);
		text.size -= text.cut ? strlen(USERDATA_CUT_MARK) : 0;
		break;
	default:
		text = read_sql(r, items);
		break;
	}

	return decoded__set(out, text);
}

static void name_query(const struct location *location, struct items *items,
		       struct userdata_value *value, void **memory)
{
	u64 id;

	if (location->reading.part == POSTGRES_QUERY && value->type == USERDATA_TYPE_STRING)
		postgres__name(memory, value, read_id(&location->reading, items, &id) ? 0 : id);
}

const struct decoder postgres_decoder = {
	.read		= read_backend,
	.finish		= name_query,
	.forget		= postgres__forget,
};
