/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_PYTHON_PROFILE_H
#define __PERF_USER_DATA_REPORT_PYTHON_PROFILE_H

#include <stdbool.h>

struct addr_location;
struct callchain_cursor;
struct evsel;
struct perf_sample;
struct perf_session;

/* Register the module perf_profile. Call this before Python is started. */
void user_data_python__offer_profile(struct perf_session *session);
/* Has the script started a profile with that module? Then it gets no samples itself. */
bool user_data_python__has_profile(void);
void user_data_python__add_sample(struct evsel *evsel, struct perf_sample *sample,
				  struct addr_location *al, struct callchain_cursor *cursor);

#endif /* __PERF_USER_DATA_REPORT_PYTHON_PROFILE_H */
