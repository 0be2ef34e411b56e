// SPDX-License-Identifier: GPL-2.0
/*
 * KUnit tests for PERF_SAMPLE_USER_DATA: validation, sizing and the chain
 * walker. Real samples are tested in tools/testing/selftests/perf_events/.
 */

#include <kunit/test.h>
#include <linux/mman.h>
#include <linux/perf_event.h>
#include <linux/sizes.h>

#include "internal.h"
#include "user_data_access.h"
#include "user_data_attr.h"
#include "user_data_field.h"

#define FIELD(_base, _size, ...) \
	{ .base = PERF_USER_DATA_BASE_##_base, .size = (_size), __VA_ARGS__ }

struct attr_case {
	const char			*name;
	struct perf_user_data_field	fields[PERF_USER_DATA_MAX_FIELDS];
	int				err;
	/* Of a valid request: */
	u16				size;
	bool				window;
};

static const struct attr_case attr_cases[] = {
	{ "one byte", { FIELD(TLS, 1) }, .size = 24, .window = true },
	{ "one word", { FIELD(ABS, 8) }, .size = 24 },
	{ "a word and a byte", { FIELD(EXE, 9) }, .size = 32 },
	{ "largest field", { FIELD(ABS, 8192) }, .size = 8208 },
	{ "largest record", { FIELD(ABS, 8185), FIELD(ABS, 1), FIELD(ABS, 1), FIELD(ABS, 1) },
	  .size = 8280 },
	{ "most loads", { FIELD(TLS, 8, .nr_loads = 8, .load_offset[7] = -1) }, .size = 24 },
	{ "slice", { FIELD(ABS, 8, .nr_loads = 1, .format = PERF_USER_DATA_SLICE) }, .size = 24 },

	{ "whole window", { FIELD(TLS, 8192, .offset = -4096) }, .size = 8208, .window = true },
	{ "string in window", { FIELD(TLS, 8, .format = PERF_USER_DATA_STRING) },
	  .size = 24, .window = true },
	{ "below window", { FIELD(TLS, 8, .offset = -4097) }, .size = 24 },
	{ "above window", { FIELD(TLS, 8, .offset = 4089) }, .size = 24 },
	{ "window offset overflows", { FIELD(TLS, 8, .offset = S64_MAX) }, .size = 24 },
	{ "window and more", { FIELD(TLS, 8), FIELD(EXE, 8) }, .size = 48 },

	{ "no field", { }, -EINVAL },
	{ "field after a gap", { FIELD(TLS, 8), { }, FIELD(TLS, 8) }, -EINVAL },
	{ "unused field not zero", { FIELD(TLS, 8), [3].load_offset[7] = 1 }, -EINVAL },
	{ "unused load not zero", { FIELD(TLS, 8, .nr_loads = 1, .load_offset[1] = 1) }, -EINVAL },
	{ "reserved", { FIELD(TLS, 8, .__reserved = 1) }, -EINVAL },
	{ "unknown base", { { .base = 7, .size = 8 } }, -EINVAL },
	{ "unknown format", { FIELD(TLS, 8, .format = 3) }, -EINVAL },
	{ "size 0", { FIELD(TLS, 0) }, -EINVAL },
	{ "too many loads", { FIELD(TLS, 8, .nr_loads = 9) }, -EINVAL },
	{ "slice without load", { FIELD(TLS, 8, .format = PERF_USER_DATA_SLICE) }, -EINVAL },
	{ "reg with another base", { FIELD(TLS, 8, .reg = 1) }, -EINVAL },
	{ "no such reg", { FIELD(REG, 8, .reg = 255) }, -EINVAL },
	{ "too large", { FIELD(ABS, 8192), FIELD(ABS, 1) }, -EOVERFLOW },
	{ "sum wraps 16 bits", { FIELD(ABS, 65535), FIELD(ABS, 9) }, -EOVERFLOW },
};

KUNIT_ARRAY_PARAM_DESC(attr, attr_cases, name);

static void test_attr(struct kunit *test)
{
	const struct attr_case *c = test->param_value;
	struct perf_event_attr attr = { };

	memcpy(attr.sample_user_data, c->fields, sizeof(c->fields));

	KUNIT_ASSERT_EQ(test, perf_user_data_validate(&attr, perf_user_data_nr_fields(&attr)),
			c->err);
	if (c->err)
		return;

	KUNIT_EXPECT_EQ(test, perf_user_data_size(&attr), c->size);
	KUNIT_EXPECT_EQ(test, perf_user_data_is_window(&attr), c->window);
}

static struct kunit_case attr_tests[] = {
	KUNIT_CASE_PARAM(test_attr, attr_gen_params),
	{ }
};

static struct kunit_suite attr_suite = {
	.name		= "perf_user_data_attr",
	.test_cases	= attr_tests,
};

/* Two present pages and then none, low enough for 32-bit pointers. */
#define MEM		((unsigned long)SZ_256M)
#define MEM_END		(MEM + 2 * PAGE_SIZE)

#define RING_SIZE	(2 * PAGE_SIZE)
#define RING_STALE	0xa5

struct walk {
	struct perf_buffer		*rb;
	unsigned int			word_size;
	/* Where in the ring the field starts. */
	unsigned long			pos;
	/* What was written. */
	u8				data[64];
	struct perf_user_data_result	res;
};

static const unsigned int word_sizes[] = { sizeof(u32), sizeof(long) };

static void word_size_desc(const unsigned int *size, char *desc)
{
	snprintf(desc, KUNIT_PARAM_DESC_SIZE, "%u-bit", *size * BITS_PER_BYTE);
}

KUNIT_ARRAY_PARAM(word_size, word_sizes, word_size_desc);

static int walk_init(struct kunit *test)
{
	struct walk *w = kunit_kzalloc(test, sizeof(*w), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, w);
	w->word_size = *(const unsigned int *)test->param_value;

	w->rb = kunit_kzalloc(test, struct_size(w->rb, data_pages, 2), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, w->rb);
	w->rb->nr_pages = 2;
	for (int i = 0; i < 2; i++) {
		w->rb->data_pages[i] = kunit_kmalloc(test, PAGE_SIZE, GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL(test, w->rb->data_pages[i]);
	}

	KUNIT_ASSERT_EQ(test, MEM,
			kunit_vm_mmap(test, NULL, MEM, MEM_END - MEM,
				      PROT_READ | PROT_WRITE,
				      MAP_ANONYMOUS | MAP_PRIVATE | MAP_FIXED, 0));
	KUNIT_ASSERT_EQ(test, clear_user((void __user *)MEM, MEM_END - MEM), 0);

	test->priv = w;
	return 0;
}

static void poke(struct kunit *test, unsigned long addr, const void *src, size_t len)
{
	KUNIT_ASSERT_EQ(test, copy_to_user((void __user *)addr, src, len), 0);
}

static void poke_word(struct kunit *test, unsigned long addr, unsigned long val)
{
	struct walk *w = test->priv;
	u32 narrow = val;

	poke(test, addr, w->word_size == sizeof(u32) ? (void *)&narrow : &val,
	     w->word_size);
}

static u8 *ring_byte(struct walk *w, unsigned long offset)
{
	offset = (w->pos + offset) % RING_SIZE;

	return w->rb->data_pages[offset / PAGE_SIZE] + offset % PAGE_SIZE;
}

/* Write @field into a dirty ring, and check that it takes just its own space. */
static void walk(struct kunit *test, const struct perf_user_data_field *field,
		 unsigned long base)
{
	unsigned long i, size = ALIGN(field->size, sizeof(u64));
	struct walk *w = test->priv;
	struct perf_output_handle handle = {
		.rb	= w->rb,
		.page	= w->pos / PAGE_SIZE,
		.addr	= ring_byte(w, 0),
		.size	= PAGE_SIZE - w->pos % PAGE_SIZE,
	};

	KUNIT_ASSERT_LE(test, size, sizeof(w->data));
	memset(w->rb->data_pages[0], RING_STALE, PAGE_SIZE);
	memset(w->rb->data_pages[1], RING_STALE, PAGE_SIZE);

	perf_user_data_output_field(&handle, field, base, w->word_size == sizeof(u32));

	for (i = 0; i < size; i++)
		w->data[i] = *ring_byte(w, i);
	for (; i < size + sizeof(w->res); i++)
		((u8 *)&w->res)[i - size] = *ring_byte(w, i);

	KUNIT_ASSERT_PTR_EQ(test, handle.addr, (void *)ring_byte(w, i));
	for (; i < RING_SIZE; i++)
		KUNIT_ASSERT_EQ(test, *ring_byte(w, i), RING_STALE);

	KUNIT_ASSERT_LE(test, w->res.copied, field->size);
	KUNIT_EXPECT_TRUE(test, mem_is_zero(w->data + w->res.copied, size - w->res.copied));
	KUNIT_EXPECT_EQ(test, w->res.__reserved, 0);
}

static void expect(struct kunit *test, u8 status, u8 loads, unsigned long addr,
		   const char *bytes)
{
	struct walk *w = test->priv;

	KUNIT_EXPECT_EQ(test, w->res.status, status);
	KUNIT_EXPECT_EQ(test, w->res.loads, loads);
	KUNIT_EXPECT_EQ(test, w->res.addr, addr);
	KUNIT_EXPECT_EQ(test, w->res.copied, strlen(bytes));
	KUNIT_EXPECT_MEMEQ(test, w->data, bytes, strlen(bytes));
}

/* The bytes straddle two user pages, and each place where the ring can wrap. */
static void test_page_boundaries(struct kunit *test)
{
	struct perf_user_data_field field = FIELD(REG, 19, .offset = -5);
	struct walk *w = test->priv;

	poke(test, MEM + PAGE_SIZE - 5, "abcdefghijklmnopqrstuvwxyz", 26);

	for (w->pos = RING_SIZE - 48; w->pos < RING_SIZE; w->pos += sizeof(u64)) {
		walk(test, &field, MEM + PAGE_SIZE);
		expect(test, PERF_USER_DATA_OK, 0, MEM + PAGE_SIZE - 5,
		       "abcdefghijklmnopqrs");
	}
}

static void test_longest_chain(struct kunit *test)
{
	struct perf_user_data_field field = FIELD(REG, 3, .nr_loads = PERF_USER_DATA_MAX_LOADS);
	unsigned long addr = MEM;

	for (int i = 0; i < field.nr_loads; i++, addr += 64) {
		field.load_offset[i] = i & 1 ? 100 * i : -100 * i;
		poke_word(test, addr, addr + 64 - field.load_offset[i]);
	}
	poke(test, addr, "end", 3);

	walk(test, &field, MEM);
	expect(test, PERF_USER_DATA_OK, 8, addr, "end");
}

static void test_pointer_across_pages(struct kunit *test)
{
	struct perf_user_data_field field = FIELD(REG, 2, .nr_loads = 1);

	poke(test, MEM, "ok", 2);
	poke_word(test, MEM + PAGE_SIZE - 3, MEM);
	walk(test, &field, MEM + PAGE_SIZE - 3);
	expect(test, PERF_USER_DATA_OK, 1, MEM, "ok");

	walk(test, &field, MEM_END - 3);
	expect(test, PERF_USER_DATA_FAULT, 0, 0, "");
}

static void test_broken_chain(struct kunit *test)
{
	struct perf_user_data_field field = FIELD(REG, 8, .nr_loads = 3, .load_offset[1] = 8);

	poke_word(test, MEM, MEM + 64);

	walk(test, &field, MEM);
	expect(test, PERF_USER_DATA_NULL, 1, 0, "");

	poke_word(test, MEM + 64, ULONG_MAX);
	walk(test, &field, MEM);
	expect(test, PERF_USER_DATA_NULL, 1, 0, "");

	poke_word(test, MEM + 64, MEM_END);
	walk(test, &field, MEM);
	expect(test, PERF_USER_DATA_FAULT, 2, 0, "");
}

static void test_string(struct kunit *test)
{
	struct perf_user_data_field field = FIELD(REG, 10, .format = PERF_USER_DATA_STRING);

	poke(test, MEM, "new\0secret", 10);
	walk(test, &field, MEM);
	expect(test, PERF_USER_DATA_OK, 0, MEM, "new");

	walk(test, &field, MEM + 3);
	expect(test, PERF_USER_DATA_OK, 0, MEM + 3, "");

	poke(test, MEM, "far too long", 12);
	walk(test, &field, MEM);
	expect(test, PERF_USER_DATA_OK, 0, MEM, "far too lo");

	/* What lies beyond the NUL need not be readable. */
	poke(test, MEM_END - 4, "abc", 4);
	walk(test, &field, MEM_END - 4);
	expect(test, PERF_USER_DATA_OK, 0, MEM_END - 4, "abc");

	poke(test, MEM_END - 4, "abcd", 4);
	walk(test, &field, MEM_END - 4);
	expect(test, PERF_USER_DATA_FAULT, 0, MEM_END - 4, "abcd");
}

static void test_slice(struct kunit *test)
{
	struct perf_user_data_field field = FIELD(REG, 6, .format = PERF_USER_DATA_SLICE,
						  .nr_loads = 1, .load_offset[0] = 1);
	struct walk *w = test->priv;

	poke(test, MEM + 64, "0123456789", 10);
	poke_word(test, MEM, MEM + 64);

	walk(test, &field, MEM);
	expect(test, PERF_USER_DATA_OK, 1, MEM + 65, "");

	poke_word(test, MEM + w->word_size, 3);
	walk(test, &field, MEM);
	expect(test, PERF_USER_DATA_OK, 1, MEM + 65, "123");

	poke_word(test, MEM + w->word_size, BIT(w->word_size * BITS_PER_BYTE - 1));
	walk(test, &field, MEM);
	expect(test, PERF_USER_DATA_OK, 1, MEM + 65, "123456");

	/* The pointer can be read, the length cannot. */
	poke_word(test, MEM_END - w->word_size, MEM + 64);
	walk(test, &field, MEM_END - w->word_size);
	expect(test, PERF_USER_DATA_FAULT, 1, MEM + 65, "");
}

static void test_kernel_base(struct kunit *test)
{
	unsigned long base = (unsigned long)test;
	struct perf_user_data_field field = FIELD(REG, 8);

	walk(test, &field, base);
	expect(test, PERF_USER_DATA_FAULT, 0, 0, "");

	/* An offset that leads back into user space must not give it away. */
	field.offset = MEM - base;
	walk(test, &field, base);
	expect(test, PERF_USER_DATA_FAULT, 0, 0, "");
}

static void test_wrap_at_width(struct kunit *test)
{
	struct perf_user_data_field field = FIELD(REG, 2, .offset = -(s64)SZ_4G);
	struct walk *w = test->priv;

	poke(test, MEM, "ok", 2);
	walk(test, &field, MEM);

	if (w->word_size == sizeof(u32))
		expect(test, PERF_USER_DATA_OK, 0, MEM, "ok");
	else
		expect(test, PERF_USER_DATA_FAULT, 0, 0, "");
}

static struct kunit_case walk_tests[] = {
	KUNIT_CASE_PARAM(test_page_boundaries, word_size_gen_params),
	KUNIT_CASE_PARAM(test_longest_chain, word_size_gen_params),
	KUNIT_CASE_PARAM(test_pointer_across_pages, word_size_gen_params),
	KUNIT_CASE_PARAM(test_broken_chain, word_size_gen_params),
	KUNIT_CASE_PARAM(test_string, word_size_gen_params),
	KUNIT_CASE_PARAM(test_slice, word_size_gen_params),
	KUNIT_CASE_PARAM(test_kernel_base, word_size_gen_params),
	KUNIT_CASE_PARAM(test_wrap_at_width, word_size_gen_params),
	{ }
};

static struct kunit_suite walk_suite = {
	.name		= "perf_user_data_walk",
	.init		= walk_init,
	.test_cases	= walk_tests,
};

kunit_test_suites(&attr_suite, &walk_suite);
