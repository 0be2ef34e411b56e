// SPDX-License-Identifier: GPL-2.0

#include <time.h>
#include <unistd.h>

#include "util.h"
#include "waits.h"

__thread __u64 tag;

__u64 now_ns(void)
{
	struct timespec ts;

	check(!clock_gettime(CLOCK_MONOTONIC_RAW, &ts));
	return ts.tv_sec * 1000 * MS + ts.tv_nsec;
}

__u64 counted(const struct ring *ring)
{
	__u64 values[2];

	check(read(ring->fd, values, sizeof(values)) > 0);
	return values[0];
}

bool has_frames(const struct sample *s, __u64 context)
{
	for (__u64 i = 0; i + 1 < s->callchain_nr; i++) {
		if (s->callchain[i] == context)
			return s->callchain[i + 1] < PERF_CONTEXT_MAX;
	}
	return false;
}
