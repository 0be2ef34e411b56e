// SPDX-License-Identifier: GPL-2.0
/* Chains, formats, and the kinds of memory that a field can lead to. */

#include <fcntl.h>
#include <limits.h>
#include <linux/mman.h>
#include <sys/mman.h>

#include "../kselftest_harness.h"
#include "fields.h"
#include "util.h"

#define PMD_SIZE	"/sys/kernel/mm/transparent_hugepage/hpage_pmd_size"
#define HUGE_PAGES	"/proc/sys/vm/nr_overcommit_hugepages"

#define AT(addr, size, ...) \
	(&(struct perf_user_data_field)FIELD(ABS, size, .offset = (long)(addr), __VA_ARGS__))
#define STRING_AT(addr, size)	AT(addr, size, .format = PERF_USER_DATA_STRING)
#define SLICE_AT(addr, size)	AT(addr, size, .format = PERF_USER_DATA_SLICE, .nr_loads = 1)

/* The result is valid until the next call. */
static struct sample_field sample(const struct perf_user_data_field *field)
{
	struct perf_event_attr attr = { PAGE_FAULTS, USER_DATA(*field), .exclude_kernel = 1 };
	static struct ring ring;
	struct sample s;

	if (ring.page)
		ring_close(&ring);

	ring_open(&ring, &attr, 0, -1);
	ring_fault(&ring, &s);

	return field_of(&s, 0);
}

static void expect(struct __test_metadata *_metadata, const struct perf_user_data_field *field,
		   int status, const char *bytes)
{
	struct sample_field got = sample(field);

	EXPECT_EQ(status, got.res.status);
	ASSERT_EQ(strlen(bytes), got.res.copied);
	EXPECT_EQ(0, memcmp(bytes, got.data, got.res.copied));
}

#define EXPECT_OK(field, bytes)		expect(_metadata, field, PERF_USER_DATA_OK, bytes)
#define EXPECT_FAULT(field, bytes)	expect(_metadata, field, PERF_USER_DATA_FAULT, bytes)

/* The end of a present page that is followed by one that cannot be read. */
static char *edge(void)
{
	char *end = map_pages(2) + getpagesize();

	touch(end - 1);
	touch(end);
	check(!mprotect(end, getpagesize(), PROT_NONE));

	return end;
}

FIXTURE(memory) { };

FIXTURE_VARIANT(memory)
{
	bool looked_up;
};

FIXTURE_VARIANT_ADD(memory, plain) { };
FIXTURE_VARIANT_ADD(memory, looked_up) { true };

FIXTURE_SETUP(memory)
{
	if (variant->looked_up)
		map_secret(NULL);
}

FIXTURE_TEARDOWN(memory) { }

TEST_F(memory, bytes)
{
	char *mem = map_pages(3), *end = edge();

	for (int i = 0; i < 3 * getpagesize(); i++)
		mem[i] = i % 251;

	for (int size = 1; size <= 17; size++)
		EXPECT_EQ(0, memcmp(mem + 3, sample(AT(mem + 3, size)).data, size));
	EXPECT_EQ(0, memcmp(mem + 3, sample(AT(mem + 3, 8192)).data, 8192));

	memcpy(end - 3, "abc", 3);
	EXPECT_OK(AT(end - 3, 3), "abc");
	EXPECT_FAULT(AT(end - 3, 4), "abc");
}

TEST_F(memory, string)
{
	char text[] = "select 1\0password", *end = edge();

	EXPECT_OK(STRING_AT(text, 32), "select 1");
	EXPECT_OK(STRING_AT(text, 8), "select 1");
	EXPECT_OK(STRING_AT(text, 3), "sel");
	EXPECT_OK(STRING_AT(text + 8, 32), "");

	memcpy(end - 3, "ab", 3);
	EXPECT_OK(STRING_AT(end - 3, 32), "ab");
	memcpy(end - 3, "abc", 3);
	EXPECT_FAULT(STRING_AT(end - 3, 32), "abc");
}

