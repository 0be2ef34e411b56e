/* SPDX-License-Identifier: GPL-2.0 */
/* The benchmark compares user data with these BPF programs, which fetch the same bytes. */
#ifndef _USER_DATA_BENCH_BPF_H
#define _USER_DATA_BENCH_BPF_H

#include "bench_shape.h"

/* How the program finds the thread-local pointer. */
enum peer_start {
	/* Its offset is in a hash map by process, and a helper reads the thread pointer. */
	PEER_HELPER,
	/*
	 * The map has its address. That is a lower bound for a kernel with BTF, on
	 * which reading the thread pointer takes a few instructions and no helper.
	 */
	PEER_KNOWN_TP,
	/* The program has its address, so there is no map: a lower bound for any program. */
	PEER_FIXED,
};

struct peer {
	const struct shape	*shape;
	int			prog, processes, ring;
	size_t			ring_bytes;
	unsigned long		*consumer, *producer;
};

/* Load a perf_event program that records IP, TID, time, and the bytes of @shape. */
void peer_open(struct peer *peer, const struct shape *shape, enum peer_start start,
	       size_t ring_bytes);
void peer_close(struct peer *peer);

/* Empty the ring. Returns how many records were right. */
unsigned long peer_drain(struct peer *peer, size_t *record_size);

#endif /* _USER_DATA_BENCH_BPF_H */
