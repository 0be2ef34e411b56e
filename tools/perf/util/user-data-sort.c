// SPDX-License-Identifier: GPL-2.0
/*
 * User data as sort keys. A hist entry keeps a copy of the values that it is
 * sorted by and of no others, so memory grows with the rows, not the samples.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/build_bug.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "debug.h"
#include "hist.h"
#include "sort.h"
#include "symbol_conf.h"
#include "user-data-sort.h"
#include "user-data-value.h"

#define KEY_PREFIX	"udata:"
/* The browsers print a column into 2048 bytes. */
#define MAX_COLUMN	2000

struct user_data_cell {
	/* An integer, or the offset of a string or bytes in the row. */
	u64	num;
	u16	len;
	u8	state;
	u8	type;
};

/* A cell for each key, and then their strings and bytes. */
struct user_data_row {
	size_t			size;
	struct user_data_cell	cells[];
};

struct user_data_key {
	struct sort_entry	entry;
	char			*name;
	bool			seen;
};

static struct user_data_key keys[USER_DATA_MAX_SORT_KEYS];
static int nr_keys;
static struct evlist *keys_evlist;

static_assert(HISTC_USER_DATA_LAST - HISTC_USER_DATA + 1 == USER_DATA_MAX_SORT_KEYS);

static void store_item(const struct user_data_item *item, void *arg)
{
	struct user_data_row *row = arg;

	for (int i = 0; i < nr_keys; i++) {
		/* Of two labels with one name, the first counts. */
		if (row->cells[i].state != USER_DATA_STATE_MAX ||
		    !user_data_item__is_named(item, keys[i].name))
			continue;

		keys[i].seen = true;
		row->cells[i] = (struct user_data_cell){
			.num	= item->data ? row->size : item->num,
			.len	= item->len,
			.state	= item->state,
			.type	= item->type,
		};
		if (item->data)
			memcpy((void *)row + row->size, item->data, item->len);
		row->size += item->len;
	}
}

/*
 * What @sample has for the sort keys; NULL if none of them is user data. The
 * next call overwrites it, which suits the one thread that adds hist entries.
 */
struct user_data_row *user_data_row__of_sample(struct perf_sample *sample)
{
	static union {
		struct user_data_row row;
		u8 room[sizeof(struct user_data_row) + USER_DATA_MAX_SORT_KEYS *
			(sizeof(struct user_data_cell) + PERF_USER_DATA_MAX_SIZE)];
	} scratch;
	struct user_data_row *row = (void *)&scratch;

	if (!nr_keys)
		return NULL;

	row->size = sizeof(*row) + nr_keys * sizeof(row->cells[0]);
	for (int i = 0; i < nr_keys; i++)
		row->cells[i] = (struct user_data_cell){ .state = USER_DATA_STATE_MAX };

	perf_sample__walk_user_data(sample, store_item, row);

	for (int i = 0; i < nr_keys; i++) {
		if (row->cells[i].state == USER_DATA_STATE_MAX)
			row->cells[i].state = perf_sample__absent_user_data(sample);
	}
	return row;
}

struct user_data_row *user_data_row__dup(const struct user_data_row *row)
{
	return memdup(row, row->size);
}

static int64_t cell_cmp(int key, struct hist_entry *left, struct hist_entry *right)
{
	const struct user_data_cell *l = &left->user_data->cells[key];
	const struct user_data_cell *r = &right->user_data->cells[key];

	if (l->state != r->state)
		return r->state - l->state;

	if (l->type != r->type)
		return r->type - l->type;

	if (l->type == USER_DATA_TYPE_SIGNED)
		return ((s64)r->num > (s64)l->num) - ((s64)r->num < (s64)l->num);

	if (user_data_type__is_integer(l->type))
		return (r->num > l->num) - (r->num < l->num);

	return memcmp((void *)right->user_data + r->num, (void *)left->user_data + l->num,
		      min(l->len, r->len)) ?: r->len - l->len;
}

static size_t cell_text(int key, struct hist_entry *he, char text[USER_DATA_TEXT_SIZE])
{
	const struct user_data_cell *cell = &he->user_data->cells[key];
	char separator[2] = { symbol_conf.field_sep ? *symbol_conf.field_sep : '\0' };
	struct user_data_item item = {
		.state	= cell->state,
		.type	= cell->type,
		.num	= cell->num,
		.data	= cell->len ? (void *)he->user_data + cell->num : NULL,
		.len	= cell->len,
	};

	return user_data_item__text(&item, USER_DATA_QUOTE_IF_UNCLEAR, separator, text);
}

static int cell_snprintf(int key, struct hist_entry *he, char *bf, size_t size, unsigned int width)
{
	char text[USER_DATA_TEXT_SIZE];
	size_t len = cell_text(key, he, text);

	if (len > width) {
		const char *dots = width > 3 ? "..." : "";

		/* Cut between characters. */
		for (len = width - strlen(dots); len && (text[len] & 0xc0) == 0x80; len--)
			;
		strcpy(text + len, dots);
	}
	return scnprintf(bf, size, "%-*s", width, text);
}

