// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* How the nodes of a description fit together, and what they can cost. */
#include "resolve/nodes.h"

#define HEAD_SIZE	sizeof(struct perf_user_data_item)

unsigned int nodes__end(const struct perf_user_data_node *nodes, unsigned int nr,
			unsigned int limit)
{
	const struct perf_user_data_node *node = &nodes[nr - 1];
	unsigned int end = nr;

	while (node__repeats(node) && end < limit && nodes[end].parent >= nr)
		end = nodes__end(nodes, end + 1, limit);

	return node__has_block(node) ? nr + node->block : end;
}

struct cost nodes__cost(const struct perf_user_data_node *nodes, unsigned int first,
			unsigned int last)
{
	struct cost sum = { };

	for (unsigned int nr = first, end; nr <= last; nr = end + 1) {
		const struct perf_user_data_node *node = &nodes[nr - 1];
		struct cost inner;

		end = nodes__end(nodes, nr, last);
		inner = nodes__cost(nodes, nr + 1, end);

		if (node__repeats(node)) {
			u64 all = node->max * inner.size;

			inner.steps = (node->budget ? 1 : node->max) * (inner.steps + 1);
			inner.size = node->budget ? min(all, node->budget + inner.size) : all;
		} else if (node->action == PERF_USER_DATA_ONCE) {
			inner.once_size = inner.size;
			inner.size = sizeof(u64);
		} else if (!node__has_block(node)) {
			inner.size = PERF_ALIGN(node->max, HEAD_SIZE);
		}

		sum.steps += 1 + inner.steps;
		sum.size += inner.size;
		sum.once_size = max(sum.once_size, inner.once_size);

		if (node->action != PERF_USER_DATA_PASS && node->action != PERF_USER_DATA_ELSE &&
		    node->action != PERF_USER_DATA_BREAK && node->action != PERF_USER_DATA_REPLACE)
			sum.size += HEAD_SIZE;
	}
	return sum;
}
