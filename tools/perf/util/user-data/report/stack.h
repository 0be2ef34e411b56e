/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_STACK_H
#define __PERF_USER_DATA_REPORT_STACK_H

#include <stdbool.h>
#include <userdata.h>

struct callchain_cursor;
struct callchain_cursor_node;
struct map_symbol;
struct option;
struct perf_sample;

/* Parse --max-stack into an int, and remember that the user has given it. */
int parse_max_stack_opt(const struct option *opt, const char *arg, int unset);

#define OPT_MAX_STACK(v)								\
	OPT_CALLBACK(0, "max-stack", (v), "n",						\
		     "Maximum depth of callchains. Default: kernel.perf_event_max_stack or 127", \
		     parse_max_stack_opt)

/* Returns @max_stack, or more if that is only perf's default and the event has stacks. */
int perf_sample__max_stack(struct perf_sample *sample, int max_stack);

/* Is the native chain of @sample of use only if the sample has no interpreted frames? */
bool perf_sample__has_token_chain(const struct perf_sample *sample);

/*
 * If @sample has an interpreter's stack, merge that with the native call chain in @cursor.
 * Each new frame is a copy of @task with a map and a symbol of its own.
 */
int perf_sample__merge_user_stack(struct perf_sample *sample, struct callchain_cursor *cursor,
				  const struct map_symbol *task, int max_stack);

/*
 * Returns the frame that @node stands for, or NULL if @node is native. There is one frame for
 * each line of each function. It is never freed, and does not have is_entry.
 */
const struct userdata_frame *
callchain_cursor_node__user_frame(const struct callchain_cursor_node *node);

/*
 * Call @fn with the interpreter's frames from the innermost, and then with why any are missing.
 * Every frame has a cookie, which perf itself does not use.
 */
void perf_sample__walk_user_stack(struct perf_sample *sample, userdata_frame_fn fn, void *arg);

/* Returns FILE:LINE for the innermost function that is not builtin, or NULL if that is unknown. */
const char *perf_sample__user_srcline(struct perf_sample *sample);

#endif /* __PERF_USER_DATA_REPORT_STACK_H */
