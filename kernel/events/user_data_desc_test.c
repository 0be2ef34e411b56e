// SPDX-License-Identifier: GPL-2.0
/*
 * KUnit tests for the descriptions of PERF_SAMPLE_USER_DATA: what is accepted,
 * and that the reader stays within what was worked out for it.
 */

#include <kunit/test.h>
#include <linux/mman.h>
#include <linux/perf_event.h>
#include <linux/sizes.h>

#include "user_data_desc.h"
#include "user_data_tree.h"

#define TLS		.base = PERF_USER_DATA_BASE_TLS
#define AT(addr)	.base = PERF_USER_DATA_BASE_ABS, .offset = (addr)
#define BYTES(n)	.action = PERF_USER_DATA_COPY_BYTES, .max = (n)
#define STRING(n)	.action = PERF_USER_DATA_COPY_STRING, .max = (n)
#define LIST(n)		.action = PERF_USER_DATA_REPEAT_LIST, .max = (n)
#define ARRAY(n)	.action = PERF_USER_DATA_REPEAT_ARRAY, .max = (n)
#define VECTOR(n)	.action = PERF_USER_DATA_REPEAT_VECTOR, .max = (n)
#define DO(name)	.action = PERF_USER_DATA_##name
#define KEY(n)		DO(KEY), .max = (n)
#define TABLE(n)	DO(COPY_TABLE), .max = (n)
#define ONCE(nodes)	DO(ONCE), .block = (nodes)
#define ELSE(nodes)	DO(ELSE), .block = (nodes)
#define IF(test, number, nodes) \
	DO(IF_##test), .mask = U32_MAX, .value = (number), .block = (nodes)

#define MAX_TEST_NODES	6

struct desc_case {
	const char			*name;
	/* Up to the first that is all zeros. */
	struct perf_user_data_node	nodes[MAX_TEST_NODES];
	int				err;
	/* Of a valid one: */
	u32				size;
	bool				window;
};

static const struct desc_case desc_cases[] = {
	{ "empty", { }, .window = true },
	{ "one byte", { { TLS, BYTES(1) } }, .size = 8, .window = true },
	{ "whole window", { { TLS, .offset = -4096, BYTES(8192) } }, .size = 8196, .window = true },
	{ "above window", { { TLS, .offset = 4089, BYTES(8) } }, .size = 12 },
	{ "load in window", { { TLS, .load = 8, BYTES(8) } }, .size = 12 },
	{ "child of window", { { TLS }, { .parent = 1, BYTES(8) } }, .size = 12 },
	{ "array in window", { { TLS, ARRAY(1) } }, .size = 4 },
	{ "largest", { { AT(0), STRING(32764) } }, .size = 32768 },
	{ "list", { { TLS, .load = 4, LIST(10) }, { .parent = 1, STRING(5) }, { TLS, BYTES(4) } },
	  .size = 4 + 10 * 12 + 8 },
	{ "most steps", { { TLS, ARRAY(2047) }, { .parent = 1 }, { TLS } }, .size = 4 },
	{ "count from outside",
	  { { TLS, BYTES(2) }, { TLS, ARRAY(2), .count = 1 },
	    { .parent = 2, BYTES(4), .count = 1 } }, .size = 8 + 4 + 2 * 8 },
	{ "budget", { { TLS, ARRAY(64), .budget = 100 }, { .parent = 1, BYTES(512) },
		      { .parent = 1, BYTES(4) } }, .size = 4 + 100 + 516 + 8 },
	{ "budget to spare", { { TLS, ARRAY(2), .budget = 100 }, { .parent = 1, BYTES(4) } },
	  .size = 4 + 2 * 8 },
	{ "deepest nesting",
	  { { TLS, ARRAY(2) }, { .parent = 1, ARRAY(2) }, { .parent = 2, ARRAY(2) },
	    { .parent = 3, ARRAY(2) } }, .size = 4 * (1 + 2 + 4 + 8) },
	{ "a budget counts one element's steps",
	  { { TLS, ARRAY(65535), .budget = 1 }, { .parent = 1 } }, .size = 4 },
	{ "both branches count",
	  { { TLS, IF(EQUAL, 0, 1) }, { TLS, BYTES(4) }, { .parent = 1, ELSE(1) },
	    { TLS, BYTES(8) } }, .size = 4 + 8 + 12 },
	{ "key in window", { { TLS, KEY(8) } }, .size = 12 },
	{ "the largest block counts",
	  { { TLS, ONCE(1) }, { TLS, BYTES(32764) }, { TLS, ONCE(1) }, { TLS, BYTES(32760) } },
	  .size = 2 * 12 + 32768 },
	{ "table", { { TLS, KEY(4) }, { TLS, ONCE(1) }, { TLS, TABLE(100), .count = 1 } },
	  .size = 8 + 12 + 104 },

	{ "too large a block", { { TLS, ONCE(1) }, { TLS, BYTES(32765) } }, -EOVERFLOW },
	{ "too large by keys", { { TLS, KEY(32764) }, { TLS, KEY(1) } }, -EOVERFLOW },
	{ "too many steps by nesting", { { TLS, ARRAY(64) }, { .parent = 1, ARRAY(64) } },
	  -EOVERFLOW },
	{ "too many steps in blocks",
	  { { TLS, ARRAY(2) }, { .parent = 1, ONCE(1) }, { TLS, ARRAY(2048) } }, -EOVERFLOW },
	{ "too large by its budget",
	  { { TLS, ARRAY(64), .budget = 32768 }, { .parent = 1, BYTES(512) } }, -EOVERFLOW },
	{ "too large", { { AT(0), STRING(32765) } }, -EOVERFLOW },
	{ "too large by repeats", { { TLS, ARRAY(64) }, { .parent = 1, BYTES(512) } }, -EOVERFLOW },
	{ "too many steps", { { TLS, ARRAY(2047) }, { .parent = 1 }, { TLS }, { TLS } },
	  -EOVERFLOW },
	{ "size wraps 32 bits", { { TLS, ARRAY(65535) }, { .parent = 1, BYTES(65535) } },
	  -EOVERFLOW },

	{ "no start", { { BYTES(1) } }, -EINVAL },
	{ "two starts", { { TLS }, { TLS, .parent = 1 } }, -EINVAL },
	{ "its own parent", { { .parent = 1 } }, -EINVAL },
	{ "later parent", { { .parent = 2 }, { TLS } }, -EINVAL },
	{ "bound as a base", { { .base = PERF_USER_DATA_BASE_BOUND } }, -EINVAL },
	{ "reg with a parent", { { TLS }, { .parent = 1, .reg = 1 } }, -EINVAL },
	{ "load of 2", { { TLS, .load = 2 } }, -EINVAL },
	{ "shift without load", { { TLS, .shift = 1 } }, -EINVAL },
	{ "clear of 64", { { TLS, .load = 8, .clear = 64 } }, -EINVAL },
	{ "shift of 64", { { TLS, .load = 8, .shift = 64 } }, -EINVAL },
	{ "unknown action", { { TLS, .action = 16, .max = 1 } }, -EINVAL },
	{ "pass with max", { { TLS, .max = 1 } }, -EINVAL },
	{ "copy of nothing", { { TLS, BYTES(0) } }, -EINVAL },
	{ "copy with step", { { TLS, BYTES(1), .step = 1 } }, -EINVAL },
	{ "characters of 3 bytes", { { TLS, STRING(6), .step = 3 } }, -EINVAL },
	{ "half a character", { { TLS, STRING(6), .step = 4 } }, -EINVAL },
	{ "copy with budget", { { TLS, BYTES(1), .budget = 1 } }, -EINVAL },
	{ "list without load", { { TLS, LIST(1) } }, -EINVAL },
	{ "list with count", { { TLS, BYTES(1) }, { TLS, .load = 8, LIST(1), .count = 1 } },
	  -EINVAL },
	{ "vector with count", { { TLS, BYTES(1) }, { TLS, VECTOR(1), .count = 1 } }, -EINVAL },
	{ "its own count", { { TLS, BYTES(1), .count = 1 } }, -EINVAL },
	{ "count of 3 bytes", { { TLS, BYTES(3) }, { TLS, BYTES(1), .count = 1 } }, -EINVAL },
	{ "count is a string", { { TLS, STRING(4) }, { TLS, BYTES(1), .count = 1 } }, -EINVAL },
	{ "nested too deeply",
	  { { TLS, ARRAY(1) }, { .parent = 1, ARRAY(1) }, { .parent = 2, ARRAY(1) },
	    { .parent = 3, ARRAY(1) }, { .parent = 4, ARRAY(1) } }, -EINVAL },
	{ "gap in subtree", { { TLS, ARRAY(2) }, { TLS }, { .parent = 1 } }, -EINVAL },
	{ "count from inside",
	  { { TLS, ARRAY(2) }, { .parent = 1, BYTES(1) }, { TLS, BYTES(1), .count = 2 } },
	  -EINVAL },
	{ "block past the end", { { TLS, IF(EQUAL, 0, 2) }, { TLS } }, -EINVAL },
	{ "block past its block",
	  { { TLS, IF(EQUAL, 0, 1) }, { TLS, IF(EQUAL, 0, 1) }, { TLS } }, -EINVAL },
	{ "parent in a block", { { TLS, IF(EQUAL, 0, 1) }, { TLS }, { .parent = 2 } }, -EINVAL },
	{ "count in a block",
	  { { TLS, ONCE(1) }, { TLS, BYTES(1) }, { TLS, BYTES(1), .count = 2 } }, -EINVAL },
	{ "else of a copy", { { TLS, BYTES(4) }, { .parent = 1, ELSE(0) } }, -EINVAL },
	{ "else too late", { { TLS, IF(EQUAL, 0, 0) }, { TLS }, { .parent = 1, ELSE(0) } },
	  -EINVAL },
	{ "else within the block", { { TLS, IF(EQUAL, 0, 1) }, { .parent = 1, ELSE(0) } },
	  -EINVAL },
	{ "else with an address",
	  { { TLS, IF(EQUAL, 0, 0) }, { .parent = 1, .offset = 1, ELSE(0) } }, -EINVAL },
	{ "child of an else",
	  { { TLS, IF(EQUAL, 0, 0) }, { .parent = 1, ELSE(1) }, { .parent = 2 } }, -EINVAL },
	{ "break without a repeat", { { TLS }, { .parent = 1, DO(BREAK) } }, -EINVAL },
	{ "break with a load", { { TLS, ARRAY(1) }, { .parent = 1, .load = 8, DO(BREAK) } },
	  -EINVAL },
	{ "break out of a once",
	  { { TLS, ARRAY(1) }, { .parent = 1, ONCE(1) }, { .parent = 1, DO(BREAK) } }, -EINVAL },
	{ "vector begins with a comparison",
	  { { TLS, VECTOR(1) }, { .parent = 1, IF(EQUAL, 0, 0) } }, -EINVAL },
	{ "replace of nothing", { { TLS, DO(REPLACE) } }, -EINVAL },
	{ "replace of a later node", { { TLS, DO(REPLACE), .target = 2 }, { TLS } }, -EINVAL },
	{ "replace of a load", { { TLS, .load = 8 }, { TLS, DO(REPLACE), .target = 1 } }, -EINVAL },
	{ "replace of a copy", { { TLS, BYTES(1) }, { TLS, DO(REPLACE), .target = 1 } }, -EINVAL },
	{ "replace out of a once",
	  { { TLS }, { TLS, ONCE(1) }, { TLS, DO(REPLACE), .target = 1 } }, -EINVAL },
	{ "key of nothing", { { TLS, KEY(0) } }, -EINVAL },
	{ "key with characters of 3 bytes", { { TLS, KEY(6), .step = 3 } }, -EINVAL },
	{ "count is the key of a string",
	  { { TLS, KEY(4), .step = 1 }, { TLS, BYTES(1), .count = 1 } }, -EINVAL },
	{ "once with max", { { TLS, ONCE(0), .max = 1 } }, -EINVAL },
	{ "once in a once", { { TLS, ONCE(1) }, { TLS, ONCE(0) } }, -EINVAL },
	{ "table without a once", { { TLS, KEY(4) }, { TLS, TABLE(8), .count = 1 } }, -EINVAL },
	{ "table without a count", { { TLS, ONCE(1) }, { TLS, TABLE(8) } }, -EINVAL },
	{ "table for each element of a block",
	  { { TLS, KEY(4) }, { TLS, ONCE(2) }, { TLS, ARRAY(2) },
	    { .parent = 3, TABLE(8), .count = 1 } }, -EINVAL },
};

KUNIT_ARRAY_PARAM_DESC(desc, desc_cases, name);

KUNIT_DEFINE_ACTION_WRAPPER(free_desc, kvfree, const void *);

static struct perf_user_data_desc *make_desc(struct kunit *test,
					     const struct perf_user_data_node *nodes)
{
	struct perf_user_data_desc *desc;
	unsigned int nr = 0;

	while (nr < MAX_TEST_NODES && !mem_is_zero(&nodes[nr], sizeof(*nodes)))
		nr++;

	desc = perf_user_data_make_desc(nodes, nr);
	if (!IS_ERR(desc))
		KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_desc, desc), 0);

	return desc;
}

