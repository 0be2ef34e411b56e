// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Remembering what keys stand for. A key means the same in every ring and at every time, so
 * the records can be learnt in any order, and one table serves all events.
 */
#include "decode/definitions.h"

#define FIRST_SLOTS	1024
/* A second reading is for samples that are read at about the same time, so it need not last. */
#define READINGS_SIZE	(128 << 20)

static int grow(struct definitions *all)
{
	struct definitions old = *all;

	all->mask = old.slots ? 2 * old.mask + 1 : FIRST_SLOTS - 1;
	all->slots = calloc(all->mask + 1, sizeof(*all->slots));
	if (!all->slots) {
		*all = old;
		return -ENOMEM;
	}

	for (size_t i = 0; old.slots && i <= old.mask; i++) {
		if (old.slots[i])
			*definitions__slot(all, old.slots[i]->key) = old.slots[i];
	}
	free(old.slots);
	return 0;
}

static void add_reading(struct definitions *all, struct definition *reading)
{
	*(all->newest ? &all->newest->newer : &all->oldest) = reading;
	all->newest = reading;

	for (all->readings_size += reading->size; all->readings_size > READINGS_SIZE;
	     all->oldest = all->oldest->newer) {
		all->readings_size -= all->oldest->size;
		zfree(&all->oldest->items);
	}
}

int definitions__add(struct definitions *all, const struct perf_user_data_record *record)
{
	struct definition **slot, *to;
	u8 *items;

	if (2 * all->nr >= all->mask && grow(all))
		return -ENOMEM;

	/* A block gives no items for an object that it finds half built, or freed. */
	slot = definitions__slot(all, record->key);
	to = *slot;
	if (to && (!record->node || to->newer || to == all->newest || (!to->status && to->size)))
		return 0;

	items = malloc(record->size + 1);
	to = items ? to ?: zalloc(sizeof(*to)) : NULL;
	if (!to) {
		free(items);
		return -ENOMEM;
	}

	free(to->items);
	to->key = record->key;
	to->id = record->id;
	to->status = record->status;
	to->size = record->size;
	to->items = memcpy(items, record + 1, record->size);

	all->nr += !*slot;
	all->changes++;
	*slot = to;
	if (!record->node)
		add_reading(all, to);
	return 0;
}

void definitions__exit(struct definitions *all, void (*free_made)(void *made))
{
	for (size_t i = 0; all->slots && i <= all->mask; i++) {
		if (!all->slots[i])
			continue;

		free_made(all->slots[i]->made);
		free(all->slots[i]->items);
		free(all->slots[i]);
	}
	free(all->slots);
}
