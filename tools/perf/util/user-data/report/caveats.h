/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_CAVEATS_H
#define __PERF_USER_DATA_REPORT_CAVEATS_H

#include <stdio.h>

struct evlist;
struct evsel;
union perf_event;

/* A session calls these. @evsel is the event of the record, or NULL. */
void user_data_caveats__begin(void);
void user_data_caveats__track(struct evsel *evsel, const union perf_event *event);
void user_data_caveats__end(struct evlist *evlist);

/* Returns a line for each kind of time that the last session's profile lacks, or "". */
const char *user_data_caveats__text(void);
/* Print those lines as comments. */
void user_data_caveats__fprintf(FILE *fp);

#endif /* __PERF_USER_DATA_REPORT_CAVEATS_H */
