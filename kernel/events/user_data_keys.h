/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_KEYS_H
#define _KERNEL_EVENTS_USER_DATA_KEYS_H

#include <linux/hash.h>
#include <linux/perf_event.h>

#include "user_data_desc.h"

#define USER_DATA_KEY_WAYS	8

struct perf_buffer;

/**
 * struct perf_user_data_keys - the keys that a ring buffer has had
 * @mask: one less than the number of buckets
 * @buckets: each has its newest entry first
 */
struct perf_user_data_keys {
	unsigned long	mask;
	u64		(*buckets)[USER_DATA_KEY_WAYS];
};

/**
 * struct perf_user_data_sender - how one sample sends what its keys stand for
 * @event: the event of the sample
 * @id: the id of the binding
 * @keys: the table of the event's ring buffer
 * @tag: An entry of the table is a key XOR this. A new tag thus empties the table.
 */
struct perf_user_data_sender {
	struct perf_event		*event;
	u32				id;
	struct perf_user_data_keys	keys;
	u64				tag;
};

static __always_inline u64 perf_user_data_mix(u64 key, u64 word)
{
	key = (key ^ word) * GOLDEN_RATIO_64;
	return key ^ (key >> 32);
}

static __always_inline bool perf_user_data_was_sent(const struct perf_user_data_sender *s, u64 key)
{
	const u64 *bucket = s->keys.buckets[key & s->keys.mask];

	for (int way = 0; way < USER_DATA_KEY_WAYS; way++) {
		if (likely(READ_ONCE(bucket[way]) == (key ^ s->tag)))
			return true;
	}

	return false;
}

void perf_user_data_alloc_keys(struct perf_buffer *rb);
u64 perf_user_data_first_key(const struct perf_user_data_desc *desc);
bool perf_user_data_begin_send(struct perf_user_data_sender *s,
			       const struct perf_user_data_desc *desc);
int perf_user_data_send(const struct perf_user_data_sender *s, u64 key, u8 node, u8 status,
			void *items, void *end);

#endif /* _KERNEL_EVENTS_USER_DATA_KEYS_H */
