/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_COLUMN_H
#define __PERF_USER_DATA_REPORT_COLUMN_H

#include <stdbool.h>
#include <userdata.h>
#include <linux/list.h>
#include <linux/types.h>

#include "util/sort.h"

struct evlist;
struct hashmap;
struct perf_sample;
struct thread;
struct user_data_column;
struct user_function;

/**
 * struct user_data_cell - what one sample has for one key
 * @num: a number, or the line that tells a function from others of its name
 * @data: a string or bytes, at most %PERF_USER_DATA_MAX_SIZE of them
 * @function: the function that the string names, until user_data_row__settle()
 * @hash: 0, or a hash that is the same in all cells that compare equal
 * @len: the number of bytes at @data
 * @state: why the value is missing, as the kind of key defines it
 * @type: what the value is, as the kind of key defines it
 */
struct user_data_cell {
	u64				num;
	u8				*data;
	const struct user_function	*function;
	u32				hash;
	u16				len;
	u8				state;
	u8				type;
};

/* A row has a cell for each column, and then the data of those cells. That takes @size bytes. */
struct user_data_row {
	size_t			size;
	struct user_data_cell	cells[];
};

/**
 * struct user_data_key_kind - where the values of a column come from
 * @claims: returns whether the word @tok is a key of this kind. @evlist is %NULL if the
 *	events are not known yet. With @last_resort, perf has no such key of its own.
 * @name: optional; returns the heading for @tok, or %NULL if there is no such key. Keys of
 *	one kind that have the same heading share a column.
 * @init: optional; parses the column's name
 * @exit: optional; undoes @init, even if that has failed
 * @check: returns an error, with a message, if the events cannot supply the key
 * @read: fills in a cell, which is zeroed except that its @data points to enough room
 * @cmp: returns a negative number if @a sorts before @b
 * @text: writes one line of UTF-8, and returns its length
 * @ellipsis: ends a text that does not fit the column
 * @warn: optional; after the last sample, says if the key looks like a mistake
 */
struct user_data_key_kind {
	bool		(*claims)(const char *tok, struct evlist *evlist, bool last_resort);
	const char	*(*name)(const char *tok, struct evlist *evlist);
	int		(*init)(struct user_data_column *column);
	void		(*exit)(struct user_data_column *column);
	int		(*check)(struct user_data_column *column, struct evlist *evlist);
	void		(*read)(struct user_data_column *column, struct evsel *evsel,
				struct perf_sample *sample, struct thread *thread,
				struct user_data_cell *cell);
	int		(*cmp)(const struct user_data_cell *a, const struct user_data_cell *b);
	size_t		(*text)(const struct user_data_cell *cell, char text[USERDATA_TEXT_SIZE]);
	const char	*ellipsis;
	void		(*warn)(struct user_data_column *column, struct evlist *evlist);
};

/**
 * struct user_data_column - one sort key or output field
 * @list: in user_data_columns
 * @entry: the sort entry that stands for the column in perf's lists of formats
 * @kind: how to get and show its values
 * @name: its heading
 * @index: the number of its cell in each row
 * @widths: the length of its longest text in each struct hists
 * @seen: set by @kind once a sample has had a value of this name
 * @samples: how many samples @kind has counted in each state
 * @zoom: while the browser shows only one value of the column, a row with that value
 * @zoom_order: higher for a column that was zoomed into later
 * @priv: private to @kind
 */
struct user_data_column {
	struct list_head		list;
	struct sort_entry		entry;
	const struct user_data_key_kind	*kind;
	char				*name;
	unsigned int			index;
	struct hashmap			*widths;
	bool				seen;
	u64				samples[USERDATA_STATE_MAX];
	struct user_data_row		*zoom;
	unsigned int			zoom_order;
	void				*priv;
};

extern struct list_head user_data_columns;
/* util/sort.c lists all kinds, and ends the list with NULL. */
extern const struct user_data_key_kind * const user_data_key_kinds[];

/* Returns the first kind that claims @tok, or NULL. */
const struct user_data_key_kind *user_data_key__kind(const char *tok, struct evlist *evlist,
						     bool last_resort);

/* Add the column @name to @list, as a sort key or an @output field. Create it if it is new. */
int user_data_columns__add(const struct user_data_key_kind *kind, const char *name,
			   struct perf_hpp_list *list, int level, bool output);
void user_data_columns__exit(void);

/*
 * Returns the row of @sample, or NULL if @hists has no columns. The next call overwrites the
 * row, so only the one thread that adds hist entries may call this.
 */
struct user_data_row *user_data_row__of_sample(struct hists *hists, struct perf_sample *sample,
					       struct thread *thread);
/* Returns the same row again, for a frame of that sample's call chain. */
struct user_data_row *user_data_row__of_caller(struct hists *hists);
/*
 * Each interpreted function has entries of its own at first, since a twin of it may yet be seen.
 * Before the entries are collapsed, this makes the others of one name equal. @row may be NULL.
 */
void user_data_row__settle(struct user_data_row *row);
/* Returns a copy that the caller must free(), or NULL. */
struct user_data_row *user_data_row__dup(const struct user_data_row *row);

void hists__calc_user_data_col_len(struct hists *hists, struct hist_entry *he);
void hists__reset_user_data_col_len(struct hists *hists);

#endif /* __PERF_USER_DATA_REPORT_COLUMN_H */
