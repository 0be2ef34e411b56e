/* SPDX-License-Identifier: GPL-2.0 */
/* Opening a sampling event, and decoding its samples. A malformed record ends the test. */
#ifndef _PERF_EVENTS_RING_H
#define _PERF_EVENTS_RING_H

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct ring {
	int				fd;
	struct perf_event_attr		attr;
	struct perf_event_mmap_page	*page;
	/* The sum of the PERF_RECORD_LOST records read so far. */
	__u64				lost;
	/* A copy of the last record, which its sample points into. */
	__u64				*record;
	/* Takes each record of a type that ring.c does not know. Without it, the test ends. */
	void				(*other)(struct ring *ring, const void *record);
};

struct sample_regs {
	__u64	abi;
	/* Indexed as in asm/perf_regs.h. */
	__u64	reg[64];
};

/* The part of a record that has not been decoded yet. */
struct cursor {
	const char	*at, *end;
	__u64		sample_type;
};

struct sample {
	struct perf_event_header	header;
	__u64				id;
	__u64				ip;
	__u32				pid, tid;
	__u64				time;
	__u64				addr;
	__u32				cpu;
	__u64				period;
	__u64				callchain_nr;
	const __u64			*callchain;
	__u32				raw_size;
	struct sample_regs		user;
	__u64				stack_size;
	const char			*stack;
	__u64				weight;
	struct sample_regs		intr;
	__u64				phys_addr;
	__u64				code_page_size;
	/* For the decoder of any member that ring.c does not know. */
	struct perf_event_attr		attr;
	struct cursor			rest;
};

/* Initializers for an attr that samples each page fault. */
#define PAGE_FAULTS				\
	.type = PERF_TYPE_SOFTWARE,		\
	.config = PERF_COUNT_SW_PAGE_FAULTS,	\
	.sample_period = 1

/* Initializers for an attr that samples each millisecond of CPU time. */
#define CPU_CLOCK				\
	.type = PERF_TYPE_SOFTWARE,		\
	.config = PERF_COUNT_SW_CPU_CLOCK,	\
	.sample_period = 1000000

/* Initializers for an attr that samples each execution of an instruction. */
#define BREAKPOINT(addr)			\
	.type = PERF_TYPE_BREAKPOINT,		\
	.bp_type = HW_BREAKPOINT_X,		\
	.bp_addr = (unsigned long)(addr),	\
	.bp_len = sizeof(long),			\
	.sample_period = 1

/* Returns a file descriptor, or a negative errno. */
int event_open(const struct perf_event_attr *attr, pid_t pid, int cpu, unsigned long flags);
/* The same for this thread, in the group of @leader unless that is -1. */
int event_open_in(int leader, const struct perf_event_attr *attr);
/* Returns 0 if the event can be opened, or an errno. */
int event_errno(const struct perf_event_attr *attr, pid_t pid, int cpu);

/* The rest end the test when they fail. */
void ring_map(struct ring *ring, int fd, const struct perf_event_attr *attr, size_t pages);
void ring_open(struct ring *ring, const struct perf_event_attr *attr, pid_t pid, int cpu);
void ring_stop(struct ring *ring);
void ring_close(struct ring *ring);

/* Decode the next sample, if there is one. */
bool ring_next(struct ring *ring, struct sample *sample);
/* Decode samples up to the one whose PERF_SAMPLE_ADDR is @addr. */
void ring_find(struct ring *ring, const void *addr, struct sample *sample);
/* Take a page fault, and decode its sample. */
void ring_fault(struct ring *ring, struct sample *sample);

static inline int sample_mode(const struct sample *sample)
{
	return sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

/* Step over a member of @size bytes, and return where it starts. */
const void *take(struct cursor *c, __u64 size);
/* Check that the record has nothing more. */
void take_end(const struct cursor *c);

#endif /* _PERF_EVENTS_RING_H */
