/* SPDX-License-Identifier: GPL-2.0 */
/* The arena is a range of random bytes for the property tests. Some pages cannot be read. */
#ifndef _PERF_EVENTS_ARENA_H
#define _PERF_EVENTS_ARENA_H

#include <linux/perf_event.h>

#include "plant.h"

void map_arena(void);
bool readable(unsigned long addr);
unsigned long untag(unsigned long addr);

/* Returns an address in or next to the arena. Half of them are close to the edge of a page. */
unsigned long random_address(void);
/* Choose a base for @field, and the offset that leads from that base to @start. */
void random_base(struct perf_user_data_field *field, const struct plant *plant,
		 unsigned long start);
/* Store the low @size bytes of @value, unless the place cannot be read. */
void store(unsigned long addr, size_t size, unsigned long value);

#endif /* _PERF_EVENTS_ARENA_H */
