// SPDX-License-Identifier: GPL-2.0
/* PERF_SAMPLE_REGS_INTR and _USER, against registers planted by assembly. */

#include <fcntl.h>
#include <sys/syscall.h>

#include "../kselftest_harness.h"
#include "nmi.h"
#include "plant.h"
#include "ring.h"
#include "util.h"

#define BOTH_REGS							\
	.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_REGS_USER |		\
		       PERF_SAMPLE_REGS_INTR,				\
	.sample_regs_user = SAMPLED_REGS,				\
	.sample_regs_intr = SAMPLED_REGS

#define SAMPLES		50
#define PATIENCE	20

FIXTURE(breakpoint) {};
FIXTURE_SETUP(breakpoint) {}
FIXTURE_TEARDOWN(breakpoint) {}

FIXTURE_VARIANT(breakpoint)
{
	__u64	extra;
};

FIXTURE_VARIANT_ADD(breakpoint, alone) { 0 };
FIXTURE_VARIANT_ADD(breakpoint, raw) { PERF_SAMPLE_RAW };
FIXTURE_VARIANT_ADD(breakpoint, full_dump) { PERF_SAMPLE_STACK_USER };
FIXTURE_VARIANT_ADD(breakpoint, all) { PERF_SAMPLE_RAW | PERF_SAMPLE_STACK_USER };

TEST_F(breakpoint, planted)
{
	struct perf_event_attr attr = { BREAKPOINT(plant_touch_ip), BOTH_REGS };
	struct plant plant;
	struct ring ring;
	struct sample s;
	char depth[65536];

	plant_init(&plant);
	plant.reg[PLANT_ARG0] = (unsigned long)depth;
	touch(depth);

	attr.sample_type |= variant->extra;
	attr.sample_stack_user = 65528;

	ring_open(&ring, &attr, 0, -1);
	plant_touch(&plant);
	ASSERT_TRUE(ring_next(&ring, &s));

	EXPECT_EQ(PERF_SAMPLE_REGS_ABI_64, s.intr.abi);
	EXPECT_EQ((unsigned long)plant_touch_ip, s.intr.reg[PLANT_IP]);
	EXPECT_EQ(s.user.reg[PLANT_SP], s.intr.reg[PLANT_SP]);
	plant_check(&plant, s.intr.reg, PLANT_REGS);
	plant_check(&plant, s.user.reg, PLANT_REGS);

	if (variant->extra & PERF_SAMPLE_STACK_USER)
		EXPECT_EQ(65528, s.header.size);
}

/* This tracepoint's raw data ends in a path, which can have any length. */
TEST(raw_of_each_size)
{
	struct perf_event_attr attr = { BOTH_REGS, .inherit = 1 };
	char *program = sibling_program("workload"), *path;
	__u32 first_size = 0;
	struct ring ring;
	struct sample s;

	use_tracepoint(&attr, "sched/sched_process_exec");
	attr.sample_type |= PERF_SAMPLE_RAW;
	pin_to_cpu(0);
	ring_open(&ring, &attr, 0, 0);

	for (int i = 0; i <= 8; i++) {
		pid_t child = fork_child();

		if (!child) {
			check(asprintf(&path, "%.*s%s", i, "////////", program) > 0);
			execl(path, path, NULL);
			_exit(1);
		}
		finish_child(child);

		ASSERT_TRUE(ring_next(&ring, &s));
		EXPECT_EQ(PERF_SAMPLE_REGS_ABI_64, s.intr.abi);
		EXPECT_EQ(s.ip, s.intr.reg[PLANT_IP]);
		first_size = first_size ?: s.raw_size;
	}

	EXPECT_EQ(first_size + 8, s.raw_size);
}

/* Sample a child on CPU 0 until it has been at @ip often enough. */
static void sample_child(struct perf_event_attr *attr, const struct plant *plant,
			 void (*run)(const struct plant *), const void *ip, __u64 mask)
{
	double deadline = seconds() + PATIENCE;
	pid_t child = fork_child();
	struct ring ring;
	struct sample s;
	int hits = 0;

	if (!child) {
		pin_to_cpu(0);
		for (;;)
			run(plant);
	}

	ring_open(&ring, attr, child, -1);

	while (hits < SAMPLES) {
		if (seconds() > deadline)
			fail("only %d samples at the planted instruction", hits);

		await_nmis();
		while (hits < SAMPLES && ring_next(&ring, &s)) {
			if (s.user.reg[PLANT_IP] != (unsigned long)ip)
				continue;

			hits++;
			plant_check(plant, s.user.reg, mask);

			if (sample_mode(&s) == PERF_RECORD_MISC_USER)
				plant_check(plant, s.intr.reg, mask);
			else
				check(s.intr.reg[PLANT_IP] == s.ip);
		}
	}

	kill_child(child);
}

TEST(nmi_in_user_mode)
{
	struct perf_event_attr attr = { BOTH_REGS };
	struct plant plant;

	plant_init(&plant);
	use_nmis(&attr);
	sample_child(&attr, &plant, plant_spin, plant_spin_ip, PLANT_REGS);
}

TEST(nmi_in_system_call)
{
	struct perf_event_attr attr = { BOTH_REGS };
	struct plant plant;

	plant_init(&plant);
	plant.reg[PLANT_SYSCALL] = __NR_read;
	plant.reg[PLANT_ARG0] = open("/dev/zero", O_RDONLY);
	plant.reg[PLANT_ARG1] = (unsigned long)map_pages(64);
	plant.reg[PLANT_ARG2] = 64 * getpagesize();

	use_nmis(&attr);
	sample_child(&attr, &plant, plant_syscall, plant_syscall_ip,
		     PLANT_REGS & ~PLANT_SYSCALL_CLOBBERS);
}

#ifdef __x86_64__
FIXTURE(entry) {};
FIXTURE_SETUP(entry) {}
FIXTURE_TEARDOWN(entry) {}

FIXTURE_VARIANT(entry)
{
	bool	interrupt;
};

/* SYSCALL starts on the user's stack, and an interrupt on the entry stack. */
FIXTURE_VARIANT_ADD(entry, syscall) { };
FIXTURE_VARIANT_ADD(entry, interrupt) { .interrupt = true };

/* A dx below the count in memory is left over from an earlier entry. */
TEST_F_TIMEOUT(entry, nmi_has_no_stale_registers, 600)
{
	struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.sample_regs_user = SAMPLED_REGS,
		.sample_stack_user = 8,
	};
	int with_regs = 0;
	struct ring ring;
	struct sample s;
	pid_t child;

	use_nmis(&attr);
	pin_to_cpu(1);

	child = fork_counting(variant->interrupt);
	ring_open(&ring, &attr, child, -1);

	for (int samples = 0; samples < 2000; samples++) {
		while (!ring_next(&ring, &s))
			await_nmis();

		if (s.user.abi == PERF_SAMPLE_REGS_ABI_NONE)
			continue;

		with_regs++;
		ASSERT_GE(s.user.reg[PERF_REG_X86_DX], *(__u64 *)s.stack);
	}

	TH_LOG("%d of 2000 samples had registers", with_regs);
	EXPECT_GT(with_regs, 200);
	kill_child(child);
}
#endif

TEST_HARNESS_MAIN
