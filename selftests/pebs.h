/* SPDX-License-Identifier: GPL-2.0 */
/* Events that use Intel's precise event-based sampling. */
#ifndef _PERF_EVENTS_PEBS_H
#define _PERF_EVENTS_PEBS_H

#include "ring.h"

/*
 * The raw event for all instructions. Where that cannot be precise, as without PEBS
 * baseline, it is the one for all loads. Without PEBS, it is 0.
 */
__u64 pebs_event(void);

/* Initializers for an attr that makes a record after each @period of those events. */
#define PEBS(period)			\
	.type = PERF_TYPE_RAW,		\
	.config = pebs_event(),		\
	.sample_period = (period),	\
	.precise_ip = 2

/* Move to CPU 0, or skip the test if that has no PEBS. */
void need_pebs(void);

/*
 * Some PMUs make records without registers, and refuse a precise event that needs
 * any. Lower the precise_ip of such an event to 0, as perf does.
 */
void lower_precision(struct perf_event_attr *attr);

/* Make @attr sample loads with their latency, and return the leader that it needs, or -1. */
int use_loads(struct perf_event_attr *attr);

static inline bool is_exact(const struct sample *sample)
{
	return sample->header.misc & PERF_RECORD_MISC_EXACT_IP;
}

/* Is @addr in the code from @start up to @end? */
static inline bool is_within(__u64 addr, const void *start, const void *end)
{
	return addr >= (unsigned long)start && addr < (unsigned long)end;
}

#endif /* _PERF_EVENTS_PEBS_H */
