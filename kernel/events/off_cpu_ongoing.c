// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_EVENT_IOC_SAMPLE_WAITS: sampling the waits that have not ended.
 *
 * The wait of a hung server never ends, and its threads must not be woken to find out
 * where they are. So a worker takes the sample in their place. The worker runs on the
 * CPU that the task has left, which is the only one that may write to the ring buffer
 * of that CPU. It borrows the task's mm, and task_call_func() keeps the task from
 * running meanwhile.
 *
 * The wait then goes on as a new one. Therefore all events of the task get the sample,
 * just as if the task had woken up and gone back to sleep.
 */

#include <linux/cpu.h>
#include <linux/kthread.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "internal.h"
#include "off_cpu.h"
#include "off_cpu_ongoing.h"
#include "user_data_again.h"
#include "user_data_bind.h"
#include "user_data_budget.h"

/**
 * struct batch - tasks to be sampled by one worker
 * @event: the event of the ioctl
 * @before: A wait is due if it has not been counted up to this time.
 * @cpu: the CPU that the tasks have left, or -1 while any will do
 * @nr: entries in @tasks
 * @tasks: each with a reference
 * @again: for the task that is being sampled
 */
struct batch {
	struct perf_event		*event;
	u64				before;
	int				cpu;
	unsigned int			nr;
	struct task_struct		*tasks[48];
	struct perf_user_data_again	again;
};

static bool is_due(struct task_struct *task, const struct batch *batch)
{
	u64 since = READ_ONCE(task->perf_off_cpu.since);

	return since && since < batch->before &&
	       (batch->cpu < 0 || batch->cpu == READ_ONCE(task->perf_off_cpu.cpu)) &&
	       is_user_task(task) && !(READ_ONCE(task->flags) & PF_EXITING);
}

/* Call this under rcu_read_lock(). Returns whether the batch has room for more. */
static bool add_task(struct batch *batch, struct perf_event *event, struct task_struct *task)
{
	if (task != TASK_TOMBSTONE && is_due(task, batch) && perf_off_cpu_covers(event, task) &&
	    tryget_task_struct(task)) {
		if (batch->cpu < 0)
			batch->cpu = READ_ONCE(task->perf_off_cpu.cpu);
		batch->tasks[batch->nr++] = task;
	}

	return batch->nr < ARRAY_SIZE(batch->tasks);
}

/* A task that has been sampled is no longer due, so each search can start afresh. */
static void find_tasks(struct batch *batch)
{
	struct perf_event *event = batch->event, *child;
	struct task_struct *process, *task;

	batch->cpu = event->cpu;
	batch->nr = 0;

	guard(mutex)(&event->child_mutex);
	guard(rcu)();

	if (!(event->attach_state & PERF_ATTACH_TASK)) {
		for_each_process_thread(process, task) {
			if (!add_task(batch, event, task))
				return;
		}
		return;
	}

	add_task(batch, event, READ_ONCE(READ_ONCE(event->ctx)->task));
	list_for_each_entry(child, &event->child_list, child_list) {
		if (!add_task(batch, child, READ_ONCE(READ_ONCE(child->ctx)->task)))
			return;
	}
}

static bool can_sample(struct task_struct *task, const struct batch *batch)
{
	return !task_curr(task) && is_due(task, batch) && task->mm == current->mm;
}

static int rehearse(struct task_struct *task, void *arg)
{
	struct batch *batch = arg;

	if (can_sample(task, batch))
		perf_iterate_off_cpu(task, perf_user_data_take_chance, &batch->again);
	return 0;
}

static int count(struct task_struct *task, void *arg)
{
	struct batch *batch = arg;

	if (can_sample(task, batch))
		perf_off_cpu_count(task, max(local_clock(), batch->before));
	return 0;
}

static void sample_task(struct batch *batch, struct task_struct *task)
{
	struct mm_struct *mm = get_task_mm(task);

	if (!mm)
		return;

	kthread_use_mm(mm);

	/* The task will not return to user mode soon, so its second chance comes first. */
	batch->again = (struct perf_user_data_again){ .task = task };
	while (perf_user_data_next_round(&batch->again)) {
		task_call_func(task, rehearse, batch);
		perf_user_data_swevent_done();
	}

	task_call_func(task, count, batch);
	perf_user_data_swevent_done();

	kthread_unuse_mm(mm);
	mmput_async(mm);
}

static bool is_half_full(struct perf_event *event)
{
	struct perf_buffer *rb;

	guard(rcu)();
	rb = rcu_dereference(event->rb);
	return rb && rb->nr_pages && !rb->overwrite &&
	       local_read(&rb->head) - READ_ONCE(rb->user_page->data_tail) > perf_data_size(rb) / 2;
}

static long sample_tasks(void *arg)
{
	struct batch *batch = arg;

	for (unsigned int i = 0; i < batch->nr; i++) {
		if (is_half_full(batch->event))
			return -EAGAIN;

		sample_task(batch, batch->tasks[i]);
	}

	return 0;
}

/* Returns 1 if there may be more to do. */
static int sample_batch(struct batch *batch)
{
	guard(cpus_read_lock)();

	/* The events of that CPU are gone. The waits are counted where they end. */
	if (!cpu_online(batch->cpu))
		return 0;

	return work_on_cpu(batch->cpu, sample_tasks, batch) ?: 1;
}

int perf_off_cpu_sample_ongoing(struct perf_event *event, unsigned long flags)
{
	struct batch batch = { .event = event };
	int ret;

	if (!is_off_cpu_event(event) || (flags & ~PERF_SAMPLE_WAITS_CONTINUE))
		return -EINVAL;

	if (!flags)
		WRITE_ONCE(event->hw.asked_at, local_clock());
	batch.before = READ_ONCE(event->hw.asked_at);

	do {
		if (fatal_signal_pending(current))
			return -EINTR;

		find_tasks(&batch);
		ret = batch.nr ? sample_batch(&batch) : 0;
		while (batch.nr)
			put_task_struct(batch.tasks[--batch.nr]);
	} while (ret > 0);

	return ret;
}