TEST_F(memory, slice)
{
	char text[] = "0123456789", *end = edge();
	unsigned long slice[] = { (unsigned long)text, 4 };

	EXPECT_OK(SLICE_AT(slice, 8), "0123");
	slice[1] = 0;
	EXPECT_OK(SLICE_AT(slice, 8), "");
	slice[1] = ULONG_MAX;
	EXPECT_OK(SLICE_AT(slice, 8), "01234567");

	memcpy(end - sizeof(long), slice, sizeof(long));
	EXPECT_FAULT(SLICE_AT(end - sizeof(long), 8), "");
}

TEST_F(memory, chain)
{
	const int loads = PERF_USER_DATA_MAX_LOADS;
	unsigned long node[PERF_USER_DATA_MAX_LOADS + 1];
	struct perf_user_data_field *field = AT(node, 8, .nr_loads = loads);
	struct sample_field got;

	for (int i = 0; i < loads; i++) {
		field->load_offset[i] = i & 1 ? 1000 * i : -1000 * i;
		node[i] = (unsigned long)&node[i + 1] - field->load_offset[i];
	}
	node[loads] = 42;

	got = sample(field);
	EXPECT_EQ(42, first_word(got));
	EXPECT_EQ((unsigned long)&node[loads], got.res.addr);

	for (int i = loads - 1; i >= 0; i--) {
		node[i] = (unsigned long)edge() - field->load_offset[i];
		got = sample(field);
		EXPECT_EQ(PERF_USER_DATA_FAULT, got.res.status);
		EXPECT_EQ(i + 1, got.res.loads);
		EXPECT_EQ(i == loads - 1, got.res.addr != 0);

		node[i] = i & 1 ? 0 : ULONG_MAX;
		got = sample(field);
		EXPECT_EQ(PERF_USER_DATA_NULL, got.res.status);
		EXPECT_EQ(i, got.res.loads);
	}
}

/* The decoder checks that nothing of a long string is left after a short one. */
TEST_F(memory, ring_wraps)
{
	char text[200];
	struct perf_event_attr attr = {
		PAGE_FAULTS, USER_DATA(*STRING_AT(text, sizeof(text))), .exclude_kernel = 1,
	};
	struct ring ring;
	struct sample s;

	ring_map(&ring, event_open(&attr, 0, -1, 0), &attr, 2);

	for (int i = 0; ring.page->data_tail < 32 * ring.page->data_size; i++) {
		memset(text, 'a' + i % 26, sizeof(text));
		text[i % 3 ? sizeof(text) - 1 : i % 7] = 0;

		ring_fault(&ring, &s);
		ASSERT_STREQ(text, field_of(&s, 0).data);
	}
}

TEST_F(memory, absent_page_stays_absent)
{
	char *page = map_pages(1);
	unsigned char present;

	EXPECT_FAULT(AT(page, 8), "");
	ASSERT_EQ(0, mincore(page, 1, &present));
	EXPECT_EQ(0, present & 1);

	ASSERT_EQ(0, munmap(page, 1));
	EXPECT_FAULT(AT(1UL << 38, 8), "");
}

TEST_F(memory, kernel_memory)
{
	struct sample_field got = sample(AT(0xffffffffff600000, 8));

	EXPECT_EQ(PERF_USER_DATA_FAULT, got.res.status);
	EXPECT_EQ(0, got.res.addr);
}

TEST_F(memory, file_page)
{
	char *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_POPULATE,
			  open("/proc/self/exe", O_RDONLY), 0);

	ASSERT_NE(MAP_FAILED, page);
	EXPECT_OK(AT(page + 1, 3), "ELF");
}

TEST_F(memory, zero_page)
{
	char *page = map_pages(1);

	ASSERT_EQ(0, __atomic_load_n(page, __ATOMIC_RELAXED));
	EXPECT_EQ(PERF_USER_DATA_OK, sample(AT(page, 8)).res.status);
}

TEST(secret_memory)
{
	char **secret = (char **)map_secret(NULL);
	char text[] = "not secret";

	*secret = text;

	EXPECT_FAULT(AT(secret, 8), "");
	/* Nor may a pointer in there be followed. */
	EXPECT_FAULT(AT(secret, 8, .nr_loads = 1), "");
}

