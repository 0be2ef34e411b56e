// SPDX-License-Identifier: GPL-2.0
/* The sort key for a value of user data, which is written as udata:NAME or just as NAME. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/debug.h"
#include "util/symbol_conf.h"
#include "user-data/report/frame.h"
#include "user-data/report/key-udata.h"
#include "user-data/report/names.h"
#include "user-data/report/table.h"
#include "user-data/report/value.h"

/*
 * A name that the recording declares wins over the abbreviation of a built-in key. A name
 * that only some label may turn out to have is claimed as a @last_resort.
 */
static bool udata_claims(const char *tok, struct evlist *evlist, bool last_resort)
{
	if (strstarts(tok, USER_DATA_PREFIX))
		return true;

	if (!evlist || sort_key__is_builtin(tok))
		return false;

	return evlist__find_user_data(evlist, tok, NULL) >=
	       (last_resort ? USER_DATA_NAME_POSSIBLE : USER_DATA_NAME_KNOWN);
}

/* The heading is the escaped name, whichever way the user has spelled it. */
static const char *udata_name(const char *tok, struct evlist *evlist)
{
	static char heading[USERDATA_ESCAPED_SIZE(USER_DATA_MAX_KEY)];
	char name[USERDATA_ESCAPED_SIZE(USER_DATA_MAX_KEY)];
	char separator[2] = { symbol_conf.field_sep ? *symbol_conf.field_sep : '\0' };
	ssize_t len;

	strlcpy(name, user_data__skip_prefix(tok), sizeof(name));
	len = userdata_unescape(name);
	if (len <= 0 || len > USER_DATA_MAX_KEY || memchr(name, '\0', len) ||
	    (evlist && !evlist__find_user_data(evlist, name, NULL)))
		return NULL;

	userdata_escape(heading, name, len, separator);
	return heading;
}

/* The column's @priv is the name as samples have it. */
static int udata_init(struct user_data_column *column)
{
	column->priv = strdup(column->name);
	if (!column->priv)
		return -ENOMEM;

	userdata_unescape(column->priv);
	return 0;
}

static void udata_exit(struct user_data_column *column)
{
	free(column->priv);
}

bool user_data_key__has_column(const char *name)
{
	struct user_data_column *column;

	list_for_each_entry(column, &user_data_columns, list) {
		if (column->kind == &user_data_key__udata && !strcmp(column->priv, name))
			return true;
	}
	return false;
}

static int udata_check(struct user_data_column *column, struct evlist *evlist)
{
	char names[512];

	if (evlist__find_user_data(evlist, column->priv, NULL))
		return 0;

	evlist__scnprintf_user_data_names(evlist, names, sizeof(names));
	ui__error("Unknown --sort key: `%s'\n%s\n", column->name, names);
	return -ESRCH;
}

struct search {
	const char		*name;
	struct user_data_cell	*cell;
	bool			found;
};

static void store_value(const struct userdata_value *value, void *arg)
{
	struct search *search = arg;
	struct user_data_cell *cell = search->cell;

	/* Of two labels with one name, the first counts. */
	if (search->found || !userdata_value__is_named(value, search->name))
		return;

	search->found = true;
	cell->state = value->state;
	cell->type = value->type;
	cell->num = userdata_type__is_number(value->type) ? value->num : 0;
	if (value->frame && !value->state)
		cell->function = user_function__findnew(value->frame);
	cell->len = value->len;
	if (value->data)
		memcpy(cell->data, value->data, value->len);
	cell->hash = userdata_type__is_number(value->type) ? value->num :
		     user_data__hash(value->data, value->len);
}

static void udata_read(struct user_data_column *column, struct evsel *evsel __maybe_unused,
		       struct perf_sample *sample, struct thread *thread __maybe_unused,
		       struct user_data_cell *cell)
{
	struct search search = { .name = column->priv, .cell = cell };

	perf_sample__seek_user_data(sample, search.name, store_value, &search);
	if (search.found)
		column->seen = true;
	else
		cell->state = perf_sample__absent_user_data(sample, column->priv);
	column->samples[cell->state]++;
}

/* Turn the bits of a double into an integer that sorts in the same order. */
static u64 real_order(u64 bits)
{
	return (s64)bits < 0 ? ~bits : bits | 1ULL << 63;
}

