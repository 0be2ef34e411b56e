// SPDX-License-Identifier: GPL-2.0
/*
 * The samples of one interrupt or page fault share a budget of work. Nothing here is
 * timed: tools/user_data/bench_stall.c measures how long a CPU is held up.
 */

#include <sys/mman.h>

#include "../kselftest_harness.h"
#include "bind.h"
#include "pebs.h"
#include "util.h"

#define EVENTS		64
#define ELEMENTS	64
#define WITH(...)	USER_DATA(__VA_ARGS__), .exclude_kernel = 1, .disabled = 1

/* Nearly the most steps that a description can have, each a copy of 3 bytes from @addr. */
static const struct tree *large_tree(const void *addr)
{
	static struct tree tree = { .nr = PERF_USER_DATA_MAX_STEPS / ELEMENTS - 1 };

	tree.node[0] = (struct perf_user_data_node){ AT(addr), ARRAY(ELEMENTS) };
	for (int i = 1; i < tree.nr; i++)
		tree.node[i] = (struct perf_user_data_node){ .parent = 1, BYTES(3) };
	return &tree;
}

static char *page_with(int prot)
{
	char *page = map_pages(1);

	touch(page);
	check(!mprotect(page, 1, prot));
	return page;
}

/* Open @nr events that share a set, in which @tree is bound to this process. */
static void open_events(struct ring *rings, int nr, struct perf_event_attr attr,
			const struct tree *tree)
{
	for (int i = 0; i < nr; i++) {
		ring_map(&rings[i], event_open(&attr, 0, -1, 0), &attr, 64);
		attr.sample_user_data[0].offset = rings[0].fd;
	}
	check(!bind_pid(rings[0].fd, 0, 1, tree));
}

static int status_at(struct ring *ring, const void *addr)
{
	struct sample s;

	ring_find(ring, addr, &s);
	return bound_of(&s).head.status;
}

TEST(events_of_one_fault_share_the_budget)
{
	struct perf_event_attr attr = { PAGE_FAULTS, WITH(BOUND(NEW_SET)) };
	struct ring rings[EVENTS];

	open_events(rings, EVENTS, attr, large_tree(page_with(PROT_READ)));

	/* Each fault has a whole budget again. */
	for (int round = 0; round < 4; round++) {
		int count[PERF_USER_DATA_SKIPPED + 1] = { };
		char *page = sample_one_fault();

		for (int i = 0; i < EVENTS; i++)
			count[status_at(&rings[i], page)]++;

		EXPECT_EQ(1, count[PERF_USER_DATA_OK]);
		EXPECT_EQ(EVENTS - 1, count[PERF_USER_DATA_SKIPPED]);
	}
}

/* Each element copies much, and gives an empty item. */
TEST(bytes_after_a_wide_nul_count)
{
	char *zeros = memset(map_pages(4), 0, 16000);
	struct tree tree = TREE({ AT(zeros), ARRAY(2000), .budget = 16000 },
				{ .parent = 1, STRING(16000), .step = 2 });
	struct perf_event_attr attr = { PAGE_FAULTS, WITH(BOUND(NEW_SET)) };
	struct items items;
	struct ring ring;
	struct sample s;

	open_events(&ring, 1, attr, &tree);
	ring_find(&ring, sample_one_fault(), &s);
	take_items(&s, &tree, &items);
	EXPECT_GT(100, items.nr);
	EXPECT_EQ(PERF_USER_DATA_CUT, items.item[items.nr - 1]->status);
}

/* Neither repeat gives an item that would spend its budget of bytes. */
TEST(repeats_with_a_budget_are_cut_in_time)
{
	struct tree tree = TREE({ FROM(TLS), ARRAY(65535), .budget = 100 },
				{ .parent = 1, ARRAY(65535), .budget = 100 },
				{ .parent = 2, IF(EQUAL, 0) });
	struct perf_event_attr attr = { PAGE_FAULTS, WITH(BOUND(NEW_SET)) };
	struct ring ring;
	struct sample s;

	open_events(&ring, 1, attr, &tree);
	ring_find(&ring, sample_one_fault(), &s);
	EXPECT_STREQ("2:cut 1:cut", items_text(&s, &tree));
}

/* Each element copies most of a piece, meets a page that is absent, and sends no piece. */
TEST(bytes_of_an_incomplete_piece_count)
{
	char *table = (char *)map_pages(32) + 16 * getpagesize() - 16000;
	__u32 size = 16001;
	struct tree tree = TREE({ AT(&size), KEY(4) },
				{ AT(table), ARRAY(2000), .budget = 24000 },
				{ .parent = 2, ONCE(1) },
				{ .parent = 2, TABLE(size), .count = 1 });
	struct perf_event_attr attr = { PAGE_FAULTS, WITH(BOUND(NEW_SET)) };
	struct items items;
	struct ring ring;
	struct sample s;

	memset(table, 1, size - 1);
	check(!mprotect(table + size - 1, 1, PROT_NONE));
	open_events(&ring, 1, attr, &tree);
	ring.other = ignore_record;
	ring_find(&ring, sample_one_fault(), &s);
	take_items(&s, &tree, &items);
	EXPECT_GT(50, items.nr);
	EXPECT_EQ(PERF_USER_DATA_CUT, items.item[items.nr - 1]->status);
}