void hists__calc_user_data_col_len(struct hists *hists, struct hist_entry *he)
{
	char text[USER_DATA_TEXT_SIZE];

	for (int i = 0; he->user_data && i < nr_keys; i++)
		hists__new_col_len(hists, HISTC_USER_DATA + i,
				   min_t(size_t, cell_text(i, he, text), MAX_COLUMN));
}

/* The methods of a sort entry are not told which entry they were called for. */
#define DEFINE_CMP(n)								\
static int64_t cmp_##n(struct hist_entry *left, struct hist_entry *right)	\
{										\
	return cell_cmp(n, left, right);					\
}

#define DEFINE_SNPRINTF(n)							\
static int snprintf_##n(struct hist_entry *he, char *bf, size_t size,		\
			unsigned int width)					\
{										\
	return cell_snprintf(n, he, bf, size, width);				\
}

DEFINE_CMP(0) DEFINE_SNPRINTF(0)
DEFINE_CMP(1) DEFINE_SNPRINTF(1)
DEFINE_CMP(2) DEFINE_SNPRINTF(2)
DEFINE_CMP(3) DEFINE_SNPRINTF(3)
DEFINE_CMP(4) DEFINE_SNPRINTF(4)
DEFINE_CMP(5) DEFINE_SNPRINTF(5)
DEFINE_CMP(6) DEFINE_SNPRINTF(6)
DEFINE_CMP(7) DEFINE_SNPRINTF(7)

#define KEY(n) { .se_cmp = cmp_##n, .se_snprintf = snprintf_##n }

static const struct sort_entry key_entries[USER_DATA_MAX_SORT_KEYS] = {
	KEY(0), KEY(1), KEY(2), KEY(3), KEY(4), KEY(5), KEY(6), KEY(7),
};

/* Forget all keys, and look the next ones up in @evlist, which may be NULL. */
void user_data_sort__init(struct evlist *evlist)
{
	while (nr_keys)
		zfree(&keys[--nr_keys].name);
	keys_evlist = evlist;
}

/*
 * Does sort key @tok mean user data? A name that is known goes before the
 * abbreviation of a built-in key. One that only may turn up is a @last_resort.
 */
bool user_data_sort__claims(const char *tok, bool last_resort)
{
	u8 type;

	if (strstarts(tok, KEY_PREFIX))
		return true;

	if (!keys_evlist || user_data__is_sort_key(tok))
		return false;

	return evlist__find_user_data(keys_evlist, tok, &type) >=
	       (last_resort ? USER_DATA_NAME_POSSIBLE : USER_DATA_NAME_KNOWN);
}

/* Returns the index of the key for @tok, and sets @entry. */
int user_data_sort__add_key(const char *tok, struct sort_entry **entry)
{
	const char *name = strstarts(tok, KEY_PREFIX) ? tok + strlen(KEY_PREFIX) : tok;
	u8 type;
	int i;

	if (!*name || (keys_evlist && !evlist__find_user_data(keys_evlist, name, &type)))
		return -ESRCH;

	for (i = 0; i < nr_keys && strcmp(keys[i].name, name); i++)
		;

	if (i == USER_DATA_MAX_SORT_KEYS) {
		ui__error("At most %d sort keys can be user data.\n", USER_DATA_MAX_SORT_KEYS);
		return -EINVAL;
	}

	if (i == nr_keys) {
		keys[i] = (struct user_data_key){ .entry = key_entries[i], .name = strdup(name) };
		if (!keys[i].name)
			return -ENOMEM;

		keys[i].entry.se_header = keys[i].name;
		keys[i].entry.se_width_idx = HISTC_USER_DATA + i;
		nr_keys++;
	}

	*entry = &keys[i].entry;
	return i;
}

/* Say that @tok is unknown, and what the recording has instead. */
void user_data_sort__unknown_key(const char *option, const char *tok)
{
	char names[512] = "";

	if (keys_evlist && (evlist__has_user_data(keys_evlist) || strstarts(tok, KEY_PREFIX)))
		evlist__scnprintf_user_data_names(keys_evlist, names, sizeof(names));

	ui__error("Unknown %s key: `%s'%s%s", option, tok, *names ? "\n" : "", names);
}

/* Keys are taken on trust until the events of a pipe have been read. */
int user_data_sort__check(struct evlist *evlist)
{
	u8 type;

	keys_evlist = evlist;
	for (int i = 0; i < nr_keys; i++) {
		if (!evlist__find_user_data(evlist, keys[i].name, &type)) {
			user_data_sort__unknown_key("--sort", keys[i].name);
			return -ESRCH;
		}
	}
	return 0;
}

/* A mistyped label only shows once all the samples have been seen. */
void user_data_sort__warn_unseen(struct evlist *evlist)
{
	u8 type;

	for (int i = 0; i < nr_keys; i++) {
		if (!keys[i].seen &&
		    evlist__find_user_data(evlist, keys[i].name, &type) != USER_DATA_NAME_KNOWN)
			ui__warning("No sort key and no sample's user data is named `%s'.\n",
				    keys[i].name);
	}
}
