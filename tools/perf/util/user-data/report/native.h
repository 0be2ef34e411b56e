/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_NATIVE_H
#define __PERF_USER_DATA_REPORT_NATIVE_H

#include <stdbool.h>
#include <userdata.h>
#include <linux/types.h>

struct callchain_cursor_node;

/**
 * struct native_chain - the native frames of a sample that also has an interpreter's stack
 * @nodes: the frames, from the innermost
 * @nr: how many there are
 * @reader: has walked the interpreter's stack
 */
struct native_chain {
	struct callchain_cursor_node	*nodes;
	size_t				nr;
	const struct userdata_reader	*reader;
};

enum userdata_role native_chain__role(const struct native_chain *chain, size_t i);

/* Is @chain whole, with just the @entries calls of the interpreter's loop that the stack has? */
bool native_chain__matches(const struct native_chain *chain, size_t entries);

/*
 * For a @chain that does not match, return how many frames from its start the innermost
 * interpreted function has called. @reentered says that the stack has several entries.
 */
size_t native_chain__count_called(const struct native_chain *chain, bool reentered);

#endif /* __PERF_USER_DATA_REPORT_NATIVE_H */
