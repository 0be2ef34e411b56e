/* SPDX-License-Identifier: GPL-2.0 */
/* The values that workload.c plants, and their addresses. It is built for each ABI. */
#ifndef _PERF_EVENTS_WORKLOAD_H
#define _PERF_EVENTS_WORKLOAD_H

#define WORKLOAD_MEM		0x20000000UL
#define WORKLOAD_TEXT		"planted by the workload"

/* The thread pointer: WORKLOAD_MEM, WORKLOAD_SLICE_LEN and -1, as native words. */
#define WORKLOAD_TLS		(WORKLOAD_MEM + 1024)
#define WORKLOAD_SLICE_LEN	7

/* The frame pointer: WORKLOAD_MEM + 1, as a native word. */
#define WORKLOAD_FRAME		(WORKLOAD_MEM + 2048)

/* Two page faults, with stack pointers that differ by 4 in a 32-bit task. */
#define WORKLOAD_FAULT		(WORKLOAD_MEM + 0x10000)
#define WORKLOAD_FAULT2		(WORKLOAD_MEM + 0x20000)
#define WORKLOAD_SIZE		0x30000

/* If this descriptor is open, the workload waits for a byte from it before it exits. */
#define WORKLOAD_FD		100

#endif /* _PERF_EVENTS_WORKLOAD_H */
