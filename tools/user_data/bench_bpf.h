/* SPDX-License-Identifier: GPL-2.0 */
/* The benchmark's peer: a BPF program that fetches the same bytes. */
#ifndef _USER_DATA_BENCH_BPF_H
#define _USER_DATA_BENCH_BPF_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

struct peer {
	int		prog, processes, ring;
	size_t		size, ring_bytes;
	unsigned long	*consumer, *producer;
};

/*
 * Load a perf_event program that records IP, TID, time, and @size bytes behind
 * the thread-local @pointer.
 *
 * It reads the thread pointer from the task with a helper. On a kernel with BTF
 * a plain load does, so @known_tp leaves the read out to give a lower bound.
 */
void peer_open(struct peer *peer, void *const *pointer, size_t size, bool known_tp,
	       size_t ring_bytes);
void peer_close(struct peer *peer);

/* Empty the ring. Returns how many records held @bytes. */
unsigned long peer_drain(struct peer *peer, const void *bytes, size_t *record_size);

#endif /* _USER_DATA_BENCH_BPF_H */
