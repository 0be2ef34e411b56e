// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_COUNT_SW_OFF_CPU: counting and sampling the time that tasks spend off the CPU.
 *
 * A task that leaves the CPU only notes the time. Its wait is sampled when the task
 * comes back, because only then is it known whether the wait was worth a sample. The
 * task has not run in between, so its registers and its stacks are as it left them.
 *
 * A wait that lasts at least an event's period always gets a sample. Shorter waits are
 * laid end to end, and one random nanosecond of each period of that line is sampled. So
 * the number of samples follows the time waited and not the number of switches, each
 * nanosecond has the same chance, and a task's total is off by less than one period.
 *
 * All state is in the task. An event could not keep it: a task's events are traded for
 * those of its relatives, and a wait can begin on one CPU and end on another.
 */

#include <linux/cgroup.h>
#include <linux/math64.h>
#include <linux/sched/clock.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/unistd.h>
#include <linux/wait.h>

#include <asm/syscall.h>

#include "off_cpu.h"
#include "user_data_arch.h"
#include "user_data_keys.h"

DEFINE_STATIC_KEY_FALSE(perf_off_cpu_enabled);

static DEFINE_MUTEX(users_mutex);
static unsigned int users;

/**
 * struct wait - a wait, or a part of one, that is being counted
 * @task: the task that has waited
 * @end: when the wait has ended
 * @short_length: its length, if an event has found it short
 */
struct wait {
	struct task_struct	*task;
	u64			end, short_length;
};

static __always_inline void begin_wait(struct task_struct *task, int cpu, bool preempted)
{
	struct perf_off_cpu *state = &task->perf_off_cpu;

	WRITE_ONCE(state->since, local_clock());
	WRITE_ONCE(state->cpu, cpu);
	state->preempted = preempted;
}

/* Called by the scheduler, with interrupts disabled, as the current task leaves the CPU. */
void perf_off_cpu_begin(void)
{
	begin_wait(current, smp_processor_id(), task_is_runnable(current));
}

/* The same as the task comes back, once its events have been scheduled in. */
void perf_off_cpu_end(void)
{
	perf_off_cpu_count(current, local_clock());
	WRITE_ONCE(current->perf_off_cpu.since, 0);
}

/* A new task waits for its first turn. */
void perf_off_cpu_fork(struct task_struct *child)
{
	begin_wait(child, raw_smp_processor_id(), true);
}

static int catch_up(struct task_struct *task, void *unused)
{
	if (task_curr(task))
		WRITE_ONCE(task->perf_off_cpu.since, 0);
	else
		begin_wait(task, task_cpu(task), task_is_runnable(task));
	return 0;
}

/* Have the scheduler keep track of waits, including those that have begun already. */
void perf_off_cpu_get(void)
{
	struct task_struct *process, *task;

	guard(mutex)(&users_mutex);
	if (users++)
		return;

	static_branch_enable(&perf_off_cpu_enabled);

	guard(rcu)();
	for_each_process_thread(process, task)
		task_call_func(task, catch_up, NULL);
}

void perf_off_cpu_put(void)
{
	guard(mutex)(&users_mutex);
	if (!--users)
		static_branch_disable(&perf_off_cpu_enabled);
}

/* A wait's sample does not come from an overflow, so nothing that acts on one can work. */
int perf_off_cpu_init(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->freq || attr->sigtrap || attr->aux_action || attr->aux_sample_size ||
	    event->group_leader != event || !is_default_overflow_handler(event))
		return -EINVAL;

	event->hw.enabled_at = local_clock();
	return 0;
}

/* Given that @event is on the right CPU and not of another task, does it count @task's waits? */
bool perf_off_cpu_covers(struct perf_event *event, struct task_struct *task)
{
	if (!is_off_cpu_event(event) || READ_ONCE(event->state) < PERF_EVENT_STATE_INACTIVE)
		return false;

#ifdef CONFIG_CGROUP_PERF
	if (event->cgrp)
		return cgroup_is_descendant(perf_cgroup_from_task(task, NULL)->css.cgroup,
					    event->cgrp->css.cgroup);
#endif
	return true;
}

