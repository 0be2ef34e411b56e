/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_WAIT_H
#define __PERF_USER_DATA_RECORD_WAIT_H

#include <stdbool.h>
#include <sys/types.h>

struct evlist;
struct record_opts;
struct user_data_waits;

/**
 * struct user_data_output - the recording, for the thread that controls it
 * @write: adds @size bytes to it
 * @drain: empties the rings into it, or gives other threads the time to do so
 * @arg: for both
 */
struct user_data_output {
	int	(*write)(void *arg, void *buf, size_t size);
	int	(*drain)(void *arg);
	void	*arg;
};

/* Add the event for --off-cpu to @evlist. NULL, with a message, if @opts rule it out. */
struct user_data_waits *user_data_waits__new(struct evlist *evlist, struct record_opts *opts);
/* From here on, @waits may be NULL. */
void user_data_waits__delete(struct user_data_waits *waits);

/* After evlist__config(): undo what options for the other events have done to it. */
void user_data_waits__config(struct user_data_waits *waits, const struct user_data_output *output);

/* Warn of the programs, not yet warned of, that have waits which cannot be seen. */
void user_data_waits__warn(struct user_data_waits *waits);
/* Before a file ends: have the kernel sample the waits that are still going on. */
int user_data_waits__cut(struct user_data_waits *waits);
/* After the last sample of a file: write how much time the lost samples stood for. */
int user_data_waits__write_lost(struct user_data_waits *waits);

#endif /* __PERF_USER_DATA_RECORD_WAIT_H */
