/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PROGRAM_CHAIN_H
#define __PERF_USER_DATA_PROGRAM_CHAIN_H

#include <linux/perf_event.h>
#include <linux/types.h>

#include "user-data/format/desc.h"

struct user_data_symbol;
struct user_data_target;

#define USER_DATA_MAX_LOADS	32

/* A base, and what is added to it and then to each pointer. */
struct user_data_path {
	u8		base;
	u8		reg;
	/* May outgrow @offsets. That is checked once, at the end. */
	unsigned int	nr_loads;
	u64		offsets[USER_DATA_MAX_LOADS + 1];
};

/* A guard whose node is yet to be made, to read @size bytes where @path leads. */
struct user_data_check {
	struct user_data_path	path;
	u8			size;
	struct user_data_guard	guard;
	/* The same for the guard's minus_node. */
	bool			has_minus;
	struct user_data_path	minus;
};

/* The way to some memory, and what must hold in a sample for it to be the right memory. */
struct user_data_chain {
	struct user_data_path	path;
	unsigned int		nr_checks;
	struct user_data_check	checks[USER_DATA_MAX_GUARDS];
};

static inline void user_data_path__add(struct user_data_path *path, u64 offset)
{
	if (path->nr_loads <= USER_DATA_MAX_LOADS)
		path->offsets[path->nr_loads] += offset;
}

/* Follow the pointer that @path leads to, and add @offset. */
static inline void user_data_path__load(struct user_data_path *path, u64 offset)
{
	path->nr_loads++;
	user_data_path__add(path, offset);
}

static inline void user_data_chain__add(struct user_data_chain *chain, u64 offset)
{
	user_data_path__add(&chain->path, offset);
}

static inline void user_data_chain__load(struct user_data_chain *chain, u64 offset)
{
	user_data_path__load(&chain->path, offset);
}

/* Start @chain afresh so that it leads to @symbol, for the thread that is sampled. */
int user_data_chain__to_symbol(struct user_data_chain *chain, struct user_data_target *target,
			       const struct user_data_symbol *symbol);

#endif /* __PERF_USER_DATA_PROGRAM_CHAIN_H */
