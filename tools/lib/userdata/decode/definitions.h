/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_DECODE_DEFINITIONS_H
#define __USERDATA_DECODE_DEFINITIONS_H

#include "decode/util.h"

/**
 * struct definition - what a key stands for, from a PERF_RECORD_USER_DATA
 * @key: the key
 * @id: the id of the binding
 * @status: as in the record
 * @size: the bytes at @items
 * @items: the items of the record, or %NULL once they have been dropped
 * @made: what the reader has made of the items, or %NULL
 * @newer: among second readings, the one that was learnt next
 */
struct definition {
	u64			key;
	u32			id;
	u8			status;
	u16			size;
	u8			*items;
	void			*made;
	struct definition	*newer;
};

/**
 * struct definitions - all that a reader has learnt; it starts as zeros
 * @slots: a hash table, which is at most half full
 * @mask: one less than the number of its slots
 * @nr: its entries
 * @changes: how many records have added something
 * @oldest: the first of the second readings that still have their items
 * @newest: the last of those
 * @readings_size: the bytes of their items
 */
struct definitions {
	struct definition	**slots;
	size_t			mask, nr;
	u64			changes;
	struct definition	*oldest, *newest;
	size_t			readings_size;
};

/* The items of @record follow it. Returns 0 or -ENOMEM. */
int definitions__add(struct definitions *all, const struct perf_user_data_record *record);
void definitions__exit(struct definitions *all, void (*free_made)(void *made));

static inline struct definition **definitions__slot(const struct definitions *all, u64 key)
{
	/* The keys of a table's pieces are consecutive numbers. */
	size_t at = (key * 0x9e3779b97f4a7c15ULL) >> 32;

	while (all->slots[at & all->mask] && all->slots[at & all->mask]->key != key)
		at++;
	return &all->slots[at & all->mask];
}

static inline struct definition *definitions__find(const struct definitions *all, u64 key)
{
	struct definition *found = all->slots ? *definitions__slot(all, key) : NULL;

	return found && found->items ? found : NULL;
}

#endif /* __USERDATA_DECODE_DEFINITIONS_H */
