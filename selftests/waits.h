/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers for the tests of PERF_COUNT_SW_OFF_CPU. They end the test when they fail. */
#ifndef _PERF_EVENTS_WAITS_H
#define _PERF_EVENTS_WAITS_H

#include "fields.h"

#define MS	1000000ULL

/* Initializers for an attr that samples waits, with these fields. */
#define OFF_CPU(period, ...)								\
	.type = PERF_TYPE_SOFTWARE,							\
	.config = PERF_COUNT_SW_OFF_CPU,						\
	.sample_period = (period),							\
	.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_ADDR |		\
		       PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |	\
		       PERF_SAMPLE_WEIGHT | PERF_SAMPLE_USER_DATA,			\
	.sample_user_data = { __VA_ARGS__ }

#define USER_ONLY	.exclude_kernel = 1, .exclude_callchain_kernel = 1

/* A thread says with this what it is waiting for. */
extern __thread __u64 tag;
#define TAG_FIELD	FIELD(TLS, 8, .offset = tls_offset(&tag))

static inline bool is_preempted(const struct sample *s)
{
	return s->header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
}

__u64 now_ns(void);
/* Returns how many nanoseconds the event has counted. */
__u64 counted(const struct ring *ring);
/* Does the call chain of @s have a frame in this context, such as PERF_CONTEXT_KERNEL? */
bool has_frames(const struct sample *s, __u64 context);

#endif /* _PERF_EVENTS_WAITS_H */
