/* SPDX-License-Identifier: GPL-2.0 */
/* Taking samples one by one, and writing down as text all that they put into a ring. */
#ifndef _PERF_EVENTS_TRANSCRIPT_H
#define _PERF_EVENTS_TRANSCRIPT_H

#include "bind.h"

/*
 * Open an event on this thread, in the @set, that samples the start of each system call with
 * the number @nr. Unlike a page fault, such a call does not happen by the way.
 */
int open_on_call(struct perf_event_attr *attr, int set, long nr);
/* The same for getppid(), with a ring of @pages. */
void open_ring(struct ring *ring, int set, size_t pages);

/*
 * Empty @ring, and return for instance "A{3=main} [2=A 1:ok]". A sample is in brackets, and a
 * PERF_RECORD_USER_DATA in braces after its key and any status. Keys get letters in the order
 * in which the process first sees them. "A.1" is piece 1 of a table in the block with key A.
 */
const char *transcript(struct ring *ring, const struct tree *tree);
/* Call getppid(), and return the transcript. */
const char *sample_once(struct ring *ring, const struct tree *tree);

#endif /* _PERF_EVENTS_TRANSCRIPT_H */
