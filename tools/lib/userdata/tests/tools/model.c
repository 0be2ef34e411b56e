// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file is a model of how the kernel runs a description, as
 * Documentation/userspace-api/perf_user_data.rst specifies it. Unlike the kernel, it can read
 * a page that is mapped but not present, and it trusts the description to be valid.
 */
#include "decode/items.h"
#include "image.h"

/* What a node has come to: its address, and for a count, the integer that it has copied. */
struct result {
	u8	status, copy_status;
	u64	addr, count;
};

struct run {
	const struct image	*image;
	const struct thread	*thread;
	const struct plan	*plan;
	struct result		results[PERF_USER_DATA_MAX_NODES + 1];
	u8			*end;
};

static size_t peek(const struct run *run, u64 addr, void *buf, size_t size)
{
	return image__read(run->image, addr & run->thread->mask, buf, size);
}

/* Returns the address of @node, if it starts from the address @from. */
static struct result step(const struct run *run, const struct perf_user_data_node *node, u64 from)
{
	u64 pointer = 0;

	if (!node->load)
		return (struct result) { .addr = from + node->offset };

	if (peek(run, from, &pointer, node->load) != node->load)
		return (struct result) { .status = PERF_USER_DATA_FAULT };
	if (pointer == UINT64_MAX >> (64 - 8 * node->load) || !(pointer >> node->clear))
		return (struct result) { .status = PERF_USER_DATA_NULL };

	pointer = pointer >> node->clear << node->clear << node->shift;
	return (struct result) { .addr = pointer + node->offset };
}

static struct result locate(const struct run *run, const struct perf_user_data_node *node)
{
	const struct result *parent = &run->results[node->parent];

	switch (node->base) {
	case PERF_USER_DATA_BASE_TLS:
		return step(run, node, run->thread->tls);
	case PERF_USER_DATA_BASE_EXE:
		return step(run, node, run->thread->exe);
	case PERF_USER_DATA_BASE_REG:
		return step(run, node, run->thread->regs[node->reg]);
	case PERF_USER_DATA_BASE_ABS:
		return step(run, node, 0);
	default:
		return parent->status ? *parent : step(run, node, parent->addr);
	}
}

/* Append an item whose @size bytes are in their place already. */
static void add_item(struct run *run, u8 nr, u8 status, size_t size)
{
	struct perf_user_data_item *item = (void *)run->end;

	*item = (struct perf_user_data_item) { .node = nr, .status = status, .size = size };
	memset(item->data + size, 0, sizeof(*item));
	run->end += item_span(item);
}

/* Find the address of node @nr and its count, which is put in *@count. Returns the status. */
static u8 start(struct run *run, u8 nr, u64 *count)
{
	const struct perf_user_data_node *node = &run->plan->nodes[nr - 1];
	const struct result *counter = &run->results[node->count];

	run->results[nr] = locate(run, node);
	*count = node->count ? counter->count : node->max;
	return run->results[nr].status ?: counter->copy_status;
}

/* Run a node that does not repeat. Returns its status. */
static u8 run_node(struct run *run, u8 nr)
{
	const struct perf_user_data_node *node = &run->plan->nodes[nr - 1];
	u8 *data = run->end + sizeof(struct perf_user_data_item);
	struct result *result = &run->results[nr];
	size_t size = 0, width = node->step ?: 1;
	u64 wanted;
	u8 status = start(run, nr, &wanted);

	if (node->action == PERF_USER_DATA_PASS)
		return status;

	if (!status) {
		wanted = min_t(u64, wanted, node->max);
		size = peek(run, result->addr, data, wanted);
		status = size < wanted ? PERF_USER_DATA_FAULT : PERF_USER_DATA_OK;
	}

	for (size_t i = 0; node->action == PERF_USER_DATA_COPY_STRING && i + width <= size;
	     i += width) {
		if (!memcmp(data + i, "\0\0\0", width)) {
			size = i;
			status = PERF_USER_DATA_OK;
		}
	}

	result->copy_status = status;
	result->count = 0;
	memcpy(&result->count, data, min(size, sizeof(result->count)));
	add_item(run, nr, status, size);
	return status;
}

/* Run the list, array or vector @nr, whose subtree ends with node @last. Returns its status. */
static u8 run_elements(struct run *run, u8 nr, u8 last)
{
	const struct perf_user_data_node *node = &run->plan->nodes[nr - 1];
	struct result *result = &run->results[nr];
	const u8 *first = run->end;
	u64 count;
	u8 status = start(run, nr, &count);

	for (u64 i = 0; !status; i++) {
		u8 *element = run->end;

		if (node->action == PERF_USER_DATA_REPEAT_ARRAY && i == count)
			break;

		if (run_node(run, nr + 1) && node->action == PERF_USER_DATA_REPEAT_VECTOR) {
			run->end = element;
			break;
		}

		if (i == node->max || (node->budget && element - first >= node->budget)) {
			run->end = element;
			return PERF_USER_DATA_CUT;
		}

		for (u8 child = nr + 2; child <= last; child++)
			run_node(run, child);

		result->addr += node->step;
		if (node->action == PERF_USER_DATA_REPEAT_LIST)
			*result = step(run, node, result->addr);
		if (result->status == PERF_USER_DATA_NULL)
			break;
		status = result->status;
	}
	return status;
}

size_t image__sample(const struct image *image, const struct thread *thread,
		     const struct plan *plan, u8 *items)
{
	struct run run = { .image = image, .thread = thread, .plan = plan, .end = items };

	for (u8 nr = 1, last; nr <= plan->nr_nodes; nr = last + 1) {
		last = nr;
		if (plan->nodes[nr - 1].action < PERF_USER_DATA_REPEAT_LIST) {
			run_node(&run, nr);
			continue;
		}

		while (last < plan->nr_nodes && plan->nodes[last].parent >= nr)
			last++;
		add_item(&run, nr, run_elements(&run, nr, last), 0);
	}
	return run.end - items;
}