/* They would spend the budget before one of the two with a ring has had its turn. */
TEST(events_without_a_ring_read_nothing)
{
	struct perf_event_attr attr = { PAGE_FAULTS, WITH(BOUND(NEW_SET)) };
	struct tree small = TREE({ FROM(TLS), BYTES(1) });
	struct ring first, last;
	char *page;

	open_events(&first, 1, attr, &small);
	for (int i = 0; i < 8; i++) {
		int fd = event_open(&attr, 0, -1, 0);

		ASSERT_EQ(0, bind_pid(fd, 0, 1, large_tree(page_with(PROT_READ))));
	}
	open_events(&last, 1, attr, &small);

	page = sample_one_fault();
	EXPECT_EQ(PERF_USER_DATA_OK, status_at(&first, page));
	EXPECT_EQ(PERF_USER_DATA_OK, status_at(&last, page));
}

/* Run until each ring has had a sample, and count the statuses of all. */
static void sample_by_interrupts(struct ring *rings, int nr, int *count)
{
	struct sample s;

	enable_events(true);
	for (int i = 0; i < nr; i++) {
		while (__atomic_load_n(&rings[i].page->data_head, __ATOMIC_RELAXED) ==
		       rings[i].page->data_tail)
			;
	}
	enable_events(false);

	for (int i = 0; i < nr; i++) {
		while (ring_next(&rings[i], &s))
			count[bound_of(&s).head.status]++;
	}
}

TEST(timers_of_one_interrupt_share_the_budget)
{
	struct perf_event_attr attr = { CPU_CLOCK, WITH(BOUND(NEW_SET)) };
	int skipped = 0;
	struct ring rings[16];

	open_events(rings, 16, attr, large_tree(page_with(PROT_READ)));

	for (int round = 0; round < 8; round++) {
		int count[PERF_USER_DATA_SKIPPED + 1] = { };

		sample_by_interrupts(rings, 16, count);
		EXPECT_LT(0, count[PERF_USER_DATA_OK]);
		skipped += count[PERF_USER_DATA_SKIPPED];
	}
	EXPECT_LT(0, skipped);
}

#ifdef __x86_64__
/* They count the same events, so one NMI finds a record of each. */
TEST(records_of_one_nmi_share_the_budget)
{
	struct perf_event_attr attr = { PEBS(1000003), WITH(BOUND(NEW_SET)) };
	int skipped = 0;
	struct ring rings[3];

	need_pebs();
	lower_precision(&attr);
	open_events(rings, 3, attr, large_tree(page_with(PROT_READ)));

	/* Only the irq_work that an NMI raises brings the budget back. */
	for (int round = 0; round < 4; round++) {
		int count[PERF_USER_DATA_SKIPPED + 1] = { };

		sample_by_interrupts(rings, 3, count);
		EXPECT_LT(0, count[PERF_USER_DATA_OK]);
		skipped += count[PERF_USER_DATA_SKIPPED];
	}
	EXPECT_LT(0, skipped);
}
#endif

FIXTURE(largest)
{
	struct tree	tree;
};

FIXTURE_VARIANT(largest)
{
	int	prot;
	bool	looked_up;
};

FIXTURE_VARIANT_ADD(largest, readable) { PROT_READ };
FIXTURE_VARIANT_ADD(largest, looked_up) { PROT_READ, true };
/* As NUMA balancing leaves a page. A fault for each step would be far over the budget. */
FIXTURE_VARIANT_ADD(largest, inaccessible) { PROT_NONE };

FIXTURE_SETUP(largest)
{
	self->tree = *large_tree(page_with(variant->prot));
	/* Each step then looks at the page table. In a real stack, half of them fail early. */
	if (variant->prot == PROT_NONE || variant->looked_up)
		self->tree.node[0].max /= 2;
	if (variant->looked_up)
		map_secret(NULL);
}

FIXTURE_TEARDOWN(largest)
{
}

TEST_F(largest, is_never_skipped_by_itself)
{
	struct perf_event_attr by_faults = { PAGE_FAULTS, WITH(BOUND(NEW_SET)) };
	struct perf_event_attr by_timer = { CPU_CLOCK, WITH(BOUND(NEW_SET)) };
	int count[PERF_USER_DATA_SKIPPED + 1] = { };
	struct ring ring;

	open_events(&ring, 1, by_faults, &self->tree);
	for (int round = 0; round < 8; round++)
		EXPECT_EQ(PERF_USER_DATA_OK, status_at(&ring, sample_one_fault()));
	ring_close(&ring);

	/* Not even if the next period ends right after a sample. */
	by_timer.sample_period = 10000;
	open_events(&ring, 1, by_timer, &self->tree);
	for (int round = 0; round < 32; round++)
		sample_by_interrupts(&ring, 1, count);
	EXPECT_LE(32, count[PERF_USER_DATA_OK]);
	EXPECT_EQ(0, count[PERF_USER_DATA_SKIPPED]);
}

#ifdef __x86_64__
static __attribute__((noinline)) void sampled(void)
{
	asm volatile("");
}

TEST_F(largest, takes_at_most_a_fault_for_each_node)
{
	struct perf_event_attr attr = { BREAKPOINT(sampled), WITH(BOUND(NEW_SET)) };
	struct perf_event_attr kernel_faults = { .disabled = 1 };
	struct ring ring;
	__u64 faults;
	int counter;

	need_root();
	use_tracepoint(&kernel_faults, "exceptions/page_fault_kernel");
	counter = event_open(&kernel_faults, 0, -1, 0);
	open_events(&ring, 1, attr, &self->tree);

	enable_events(true);
	sampled();
	enable_events(false);

	EXPECT_EQ(PERF_USER_DATA_OK, status_at(&ring, sampled));
	ASSERT_EQ(sizeof(faults), read(counter, &faults, sizeof(faults)));
	EXPECT_EQ(variant->prot == PROT_NONE ? self->tree.nr - 1 : 0, faults);
}
#endif

TEST_HARNESS_MAIN