static int order(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static int udata_cmp(const struct user_data_cell *a, const struct user_data_cell *b)
{
	if (a->state != b->state)
		return a->state - b->state;

	if (a->type != b->type)
		return a->type - b->type;

	if (a->type == USERDATA_TYPE_FLOAT)
		return order(real_order(a->num), real_order(b->num));

	if (a->type == USERDATA_TYPE_SIGNED)
		return ((s64)a->num > (s64)b->num) - ((s64)a->num < (s64)b->num);

	if (userdata_type__is_integer(a->type))
		return order(a->num, b->num);

	return memcmp(a->data, b->data, min(a->len, b->len)) ?: a->len - b->len ?:
	       order(a->num, b->num) ?: order((uintptr_t)a->function, (uintptr_t)b->function);
}

static size_t udata_text(const struct user_data_cell *cell, char text[USERDATA_TEXT_SIZE])
{
	char separator[2] = { symbol_conf.field_sep ? *symbol_conf.field_sep : '\0' };
	struct userdata_value value = {
		.state	= cell->state,
		.type	= cell->type,
		.num	= cell->num,
		.data	= cell->data,
		.len	= cell->len,
	};
	size_t len = userdata_value__text(&value, USERDATA_QUOTE_IF_UNCLEAR, separator, text);

	if (cell->type == USERDATA_TYPE_STRING && cell->num)
		len += scnprintf(text + len, USERDATA_TEXT_SIZE - len, "%c%" PRIu64,
				 *separator == ':' ? '@' : ':', cell->num);
	return len;
}

static const char * const reasons[USERDATA_STATE_MAX] = {
	[USERDATA_NO_USER] =
		"they are of kernel threads or idle CPUs",
	[USERDATA_DENIED] =
		"the process is not dumpable, or has gained privileges",
	[USERDATA_NULL] =
		"it was not set then, or a pointer on the way to it was NULL",
	[USERDATA_FAULT] =
		"its memory was not present, or a pointer on the way to it was wrong",
	[USERDATA_OTHER_PROGRAM] =
		"they are of programs that do not have it, or that perf did not look at",
	[USERDATA_UNBOUND] =
		"perf had yet to find it in the process, or has refused the program",
	[USERDATA_NOT_RECORDED] =
		"their event does not have it",
	[USERDATA_CUT] =
		"it is further along a list or a record than a sample reads",
	[USERDATA_SKIPPED] =
		"the kernel has left it out, so as not to hold up the CPU for too long",
};

static const char * const remedies[USERDATA_STATE_MAX] = {
	[USERDATA_NO_USER] =
		"Record one program, with -p or as the workload",
	[USERDATA_DENIED] =
		"Record as root, or with CAP_SYS_PTRACE",
	[USERDATA_NULL] =
		"Check that the program was busy, and sets it on the threads that work",
	[USERDATA_FAULT] =
		"Check the expression, and try 'sysctl kernel.numa_balancing=0'",
	[USERDATA_OTHER_PROGRAM] =
		"If the workload only starts the program, name that with --user-data-exe",
	[USERDATA_UNBOUND] =
		"Look for refusals in 'perf report --header-only', or record for longer",
	[USERDATA_NOT_RECORDED] =
		"Check --user-data-event",
	[USERDATA_CUT] =
		"See PRESETS in 'perf help user-data' for the limits",
	[USERDATA_SKIPPED] =
		"Record fewer events at a time",
};

/* Warn if nine samples in ten lack the value. Events that never have it are not counted. */
static void warn_of_missing(const struct user_data_column *column)
{
	const u64 *samples = column->samples;
	int most = USERDATA_NOT_RECORDED;
	char name[USERDATA_ESCAPED_SIZE(USER_DATA_MAX_KEY)], filter[sizeof(name) + 80] = "";
	u64 all = 0;

	for (int state = 0; state < USERDATA_STATE_MAX; state++) {
		if (state == USERDATA_NOT_RECORDED || !samples[state])
			continue;

		all += samples[state];
		if (state && (most == USERDATA_NOT_RECORDED || samples[state] > samples[most]))
			most = state;
	}

	all = all ?: samples[USERDATA_NOT_RECORDED];
	if (!all || samples[USERDATA_OK] > all / 10)
		return;

	userdata_escape(name, column->priv, strlen(column->priv), USER_DATA_FILTER_SIGNS);
	if (samples[USERDATA_OK])
		scnprintf(filter, sizeof(filter),
			  "; or see the rest with --user-data-filter '%s~*'", name);
	ui__warning("`%s' is missing in %" PRIu64 " of %" PRIu64 " samples, %s as %s: %s.\n%s%s.\n",
		    column->name, all - samples[USERDATA_OK], all,
		    samples[most] == all - samples[USERDATA_OK] ? "all" : "mostly",
		    userdata_state__name(most), reasons[most], remedies[most], filter);
}

/* A mistyped label only shows once all the samples have been seen. */
static void udata_warn(struct user_data_column *column, struct evlist *evlist)
{
	if (!column->seen &&
	    evlist__find_user_data(evlist, column->priv, NULL) != USER_DATA_NAME_KNOWN)
		ui__warning("No sort key and no sample's user data is named `%s'.\n", column->name);
	else
		warn_of_missing(column);

	/* Start afresh, since perf diff goes on to its next file. */
	column->seen = false;
	memset(column->samples, 0, sizeof(column->samples));
}

const struct user_data_key_kind user_data_key__udata = {
	.claims		= udata_claims,
	.name		= udata_name,
	.init		= udata_init,
	.exit		= udata_exit,
	.check		= udata_check,
	.read		= udata_read,
	.cmp		= udata_cmp,
	.text		= udata_text,
	.ellipsis	= "...",
	.warn		= udata_warn,
};
