/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_CHAIN_H
#define __USERDATA_RESOLVE_CHAIN_H

#include "decode/location.h"
#include "resolve/program.h"

#define MAX_LOADS		32

/* A path has a base, and an offset to add to the base and then to each pointer that is loaded. */
struct path {
	u8		base;
	u8		reg;
	/* This may outgrow @offsets, which is checked once, when the nodes are made. */
	unsigned int	nr_loads;
	u64		offsets[MAX_LOADS + 1];
};

/* A check is a guard whose node is yet to be made. It reads @size bytes where @path leads. */
struct check {
	struct path		path;
	u8			size;
	struct guard		guard;
	/* If @has_minus, this path is for the guard's minus_node. */
	bool			has_minus;
	struct path		minus;
};

/* A chain is the path to some memory, and what must hold for that to be the right memory. */
struct chain {
	struct path		path;
	unsigned int		nr_checks;
	struct check		checks[MAX_GUARDS];
};

/* These are [N] when neither the user nor the object gives it, and the most for an array's text. */
#define DEFAULT_SIZE			64
#define ARRAY_TEXT_SIZE			1024

/**
 * struct place - some memory, and how to show it
 * @chain: leads to it
 * @type: what it holds
 * @size: how many bytes it has, or 0 if that is not known
 * @is_whole: it is a whole array, so a text that fills it is not cut
 * @bit_offset: as in &struct location
 * @bit_size: as in &struct location
 * @form: as in &struct location; with %FORM_SHORT, @chain leads to the string object
 * @choices: as in &struct location
 * @names: as in &struct location; place__describe() takes them over
 * @length_size: the size of the integer that says how long a text is. If it is 0, a
 *	slice has its length in the word after its pointer.
 * @length: leads to that integer
 */
struct place {
	struct chain		chain;
	enum userdata_type	type;
	u64			size;
	bool			is_whole;
	u8			bit_offset;
	u8			bit_size;
	enum form		form;
	u64			choices[2];
	struct userdata_enum	names;
	u8			length_size;
	struct path		length;
};

static inline void path__add(struct path *path, u64 offset)
{
	if (path->nr_loads <= MAX_LOADS)
		path->offsets[path->nr_loads] += offset;
}

/* Follow the pointer that @path leads to, and add @offset. */
static inline void path__load(struct path *path, u64 offset)
{
	path->nr_loads++;
	path__add(path, offset);
}

static inline void chain__add(struct chain *chain, u64 offset)
{
	path__add(&chain->path, offset);
}

static inline void chain__load(struct chain *chain, u64 offset)
{
	path__load(&chain->path, offset);
}

/* Start @chain afresh so that it leads to @symbol, for the thread that is sampled. */
int chain__to_symbol(struct chain *chain, struct program *program, const struct elf_symbol *symbol);

#endif /* __USERDATA_RESOLVE_CHAIN_H */
