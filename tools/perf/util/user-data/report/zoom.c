// SPDX-License-Identifier: GPL-2.0
/* The browser's zoom, which shows only the entries that have one value in a column. */
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/hist.h"
#include "user-data/report/column.h"
#include "user-data/report/zoom.h"
#include "user-data/text.h"

#define MAX_WIDTH	40

static struct user_data_column *column_at(int index)
{
	struct user_data_column *column, *last = NULL;

	list_for_each_entry(column, &user_data_columns, list) {
		if ((int)column->index == index)
			return column;
		if (column->zoom && (!last || column->zoom_order > last->zoom_order))
			last = column;
	}
	return index < 0 ? last : NULL;
}

static void short_text(const struct user_data_column *column, const struct user_data_row *row,
		       char text[USERDATA_TEXT_SIZE])
{
	size_t len = column->kind->text(&row->cells[column->index], text);

	user_data__shorten(text, len, MAX_WIDTH);
}

/* In a hierarchy, an entry stands for many values of the columns below it. */
static bool has_cell(const struct hist_entry *he, const struct user_data_column *column)
{
	struct perf_hpp_fmt *fmt;

	if (!he || !he->user_data)
		return false;
	if (!he->hpp_list)
		return true;

	for (; he; he = he->parent_he) {
		perf_hpp_list__for_each_format(he->hpp_list, fmt) {
			if (perf_hpp__sort_entry(fmt) == &column->entry)
				return true;
		}
	}
	return false;
}

char *user_data_zoom__describe(int index, const struct hist_entry *he)
{
	struct user_data_column *column = column_at(index);
	char text[USERDATA_TEXT_SIZE], *line;

	if (!column || (!column->zoom && !has_cell(he, column)))
		return NULL;

	short_text(column, column->zoom ?: he->user_data, text);
	return asprintf(&line, "Zoom %s %s %s", column->zoom ? "out of" : "into", column->name,
			text) < 0 ? NULL : line;
}

void user_data_zoom__toggle(int index, const struct hist_entry *he)
{
	struct user_data_column *column = column_at(index), *last = column_at(-1);

	if (column && column->zoom) {
		zfree(&column->zoom);
	} else if (column && has_cell(he, column)) {
		column->zoom_order = last ? last->zoom_order + 1 : 0;
		column->zoom = user_data_row__dup(he->user_data);
	}
}

bool user_data_zoom__is_on(void)
{
	return column_at(-1);
}

bool user_data_zoom__hides(const struct hist_entry *he)
{
	struct user_data_column *column;

	list_for_each_entry(column, &user_data_columns, list) {
		if (column->zoom && he->user_data &&
		    column->kind->cmp(&column->zoom->cells[column->index],
				      &he->user_data->cells[column->index]))
			return true;
	}
	return false;
}

int user_data_zoom__scnprintf(char *buf, size_t size)
{
	struct user_data_column *column;
	char text[USERDATA_TEXT_SIZE];
	int n = 0;

	list_for_each_entry(column, &user_data_columns, list) {
		if (!column->zoom)
			continue;

		short_text(column, column->zoom, text);
		n += scnprintf(buf + n, size - n, ", %s: %s", column->name, text);
	}
	return n;
}