static void test_check(struct kunit *test)
{
	const struct desc_case *c = test->param_value;
	struct perf_user_data_desc *desc = make_desc(test, c->nodes);

	KUNIT_ASSERT_EQ(test, PTR_ERR_OR_ZERO(desc), c->err);
	if (c->err)
		return;

	KUNIT_EXPECT_EQ(test, desc->size, c->size);
	KUNIT_EXPECT_EQ(test, desc->window, c->window);
}

/* One present page, low enough for 32-bit pointers. Both architectures are little-endian. */
#define MEM		((unsigned long)SZ_256M)
#define STALE		0xa5

struct read_case {
	const char			*name;
	struct perf_user_data_node	nodes[MAX_TEST_NODES];
	u32				memory[4];
	u32				items[8];
	bool				addr32;
};

#define ITEM(node, status, size)	((node) | PERF_USER_DATA_##status << 8 | (size) << 16)

static const struct read_case read_cases[] = {
	{ "padding hides what follows a NUL", { { AT(MEM), STRING(8) } },
	  { 0x77770061, 0x77777777 }, { ITEM(1, OK, 1), 0x61 } },
	{ "wide string", { { AT(MEM), STRING(12), .step = 2 } },
	  { 0x62000061, 0x00000063, 0x77777777 }, { ITEM(1, OK, 6), 0x62000061, 0x63 } },
	{ "counted", { { AT(MEM), BYTES(1) }, { AT(MEM + 4), BYTES(8), .count = 1 } },
	  { 0x7702, 0x44332211 }, { ITEM(1, OK, 1), 2, ITEM(2, OK, 2), 0x2211 } },
	{ "largest count", { { AT(MEM), BYTES(8) }, { AT(MEM + 8), BYTES(4), .count = 1 } },
	  { ~0, ~0, 7 }, { ITEM(1, OK, 8), ~0, ~0, ITEM(2, OK, 4), 7 } },
	{ "compressed",
	  { { AT(MEM) }, { .parent = 1, .load = 4, .clear = 1, .shift = 2, BYTES(4) } },
	  { (MEM + 8) / 4 + 1, ~0, 42 }, { ITEM(2, OK, 4), 42 } },
	{ "circular",
	  { { AT(MEM) }, { .parent = 1, .load = 4, LIST(2) },
	    { .parent = 2, .offset = 4, BYTES(4) } },
	  { MEM, 9 }, { ITEM(3, OK, 4), 9, ITEM(3, OK, 4), 9, ITEM(2, CUT, 0) } },
	{ "budget is spent",
	  { { AT(MEM), ARRAY(4), .step = 4, .budget = 9 }, { .parent = 1, BYTES(4) } },
	  { 5, 6, 7 }, { ITEM(2, OK, 4), 5, ITEM(2, OK, 4), 6, ITEM(1, CUT, 0) } },
	{ "vector", { { AT(MEM), VECTOR(4), .step = 4 }, { .parent = 1, .load = 4, BYTES(4) } },
	  { MEM + 12, 0, MEM, 7 }, { ITEM(2, OK, 4), 7, ITEM(1, OK, 0) } },
	{ "array runs off its page",
	  { { AT(MEM), ARRAY(2), .step = -4 }, { .parent = 1, BYTES(4) } },
	  { 5 }, { ITEM(2, OK, 4), 5, ITEM(2, FAULT, 0), ITEM(1, OK, 0) } },
	{ "offsets add up",
	  { { AT(MEM + 100) }, { .parent = 1, .offset = -96 }, { .parent = 2, BYTES(4) },
	    { .parent = 2, .offset = 4, BYTES(4) } },
	  { 5, 6, 7 }, { ITEM(3, OK, 4), 6, ITEM(4, OK, 4), 7 } },
	{ "address 0 is no failure",
	  { { AT(0), BYTES(4) }, { .parent = 1, .offset = MEM, BYTES(4) } },
	  { 5 }, { ITEM(1, FAULT, 0), ITEM(2, OK, 4), 5 } },
	{ "nor is a pointer that is shifted out",
	  { { AT(MEM) }, { .parent = 1, .load = 4, .shift = 63 },
	    { .parent = 2, .offset = MEM + 4, BYTES(4) } },
	  { 2, 6 }, { ITEM(3, OK, 4), 6 } },
	{ "nothing after the last copy", { { AT(MEM), BYTES(4) }, { .parent = 1, .load = 8 } },
	  { 5 }, { ITEM(1, OK, 4), 5 } },
	{ "an offset does not end a vector",
	  { { AT(MEM), VECTOR(1), .step = 4 }, { .parent = 1 },
	    { .parent = 2, .load = 4, BYTES(4) } },
	  { 0 }, { ITEM(3, NULL, 0), ITEM(1, CUT, 0) } },
	{ "a node recovers from a fault",
	  { { AT(MEM), ARRAY(3), .step = 4 }, { .parent = 1, .load = 4, BYTES(4) } },
	  { MEM + SZ_1M, MEM + 12, MEM + SZ_1M, 7 },
	  { ITEM(2, FAULT, 0), ITEM(2, OK, 4), 7, ITEM(2, FAULT, 0), ITEM(1, OK, 0) } },
	{ "kernel pointer", { { AT(MEM) }, { .parent = 1, .load = 8, BYTES(4) } },
	  { 0, 0xffff8000 }, { ITEM(2, FAULT, 0) } },
	{ "64 bits do not wrap", { { AT(MEM + SZ_4G), BYTES(4) } }, { 5 }, { ITEM(1, FAULT, 0) } },
	{ "32 bits wrap", { { AT(MEM + SZ_4G), BYTES(4) } }, { 5 }, { ITEM(1, OK, 4), 5 }, true },
	{ "every number is not below 0",
	  { { AT(MEM), IF(NOT_BELOW, 0, 1) }, { AT(MEM), BYTES(4) } },
	  { ~0 }, { ITEM(2, OK, 4), ~0 } },
	{ "no number is below 0",
	  { { AT(MEM), IF(BELOW, 0, 1) }, { AT(MEM), BYTES(4) }, { .parent = 1, ELSE(1) },
	    { AT(MEM + 4), BYTES(4) } }, { 0, 6 }, { ITEM(4, OK, 4), 6 } },
	{ "0 is not the largest number",
	  { { AT(MEM), IF(NOT_EQUAL, U32_MAX, 1) }, { AT(MEM + 4), BYTES(4) } },
	  { 0, 6 }, { ITEM(2, OK, 4), 6 } },
	{ "a key leaves no bytes", { { AT(MEM), BYTES(1) }, { AT(MEM), KEY(15) } },
	  { ~0, ~0, ~0, ~0 }, { ITEM(1, OK, 1), 0xff } },
};

