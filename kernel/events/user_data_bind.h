/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_BIND_H
#define _KERNEL_EVENTS_USER_DATA_BIND_H

#include <linux/string.h>

#include "user_data_attr.h"
#include "user_data_desc.h"

/* Returns the field that asks for a set, or NULL if @attr has no valid field of that kind. */
static inline const struct perf_user_data_field *
perf_user_data_bound_field(const struct perf_event_attr *attr)
{
	struct perf_user_data_field valid = { .base = PERF_USER_DATA_BASE_BOUND };
	unsigned int nr = perf_user_data_nr_fields(attr);
	const struct perf_user_data_field *field = attr->sample_user_data + nr;

	if (nr == PERF_USER_DATA_MAX_FIELDS || field->offset < -1 || field->offset > INT_MAX)
		return NULL;

	valid.offset = field->offset;
	return memcmp(field, &valid, sizeof(valid)) ? NULL : field;
}

static inline bool has_user_data_set(struct perf_event *event)
{
#ifdef CONFIG_PERF_USER_DATA
	return event->user_data_set;
#else
	return false;
#endif
}

int perf_user_data_join_set(struct perf_event *event, struct task_struct *task);
void perf_user_data_inherit_set(struct perf_event *child, struct perf_event *from);
void perf_user_data_leave_set(struct perf_event *event);
int perf_user_data_bind(struct perf_event *event, const struct perf_user_data_bind __user *arg);
int perf_user_data_unbind(struct perf_event *event, unsigned long id);
int perf_user_data_forget(struct perf_event *event);
void perf_user_data_take_chance(struct perf_event *event, void *arg);
const struct perf_user_data_desc *perf_user_data_find(struct perf_event *event,
						      struct pt_regs *regs,
						      struct task_struct *task,
						      struct perf_user_data_bound *head);

#endif /* _KERNEL_EVENTS_USER_DATA_BIND_H */
