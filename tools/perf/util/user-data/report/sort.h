/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_SORT_H
#define __PERF_USER_DATA_REPORT_SORT_H

#include <stdbool.h>

struct evlist;
struct perf_data;
struct perf_hpp_list;

/* From now on, look keys up in @evlist, which may be NULL. */
void user_data_sort__init(struct evlist *evlist);
/* For a tool that has no session yet: use the events of @file wherever an @evlist is NULL. */
int user_data_sort__name_file(const struct perf_data *file);
/*
 * Settle which words of --sort and --fields are names of user data. Call this before anything
 * else looks at those options, once for each @file that will be read. @file may be NULL.
 */
int user_data_sort__respell(struct evlist *evlist, const struct perf_data *file);
/* Forget all keys. The formats and hist entries that have them must not be used again. */
void user_data_sort__exit(void);

/*
 * Is @tok the key of a column? Ask before trying the built-in keys, and again as a
 * @last_resort after them.
 */
bool user_data_sort__claims(const char *tok, bool last_resort);
/* Add the claimed key @tok to @list, as a sort key or an @output field. */
int user_data_sort__add(struct perf_hpp_list *list, const char *tok, int level, bool output);
/* Tell the user that @option has no key @tok, and which names the user data has. */
void user_data_sort__unknown_key(const char *option, const char *tok);

/* Check that @evlist can supply each key. A pipe has no events yet when keys are added. */
int user_data_sort__check(struct evlist *evlist);
/* Say why values are missing. Call this after the last sample. */
void user_data_sort__warn(struct evlist *evlist);

#endif /* __PERF_USER_DATA_REPORT_SORT_H */
