/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_STACK_H
#define __PERF_USER_DATA_REPORT_STACK_H

#include <userdata.h>

struct callchain_cursor;
struct map_symbol;
struct perf_sample;

/*
 * If @sample has an interpreter's stack, merge that with the native call chain in @cursor.
 * Each new frame is a copy of @task with a map and a symbol of its own.
 */
int perf_sample__merge_user_stack(struct perf_sample *sample, struct callchain_cursor *cursor,
				  const struct map_symbol *task, int max_stack);

/* Call @fn with the interpreter's frames from the innermost, and then with why any are missing. */
void perf_sample__walk_user_stack(struct perf_sample *sample, userdata_frame_fn fn, void *arg);

#endif /* __PERF_USER_DATA_REPORT_STACK_H */
