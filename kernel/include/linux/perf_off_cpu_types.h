/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_PERF_OFF_CPU_TYPES_H
#define _LINUX_PERF_OFF_CPU_TYPES_H

#include <linux/types.h>

/**
 * struct perf_off_cpu - a task's waits, while a PERF_COUNT_SW_OFF_CPU event exists
 * @since: the local_clock() up to which the current wait has been counted, or 0 if the
 *	task is on a CPU
 * @total: the length of all waits that have been counted
 * @short_total: the part of @total that was in waits shorter than an event's period
 * @cpu: the CPU that the task has left
 * @preempted: The task could have run on.
 *
 * The scheduler writes this under its locks. Others use task_call_func().
 */
struct perf_off_cpu {
	u64	since, total, short_total;
	int	cpu;
	bool	preempted;
};

#endif /* _LINUX_PERF_OFF_CPU_TYPES_H */
