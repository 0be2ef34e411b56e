/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_ZOOM_H
#define __PERF_USER_DATA_REPORT_ZOOM_H

#include <stdbool.h>
#include <stddef.h>

/* perf c2c has a browser of its own, so its bit in an entry's mask is free. */
#define HIST_FILTER__USER_DATA	HIST_FILTER__C2C

struct hist_entry;
struct hists;

/* Apply the zoom to @hists. This function is in hist.c, with the other filters. */
void hists__filter_by_user_data(struct hists *hists);

/*
 * Returns the text of the menu entry that toggles the zoom of column @index, for the caller
 * to free(). Returns NULL if there is nothing to toggle. @he is the selected entry, or NULL.
 */
char *user_data_zoom__describe(int index, const struct hist_entry *he);
/*
 * Zoom into the value that @he has in column @index, or out of that column if it is zoomed.
 * An @index of -1 stands for the column that was zoomed into last.
 */
void user_data_zoom__toggle(int index, const struct hist_entry *he);
bool user_data_zoom__is_on(void);
bool user_data_zoom__hides(const struct hist_entry *he);
/* Write ", NAME: VALUE" for each column that is zoomed, for the title of the browser. */
int user_data_zoom__scnprintf(char *buf, size_t size);

#endif /* __PERF_USER_DATA_REPORT_ZOOM_H */
