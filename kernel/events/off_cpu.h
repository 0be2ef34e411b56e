/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_OFF_CPU_H
#define _KERNEL_EVENTS_OFF_CPU_H

#include <linux/perf_event.h>

static inline bool is_off_cpu_event(struct perf_event *event)
{
	return IS_ENABLED(CONFIG_PERF_USER_DATA) && event->attr.type == PERF_TYPE_SOFTWARE &&
	       event->attr.config == PERF_COUNT_SW_OFF_CPU;
}

int perf_off_cpu_init(struct perf_event *event);
void perf_off_cpu_get(void);
void perf_off_cpu_put(void);
void perf_off_cpu_fork(struct task_struct *child);
bool perf_off_cpu_covers(struct perf_event *event, struct task_struct *task);
void perf_off_cpu_count(struct task_struct *task, u64 now);
void perf_off_cpu_save_run_time(struct perf_sample_data *data);

/* The core has these for the event. */
void perf_iterate_off_cpu(struct task_struct *task, void (*func)(struct perf_event *, void *),
			  void *data);
struct perf_callchain_entry *perf_callchain_of_wait(struct task_struct *task, bool kernel,
						    bool user, u32 max_stack);

#endif /* _KERNEL_EVENTS_OFF_CPU_H */
