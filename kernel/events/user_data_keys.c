// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: sending the items of a key only once.
 *
 * A stack has the same names in sample after sample. So a sample has only a key for
 * each, and the name goes into a record of its own, much as a mapping does. Each ring
 * buffer has a table of the keys that it has had, so whoever reads one ring finds a
 * key's record before the first sample that needs it.
 *
 * The table may forget a key at any time, which only costs another record. It must
 * never have a key whose record is not in the ring. Only one CPU at a time writes to a
 * ring, and an NMI that interrupts an update can lose an entry but cannot make one up.
 */

#include <linux/minmax.h>
#include <linux/perf_event.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "internal.h"
#include "user_data_keys.h"

static size_t table_size(struct perf_buffer *rb)
{
	return clamp_t(size_t, perf_data_size(rb) / 8, SZ_4K, SZ_1M);
}

/* Call this before an event with bindings writes to @rb. The table is freed with @rb. */
void perf_user_data_alloc_keys(struct perf_buffer *rb)
{
	void *table;

	if (READ_ONCE(rb->user_data_keys))
		return;

	table = kvzalloc(table_size(rb), GFP_KERNEL_ACCOUNT);
	if (cmpxchg(&rb->user_data_keys, NULL, table))
		kvfree(table);
}

/*
 * Returns what all keys of @desc in the current address space start from. After a fork,
 * parent and child can put different things at one address, so the mm is part of it.
 */
u64 perf_user_data_first_key(const struct perf_user_data_desc *desc)
{
	static atomic64_t last_id;
	struct mm_struct *mm = current->mm;

	if (unlikely(!READ_ONCE(mm->perf_id)))
		cmpxchg(&mm->perf_id, 0, atomic64_inc_return(&last_id));

	return perf_user_data_mix(desc->salt, READ_ONCE(mm->perf_id));
}

/*
 * Fill in @s, which has its event, under rcu_read_lock(). Without a table, this counts a loss
 * and returns false.
 */
bool perf_user_data_begin_send(struct perf_user_data_sender *s,
			       const struct perf_user_data_desc *desc)
{
	struct perf_buffer *rb = READ_ONCE((s->event->parent ?: s->event)->rb);

	s->keys.buckets = rb ? READ_ONCE(rb->user_data_keys) : NULL;
	if (unlikely(!s->keys.buckets)) {
		perf_output_lost(s->event);
		return false;
	}

	s->keys.mask = table_size(rb) / sizeof(*s->keys.buckets) - 1;
	s->id = desc->id;
	s->tag = perf_user_data_mix(desc->salt, atomic64_read(desc->epoch));

	/* A ring that overwrites its records starts afresh in each quarter. */
	if (unlikely(rb->overwrite && rb->nr_pages))
		s->tag = perf_user_data_mix(s->tag, local_read(&rb->head) >>
						    ilog2(perf_data_size(rb) / 4));
	return true;
}

/**
 * perf_user_data_send - write a PERF_RECORD_USER_DATA
 * @s: has been begun
 * @key: as in the record
 * @node: as in the record
 * @status: as in the record. The key is remembered only if this is %PERF_USER_DATA_OK.
 * @items: the first item
 * @end: the end of the items, after which there is room for a u32
 *
 * Return: 0, or -ENOSPC if the record has been counted as lost.
 */
int perf_user_data_send(const struct perf_user_data_sender *s, u64 key, u8 node, u8 status,
			void *items, void *end)
{
	struct perf_user_data_record record = {
		.key = key, .id = s->id, .size = end - items, .status = status, .node = node,
	};
	u64 *bucket = s->keys.buckets[key & s->keys.mask];
	int err;

	*(u32 *)end = 0;
	err = perf_event_user_data_record(s->event, &record, items);
	if (err || status || !node)
		return err;

	for (int way = USER_DATA_KEY_WAYS - 1; way; way--)
		WRITE_ONCE(bucket[way], READ_ONCE(bucket[way - 1]));
	WRITE_ONCE(bucket[0], key ^ s->tag);
	return 0;
}
