/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_BUDGET_H
#define _KERNEL_EVENTS_USER_DATA_BUDGET_H

#include <linux/irq_work.h>
#include <linux/percpu.h>

struct perf_event;

/* A unit of work is about one instruction. */
#define USER_DATA_BUDGET	750000
/* Up to this much work, it is not worth finding out whether the CPU has had a break. */
#define USER_DATA_SMALL_WORK	50000

#define USER_DATA_WORK_SAMPLE	200
#define USER_DATA_WORK_COPY	65
#define USER_DATA_WORK_BYTE	2
#define USER_DATA_WORK_CHECK	50
#define USER_DATA_WORK_LOOKUP	70
#define USER_DATA_WORK_WALK	70	/* to another page table */
#define USER_DATA_WORK_PFN	230	/* for a page that is not anonymous */
#define USER_DATA_WORK_FAULT	2500

/**
 * struct perf_user_data_budget - what the samples of one CPU have done without a break
 * @spent: their work. If an NMI interrupts an update, the NMI's work is not counted.
 * @break_start: when interrupts were enabled again after that work, or 0
 * @break_work: sets @break_start
 * @timer_id: the id of the event whose timer has fired last
 * @slow_start: when a sample of that timer has begun to read a lot, or 0
 */
struct perf_user_data_budget {
	unsigned long	spent;
	u64		break_start;
	struct irq_work	break_work;
	u64		timer_id;
	u64		slow_start;
};

DECLARE_PER_CPU(struct perf_user_data_budget, perf_user_data_budget);

bool __perf_user_data_begin_read(struct perf_user_data_budget *budget);
void __perf_user_data_end_read(struct perf_user_data_budget *budget);
void __perf_user_data_swevent_done(void);
bool perf_user_data_timer_early(struct perf_event *event);
void perf_user_data_begin_slow_sample(void);
u64 perf_user_data_timer_delay(void);

/* Returns whether a sample may read. Interrupts stay disabled until the read has ended. */
static __always_inline bool perf_user_data_begin_read(struct perf_user_data_budget *budget)
{
	return likely(READ_ONCE(budget->spent) <= USER_DATA_SMALL_WORK) ||
	       __perf_user_data_begin_read(budget);
}

/* Returns whether any of the budget is left. */
static __always_inline bool perf_user_data_spend(struct perf_user_data_budget *budget,
						 unsigned long work)
{
	budget->spent += work;
	return likely(budget->spent < USER_DATA_BUDGET);
}

/* End a read, which has done this much @work that is not counted yet. */
static __always_inline void perf_user_data_end_read(struct perf_user_data_budget *budget,
						    unsigned long work)
{
	budget->spent += work;
	if (unlikely(budget->spent > USER_DATA_SMALL_WORK))
		__perf_user_data_end_read(budget);
}

/* All events have had their samples of one software event or tracepoint. */
static __always_inline void perf_user_data_swevent_done(void)
{
	if (IS_ENABLED(CONFIG_PERF_USER_DATA) &&
	    unlikely(raw_cpu_read(perf_user_data_budget.spent) > USER_DATA_SMALL_WORK))
		__perf_user_data_swevent_done();
}

#endif /* _KERNEL_EVENTS_USER_DATA_BUDGET_H */
