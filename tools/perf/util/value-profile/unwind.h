/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_VALUE_PROFILE_UNWIND_H
#define __PERF_VALUE_PROFILE_UNWIND_H

#include <linux/compiler.h>

#include "util/unwind.h"

struct evsel;

#ifdef HAVE_LIBDW_SUPPORT

/* This is like unwind__get_entries(), but allows for the two moments of a precise sample. */
int perf_sample__unwind(struct perf_sample *sample, struct evsel *evsel, struct thread *thread,
			int max_stack, unwind_entry_cb_t cb, void *arg);

#else

static inline int perf_sample__unwind(struct perf_sample *sample,
				      struct evsel *evsel __maybe_unused, struct thread *thread,
				      int max_stack, unwind_entry_cb_t cb, void *arg)
{
	return unwind__get_entries(cb, arg, thread, sample, max_stack, /*best_effort=*/false);
}

#endif /* HAVE_LIBDW_SUPPORT */

#endif /* __PERF_VALUE_PROFILE_UNWIND_H */
