// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file is a model of how the kernel runs a description, as
 * Documentation/userspace-api/perf_user_data_bindings.rst specifies it. Unlike the kernel, it can
 * read a page that is mapped but not present, it sends a key each time, and it trusts the
 * description to be valid.
 */
#include "decode/items.h"
#include "image.h"
#include "resolve/nodes.h"

#define RECORD_SIZE	65536

/* What a node has come to: its address, and for a count, the integer that it has copied. */
struct result {
	u8	status, copy_status;
	u64	addr, count;
	bool	is_false;
};

struct key {
	u64	hash;
	u8	status;
};

struct run {
	const struct image	*image;
	const struct thread	*thread;
	const struct plan	*plan;
	struct userdata_reader	*reader;
	struct result		results[PERF_USER_DATA_MAX_NODES + 1];
	struct key		key;
	u64			once_key;
	bool			broken;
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
	bool counted = node->count && !node__has_block(node);
	const struct result *counter = &run->results[counted ? node->count : 0];

	run->results[nr] = locate(run, node);
	*count = counted ? counter->count : node->max;
	return run->results[nr].status ?: counter->copy_status;
}

static u64 mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * 0x2545f4914f6cdd1dULL;
	return hash ^ hash >> 29;
}

/* Run a node that reads bytes or a string, or only passes. Returns its status. */
static u8 run_read(struct run *run, u8 nr)
{
	const struct perf_user_data_node *node = &run->plan->nodes[nr - 1];
	bool is_string = node->action == PERF_USER_DATA_COPY_STRING || node->step;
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

	for (size_t i = 0; is_string && i + width <= size; i += width) {
		if (!memcmp(data + i, "\0\0\0", width)) {
			size = i;
			status = PERF_USER_DATA_OK;
		}
	}

	result->copy_status = status;
	result->count = 0;
	memcpy(&result->count, data, min(size, sizeof(result->count)));
	if (node->action != PERF_USER_DATA_KEY) {
		add_item(run, nr, status, size);
		return status;
	}

	run->key.hash = mix(run->key.hash, status << 16 | size);
	for (size_t i = 0; i < size; i++)
		run->key.hash = mix(run->key.hash, data[i]);
	if (status && status != PERF_USER_DATA_NULL)
		run->key.status = status;
	return status;
}

/* Begin a record in new memory. Returns where the items were going so far. */
static u8 *begin_record(struct run *run, struct perf_user_data_record **record, u64 key, u8 nr)
{
	u8 *end = run->end;

	*record = zalloc(RECORD_SIZE);
	**record = (struct perf_user_data_record) { .key = key, .id = IMAGE_ID, .node = nr };
	run->end = (u8 *)(*record + 1);
	return end;
}

static void end_record(struct run *run, struct perf_user_data_record *record, u8 *end)
{
	record->size = run->end - (u8 *)(record + 1);
	userdata_reader__learn(run->reader, record, RECORD_SIZE);
	free(record);
	run->end = end;
}

static void run_table(struct run *run, u8 nr)
{
	u16 max = run->plan->nodes[nr - 1].max;
	u64 entry = run->plan->nodes[nr - 1].step ?: 1, size;
	u8 status = start(run, nr, &size);

	size = min_t(u64, size, PERF_USER_DATA_MAX_TABLE_SIZE / entry) * entry;
	for (u64 at = 0; !status && at < size; at += max) {
		struct perf_user_data_record *record;
		size_t len = min_t(u64, size - at, max);
		u8 *end = begin_record(run, &record,
				       PERF_USER_DATA_PIECE_KEY(run->once_key, nr, at / max), nr);

		if (peek(run, run->results[nr].addr + at,
			 run->end + sizeof(struct perf_user_data_item), len) == len)
			add_item(run, nr, PERF_USER_DATA_OK, len);
		else
			status = PERF_USER_DATA_FAULT;
		end_record(run, record, end);
	}
	add_item(run, nr, status, 0);
}

static void run_nodes(struct run *run, unsigned int first, unsigned int last);

