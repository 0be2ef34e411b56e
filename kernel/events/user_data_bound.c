// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: what a sample has for PERF_USER_DATA_BASE_BOUND.
 *
 * A record's size must be known before it is written, and this part holds only
 * what could be copied. So it is read into a buffer of the CPU first.
 *
 * The buffer is a stack, and not a slot for each of task, softirq, hardirq and
 * NMI: a kprobe, a breakpoint or a tracepoint can take a sample within another
 * at the same level, for an event of somebody else.
 */

#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/vmalloc.h>

#include "user_data.h"

#define LARGEST		(sizeof(struct perf_user_data_bound) + PERF_USER_DATA_MAX_ITEMS_SIZE)
/* Two of the largest samples, or many ordinary ones. */
#define BUFFER_SIZE	PAGE_ALIGN(2 * LARGEST)

static DEFINE_PER_CPU(void *, buffer);
static DEFINE_PER_CPU(unsigned int, buffer_used);

static DEFINE_MUTEX(buffers_mutex);
static unsigned int buffers_users;

static void free_buffers(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		vfree(per_cpu(buffer, cpu));
		per_cpu(buffer, cpu) = NULL;
	}
}

int perf_user_data_get_buffers(void)
{
	int cpu;

	guard(mutex)(&buffers_mutex);
	if (buffers_users++)
		return 0;

	for_each_possible_cpu(cpu) {
		per_cpu(buffer, cpu) = vmalloc_node(BUFFER_SIZE, cpu_to_node(cpu));
		if (!per_cpu(buffer, cpu)) {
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

static void *take(struct perf_user_data_sample *sample, unsigned int size)
{
	unsigned int end;

	preempt_disable();
	end = this_cpu_add_return(buffer_used, size);
	if (unlikely(end > BUFFER_SIZE)) {
		this_cpu_sub(buffer_used, size);
		preempt_enable();
		return NULL;
	}

	barrier();
	sample->taken = size;
	sample->data = this_cpu_read(buffer) + end - size;
	return sample->data;
}

/**
 * perf_user_data_get_bound - read what is bound to the current task
 * @sample: gets the bytes that end the record
 * @event: has a set of bindings
 * @data: has the user registers; its size grows by that of @sample
 *
 * Context: any, under rcu_read_lock(). On success, preemption is disabled until
 * perf_user_data_put_bound().
 *
 * Return: 0, or -ENOBUFS if the samples that this one interrupts have left no room.
 */
int perf_user_data_get_bound(struct perf_user_data_sample *sample, struct perf_event *event,
			     struct perf_sample_data *data)
{
	struct perf_user_data_bound head = { .status = PERF_USER_DATA_NO_USER }, *bound;
	const struct perf_user_data_desc *desc = NULL;
	enum perf_user_data_access access;

	if (perf_user_data_has_context(event)) {
		head.status = PERF_USER_DATA_OK;
		desc = perf_user_data_find(event, &access);
	}

	if (desc) {
		head.id = desc->id;
		if (!perf_user_data_may_read(access)) {
			head.status = PERF_USER_DATA_DENIED;
			desc = NULL;
		}
	}

	bound = take(sample, sizeof(head) + (desc ? ALIGN(desc->size, sizeof(u64)) : 0));
	if (!bound)
		return -ENOBUFS;

	if (desc) {
		void *items = bound + 1;

		head.size = perf_user_data_read_tree(desc, data, arch_perf_user_data_addr32(),
						     items);
		if (head.size % sizeof(u64))
			*(u32 *)(items + head.size) = 0;
	}

	*bound = head;
	sample->size = sizeof(head) + ALIGN(head.size, sizeof(u64));
	data->dyn_size += sample->size;
	return 0;
}

void perf_user_data_put_bound(struct perf_user_data_sample *sample, struct perf_sample_data *data)
{
	/* A software event that overflows twice uses @data again. */
	data->dyn_size -= sample->size;

	barrier();
	this_cpu_sub(buffer_used, sample->taken);
	preempt_enable();
}
