// SPDX-License-Identifier: GPL-2.0
/*
 * The names of values: how a user writes them, and which of them a recording has, as far as
 * that can be told without reading its samples.
 */
#include <string.h>
#include <linux/kernel.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "user-data/report/names.h"
#include "user-data/report/value.h"
#include "user-data/wait.h"

size_t user_data__quoted_len(const char *text, const char *after)
{
	if (*text != '"' && *text != '\'')
		return 0;

	for (const char *at = text + 1; *at; at += 1 + (*at == '\\' && at[1])) {
		if (*at == *text && strchr(after, at[1]))
			return at + 1 - text;
	}
	return 0;
}

bool evsel__has_user_data(struct evsel *evsel)
{
	return userdata_schema__declaration(evsel__user_data(evsel), 0);
}

bool evlist__has_user_data(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__has_user_data(evsel))
			return true;
	}
	return false;
}

/*
 * Does declaration @i give a value called @name? *@type gets the type of a number only if the
 * value is a number in every program.
 */
static bool gives_name(const struct userdata_schema *schema, unsigned int i, const char *name,
		       u8 *type)
{
	const struct userdata_declaration *d = userdata_schema__declaration(schema, i);
	bool own = !d->members && !d->is_labels && d->type != USERDATA_TYPE_STACK &&
		   !strcmp(d->name, name);
	struct userdata_place place;
	bool placed = false;

	*type = d->members ? USERDATA_TYPE_STRING : d->type;
	userdata_schema__for_each_place(schema, i, &place) {
		for (u32 key = 0; key < place.nr_keys; key++) {
			if (!strcmp(place.keys[key], name))
				return true;
		}

		if (own && (!placed || !userdata_type__is_number(place.type) ||
			    (place.type == USERDATA_TYPE_FLOAT &&
			     userdata_type__is_integer(*type))))
			*type = place.type;
		placed = true;
	}

	for (const char * const *member = d->members; member && *member; member++) {
		*type = USERDATA_TYPE_BYTES;
		own |= !strcmp(*member, name);
	}
	return own;
}

enum user_data_lookup evlist__find_user_data(struct evlist *evlist, const char *name, u8 *type)
{
	const struct userdata_declaration *d;
	bool possible = evlist__empty(evlist);
	struct evsel *evsel;
	u8 ignored;

	type = type ?: &ignored;
	*type = USERDATA_TYPE_STRING;
	if (evlist__is_wait_value(evlist, name))
		return USER_DATA_NAME_KNOWN;

	evlist__for_each_entry(evlist, evsel) {
		const struct userdata_schema *schema = evsel__user_data(evsel);

		for (unsigned int i = 0; (d = userdata_schema__declaration(schema, i)); i++) {
			if (gives_name(schema, i, name, type))
				return USER_DATA_NAME_KNOWN;
			possible |= d->is_labels || d->members;
		}
	}
	return possible ? USER_DATA_NAME_POSSIBLE : USER_DATA_NAME_UNKNOWN;
}

const struct userdata_enum *evlist__find_user_data_enum(struct evlist *evlist, const char *name,
							const char *typed)
{
	const struct userdata_enum *found = NULL;
	const struct userdata_declaration *d;
	struct userdata_place place;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		for (int i = 0; (d = userdata_schema__declaration(evsel->user_data, i)); i++) {
			if (strcmp(d->name, name))
				continue;

			userdata_schema__for_each_place(evsel->user_data, i, &place) {
				if (place.names->nr &&
				    (!found || userdata_enum__find(place.names, typed)))
					found = place.names;
			}
		}
	}
	return found;
}

int scnprintf_user_data_name(char *buf, size_t size, const char *prefix, const char *name)
{
	char text[USERDATA_ESCAPED_SIZE(USERDATA_MAX_NAME)];

	userdata_escape(text, name, strnlen(name, USERDATA_MAX_NAME), "");
	return scnprintf(buf, size, "%s%s", prefix, text);
}

static int scnprintf_names(char *buf, size_t size, const char *prefix,
			   const struct userdata_schema *schema, unsigned int i)
{
	const struct userdata_declaration *d = userdata_schema__declaration(schema, i);
	struct userdata_place place;
	int n = 0;

	if (d->type == USERDATA_TYPE_STACK)
		return 0;

	if (!d->members)
		return scnprintf_user_data_name(buf, size, prefix,
						d->is_labels ? "(a label's key)" : d->name);

	for (const char * const *member = d->members; *member; member++)
		n += scnprintf_user_data_name(buf + n, size - n, n ? ", " : prefix, *member);

	/* List the keys of the first program that has any. */
	userdata_schema__for_each_place(schema, i, &place) {
		for (u32 key = 0; key < place.nr_keys; key++)
			n += scnprintf_user_data_name(buf + n, size - n, ", ", place.keys[key]);
		if (place.nr_keys)
			break;
	}
	return n;
}

void evlist__scnprintf_user_data_names(struct evlist *evlist, char *buf, size_t size)
{
	struct evsel *evsel;
	int n = 0;

	scnprintf(buf, size, "There is no user data: record it with --user-data.");

	evlist__for_each_entry(evlist, evsel) {
		const struct userdata_schema *schema = evsel__user_data(evsel);

		for (unsigned int i = 0; userdata_schema__declaration(schema, i); i++)
			n += scnprintf_names(buf + n, size - n,
					     n ? ", " : "The user data is named: ", schema, i);
		if (n)
			break;
	}

	if (n && evlist__is_wait_value(evlist, USER_DATA_WAIT_VALUE))
		scnprintf(buf + n, size - n, ", " USER_DATA_WAIT_VALUE);
}
