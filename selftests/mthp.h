/* SPDX-License-Identifier: GPL-2.0 */
/* Large folios that are mapped by PTEs: on arm64, as a contiguous range. */
#ifndef _PERF_EVENTS_MTHP_H
#define _PERF_EVENTS_MTHP_H

#include <stdbool.h>

#define MTHP_SIZE	(64UL << 10)

/* The system's settings for anonymous and for shared memory. */
struct mthp_settings {
	char	choice[2][32];
};

/* Let MADV_HUGEPAGE give such folios. Returns false if that cannot be had. */
bool mthp_enable(struct mthp_settings *old);
void mthp_restore(const struct mthp_settings *old);

/* One of their statistics since boot, such as "anon_fault_alloc". */
long mthp_count(const char *name);

/* Room for one, untouched, at @mem if that is set. @flags is MAP_PRIVATE or MAP_SHARED. */
char *mthp_map(char *mem, int flags);

#endif /* _PERF_EVENTS_MTHP_H */