/* The permission for one page must not be taken for that of its neighbour. */
TEST(secret_memory_next_to_plain)
{
	char *end = edge();

	map_secret(end);
	strcpy(end - 5, "plainsecret");
	*(char **)(end - 64) = end;

	EXPECT_FAULT(AT(end - 5, 11), "plain");
	EXPECT_FAULT(AT(end - 64, 6, .nr_loads = 1), "");
	EXPECT_EQ(0, sample(AT(end - 5, 8, .nr_loads = 1)).res.loads);
}

/* This is mapped at once, and never read. On a PC, it is the VGA window. */
TEST(device_memory)
{
	int fd = open("/dev/mem", O_RDONLY | O_SYNC);
	char *device = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0xa0000);

	if (device == MAP_FAILED)
		skip("cannot map /dev/mem");

	EXPECT_FAULT(AT(device, 8), "");
}

static char *huge_page_range(long *size)
{
	char *mem;

	*size = read_number(PMD_SIZE);
	if (*size < 0)
		skip("needs transparent huge pages");

	mem = map_pages(2 * *size / getpagesize());
	mem += -(unsigned long)mem % *size;
	check(!madvise(mem, *size, MADV_HUGEPAGE));

	return mem;
}

TEST_F(memory, transparent_huge_page)
{
	long size;
	char *mem = huge_page_range(&size);

	strcpy(mem + size / 2 - 2, "huge");
	if (madvise(mem, size, MADV_COLLAPSE))
		skip("MADV_COLLAPSE: %m");

	EXPECT_OK(STRING_AT(mem + size / 2 - 2, 8), "huge");

	ASSERT_EQ(0, mprotect(mem, size, PROT_NONE));
	EXPECT_FAULT(STRING_AT(mem + size / 2 - 2, 8), "");
}

TEST_F(memory, huge_zero_page)
{
	long size;
	char *mem = huge_page_range(&size);
	unsigned char present;

	ASSERT_EQ(0, __atomic_load_n(mem, __ATOMIC_RELAXED));
	ASSERT_EQ(0, mincore(mem + size / 2, 1, &present));
	if (!(present & 1))
		skip("the huge zero page was not used");

	EXPECT_EQ(PERF_USER_DATA_OK, sample(AT(mem + size / 2, 8)).res.status);
}

FIXTURE(hugetlb)
{
	long overcommit;
};

FIXTURE_VARIANT(hugetlb)
{
	bool looked_up;
};

FIXTURE_VARIANT_ADD(hugetlb, plain) { };
FIXTURE_VARIANT_ADD(hugetlb, looked_up) { true };

FIXTURE_SETUP(hugetlb)
{
	self->overcommit = geteuid() ? -1 : read_number(HUGE_PAGES);
	if (self->overcommit < 0)
		SKIP(return, "needs root and hugetlbfs");

	write_number(HUGE_PAGES, self->overcommit + 1);
	if (variant->looked_up)
		map_secret(NULL);
}

FIXTURE_TEARDOWN_PARENT(hugetlb)
{
	if (self->overcommit >= 0)
		write_number(HUGE_PAGES, self->overcommit);
}

TEST_F(hugetlb, page)
{
	char *mem = mmap(NULL, 1, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB, -1, 0);

	if (mem == MAP_FAILED)
		SKIP(return, "no huge page is free");

	strcpy(mem + (1 << 20), "huge");
	EXPECT_OK(STRING_AT(mem + (1 << 20), 8), "huge");
}

/* The timeout is for an emulator to clear the page. */
TEST_F_TIMEOUT(hugetlb, gigantic_page, 300)
{
	const long offset = (700 << 20) + 12345;
	char *mem = mmap(NULL, 1, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB | MAP_HUGE_1GB, -1, 0);

	if (mem == MAP_FAILED)
		SKIP(return, "needs a free 1 GiB page: boot with hugepagesz=1G hugepages=1");

	EXPECT_FAULT(STRING_AT(mem + offset, 16), "");
	strcpy(mem + offset, "gigantic");
	EXPECT_OK(STRING_AT(mem + offset, 16), "gigantic");
}

TEST_HARNESS_MAIN
