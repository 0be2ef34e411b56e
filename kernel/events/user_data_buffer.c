// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: the buffer that holds a sample's items until they are written.
 *
 * The size of a record must be known before the record is written, and items take
 * only as much space as could be copied. So a sample first reads its items into a
 * buffer of the CPU.
 *
 * The buffer is used as a stack. One slot for each of task, softirq, hardirq and NMI
 * would not do, because a kprobe, a breakpoint or a tracepoint can take a sample
 * within another sample at the same level, for somebody else's event.
 */

#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>
#include <linux/vmalloc.h>

#include "user_data_again.h"
#include "user_data_arch.h"
#include "user_data_budget.h"
#include "user_data_buffer.h"
#include "user_data_tree.h"

/*
 * This holds two of the largest samples, each with the block of a ONCE, or many ordinary ones.
 * An interrupt can take a sample during any second chance.
 */
#define BUFFER_SIZE	PAGE_ALIGN(2 * USER_DATA_WALK_SIZE(2 * PERF_USER_DATA_MAX_ITEMS_SIZE))

struct perf_user_data_buffer {
	void	*start;
	/* A sample that interrupts an update of this leaves it as it found it. */
	void	*free;
};

static DEFINE_PER_CPU(struct perf_user_data_buffer, buffers);

static DEFINE_MUTEX(buffers_mutex);
static unsigned int buffers_users;

static void free_buffers(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		vfree(per_cpu(buffers.start, cpu));
		per_cpu(buffers.start, cpu) = NULL;
	}
}

int perf_user_data_get_buffers(void)
{
	int cpu;

	guard(mutex)(&buffers_mutex);
	if (buffers_users++)
		return 0;

	for_each_possible_cpu(cpu) {
		struct perf_user_data_buffer *buffer = per_cpu_ptr(&buffers, cpu);

		buffer->start = vmalloc_node(BUFFER_SIZE, cpu_to_node(cpu));
		buffer->free = buffer->start;
		if (!buffer->start) {
			free_buffers();
			buffers_users = 0;
			return -ENOMEM;
		}
	}

	return 0;
}

/* No sample of the caller's may be under way. */
void perf_user_data_put_buffers(void)
{
	guard(mutex)(&buffers_mutex);
	if (!--buffers_users)
		free_buffers();
}

/* Returns room to read @desc in, with preemption disabled until put_walk(); or NULL. */
static __always_inline struct perf_user_data_walk *get_walk(const struct perf_user_data_desc *desc,
							    struct perf_event *event,
							    struct task_struct *task)
{
	struct perf_user_data_buffer *buffer = get_cpu_ptr(&buffers);
	struct perf_user_data_walk *w = READ_ONCE(buffer->free);
	void *end = (void *)w + USER_DATA_WALK_SIZE(desc->size);

	if (unlikely(end > buffer->start + BUFFER_SIZE)) {
		put_cpu_ptr(&buffers);
		return NULL;
	}

	WRITE_ONCE(buffer->free, end);
	barrier();
	w->sender.event = event;
	w->task = task;
	return w;
}

static __always_inline void put_walk(struct perf_user_data_walk *w)
{
	barrier();
	WRITE_ONCE(this_cpu_ptr(&buffers)->free, w);
	put_cpu_ptr(&buffers);
}

/**
 * perf_user_data_get_items - read what is bound to a task
 * @sample: gets the items that end the record and their size, or else a status
 * @event: takes the sample
 * @desc: the description that is bound to the task
 * @data: has the user registers if @desc needs them; its size grows by that of the items
 * @task: the task of the sample, whose mm is the current one
 *
 * Context: any, under rcu_read_lock(). On success, preemption is disabled until
 * perf_user_data_put_items().
 *
 * Return: 0; -ENOBUFS if the samples that this one interrupts have left no room; or
 * -ENOSPC if the sample would refer to a record that has been counted as lost.
 */
int perf_user_data_get_items(struct perf_user_data_sample *sample, struct perf_event *event,
			     const struct perf_user_data_desc *desc, struct perf_sample_data *data,
			     struct task_struct *task)
{
	struct perf_user_data_walk *w = get_walk(desc, event, task);
	int size;

	if (unlikely(!w))
		return -ENOBUFS;

	if (desc->keys)
		perf_user_data_begin_slow_sample();

	size = perf_user_data_read_tree(desc, data, arch_perf_user_data_addr32(task), w);
	if (unlikely(size == -ENOSPC)) {
		put_walk(w);
		return size;
	}

	if (unlikely(size < 0)) {
		sample->head.status = PERF_USER_DATA_SKIPPED;
		size = 0;
	} else if (desc->second_chance && perf_user_data_has_missed(&w->missed) &&
		   task == current &&
		   size + USER_DATA_KEY_ITEM <= PERF_USER_DATA_MAX_ITEMS_SIZE) {
		size = perf_user_data_ask_again(desc, w->items + size) - (void *)w->items;
	}

	sample->items = w->items;
	sample->head.size = size;
	sample->size = ALIGN(size, sizeof(u64));
	data->dyn_size += sample->size;
	return 0;
}

void perf_user_data_put_items(struct perf_user_data_sample *sample, struct perf_sample_data *data)
{
	/* A software event that overflows twice uses @data again. */
	data->dyn_size -= sample->size;
	put_walk(sample->items - offsetof(struct perf_user_data_walk, items));
}

/* Do the reading of a round of @again with @event, whose description for the task is @desc. */
void perf_user_data_read_again(struct perf_user_data_again *again, struct perf_event *event,
			       const struct perf_user_data_desc *desc)
{
	struct perf_user_data_walk *w = get_walk(desc, event, again->task);
	struct perf_sample_data data;
	int size;

	if (!w)
		return;

	data.regs_user.regs = task_pt_regs(again->task);
	size = perf_user_data_read_tree(desc, &data, arch_perf_user_data_addr32(again->task), w);
	/* Even after a failure: any number of events could try next, with preemption disabled. */
	again->read = true;
	if (size >= 0)
		perf_user_data_end_round(again, w, size);
	put_walk(w);
}
