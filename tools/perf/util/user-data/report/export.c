// SPDX-License-Identifier: GPL-2.0
/*
 * Choosing the values of a sample that an export carries.
 *
 * Exports are made to be shared, so a value that can hold passwords goes in only if the user
 * asks for it by name. A value that does not apply to the sample, such as that of another
 * program, never goes in. A value that applies but is missing goes in with the reason.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "user-data/report/export.h"
#include "user-data/report/names.h"
#include "user-data/report/value.h"

/* When the keys of some labels could not be read, a value of this name says why. */
#define UNREAD_LABELS	"labels"

struct user_data_export_name *user_data_export__add_name(struct user_data_export *export,
							 const char *typed)
{
	struct user_data_export_name *names;
	ssize_t len;
	char *name;

	names = reallocarray(export->names, export->nr_names + 1, sizeof(*names));
	if (!names)
		return NULL;
	export->names = names;

	name = strdup(typed);
	if (!name)
		return NULL;

	/* A backslash that starts no escape is part of the name. */
	len = userdata_unescape(name);
	if (len < 0) {
		len = strlen(typed);
		memcpy(name, typed, len + 1);
	}

	names[export->nr_names] = (struct user_data_export_name) { .name = name, .len = len };
	return &names[export->nr_names++];
}

void user_data_export__exit(struct user_data_export *export)
{
	while (export->nr_names)
		free(export->names[--export->nr_names].name);
	zfree(&export->names);
}

/* Returns a value that has only the name which @name asks for. */
static struct userdata_value value_of(const struct user_data_export_name *name)
{
	const char *bare = user_data__skip_prefix(name->name);

	return (struct userdata_value) { .name = bare, .name_len = name->name + name->len - bare };
}

static bool applies(enum userdata_state state)
{
	return state != USERDATA_OTHER_PROGRAM && state != USERDATA_NO_USER &&
	       state != USERDATA_NOT_RECORDED;
}

/**
 * struct walk - the state of user_data_export__walk()
 * @export: which values to pass on
 * @cb: the function to pass them to
 * @arg: for @cb
 * @schema: the schema of the sample
 * @has_unread_name: the sample has a value of its own called %UNREAD_LABELS
 */
struct walk {
	struct user_data_export	*export;
	user_data_exported_cb	cb;
	void			*arg;
	struct userdata_schema	*schema;
	bool			has_unread_name;
};

static bool withhold(struct walk *w, const struct userdata_value *value)
{
	char name[USERDATA_ESCAPED_SIZE(USERDATA_MAX_NAME)];
	const struct userdata_declaration *from;

	from = userdata_schema__declaration(w->schema, value->index);
	if (!from || !from->is_private)
		return false;

	if (!w->export->has_told) {
		userdata_escape(name, from->name, strnlen(from->name, USERDATA_MAX_NAME), "");
		pr_warning("Leaving out %s, which can hold passwords: %s\n", name,
			   "it is exported only if it is asked for by name.");
	}
	w->export->has_told = true;
	return true;
}

static void choose(const struct userdata_value *value, void *arg)
{
	struct user_data_exported exported = { .value = value };
	struct walk *w = arg;

	for (unsigned int i = 0; i < w->export->nr_names; i++) {
		struct user_data_export_name *name = &w->export->names[i];
		struct userdata_value wanted = value_of(name);

		if (name->is_own || wanted.name_len != value->name_len ||
		    memcmp(wanted.name, value->name, value->name_len))
			continue;

		name->seen = true;
		name->in_sample = true;
		exported.name = exported.name ?: name;
	}

	if (!applies(value->state) ||
	    (!exported.name && (!w->export->has_all || withhold(w, value))))
		return;

	w->has_unread_name |= userdata_value__is_named(value, UNREAD_LABELS);
	w->cb(&exported, w->arg);
}

/* Pass on the reasons why @sample lacks labels that the export would have carried. */
static void walk_absent(struct walk *w, struct perf_sample *sample)
{
	struct userdata_value value;
	struct user_data_exported exported = { .value = &value, .is_absent = true };

	for (unsigned int i = 0; i < w->export->nr_names; i++) {
		exported.name = &w->export->names[i];
		if (exported.name->is_own || exported.name->in_sample)
			continue;

		value = value_of(exported.name);
		value.state = perf_sample__absent_user_data(sample, value.name);
		if (applies(value.state))
			w->cb(&exported, w->arg);
	}

	if (!w->export->has_all)
		return;

	exported.name = NULL;
	value = (struct userdata_value) {
		.name	= w->has_unread_name ? "other " UNREAD_LABELS : UNREAD_LABELS,
		.state	= perf_sample__absent_user_data(sample, ""),
	};
	value.name_len = strlen(value.name);
	if (applies(value.state) && value.state != USERDATA_NULL)
		w->cb(&exported, w->arg);
}

void user_data_export__walk(struct user_data_export *export, struct perf_sample *sample,
			    user_data_exported_cb cb, void *arg)
{
	struct walk w = { .export = export, .cb = cb, .arg = arg };

	if (!sample->user_data.evsel || (!export->has_all && !export->nr_names))
		return;

	for (unsigned int i = 0; i < export->nr_names; i++)
		export->names[i].in_sample = false;

	w.schema = sample->user_data.evsel->user_data;
	perf_sample__walk_user_data(sample, choose, &w);
	walk_absent(&w, sample);
}
