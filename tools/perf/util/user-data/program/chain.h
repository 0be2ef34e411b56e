/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PROGRAM_CHAIN_H
#define __PERF_USER_DATA_PROGRAM_CHAIN_H

#include <linux/perf_event.h>
#include <linux/types.h>

struct user_data_symbol;
struct user_data_target;

/* Where a chain leads to the right bytes, from the widest to the narrowest. */
enum user_data_scope {
	USER_DATA_SCOPE_ANY,
	/* Processes that run this executable. */
	USER_DATA_SCOPE_PROGRAM,
	/* Those of them that have loaded the same libraries in the same order. */
	USER_DATA_SCOPE_LIBRARIES,
	/* This process, and what it forks. */
	USER_DATA_SCOPE_PROCESS,
};

/*
 * A struct perf_user_data_field in the making. It may outgrow the kernel's
 * limits, which are checked once, when it becomes a field.
 */
struct user_data_chain {
	u8			base;
	u8			reg;
	enum user_data_scope	scope;
	unsigned int		nr_loads;
	/* What is added to the base, and then to each pointer. */
	u64			offsets[PERF_USER_DATA_MAX_LOADS + 1];
};

static inline void user_data_chain__add(struct user_data_chain *chain, u64 offset)
{
	if (chain->nr_loads <= PERF_USER_DATA_MAX_LOADS)
		chain->offsets[chain->nr_loads] += offset;
}

/* Follow the pointer that @chain leads to, and add @offset. */
static inline void user_data_chain__load(struct user_data_chain *chain, u64 offset)
{
	chain->nr_loads++;
	user_data_chain__add(chain, offset);
}

/* Start @chain afresh so that it leads to @symbol, for the thread that is sampled. */
int user_data_chain__to_symbol(struct user_data_chain *chain, struct user_data_target *target,
			       const struct user_data_symbol *symbol);

#endif /* __PERF_USER_DATA_PROGRAM_CHAIN_H */
