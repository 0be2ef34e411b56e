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
#include <linux/vmalloc.h>

#include "user_data_arch.h"
#include "user_data_buffer.h"
#include "user_data_tree.h"

/* The reader writes a u32 after the items. */
#define ROOM_FOR(size)	((size) + sizeof(u32))
/* This holds two of the largest samples, or many ordinary samples. */
#define BUFFER_SIZE	PAGE_ALIGN(2 * ROOM_FOR(PERF_USER_DATA_MAX_ITEMS_SIZE))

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

/**
 * perf_user_data_get_items - read what is bound to the current task
 * @sample: gets the items that end the record and their size, or else a status
 * @desc: the description that is bound to the task
 * @data: has the user registers if @desc needs them; its size grows by that of the items
 *
 * Context: any, under rcu_read_lock(). On success, preemption is disabled until
 * perf_user_data_put_items().
 *
 * Return: 0, or -ENOBUFS if the samples that this one interrupts have left no room.
 */
int perf_user_data_get_items(struct perf_user_data_sample *sample,
			     const struct perf_user_data_desc *desc, struct perf_sample_data *data)
{
	struct perf_user_data_buffer *buffer = get_cpu_ptr(&buffers);
	void *items = READ_ONCE(buffer->free), *end = items + ROOM_FOR(desc->size);
	int size;

	if (unlikely(end > buffer->start + BUFFER_SIZE)) {
		put_cpu_ptr(&buffers);
		return -ENOBUFS;
	}

	WRITE_ONCE(buffer->free, end);
	barrier();
	sample->items = items;

	size = perf_user_data_read_tree(desc, data, arch_perf_user_data_addr32(), items);
	if (unlikely(size < 0)) {
		sample->head.status = PERF_USER_DATA_SKIPPED;
		size = 0;
	}

	sample->head.size = size;
	sample->size = ALIGN(size, sizeof(u64));
	data->dyn_size += sample->size;
	return 0;
}

void perf_user_data_put_items(struct perf_user_data_sample *sample, struct perf_sample_data *data)
{
	/* A software event that overflows twice uses @data again. */
	data->dyn_size -= sample->size;

	barrier();
	WRITE_ONCE(this_cpu_ptr(&buffers)->free, sample->items);
	put_cpu_ptr(&buffers);
}
