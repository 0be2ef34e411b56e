/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MARK_H
#define MARK_H

#include <stdlib.h>
#include <sys/mman.h>

/* The tests count the page faults at this address, and no others. */
#define MARK_ADDRESS	((char *)0x20000000)

static inline void mark_init(void)
{
	if (mmap((void *)MARK_ADDRESS, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		 -1, 0) != MARK_ADDRESS)
		abort();
}

/* Take exactly one sample. For one thread at a time. */
static inline void mark(void)
{
	madvise((void *)MARK_ADDRESS, 1, MADV_DONTNEED);
	*MARK_ADDRESS = 1;
	/* No later store may overtake the sample. */
	asm volatile("" : : : "memory");
}

#endif
