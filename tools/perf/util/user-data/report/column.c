// SPDX-License-Identifier: GPL-2.0
/*
 * Columns that are made at run time, in any number.
 *
 * perf's own sort keys are fixed when it is built, and each has a member in struct
 * hist_entry. The names of values are known only from a recording. So each key gets a column,
 * and a hist entry gets a row with a cell for each column. A kind of key (see key-udata.c)
 * says how to fill in, compare and print a cell. sort.c turns the words of --sort and
 * --fields into columns.
 *
 * A row has a copy of the values that its entry is sorted by and of no others, so memory
 * grows with the number of entries, and not with the number of samples.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/hist.h"
#include "util/sample.h"
#include "user-data/intmap.h"
#include "user-data/report/column.h"
#include "user-data/report/frame.h"

/* The browsers print a column into 2048 bytes. */
#define MAX_WIDTH	2000

LIST_HEAD(user_data_columns);
static unsigned int nr_columns;
/* The row of the current sample. It has room for the longest value in every column. */
static struct user_data_row *scratch;

const struct user_data_key_kind *user_data_key__kind(const char *tok, struct evlist *evlist,
						     bool last_resort)
{
	const struct user_data_key_kind * const *kind = user_data_key_kinds;

	while (*kind && !(*kind)->claims(tok, evlist, last_resort))
		kind++;
	return *kind;
}

static const struct user_data_cell *cell_of(struct user_data_column *column, struct hist_entry *he)
{
	return &he->user_data->cells[column->index];
}

/* perf c2c has a struct hists for each cache line, and prints them under one heading. */
static long width_key(struct hists *hists)
{
	return hists->hpp_list == &perf_hpp_list ? (long)hists : 0;
}

static long get_width(struct user_data_column *column, struct hists *hists)
{
	long width = strlen(column->name);

	hashmap__find(column->widths, width_key(hists), &width);
	return width;
}

void hists__calc_user_data_col_len(struct hists *hists, struct hist_entry *he)
{
	struct user_data_column *column;
	char text[USERDATA_TEXT_SIZE];

	if (!he->user_data)
		return;

	list_for_each_entry(column, &user_data_columns, list) {
		long len = min_t(long, column->kind->text(cell_of(column, he), text), MAX_WIDTH);

		if (len > get_width(column, hists))
			hashmap__set(column->widths, width_key(hists), len, NULL, NULL);
	}
}

void hists__reset_user_data_col_len(struct hists *hists)
{
	struct user_data_column *column;

	list_for_each_entry(column, &user_data_columns, list)
		hashmap__delete(column->widths, hists, NULL, NULL);
}

static struct user_data_column *column_of(struct perf_hpp_fmt *fmt)
{
	return container_of(perf_hpp__sort_entry(fmt), struct user_data_column, entry);
}

static int fmt_width(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp __maybe_unused,
		     struct hists *hists)
{
	return fmt->user_len ?: get_width(column_of(fmt), hists);
}

static int fmt_entry(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, struct hist_entry *he)
{
	struct user_data_column *column = column_of(fmt);
	size_t width = fmt_width(fmt, hpp, he->hists);
	char text[USERDATA_TEXT_SIZE];
	size_t len = column->kind->text(cell_of(column, he), text);

	if (len > width) {
		const char *dots = column->kind->ellipsis;

		if (width <= strlen(dots))
			dots = "";
		/* Cut between characters. */
		for (len = width - strlen(dots); len && (text[len] & 0xc0) == 0x80; len--)
			;
		strcpy(text + len, dots);
	}
	return scnprintf(hpp->buf, hpp->size, "%-*s", (int)width, text);
}

static int64_t fmt_cmp(struct perf_hpp_fmt *fmt, struct hist_entry *left, struct hist_entry *right)
{
	struct user_data_column *column = column_of(fmt);

	return column->kind->cmp(cell_of(column, right), cell_of(column, left));
}

/*
 * Any order will do for finding an entry. Hashes are quick to compare, while long texts tend
 * to differ only near their ends.
 */
static int64_t fmt_find(struct perf_hpp_fmt *fmt, struct hist_entry *left, struct hist_entry *right)
{
	return (int64_t)right->user_data->cells[fmt->idx].hash -
	       left->user_data->cells[fmt->idx].hash ?: fmt_cmp(fmt, left, right);
}

static bool sorts_by_column(struct hists *hists)
{
	struct perf_hpp_fmt *fmt;

	hists__for_each_sort_list(hists, fmt) {
		if (fmt->cmp == fmt_find)
			return true;
	}
	return false;
}

/* The entries of perf c2c have counts of their own, which collapsing would lose. */
static bool can_collapse(const struct perf_hpp_list *list)
{
	return list == &perf_hpp_list;
}

