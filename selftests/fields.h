/* SPDX-License-Identifier: GPL-2.0 */
/* Asking for the fields of PERF_SAMPLE_USER_DATA, and decoding them. */
#ifndef _PERF_EVENTS_FIELDS_H
#define _PERF_EVENTS_FIELDS_H

#include "ring.h"

#define VERSION_FILE	"/proc/sys/kernel/perf_event_user_data_version"

#define FIELD(_base, _size, ...) \
	{ .base = PERF_USER_DATA_BASE_##_base, .size = (_size), __VA_ARGS__ }

/* Initializers for an attr whose samples carry these fields. */
#define USER_DATA(...)								\
	.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_ADDR |	\
		       PERF_SAMPLE_USER_DATA,					\
	.sample_user_data = { __VA_ARGS__ }

struct sample_field {
	/* This is NULL if the event has no such field. */
	const char			*data;
	struct perf_user_data_result	res;
};

/* Decode and check all fields of a sample, and return what follows them. */
struct cursor take_fields(const struct sample *s, struct sample_field *fields);
/* Decode and check all fields of a sample, and return field number @i. */
struct sample_field field_of(const struct sample *s, int i);

/* The first word of a field, which has zeros where it was not read. */
static inline __u64 first_word(struct sample_field field)
{
	return *(const __u64 *)field.data;
}

static inline __u64 field_u64(const struct sample *s, int i)
{
	return first_word(field_of(s, i));
}

/* What to add to PERF_USER_DATA_BASE_TLS, or _EXE, to get to @addr. */
long tls_offset(const void *addr);
long exe_offset(const void *addr);

/*
 * A present page of memfd_secret(), at @addr unless that is NULL. From then on, the
 * kernel looks up each page that a sample reads from this process.
 */
char *map_secret(void *addr);

/* Enable or disable all events that this thread has opened. */
void enable_events(bool on);
/* Enable those events for just one page fault, and return the page. */
char *sample_one_fault(void);

#endif /* _PERF_EVENTS_FIELDS_H */
