/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_FIELD_H
#define _KERNEL_EVENTS_USER_DATA_FIELD_H

#include <linux/perf_event.h>

void perf_user_data_output(struct perf_output_handle *handle, struct perf_event *event,
			   struct perf_sample_data *data, struct pt_regs *regs,
			   struct task_struct *task);

/* Only the KUnit tests have this. */
void perf_user_data_output_field(struct perf_output_handle *handle,
				 const struct perf_user_data_field *field,
				 unsigned long base, bool addr32);

#endif /* _KERNEL_EVENTS_USER_DATA_FIELD_H */
