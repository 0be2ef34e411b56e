/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_TABLE_H
#define __PERF_USER_DATA_REPORT_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#include "util/strbuf.h"

/**
 * struct user_data_table - distinct keys of any bytes, numbered from 0 in order of arrival
 * @extra: how many bytes the caller keeps with each key. They are 0 at first.
 * @nr: the number of keys
 * @failed: memory has run out. From then on, every key seems to be number 0.
 * @keys: the bytes of the keys, one after the other
 * @ends: the offset in @keys at which each key ends
 * @extras: the caller's bytes for each key
 * @slots: each has a key's hash in its high half and the key's number plus 1, or is 0
 * @nr_slots: entries in @slots, which is a power of two
 *
 * Unlike a hashmap, it allocates nothing for each key, so millions of keys take little room.
 */
struct user_data_table {
	size_t		extra;
	u32		nr;
	bool		failed;
	struct strbuf	keys, ends, extras;
	u64		*slots;
	size_t		nr_slots;
};

u32 user_data__hash(const u8 *key, size_t len);
/* Returns the number of @key, which is added if it is new. */
u32 user_data_table__add(struct user_data_table *table, const void *key, size_t len);
void user_data_table__exit(struct user_data_table *table);

/* What these two functions return is valid only until the next key is added. */
const void *user_data_table__key(const struct user_data_table *table, u32 id, size_t *len);

static inline void *user_data_table__extra(const struct user_data_table *table, u32 id)
{
	return table->extras.buf + id * table->extra;
}

#endif /* __PERF_USER_DATA_REPORT_TABLE_H */
