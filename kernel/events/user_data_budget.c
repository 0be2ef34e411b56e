// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: how much a CPU may read without a break.
 *
 * One interrupt, or one page fault, takes a sample for any number of events. A
 * limit on each sample therefore does not bound how long the CPU is held up. So
 * the samples of a CPU share a budget. Once the budget is spent, samples read
 * nothing until the CPU has had a break.
 *
 * The budget counts work and not time. Otherwise a slow or preempted virtual CPU
 * would skip ordinary samples.
 *
 * An irq_work notices when interrupts are enabled again. That moment alone is no
 * break, because the next timer may be due already. So the budget comes back in
 * proportion to the time that passes from then on.
 */

#include <linux/minmax.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>

#include "user_data_budget.h"

/* The work that a nanosecond of a break makes up for. */
#define REFILL_RATE	8
/* A skipped sample and its interrupt take this many nanoseconds, which are no break. */
#define SKIPPED_TIME	3000

static void start_break(struct irq_work *work)
{
	struct perf_user_data_budget *budget = container_of(work, typeof(*budget), break_work);
	u64 start = local_clock();

	/*
	 * Between the samples of a software event, only preemption is disabled. That is
	 * no break, and the event's end will restore the budget long before this time.
	 */
	if (current->perf_recursion[0])
		start += 100 * NSEC_PER_MSEC;

	if (budget->spent > USER_DATA_SMALL_WORK)
		WRITE_ONCE(budget->break_start, start);
}

DEFINE_PER_CPU(struct perf_user_data_budget, perf_user_data_budget) = {
	.break_work = IRQ_WORK_INIT_HARD(start_break),
};

static u64 refill(const struct perf_user_data_budget *budget)
{
	s64 length = local_clock() - budget->break_start;

	if (length < 0)
		return 0;

	/* A task that has come here by itself was not held up. */
	return in_task() ? U64_MAX : length * REFILL_RATE;
}

bool __perf_user_data_begin_read(struct perf_user_data_budget *budget)
{
	unsigned long spent = READ_ONCE(budget->spent);

	if (READ_ONCE(budget->break_start)) {
		u64 work = refill(budget);

		/*
		 * A spent budget does not come back bit by bit. A probe on the way out of
		 * the irq_work would otherwise raise the next one for ever.
		 */
		if (spent >= USER_DATA_BUDGET && work < spent / 2) {
			budget->break_start += min_t(u64, work / REFILL_RATE, SKIPPED_TIME);
			return false;
		}

		WRITE_ONCE(budget->break_start, 0);
		spent -= min_t(u64, work, spent);
		WRITE_ONCE(budget->spent, spent);
	}

	return spent < USER_DATA_BUDGET;
}

void __perf_user_data_end_read(struct perf_user_data_budget *budget)
{
	/* For a task's software event, perf_user_data_swevent_done() does this. */
	if (!in_task() || !current->perf_recursion[0])
		irq_work_queue(&budget->break_work);
}

/**
 * perf_user_data_timer_early - is a timer due before its last sample is made up for?
 * @event: a timer that is about to take a sample with user data
 *
 * That happens if the sample has taken nearly a whole period, or the virtual CPU was
 * preempted. The timer leaves such a period out, as it does one that ends during a
 * sample. So a single event always finds a whole budget.
 *
 * Return: %true if the timer should take no sample.
 */
bool perf_user_data_timer_early(struct perf_event *event)
{
	struct perf_user_data_budget *budget = this_cpu_ptr(&perf_user_data_budget);
	unsigned long spent = READ_ONCE(budget->spent);

	budget->slow_start = 0;
	if (budget->timer_id != event->id) {
		budget->timer_id = event->id;
		return false;
	}

	return spent > USER_DATA_SMALL_WORK &&
	       (!budget->break_start || refill(budget) < spent - USER_DATA_SMALL_WORK);
}

/* The current sample can take long enough for perf_user_data_timer_delay() to matter. */
void perf_user_data_begin_slow_sample(void)
{
	this_cpu_write(perf_user_data_budget.slow_start, local_clock());
}

/*
 * Returns by how much to put off a timer that has just taken a sample with user data. If
 * the sample counted towards the next period, a task would get more samples for the same
 * work wherever it has more to read. A hardware counter is stopped for a sample too.
 */
u64 perf_user_data_timer_delay(void)
{
	u64 start = this_cpu_read(perf_user_data_budget.slow_start);

	return start ? local_clock() - start : 0;
}

void __perf_user_data_swevent_done(void)
{
	struct perf_user_data_budget *budget;

	if (!in_task())
		return;

	if (irqs_disabled()) {
		budget = this_cpu_ptr(&perf_user_data_budget);
		if (!budget->break_start)
			irq_work_queue(&budget->break_work);
		return;
	}

	guard(irqsave)();
	budget = this_cpu_ptr(&perf_user_data_budget);
	WRITE_ONCE(budget->break_start, 0);
	WRITE_ONCE(budget->spent, 0);
}
