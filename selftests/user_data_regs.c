// SPDX-License-Identifier: GPL-2.0
/* The register bases of PERF_SAMPLE_USER_DATA, next to other members and in NMIs. */

#include "../kselftest_harness.h"
#include "fields.h"
#include "nmi.h"
#include "plant.h"
#include "util.h"

#define SAMPLES		50
#define PATIENCE	20

static const char text[] = "behind the frame pointer";

#define TEXT_AT_FP	USER_DATA(FIELD(REG, sizeof(text), .reg = PLANT_FP))

static void plant_text(struct plant *plant)
{
	plant_init(plant);
	plant->reg[PLANT_FP] = (unsigned long)strdup(text);
}

FIXTURE(breakpoint) {};
FIXTURE_SETUP(breakpoint) {}
FIXTURE_TEARDOWN(breakpoint) {}

FIXTURE_VARIANT(breakpoint)
{
	__u64	extra;
};

FIXTURE_VARIANT_ADD(breakpoint, with_registers) { 0 };
FIXTURE_VARIANT_ADD(breakpoint, with_all) { PERF_SAMPLE_RAW | PERF_SAMPLE_STACK_USER };

TEST_F(breakpoint, planted)
{
	struct perf_event_attr attr = {
		BREAKPOINT(plant_touch_ip), TEXT_AT_FP,
		.sample_regs_user = SAMPLED_REGS,
		.sample_regs_intr = SAMPLED_REGS,
		.sample_stack_user = 65528,
	};
	struct plant plant;
	struct ring ring;
	struct sample s;
	char depth[65536];

	plant_text(&plant);
	plant.reg[PLANT_ARG0] = (unsigned long)depth;
	touch(depth);

	attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR | variant->extra;
	ring_open(&ring, &attr, 0, -1);
	plant_touch(&plant);
	ASSERT_TRUE(ring_next(&ring, &s));

	plant_check(&plant, s.intr.reg, PLANT_REGS);
	plant_check(&plant, s.user.reg, PLANT_REGS);
	EXPECT_STREQ(text, field_of(&s, 0).data);
	if (variant->extra & PERF_SAMPLE_STACK_USER)
		EXPECT_EQ(65528, s.header.size);
}

TEST(nmi_in_user_mode)
{
	struct perf_event_attr attr = { TEXT_AT_FP, .sample_regs_user = REG_BIT(PLANT_IP) };
	double deadline = seconds() + PATIENCE;
	struct plant plant;
	struct ring ring;
	struct sample s;
	pid_t child;

	attr.sample_type |= PERF_SAMPLE_REGS_USER;
	plant_text(&plant);
	use_nmis(&attr);

	child = fork_child();
	if (!child) {
		pin_to_cpu(0);
		plant_spin(&plant);
	}
	ring_open(&ring, &attr, child, -1);

	for (int hits = 0; hits < SAMPLES;) {
		if (seconds() > deadline)
			fail("only %d samples at the planted instruction", hits);

		/* There is no user context while the child is being switched out or in. */
		if (!ring_next(&ring, &s)) {
			await_nmis();
		} else if (s.user.reg[PLANT_IP] == (unsigned long)plant_spin_ip &&
			   field_of(&s, 0).res.status != PERF_USER_DATA_NO_USER) {
			ASSERT_STREQ(text, field_of(&s, 0).data);
			hits++;
		}
	}

	kill_child(child);
}

#ifdef __x86_64__
FIXTURE(entry) {};
FIXTURE_SETUP(entry) {}
FIXTURE_TEARDOWN(entry) {}

/* A base below the count on the stack is left over from an earlier entry. */
TEST_F_TIMEOUT(entry, nmi_has_no_stale_base, 600)
{
	struct perf_event_attr attr = {
		USER_DATA(FIELD(REG, 1, .reg = PERF_REG_X86_DX)),
		.sample_regs_user = SAMPLED_REGS,
		.sample_stack_user = 8,
	};
	int with_base = 0;
	struct ring ring;
	struct sample s;
	pid_t child;

	attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	use_nmis(&attr);
	pin_to_cpu(1);

	child = fork_counting(false);
	ring_open(&ring, &attr, child, -1);

	for (int samples = 0; samples < 2000; samples++) {
		while (!ring_next(&ring, &s))
			await_nmis();

		if (field_of(&s, 0).res.status == PERF_USER_DATA_NO_USER)
			continue;

		with_base++;
		ASSERT_NE(PERF_SAMPLE_REGS_ABI_NONE, s.user.abi);
		ASSERT_GE(field_of(&s, 0).res.addr, *(__u64 *)s.stack);
	}

	TH_LOG("%d of 2000 samples had a base", with_base);
	EXPECT_GT(with_base, 200);
	kill_child(child);
}
#endif

TEST_HARNESS_MAIN
