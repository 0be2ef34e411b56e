/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_ORIGIN_H
#define __PERF_USER_DATA_REPORT_ORIGIN_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

struct evsel;
struct perf_sample;
struct thread;

/* The ways to say where on a machine a sample comes from. */
enum origin {
	ORIGIN_PID,
	ORIGIN_TID,
	ORIGIN_COMM,
	ORIGIN_CGROUP,
	ORIGIN_CONTAINER,
	ORIGIN_UNIT,
	ORIGIN_MAX,
};

extern const char * const origin_names[ORIGIN_MAX];

/* Returns the origin that the @len bytes at @name stand for, or %ORIGIN_MAX. */
enum origin origin__find(const char *name, size_t len);
/* Do the samples of @evsel tell @origin? A value that the user has given its name goes first. */
bool evsel__has_origin(struct evsel *evsel, enum origin origin);
/*
 * Write that of @sample to @text, as any bytes and a NUL. It is empty if the sample has none.
 * Returns false if that cannot be told, because the recording lacks the name of its cgroup.
 */
bool perf_sample__origin(const struct perf_sample *sample, struct thread *thread,
			 enum origin origin, char text[PATH_MAX]);

#endif /* __PERF_USER_DATA_REPORT_ORIGIN_H */
