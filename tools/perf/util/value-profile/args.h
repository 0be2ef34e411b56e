/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_VALUE_PROFILE_ARGS_H
#define __PERF_VALUE_PROFILE_ARGS_H

#include <errno.h>
#include <stdio.h>
#include <linux/compiler.h>

#include "util/debug.h"
#include "value-profile/regs.h"

struct thread;

#ifdef HAVE_LIBDW_SUPPORT

static inline int sample_args__check_support(void)
{
	return 0;
}

/*
 * Returns the parameter @name of the innermost function that has one, among the sampled
 * function and those that are inlined at the sampled address. If @function is not NULL, only
 * a function of that name counts.
 */
struct sample_value perf_sample__arg(struct perf_sample *sample, struct evsel *evsel,
				     struct thread *thread, const char *function,
				     const char *name);

/* Print " name=value" for each parameter. */
int perf_sample__fprintf_args(struct perf_sample *sample, struct evsel *evsel,
			      struct thread *thread, FILE *fp);

/* Say what it would take to get the values that were missing since the last call. */
void sample_args__warn(void);
void sample_args__exit(void);

#else /* HAVE_LIBDW_SUPPORT */

static inline int sample_args__check_support(void)
{
	ui__error("Parameters need a perf built with libdw (libdw-dev, elfutils-devel).\n");
	return -EINVAL;
}

static inline struct sample_value perf_sample__arg(struct perf_sample *sample __maybe_unused,
						   struct evsel *evsel __maybe_unused,
						   struct thread *thread __maybe_unused,
						   const char *function __maybe_unused,
						   const char *name __maybe_unused)
{
	return (struct sample_value){ .kind = SAMPLE_VALUE_NO_DWARF };
}

static inline int perf_sample__fprintf_args(struct perf_sample *sample __maybe_unused,
					    struct evsel *evsel __maybe_unused,
					    struct thread *thread __maybe_unused,
					    FILE *fp __maybe_unused)
{
	return 0;
}

static inline void sample_args__warn(void)
{
}

static inline void sample_args__exit(void)
{
}

#endif /* HAVE_LIBDW_SUPPORT */

#endif /* __PERF_VALUE_PROFILE_ARGS_H */