static void run_once(struct run *run, u8 nr, u8 last)
{
	struct perf_user_data_record *record;
	struct key key = run->key;
	u64 unused;
	u8 status = start(run, nr, &unused) ?: key.status, *end;

	run->once_key = mix(mix(key.hash, run->results[nr].addr), nr);
	memcpy(run->end + sizeof(struct perf_user_data_item), &run->once_key, sizeof(u64));
	add_item(run, nr, status, status ? 0 : sizeof(u64));
	if (status)
		return;

	end = begin_record(run, &record, run->once_key, nr);
	run_nodes(run, nr + 1, last);
	end_record(run, record, end);
	run->key = key;
}

static void run_comparison(struct run *run, u8 nr, u8 last)
{
	const struct perf_user_data_node *node = &run->plan->nodes[nr - 1];
	u32 word = 0;
	u64 unused;
	u8 status = start(run, nr, &unused);
	bool holds;

	if (!status && peek(run, run->results[nr].addr, &word, sizeof(word)) != sizeof(word))
		status = PERF_USER_DATA_FAULT;
	if (status && status != PERF_USER_DATA_NULL) {
		run->key.status = status;
		add_item(run, nr, status, 0);
		return;
	}

	word &= node->mask;
	holds = node->action == PERF_USER_DATA_IF_EQUAL ? word == node->value :
		node->action == PERF_USER_DATA_IF_NOT_EQUAL ? word != node->value :
		node->action == PERF_USER_DATA_IF_BELOW ? word < node->value : word >= node->value;

	run->results[nr].is_false = status || !holds;
	if (!run->results[nr].is_false)
		run_nodes(run, nr + 1, last);
}

/* Run the list, array or vector @nr, whose subtree ends with node @last. Returns its status. */
static u8 run_elements(struct run *run, u8 nr, u8 last)
{
	const struct perf_user_data_node *node = &run->plan->nodes[nr - 1];
	bool is_vector = node->action == PERF_USER_DATA_REPEAT_VECTOR;
	struct result *result = &run->results[nr];
	struct key key = run->key;
	const u8 *first = run->end;
	u64 count;
	u8 status = start(run, nr, &count);

	for (u64 i = 0; !status; i++) {
		u8 *element = run->end;

		if (node->action == PERF_USER_DATA_REPEAT_ARRAY && i == count)
			break;
		if (i == node->max || (node->budget && element - first >= node->budget))
			return PERF_USER_DATA_CUT;

		if (is_vector && run_read(run, nr + 1)) {
			run->end = element;
			break;
		}

		run_nodes(run, nr + 1 + is_vector, last);
		run->key = key;
		if (run->broken)
			break;

		result->addr += node->step;
		if (node->action == PERF_USER_DATA_REPEAT_LIST)
			*result = step(run, node, result->addr);
		if (result->status == PERF_USER_DATA_NULL)
			break;
		status = result->status;
	}

	run->broken = false;
	return status;
}

static void run_nodes(struct run *run, unsigned int first, unsigned int last)
{
	for (unsigned int nr = first, end; nr <= last && !run->broken; nr = end + 1) {
		const struct perf_user_data_node *node = &run->plan->nodes[nr - 1];

		end = nodes__end(run->plan->nodes, nr, last);
		switch (node->action) {
		case PERF_USER_DATA_REPEAT_LIST ... PERF_USER_DATA_REPEAT_VECTOR:
			add_item(run, nr, run_elements(run, nr, end), 0);
			break;
		case PERF_USER_DATA_IF_EQUAL ... PERF_USER_DATA_IF_NOT_BELOW:
			run_comparison(run, nr, end);
			break;
		case PERF_USER_DATA_ELSE:
			if (run->results[node->parent].is_false)
				run_nodes(run, nr + 1, end);
			break;
		case PERF_USER_DATA_BREAK:
			run->broken = true;
			break;
		case PERF_USER_DATA_REPLACE:
			run->results[nr] = locate(run, node);
			run->results[node->target] = run->results[nr];
			break;
		case PERF_USER_DATA_ONCE:
			run_once(run, nr, end);
			break;
		case PERF_USER_DATA_COPY_TABLE:
			run_table(run, nr);
			break;
		default:
			run_read(run, nr);
		}
	}
}

size_t image__sample(const struct image *image, const struct thread *thread,
		     const struct plan *plan, struct userdata_reader *reader, u8 *items)
{
	struct run run = {
		.image = image, .thread = thread, .plan = plan, .reader = reader, .end = items,
	};

	run_nodes(&run, 1, plan->nr_nodes);
	return run.end - items;
}
