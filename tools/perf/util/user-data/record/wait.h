/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_WAIT_H
#define __PERF_USER_DATA_RECORD_WAIT_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

struct evlist;
struct mmap;
struct record_opts;
struct user_data_waits;

/* Adds @size bytes to the recording, next to those of @map if that is not NULL. */
typedef int (*user_data_writer)(struct mmap *map, void *arg, void *buf, size_t size);

/* Add the event for --off-cpu to @evlist. NULL, with a message, if @opts rule it out. */
struct user_data_waits *user_data_waits__new(struct evlist *evlist, struct record_opts *opts);
/* From here on, @waits may be NULL. */
void user_data_waits__delete(struct user_data_waits *waits);

/* After evlist__config(): undo what options for the other events have done to it. */
void user_data_waits__config(struct user_data_waits *waits, user_data_writer write, void *arg);

/* Before the rings are read. With @last, nothing more is sampled into this file. */
int user_data_waits__sync(struct user_data_waits *waits, bool last);
/* After @map has been read, and before the end of that round is written. */
int user_data_waits__drained(struct user_data_waits *waits, struct mmap *map);
/* For the thread that traces the workload: @tid is waiting only for perf. */
void user_data_waits__excuse(struct user_data_waits *waits, pid_t tid);

#endif /* __PERF_USER_DATA_RECORD_WAIT_H */