/* How many sampled nanoseconds are among the first @time of a task's short waits? */
static __always_inline u64 nr_sampled(struct task_struct *task, u64 time, u64 period)
{
	u64 rest, nr = div64_u64_rem(time, period, &rest);
	u32 random = perf_user_data_mix(perf_user_data_mix(0, task->start_time), nr) >> 32;

	return nr + (rest > mul_u64_u32_shr(period, random, 32));
}

/* Returns the address of the futex that a 64-bit @task is blocked on, or 0. */
static u64 futex_of(struct task_struct *task)
{
	struct pt_regs *regs = task_pt_regs(task);
	unsigned long args[6];

	if (task->perf_off_cpu.preempted || arch_perf_user_data_addr32(task) ||
	    syscall_get_nr(task, regs) != __NR_futex)
		return 0;

	syscall_get_arguments(task, regs, args);
	return args[0];
}

static noinline void sample_wait(struct perf_event *event, struct task_struct *task, u64 period,
				 u64 length)
{
	const struct perf_event_attr *attr = &event->attr;
	/* In an exec, the old program's registers can meet the new program's memory. */
	bool has_user = !task->in_execve && !(task->flags & PF_EXITING);
	struct pt_regs *regs = task_pt_regs(task), copy;
	struct perf_sample_data data;

	/* User data is read at once only for the task's very own registers. */
	if (unlikely(!has_user)) {
		copy = *regs;
		regs = &copy;
	}

	perf_sample_data_init(&data, futex_of(task), period);
	data.waiter = task;
	data.weight.full = length;
	/* The time is that of the wait's end, and not of the reading that follows. */
	data.time = event->clock();
	data.sample_flags |= PERF_SAMPLE_WEIGHT | PERF_SAMPLE_TIME;

	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN) {
		bool kernel = !attr->exclude_kernel && !attr->exclude_callchain_kernel;

		data.callchain = perf_callchain_of_wait(task, kernel,
							has_user && !attr->exclude_callchain_user,
							attr->sample_max_stack);
		data.dyn_size += struct_size(data.callchain, ip, data.callchain->nr);
		data.sample_flags |= PERF_SAMPLE_CALLCHAIN;
	}

	if (perf_event_output(event, &data, regs))
		atomic64_add(period, &(event->parent ?: event)->lost_samples);
}

static void count_wait(struct perf_event *event, void *arg)
{
	struct wait *wait = arg;
	struct task_struct *task = wait->task;
	const struct perf_off_cpu *state = &task->perf_off_cpu;
	u64 enabled_at = READ_ONCE((event->parent ?: event)->hw.enabled_at);
	s64 length = wait->end - max(state->since, enabled_at);
	u64 period = event->hw.sample_period, nr;

	if (length <= 0)
		return;

	local64_add(length, &event->count);
	if (!period)
		return;

	if (length >= period)
		return sample_wait(event, task, length, length);

	wait->short_length = max_t(u64, wait->short_length, length);
	nr = nr_sampled(task, state->short_total + length, period) -
	     nr_sampled(task, state->short_total, period);
	if (nr)
		sample_wait(event, task, nr * period, length);
}

/**
 * perf_off_cpu_count - give all events of a task what it has waited so far
 * @task: the current task, or one that is held off its CPU by task_call_func()
 * @now: the time up to which the wait is counted
 *
 * Context: interrupts are disabled, and the mm of @task is the current one.
 */
void perf_off_cpu_count(struct task_struct *task, u64 now)
{
	struct perf_off_cpu *state = &task->perf_off_cpu;
	struct wait wait = { .task = task, .end = now };

	/* The clocks of two CPUs need not agree exactly. */
	if (unlikely(!state->since || now <= state->since))
		return;

	if (is_user_task(task) && user_mode(task_pt_regs(task)))
		perf_iterate_off_cpu(task, count_wait, &wait);

	state->total += now - state->since;
	state->short_total += wait.short_length;
	WRITE_ONCE(state->since, now);
}

/* For PERF_SW_CLOCK_RUN_TIME: a clock that stands still while the current task waits. */
void perf_off_cpu_save_run_time(struct perf_sample_data *data)
{
	if (!static_branch_unlikely(&perf_off_cpu_enabled))
		return;

	data->weight.full = local_clock() - current->perf_off_cpu.total;
	data->sample_flags |= PERF_SAMPLE_WEIGHT;
}
