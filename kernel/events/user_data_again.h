/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_AGAIN_H
#define _KERNEL_EVENTS_USER_DATA_AGAIN_H

#include "user_data_walk.h"

/**
 * struct perf_user_data_again - a second chance that is being taken
 * @task: the current task, or a waiting one that has lent its mm to the current task.
 *	The other members start as zeros.
 * @round: how many readings have been begun
 * @last: The current reading is to be sent, whatever it misses.
 * @read: An event has done the current reading.
 * @missed: what that reading has missed, unless it has been sent
 */
struct perf_user_data_again {
	struct task_struct		*task;
	unsigned int			round;
	bool				last, read;
	struct perf_user_data_missed	missed;
};

void *perf_user_data_ask_again(const struct perf_user_data_desc *desc, void *end);
bool perf_user_data_next_round(struct perf_user_data_again *again);
bool perf_user_data_is_asked_for(const struct perf_user_data_desc *desc);
void perf_user_data_end_round(struct perf_user_data_again *again, struct perf_user_data_walk *w,
			      unsigned int size);

#endif /* _KERNEL_EVENTS_USER_DATA_AGAIN_H */
