/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_DECODE_READ_H
#define __USERDATA_DECODE_READ_H

#include "decode/decoder.h"
#include "decode/schema.h"

struct sieve;

/**
 * struct userdata_reader - reads one sample at a time
 * @decoders: those of all runtimes, by their numbers
 * @memory: what each of them keeps from sample to sample
 * @sieve: the buffers for sifting, once they are needed
 * @definitions: what it has learnt
 * @sample: the current sample
 * @fields: its fields; one that it lacks is not recorded
 * @bound: the head of its binding, or %NULL
 * @layout: the layout of that binding, or %NULL
 * @again: the second reading of the sample, or %NULL
 * @awaits: the sample has the key of a second reading that has not been learnt
 * @items: the items of the binding, or of @again
 * @first: @items.at as it is for the first element of each list
 * @known: a bit for each value whose state is in @states
 * @states: see @known
 * @entries: those of the decoder whose frames were walked last, or %NULL
 */
struct userdata_reader {
	const struct decoder * const		*decoders;
	void					*memory[MAX_DECODERS];
	struct sieve				*sieve;
	struct definitions			definitions;
	struct userdata_sample			sample;
	struct bytes				fields[PERF_USER_DATA_MAX_FIELDS];
	const struct perf_user_data_bound	*bound;
	const struct layout			*layout;
	const struct definition			*again;
	bool					awaits;
	struct items				items;
	u16					first[256];
	u64					known;
	u8					states[USERDATA_MAX_VALUES];
	const struct entry			*entries;
};

struct userdata_reader *reader__new(const struct decoder * const decoders[MAX_DECODERS]);

/* In all of these, @location is placed: it is in the attr, or in the sample's layout. */

/* Returns the decoder of @location, or NULL if it has none that this version knows. */
const struct decoder *reader__decoder(const struct userdata_reader *reader,
				      const struct location *location);
/* Call this first, to have in @reader->items the reading that @location is to come from. */
void reader__choose(struct userdata_reader *reader, const struct location *location);
/* Call this after a decoder has run, to go back to the first element of each list. */
void reader__rewind(struct userdata_reader *reader);

/* Returns and keeps @index, a field or a node of @location, after bytes__limit(). */
struct bytes reader__text(const struct userdata_reader *reader, const struct location *location,
			  u8 index, size_t limit);
/* Returns why the guards of @location fail, or %USERDATA_OK. */
enum userdata_state reader__check(const struct userdata_reader *reader,
				  const struct location *location);
/* Read the bits or the bytes of a value whose guards hold. */
enum userdata_state reader__read(struct userdata_reader *reader, const struct location *location,
				 struct decoded *out);

#endif /* __USERDATA_DECODE_READ_H */
