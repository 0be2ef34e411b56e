/* SPDX-License-Identifier: GPL-2.0 */
/* Large folios that are mapped by PTEs: on arm64, as a contiguous range. */
#ifndef _PERF_EVENTS_MTHP_H
#define _PERF_EVENTS_MTHP_H

#include "ring.h"

#define MTHP_SIZE	(64UL << 10)

/* The system's settings for anonymous and for shared memory. */
struct mthp_settings {
	char	choice[2][32];
};

/* Let MADV_HUGEPAGE give such folios. Returns false if that cannot be had. */
bool mthp_enable(struct mthp_settings *old);
void mthp_restore(const struct mthp_settings *old);

/* A statistic of such folios since boot, such as "anon_fault_alloc". */
long mthp_count(const char *name);

/* Map untouched room for a folio, at @mem if that is set. @flags is MAP_PRIVATE or _SHARED. */
char *mthp_map(char *mem, int flags);

/*
 * Have @change work on the folio at @mem again and again, and sample the kernel
 * meanwhile. If @use is set, it gets each sample.
 */
void mthp_sample_writer(struct perf_event_attr *attr, void (*change)(char *mem), char *mem,
			void (*use)(const struct sample *s));

#endif /* _PERF_EVENTS_MTHP_H */
