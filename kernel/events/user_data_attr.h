/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_ATTR_H
#define _KERNEL_EVENTS_USER_DATA_ATTR_H

#include <linux/perf_event.h>

/* Visit the fields that copy bytes. They come first in the attr, and have a size. */
#define for_each_user_data_field(field, attr)					\
	for (const struct perf_user_data_field *field = (attr)->sample_user_data; \
	     field < (attr)->sample_user_data + PERF_USER_DATA_MAX_FIELDS &&	\
	     field->size; field++)

static inline unsigned int perf_user_data_nr_fields(const struct perf_event_attr *attr)
{
	unsigned int nr = 0;

	for_each_user_data_field(field, attr)
		nr++;

	return nr;
}

/*
 * Without CONFIG_PERF_USER_DATA these two are false at build time, so the functions
 * that they guard need no stubs.
 */
static inline bool has_user_data(struct perf_event *event)
{
	return IS_ENABLED(CONFIG_PERF_USER_DATA) &&
	       (event->attr.sample_type & PERF_SAMPLE_USER_DATA);
}

static inline bool has_user_data_fields(struct perf_event *event)
{
	return IS_ENABLED(CONFIG_PERF_USER_DATA) && event->attr.sample_user_data[0].size;
}

#ifdef CONFIG_PERF_USER_DATA
int perf_user_data_validate(const struct perf_event_attr *attr, unsigned int used);
#else
static inline int perf_user_data_validate(const struct perf_event_attr *attr, unsigned int used)
{
	return -ENOSYS;
}
#endif

bool perf_user_data_base_is_valid(u8 base, u8 reg);
bool perf_user_data_has_reg(const struct perf_event_attr *attr);
u16 perf_user_data_size(const struct perf_event_attr *attr);

#endif /* _KERNEL_EVENTS_USER_DATA_ATTR_H */
