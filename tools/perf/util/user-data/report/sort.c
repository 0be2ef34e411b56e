// SPDX-License-Identifier: GPL-2.0
/* Turning the words of --sort and --fields into columns. util/sort.c calls these functions. */
#include <errno.h>
#include <linux/err.h>
#include <linux/kernel.h>

#include "util/data.h"
#include "util/debug.h"
#include "util/session.h"
#include "user-data/report/column.h"
#include "user-data/report/frame.h"
#include "user-data/report/names.h"
#include "user-data/report/sort.h"
#include "user-data/report/spelling.h"

static struct evlist *keys_evlist;
static struct perf_session *names_session;

void user_data_sort__init(struct evlist *evlist)
{
	keys_evlist = evlist ?: (names_session ? names_session->evlist : NULL);
	user_functions__rename_twins();
}

int user_data_sort__name_file(const struct perf_data *file)
{
	static struct perf_data data;

	data = (struct perf_data) {
		.path	= file->path,
		.mode	= PERF_DATA_MODE_READ,
		.force	= file->force,
	};
	names_session = perf_session__new(&data, NULL);
	if (!IS_ERR(names_session))
		return 0;

	names_session = NULL;
	return -EINVAL;
}

int user_data_sort__respell(struct evlist *evlist, const struct perf_data *file)
{
	user_data_sort__init(evlist);
	return user_data_keys__respell(keys_evlist, file);
}

void user_data_sort__exit(void)
{
	user_data_keys__forget();
	user_data_columns__exit();
	keys_evlist = NULL;
	perf_session__delete(names_session);
	names_session = NULL;
}

bool user_data_sort__claims(const char *tok, bool last_resort)
{
	return user_data_key__kind(tok, keys_evlist, last_resort);
}

int user_data_sort__add(struct perf_hpp_list *list, const char *tok, int level, bool output)
{
	const struct user_data_key_kind *kind = user_data_key__kind(tok, keys_evlist, false) ?:
						user_data_key__kind(tok, keys_evlist, true);
	const char *name = kind->name ? kind->name(tok, keys_evlist) : tok;

	return name ? user_data_columns__add(kind, name, list, level, output) : -ESRCH;
}

void user_data_sort__unknown_key(const char *option, const char *tok)
{
	char names[512] = "";

	if (keys_evlist && (evlist__has_user_data(keys_evlist) || strstarts(tok, USER_DATA_PREFIX)))
		evlist__scnprintf_user_data_names(keys_evlist, names, sizeof(names));

	ui__error("Unknown %s key: `%s'%s%s", option, tok, *names ? "\n" : "", names);
}

int user_data_sort__check(struct evlist *evlist)
{
	struct user_data_column *column;
	int err = 0;

	list_for_each_entry(column, &user_data_columns, list)
		err = column->kind->check(column, evlist) ?: err;
	return err;
}

void user_data_sort__warn(struct evlist *evlist)
{
	struct user_data_column *column;

	user_data_keys__warn();
	list_for_each_entry(column, &user_data_columns, list) {
		if (column->kind->warn)
			column->kind->warn(column, evlist);
	}
}
