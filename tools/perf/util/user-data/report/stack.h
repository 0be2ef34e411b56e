/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_STACK_H
#define __PERF_USER_DATA_REPORT_STACK_H

#include <linux/types.h>

struct callchain_cursor;
struct map_symbol;
struct perf_sample;

/*
 * If @sample has an interpreter's stack, put that in @cursor, which has its native call
 * chain. @task has what a frame needs besides its map and its symbol.
 */
int perf_sample__merge_user_stack(struct perf_sample *sample, struct callchain_cursor *cursor,
				  const struct map_symbol *task, int max_stack);

/* @line is 0 if it is not known. */
typedef void (*user_data_stack_cb)(const char *function, const char *file, u64 line, void *arg);

/* Call @cb with the interpreter's frames alone, from the innermost. */
void perf_sample__walk_user_stack(struct perf_sample *sample, user_data_stack_cb cb, void *arg);

#endif /* __PERF_USER_DATA_REPORT_STACK_H */
