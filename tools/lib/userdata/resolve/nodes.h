/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* What the library has to know of the kernel's rules for the nodes of a description. */
#ifndef __USERDATA_RESOLVE_NODES_H
#define __USERDATA_RESOLVE_NODES_H

#include "decode/util.h"

static inline bool node__repeats(const struct perf_user_data_node *node)
{
	return node->action >= PERF_USER_DATA_REPEAT_LIST &&
	       node->action <= PERF_USER_DATA_REPEAT_VECTOR;
}

static inline bool node__has_block(const struct perf_user_data_node *node)
{
	return (node->action >= PERF_USER_DATA_IF_EQUAL && node->action <= PERF_USER_DATA_ELSE) ||
	       node->action == PERF_USER_DATA_ONCE;
}

/*
 * Returns the last node of the block or the subtree of node @nr, or else @nr. @limit is the last
 * node of what @nr itself is in.
 */
unsigned int nodes__end(const struct perf_user_data_node *nodes, unsigned int nr,
			unsigned int limit);

/* The most that some nodes can cost. @once_size is for the largest block of a ONCE. */
struct cost {
	u64	steps, size, once_size;
};

/* Add up the nodes @first to @last, as the kernel does. */
struct cost nodes__cost(const struct perf_user_data_node *nodes, unsigned int first,
			unsigned int last);

#endif /* __USERDATA_RESOLVE_NODES_H */
