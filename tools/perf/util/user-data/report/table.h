/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_TABLE_H
#define __PERF_USER_DATA_REPORT_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#include "util/strbuf.h"

/**
 * struct user_data_table - distinct runs of bytes, numbered from 0 in order of arrival
 * @extra: how many bytes the caller keeps with each; they are 0 at first
 * @nr: how many there are
 * @failed: memory has run out. From then on, each seems to be number 0.
 * @keys: their bytes
 * @ends: where each ends in those
 * @extras: the caller's
 * @slots: a hash and a number, or 0
 * @nr_slots: a power of two
 *
 * Unlike a hashmap, it allocates nothing for each, so that millions take little room.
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
u32 user_data_table__add(struct user_data_table *table, const void *key, size_t len);
void user_data_table__exit(struct user_data_table *table);

/* Both hold until the next is added. */
const void *user_data_table__key(const struct user_data_table *table, u32 id, size_t *len);

static inline void *user_data_table__extra(const struct user_data_table *table, u32 id)
{
	return table->extras.buf + id * table->extra;
}

#endif /* __PERF_USER_DATA_REPORT_TABLE_H */
