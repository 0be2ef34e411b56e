// SPDX-License-Identifier: GPL-2.0
/* A hash table that gives a number to each distinct string, stack or other run of bytes. */
#include <stdlib.h>
#include <string.h>
#include <linux/hash.h>

#include "user-data/report/table.h"

const void *user_data_table__key(const struct user_data_table *table, u32 id, size_t *len)
{
	const size_t *ends = (const size_t *)table->ends.buf;
	size_t start = id ? ends[id - 1] : 0;

	*len = ends[id] - start;
	return table->keys.buf + start;
}

static bool grow(struct user_data_table *table)
{
	size_t nr_slots = 2 * table->nr_slots ?: 256;
	u64 *slots = calloc(nr_slots, sizeof(*slots));

	if (!slots)
		return false;

	for (size_t i = 0; i < table->nr_slots; i++) {
		size_t pos = table->slots[i] >> 32;

		while (table->slots[i] && slots[pos & (nr_slots - 1)])
			pos++;
		slots[pos & (nr_slots - 1)] |= table->slots[i];
	}

	free(table->slots);
	table->slots = slots;
	table->nr_slots = nr_slots;
	return true;
}

static bool append(struct user_data_table *table, const void *key, size_t len)
{
	size_t end = table->keys.len + len;

	if (strbuf_add(&table->keys, key, len) || strbuf_add(&table->ends, &end, sizeof(end)) ||
	    strbuf_grow(&table->extras, table->extra))
		return false;

	memset(table->extras.buf + table->extras.len, 0, table->extra);
	table->extras.len += table->extra;
	return true;
}

u32 user_data__hash(const u8 *key, size_t len)
{
	u64 hash = len;

	for (size_t i = 0; i < len; i += sizeof(u64)) {
		u64 word = 0;

		if (len - i >= sizeof(word))
			memcpy(&word, key + i, sizeof(word));
		else
			memcpy(&word, key + i, len - i);
		hash = (hash ^ word) * GOLDEN_RATIO_64;
		hash ^= hash >> 32;
	}
	return hash_64(hash, 32);
}

u32 user_data_table__add(struct user_data_table *table, const void *key, size_t len)
{
	u64 hash = user_data__hash(key, len), *slot;

	table->failed |= table->nr >= table->nr_slots / 4 * 3 && !grow(table);
	if (table->failed)
		return 0;

	for (size_t pos = hash; *(slot = &table->slots[pos & (table->nr_slots - 1)]); pos++) {
		const void *other;
		size_t other_len;

		if (*slot >> 32 != hash)
			continue;

		other = user_data_table__key(table, (u32)*slot - 1, &other_len);
		if (other_len == len && !memcmp(other, key, len))
			return (u32)*slot - 1;
	}

	table->failed = !append(table, key, len);
	if (table->failed)
		return 0;

	*slot = hash << 32 | ++table->nr;
	return table->nr - 1;
}

void user_data_table__exit(struct user_data_table *table)
{
	strbuf_release(&table->keys);
	strbuf_release(&table->ends);
	strbuf_release(&table->extras);
	free(table->slots);
	*table = (struct user_data_table) { .extra = table->extra };
}