KUNIT_ARRAY_PARAM_DESC(read, read_cases, name);

static void test_read(struct kunit *test)
{
	const struct read_case *c = test->param_value;
	struct perf_user_data_desc *desc = make_desc(test, c->nodes);
	unsigned int size = sizeof(c->items);
	struct perf_user_data_walk *w;
	size_t room;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, desc);
	KUNIT_ASSERT_EQ(test, MEM, kunit_vm_mmap(test, NULL, MEM, PAGE_SIZE, PROT_READ | PROT_WRITE,
						 MAP_ANONYMOUS | MAP_PRIVATE | MAP_FIXED, 0));
	KUNIT_ASSERT_EQ(test, copy_to_user((void __user *)MEM, c->memory, sizeof(c->memory)), 0);

	while (!c->items[size / sizeof(u32) - 1])
		size -= sizeof(u32);

	room = USER_DATA_WALK_SIZE(desc->size);
	w = kunit_kmalloc(test, room + SZ_64, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, w);
	memset(w, STALE, room + SZ_64);
	w->task = current;

	KUNIT_ASSERT_EQ(test, perf_user_data_read_tree(desc, NULL, c->addr32, w), size);
	KUNIT_EXPECT_MEMEQ(test, &w->items[0], c->items, size);
	KUNIT_EXPECT_EQ(test, *(u32 *)(w->items + size), 0);
	KUNIT_EXPECT_NULL(test, memchr_inv((void *)w + room, STALE, SZ_64));
}

static struct kunit_case desc_tests[] = {
	KUNIT_CASE_PARAM(test_check, desc_gen_params),
	KUNIT_CASE_PARAM(test_read, read_gen_params),
	{ }
};

static struct kunit_suite desc_suite = {
	.name		= "perf_user_data_desc",
	.test_cases	= desc_tests,
};

kunit_test_suite(desc_suite);
