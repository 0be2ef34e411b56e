// SPDX-License-Identifier: GPL-2.0
/*
 * Every sample must be a multiple of 8 bytes and decode to exactly header.size,
 * which ring.c checks. These tests use the combinations of members that make that hardest.
 */

#include <sched.h>
#include <sys/ioctl.h>
#include <sys/personality.h>

#include "../kselftest_harness.h"
#include "plant.h"
#include "ring.h"
#include "util.h"
#include "workload.h"

#define MAX_DUMP	65528
#define MAX_RECORD	65528

#ifdef __x86_64__
#define WORKLOAD_32	"workload_i386"
#else
#define WORKLOAD_32	"workload_arm32"
#endif

/* Take a fault far enough down the stack that no dump is cut at its top. */
static void planted_fault(struct ring *ring, struct plant *plant, struct sample *s)
{
	char *page = absent_page();
	char depth[MAX_DUMP];

	touch(depth);
	plant_init(plant);
	plant->reg[PLANT_ARG0] = (unsigned long)page;

	while (ring_next(ring, s))
		;
	plant_touch(plant);
	ring_find(ring, page, s);
}

TEST(full_dump_and_regs_intr)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS,
		.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_INTR,
		.sample_stack_user = MAX_DUMP,
		.sample_regs_intr = SAMPLED_REGS,
	};
	struct plant plant;
	struct ring ring;
	struct sample s;

	ring_open(&ring, &attr, 0, -1);
	planted_fault(&ring, &plant, &s);

	EXPECT_EQ(MAX_RECORD, s.header.size);
	plant_check(&plant, s.intr.reg, PLANT_REGS);
}

/* Without an AUX event there is no AUX data, but there is its size word. */
TEST(full_dump_and_aux)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS,
		.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_AUX,
		.sample_stack_user = MAX_DUMP,
	};
	struct plant plant;
	struct ring ring;
	struct sample s;

	ring_open(&ring, &attr, 0, -1);
	planted_fault(&ring, &plant, &s);

	EXPECT_EQ(MAX_RECORD, s.header.size);
}

TEST(empty_dump)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS,
		.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_INTR,
		.sample_regs_intr = SAMPLED_REGS,
	};
	struct plant plant;
	struct ring ring;
	struct sample s;

	ring_open(&ring, &attr, 0, -1);
	planted_fault(&ring, &plant, &s);

	EXPECT_EQ(0, s.stack_size);
	plant_check(&plant, s.intr.reg, PLANT_REGS);
}

/* Without ASLR, the stack of a 32-bit task is close to its TASK_SIZE. */
TEST(dump_cut_at_task_size)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS,
		.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_STACK_USER,
		.sample_stack_user = MAX_DUMP,
		.disabled = 1,
		.enable_on_exec = 1,
		.exclude_kernel = 1,
	};
	char *path = sibling_program(WORKLOAD_32);
	pid_t child = fork_stopped();
	struct ring ring;
	struct sample s;

	if (!child) {
		personality(ADDR_NO_RANDOMIZE);
		execle(path, "workload", NULL, NULL);
		skip("%s: %m", path);
	}

	ring_map(&ring, event_open(&attr, child, -1, 0), &attr, (1 << 20) / getpagesize());
	finish_child(child);

	ring_find(&ring, (void *)WORKLOAD_FAULT, &s);
	EXPECT_GT(s.stack_size, 0);
	EXPECT_LT(s.header.size, MAX_RECORD);

	ring_find(&ring, (void *)WORKLOAD_FAULT2, &s);
	EXPECT_GT(s.stack_size, 0);
	EXPECT_LT(s.header.size, MAX_RECORD);
}

TEST(two_software_events)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS,
		.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STACK_USER,
	};
	const int dump[] = { 64, 256 };
	char *page = absent_page();
	struct ring ring[2];
	struct sample s;
	__u64 id;

	for (int i = 0; i < 2; i++) {
		attr.sample_stack_user = dump[i];
		ring_open(&ring[i], &attr, 0, -1);
	}

	touch(page);

	for (int i = 0; i < 2; i++) {
		ring_find(&ring[i], page, &s);
		ASSERT_EQ(0, ioctl(ring[i].fd, PERF_EVENT_IOC_ID, &id));
		EXPECT_EQ(id, s.id);
		EXPECT_EQ(dump[i], s.stack_size);
	}
}

/* The size of these is an odd number of words, so a page of the ring ends at each. */
TEST(first_members_across_pages)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
			       PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
			       PERF_SAMPLE_TRANSACTION,
		.exclude_kernel = 1,
	};
	__u64 id, time = 0, cpu = sched_getcpu();
	struct plant plant;
	struct ring ring;
	struct sample s;

	pin_to_cpu(cpu);
	ring_map(&ring, event_open(&attr, 0, -1, 0), &attr, 2);
	ASSERT_EQ(0, ioctl(ring.fd, PERF_EVENT_IOC_ID, &id));

	while (ring.page->data_tail < 12 * ring.page->data_size) {
		planted_fault(&ring, &plant, &s);
		ASSERT_EQ(11 * sizeof(__u64), s.header.size);
		ASSERT_GT(ring.record[4], time);
		time = ring.record[4];

		ASSERT_EQ(id, ring.record[1]);
		ASSERT_EQ((unsigned long)plant_touch_ip, s.ip);
		ASSERT_EQ(getpid(), s.pid);
		ASSERT_EQ(gettid(), s.tid);
		ASSERT_EQ(0, memcmp((__u64[]){ id, id, cpu, 1, 0 }, &ring.record[6], 40));
	}
}

#define MAX_STACK	"/proc/sys/kernel/perf_event_max_stack"
#define FRAMES		9000

FIXTURE(deep_callchain)
{
	long max_stack;
};

FIXTURE_SETUP(deep_callchain)
{
	if (geteuid())
		SKIP(return, "needs root");

	self->max_stack = read_number(MAX_STACK);
	write_number(MAX_STACK, FRAMES);
}

FIXTURE_TEARDOWN_PARENT(deep_callchain)
{
	if (self->max_stack)
		write_number(MAX_STACK, self->max_stack);
}

TEST_F(deep_callchain, is_counted_as_lost)
{
	struct perf_event_attr attr = {
		BREAKPOINT(plant_touch_ip),
		.sample_type = PERF_SAMPLE_CALLCHAIN,
	};
	static unsigned long frame[FRAMES][2];
	struct plant plant = { };
	struct ring ring;
	struct sample s;

	for (int i = 0; i < FRAMES - 1; i++) {
		frame[i][0] = (unsigned long)frame[i + 1];
		frame[i][1] = (unsigned long)plant_touch;
	}

	ring_open(&ring, &attr, 0, -1);
	plant.reg[PLANT_ARG0] = (unsigned long)absent_page();
	touch((void *)plant.reg[PLANT_ARG0]);

	plant.reg[PLANT_FP] = (unsigned long)frame;
	plant_touch(&plant);
	ASSERT_FALSE(ring_next(&ring, &s));

	/* The next record that fits brings the count along. */
	plant.reg[PLANT_FP] = 0;
	plant_touch(&plant);
	ASSERT_TRUE(ring_next(&ring, &s));
	EXPECT_EQ(1, ring.lost);

	ring_close(&ring);
}

TEST_HARNESS_MAIN