struct user_data_row *user_data_row__of_sample(struct hists *hists, struct perf_sample *sample,
					       struct thread *thread)
{
	/*
	 * A sample that perf has made up has no event, and in perf c2c it is @hists that has
	 * none.
	 */
	struct evsel *evsel = sample->user_data.evsel ?: hists_to_evsel(hists);
	struct user_data_column *column;

	if (!nr_columns || !sorts_by_column(hists))
		return NULL;

	scratch->size = sizeof(*scratch) + nr_columns * sizeof(scratch->cells[0]);
	list_for_each_entry(column, &user_data_columns, list) {
		struct user_data_cell *cell = &scratch->cells[column->index];

		*cell = (struct user_data_cell){ .data = (u8 *)scratch + scratch->size };
		column->kind->read(column, evsel, sample, thread, cell);
		scratch->size += cell->len;
		if (!can_collapse(hists->hpp_list))
			cell->function = NULL;
	}
	return scratch;
}

struct user_data_row *user_data_row__of_caller(struct hists *hists)
{
	return nr_columns && sorts_by_column(hists) ? scratch : NULL;
}

void user_data_row__settle(struct user_data_row *row)
{
	for (unsigned int i = 0; row && i < nr_columns; i++) {
		struct user_data_cell *cell = &row->cells[i];

		if (cell->function)
			cell->num = cell->function->twin_line;
		cell->function = NULL;
	}
}

struct user_data_row *user_data_row__dup(const struct user_data_row *row)
{
	struct user_data_row *copy = memdup(row, row->size);

	for (unsigned int i = 0; copy && i < nr_columns; i++)
		copy->cells[i].data = (u8 *)copy + (row->cells[i].data - (const u8 *)row);
	return copy;
}

static void column__delete(struct user_data_column *column)
{
	if (column->kind->exit)
		column->kind->exit(column);
	hashmap__free(column->widths);
	free(column->zoom);
	free(column->name);
	free(column);
}

static int make_room(unsigned int nr)
{
	void *row = realloc(scratch, sizeof(*scratch) +
			    nr * (sizeof(scratch->cells[0]) + PERF_USER_DATA_MAX_SIZE));

	if (!row)
		return -ENOMEM;

	scratch = row;
	return 0;
}

static struct user_data_column *column__findnew(const struct user_data_key_kind *kind,
						const char *name)
{
	struct user_data_column *column;
	int err = -ENOMEM;

	list_for_each_entry(column, &user_data_columns, list) {
		if (column->kind == kind && !strcmp(column->name, name))
			return column;
	}

	column = zalloc(sizeof(*column));
	if (!column)
		return ERR_PTR(-ENOMEM);

	column->kind = kind;
	column->name = strdup(name);
	column->widths = hashmap__new(intmap__hash, intmap__equal, NULL);
	if (column->name && !IS_ERR(column->widths) && !make_room(nr_columns + 1))
		err = kind->init ? kind->init(column) : 0;
	if (err) {
		column__delete(column);
		return ERR_PTR(err);
	}

	column->entry.se_header = column->name;
	column->entry.se_width_idx = HISTC_USER_DATA;
	column->index = nr_columns++;
	list_add_tail(&column->list, &user_data_columns);
	return column;
}

static bool is_listed(struct user_data_column *column, struct perf_hpp_list *list, bool output)
{
	struct perf_hpp_fmt *fmt;

	if (output) {
		perf_hpp_list__for_each_format(list, fmt) {
			if (perf_hpp__sort_entry(fmt) == &column->entry)
				return true;
		}
		return false;
	}

	perf_hpp_list__for_each_sort_list(list, fmt) {
		if (perf_hpp__sort_entry(fmt) == &column->entry)
			return true;
	}
	return false;
}

int user_data_columns__add(const struct user_data_key_kind *kind, const char *name,
			   struct perf_hpp_list *list, int level, bool output)
{
	struct user_data_column *column = column__findnew(kind, name);
	struct perf_hpp_fmt *fmt;

	if (IS_ERR(column))
		return PTR_ERR(column);
	if (is_listed(column, list, output))
		return 0;

	fmt = sort_entry__alloc_hpp(&column->entry, level);
	if (!fmt)
		return -ENOMEM;

	/* Unlike the methods of a sort entry, these are told which column they are for. */
	fmt->width = fmt_width;
	fmt->entry = fmt_entry;
	fmt->idx = column->index;
	fmt->cmp = fmt_find;
	fmt->collapse = fmt_find;
	fmt->sort = fmt_cmp;
	if (can_collapse(list))
		list->need_collapse = 1;

	if (output)
		perf_hpp_list__column_register(list, fmt);
	else
		perf_hpp_list__register_sort_field(list, fmt);
	return 0;
}

void user_data_columns__exit(void)
{
	struct user_data_column *column, *next;

	list_for_each_entry_safe(column, next, &user_data_columns, list)
		column__delete(column);
	INIT_LIST_HEAD(&user_data_columns);
	nr_columns = 0;
	zfree(&scratch);
}
