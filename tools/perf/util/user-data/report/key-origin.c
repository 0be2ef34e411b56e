// SPDX-License-Identifier: GPL-2.0
/*
 * The sort keys tid, container and unit. They are not built in, since a variable can have one of
 * those names and then keeps it. In a pipe, that shows only once the samples come.
 */
#include <errno.h>
#include <string.h>

#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "user-data/report/key-origin.h"
#include "user-data/report/key-udata.h"
#include "user-data/report/names.h"
#include "user-data/report/origin.h"
#include "user-data/report/table.h"

static enum origin origin_of(const char *name)
{
	return sort_key__is_builtin(name) ? ORIGIN_MAX : origin__find(name, strlen(name));
}

static bool evlist__has_origin(struct evlist *evlist, enum origin origin)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__has_origin(evsel, origin))
			return true;
	}
	return false;
}

static bool origin_claims(const char *tok, struct evlist *evlist, bool last_resort)
{
	return origin_of(tok) != ORIGIN_MAX &&
	       (last_resort || !evlist || evlist__empty(evlist) ||
		evlist__has_origin(evlist, origin_of(tok)));
}

static int origin_init(struct user_data_column *column)
{
	return user_data_key__udata.init(column);
}

static void origin_exit(struct user_data_column *column)
{
	user_data_key__udata.exit(column);
}

static int origin_check(struct user_data_column *column, struct evlist *evlist)
{
	if (evlist__has_origin(evlist, origin_of(column->name)) ||
	    evlist__find_user_data(evlist, column->name, NULL))
		return 0;

	ui__error("The sort key `%s' needs cgroups: record with --all-cgroups.\n",
		  column->name);
	return -ESRCH;
}

static void origin_read(struct user_data_column *column, struct evsel *evsel,
			struct perf_sample *sample, struct thread *thread,
			struct user_data_cell *cell)
{
	enum origin origin = origin__find(column->name, strlen(column->name));

	if (!evsel__has_origin(evsel, origin)) {
		user_data_key__udata.read(column, evsel, sample, thread, cell);
	} else if (origin == ORIGIN_TID) {
		cell->type = USERDATA_TYPE_SIGNED;
		cell->num = (s32)sample->tid;
		cell->hash = sample->tid;
	} else if (!perf_sample__origin(sample, thread, origin, (char *)cell->data)) {
		cell->state = USERDATA_NOT_RECORDED;
	} else {
		cell->type = USERDATA_TYPE_STRING;
		cell->len = strlen((char *)cell->data);
		cell->state = cell->len ? USERDATA_OK : USERDATA_NULL;
		cell->hash = user_data__hash(cell->data, cell->len);
	}
}

static int origin_cmp(const struct user_data_cell *a, const struct user_data_cell *b)
{
	return user_data_key__udata.cmp(a, b);
}

static size_t origin_text(const struct user_data_cell *cell, char text[USERDATA_TEXT_SIZE])
{
	return user_data_key__udata.text(cell, text);
}

const struct user_data_key_kind user_data_key__origin = {
	.claims		= origin_claims,
	.init		= origin_init,
	.exit		= origin_exit,
	.check		= origin_check,
	.read		= origin_read,
	.cmp		= origin_cmp,
	.text		= origin_text,
	.ellipsis	= "...",
};
