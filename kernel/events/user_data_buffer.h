/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_BUFFER_H
#define _KERNEL_EVENTS_USER_DATA_BUFFER_H

#include "user_data_again.h"

/**
 * struct perf_user_data_sample - a sample's bound data, until it is in the ring buffer
 * @head: what comes before the items
 * @items: the items, if the task has a description
 * @size: the size of @items, with their padding
 */
struct perf_user_data_sample {
	struct perf_user_data_bound	head;
	void				*items;
	unsigned int			size;
};

int perf_user_data_get_buffers(void);
void perf_user_data_put_buffers(void);
int perf_user_data_get_items(struct perf_user_data_sample *sample, struct perf_event *event,
			     const struct perf_user_data_desc *desc, struct perf_sample_data *data,
			     struct task_struct *task);
void perf_user_data_put_items(struct perf_user_data_sample *sample, struct perf_sample_data *data);
void perf_user_data_read_again(struct perf_user_data_again *again, struct perf_event *event,
			       const struct perf_user_data_desc *desc);

#endif /* _KERNEL_EVENTS_USER_DATA_BUFFER_H */
