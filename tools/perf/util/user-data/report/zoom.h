/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_ZOOM_H
#define __PERF_USER_DATA_REPORT_ZOOM_H

#include <stdbool.h>
#include <stddef.h>

/* perf c2c has a browser of its own, so its bit in an entry's mask is free. */
#define HIST_FILTER__USER_DATA	HIST_FILTER__C2C

struct hist_entry;
struct hists;

/* This one is in hist.c. */
void hists__filter_by_user_data(struct hists *hists);

/* The menu's text for column @index, to free(). NULL if @he, which may be, has no such cell. */
char *user_data_zoom__describe(int index, const struct hist_entry *he);
/* Into the value that @he has in column @index, or out of it. With -1, out of the last. */
void user_data_zoom__toggle(int index, const struct hist_entry *he);
bool user_data_zoom__is_on(void);
bool user_data_zoom__hides(const struct hist_entry *he);
/* For a title: ", NAME: VALUE" for each. */
int user_data_zoom__scnprintf(char *buf, size_t size);

#endif /* __PERF_USER_DATA_REPORT_ZOOM_H */
