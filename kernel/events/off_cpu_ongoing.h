/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_OFF_CPU_ONGOING_H
#define _KERNEL_EVENTS_OFF_CPU_ONGOING_H

struct perf_event;

int perf_off_cpu_sample_ongoing(struct perf_event *event, unsigned long flags);

#endif /* _KERNEL_EVENTS_OFF_CPU_ONGOING_H */
