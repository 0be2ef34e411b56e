/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_TEXT_H
#define __PERF_USER_DATA_TEXT_H

#include <stdio.h>
#include <userdata.h>

/* Print @data as userdata_escape() writes it. Returns the length. */
int user_data__fputs(const void *data, size_t len, const char *also, FILE *fp);
/* Print @data as userdata_escape_json() writes it. */
void user_data__fputs_json(const void *data, size_t len, FILE *fp);
/* End @text, which has been escaped, with dots if its @len is more than @width. */
void user_data__shorten(char *text, size_t len, size_t width);

#endif /* __PERF_USER_DATA_TEXT_H */
