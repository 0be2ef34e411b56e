/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_SORT_H
#define __PERF_USER_DATA_SORT_H

#include <stdbool.h>

struct evlist;
struct hist_entry;
struct hists;
struct perf_sample;
struct sort_entry;
struct user_data_row;

#define USER_DATA_MAX_SORT_KEYS	8

/* Is @name, in any letter case, all of a built-in sort key? In sort.c. */
bool user_data__is_sort_key(const char *name);

void user_data_sort__init(struct evlist *evlist);
bool user_data_sort__claims(const char *tok, bool last_resort);
int user_data_sort__add_key(const char *tok, struct sort_entry **entry);
void user_data_sort__unknown_key(const char *option, const char *tok);
int user_data_sort__check(struct evlist *evlist);
void user_data_sort__warn_unseen(struct evlist *evlist);

struct user_data_row *user_data_row__of_sample(struct perf_sample *sample);
struct user_data_row *user_data_row__dup(const struct user_data_row *row);
void hists__calc_user_data_col_len(struct hists *hists, struct hist_entry *he);

#endif /* __PERF_USER_DATA_SORT_H */
