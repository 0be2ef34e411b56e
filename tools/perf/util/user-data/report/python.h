/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_PYTHON_H
#define __PERF_USER_DATA_REPORT_PYTHON_H

#include <Python.h>
#include <stdbool.h>

struct addr_location;
struct callchain_cursor;
struct evsel;
struct perf_sample;
struct perf_session;

/* Add "user_data" and "user_data_text" to @dict, if @sample has any. Returns 0 or -1. */
int user_data_python__add_values(PyObject *dict, struct perf_sample *sample);

/* Before Python starts: the module perf_profile, with which a script has the samples added up. */
void user_data_python__offer_profile(struct perf_session *session);
/* Has it done so? Then it gets no sample itself. */
bool user_data_python__has_profile(void);
void user_data_python__add_sample(struct evsel *evsel, struct perf_sample *sample,
				  struct addr_location *al, struct callchain_cursor *cursor);

#endif /* __PERF_USER_DATA_REPORT_PYTHON_H */
