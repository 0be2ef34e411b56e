/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded choices for the property and stress tests. */
#ifndef _PERF_EVENTS_RANDOM_ATTR_H
#define _PERF_EVENTS_RANDOM_ATTR_H

#include <linux/perf_event.h>
#include <stdlib.h>

#include "plant.h"
#include "util.h"

/* From 0 to @n - 1. Seed it with srandom(). */
static inline long pick(long n)
{
	return random() % n;
}

static inline __u64 random_u64(void)
{
	return (__u64)random() << 42 ^ (__u64)random() << 21 ^ random();
}

/* Add any of the members that a software event can have. */
static inline void random_members(struct perf_event_attr *attr)
{
	const __u64 others = PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT_STRUCT |
			     PERF_SAMPLE_USER_DATA;
	const __u32 dumps[] = { 0, 8, 8 * pick(100), 8 * pick(8192), 65528 };

	attr->sample_type |= random_u64() & (PERF_SAMPLE_USER_DATA - 1) & ~others;
	attr->read_format = random_u64() & (PERF_FORMAT_MAX - 1) & ~PERF_FORMAT_GROUP;
	attr->sample_regs_user = (random_u64() & SAMPLED_REGS) | REG_BIT(PLANT_IP);
	attr->sample_regs_intr = (random_u64() & SAMPLED_REGS) | REG_BIT(PLANT_IP);
	attr->sample_stack_user = dumps[pick(ARRAY_SIZE(dumps))];
}

/* A valid format, size and number of loads, with small offsets. */
static inline void random_shape(struct perf_user_data_field *field)
{
	field->nr_loads = pick(2) ? pick(3) : pick(PERF_USER_DATA_MAX_LOADS + 1);
	field->format = pick(field->nr_loads ? 3 : 2);
	field->size = 1 + pick(pick(4) ? 40 : PERF_USER_DATA_MAX_SIZE / PERF_USER_DATA_MAX_FIELDS);

	for (int i = 0; i < field->nr_loads; i++)
		field->load_offset[i] = pick(2) ? 0 : pick(512) - 256;
}

#endif /* _PERF_EVENTS_RANDOM_ATTR_H */
