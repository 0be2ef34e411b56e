/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_INTMAP_H
#define __PERF_USER_DATA_INTMAP_H

/* The two methods of a hashmap whose keys are integers or pointers. */
#include <linux/compiler.h>

#include "util/hashmap.h"

static inline size_t intmap__hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static inline bool intmap__equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

#endif /* __PERF_USER_DATA_INTMAP_H */
