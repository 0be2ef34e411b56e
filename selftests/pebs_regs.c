// SPDX-License-Identifier: GPL-2.0
/*
 * The registers of a PEBS sample are those that its instruction left behind. Nearly
 * every instruction of plant_steps() changes a register, so the registers of the later
 * interrupt would fail these tests.
 */

#include <errno.h>

#include "../kselftest_harness.h"
#include "pebs.h"
#include "plant.h"
#include "steps.h"
#include "util.h"

#define SAMPLES		200

#define XMM_REGS	(~0ULL << PERF_REG_X86_XMM0)

static void check_regs(struct state *state, const struct sample *s,
		       const struct sample_regs *regs, __u64 mask)
{
	check(regs->abi == PERF_SAMPLE_REGS_ABI_64);
	check(regs->reg[PLANT_IP] == s->ip);

	for (int reg = 0; reg < 64; reg++) {
		if (mask & (PLANT_REGS | XMM_REGS) & REG_BIT(reg))
			check_step_reg(state, reg, regs->reg[reg]);
	}
}

static void check_sample(const struct perf_event_attr *attr, const struct sample *s,
			 struct state *state)
{
	if (attr->sample_type & PERF_SAMPLE_REGS_INTR)
		check_regs(state, s, &s->intr, attr->sample_regs_intr);
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		check_regs(state, s, &s->user, attr->sample_regs_user);
}

static void check_samples(struct perf_event_attr *attr)
{
	struct state state;
	struct ring ring;
	struct sample s;

	open_steps(&ring, attr);

	for (int i = 0; i < SAMPLES; i++) {
		next_step_sample(&ring, &s, &state);
		check_sample(attr, &s, &state);
	}
}

FIXTURE(steps)
{
	struct perf_event_attr	attr;
};

FIXTURE_VARIANT(steps)
{
	int	precise_ip;
	/* This takes an interrupt for each record. */
	int	wakeup_events;
};

FIXTURE_VARIANT_ADD(steps, single) { 2, 1 };
FIXTURE_VARIANT_ADD(steps, large) { 2 };
FIXTURE_VARIANT_ADD(steps, next_ip) { 1 };

FIXTURE_SETUP(steps)
{
	need_steps();
	self->attr = (struct perf_event_attr){ PEBS(2003) };
	self->attr.precise_ip = variant->precise_ip;
	self->attr.wakeup_events = variant->wakeup_events;
}

FIXTURE_TEARDOWN(steps) {}

TEST_F(steps, regs_intr)
{
	self->attr.sample_type = PERF_SAMPLE_REGS_INTR;
	self->attr.sample_regs_intr = SAMPLED_REGS;
	check_samples(&self->attr);
}

TEST_F(steps, regs_user)
{
	self->attr.sample_type = PERF_SAMPLE_REGS_USER;
	self->attr.sample_regs_user = SAMPLED_REGS;
	check_samples(&self->attr);
}

/* A PMU that does not record them must refuse them. */
TEST_F(steps, xmm_registers)
{
	self->attr.sample_type = PERF_SAMPLE_REGS_INTR;
	self->attr.sample_regs_intr = SAMPLED_REGS | XMM_REGS;
	self->attr.exclude_kernel = 1;

	if (event_errno(&self->attr, 0, -1) == EINVAL)
		TH_LOG("refused");
	else
		check_samples(&self->attr);
}

/* Only basic records lack the registers, and they lack the data address too. */
TEST(loads)
{
	struct perf_event_attr attr = {
		/* Records are then 211 loads apart, which is prime, so each load gets its turn. */
		PEBS(210),
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_INTR,
		.sample_regs_intr = SAMPLED_REGS,
		.exclude_kernel = 1,
		.disabled = 1,
	};
	struct state state;
	struct ring ring;
	struct sample s;
	int leader, fd;
	bool basic;

	need_steps();
	leader = use_loads(&attr);
	fd = event_open_in(leader, &attr);
	basic = fd == -EOPNOTSUPP;
	if (basic) {
		TH_LOG("the records have no registers");
		attr.sample_type &= ~PERF_SAMPLE_REGS_INTR;
		fd = event_open_in(leader, &attr);
	}
	ring_map(&ring, fd, &attr, 64);

	for (int hits = 0, others = 0; hits < SAMPLES / 10;) {
		next_step_sample(&ring, &s, &state);
		check_sample(&attr, &s, &state);

		if (state.steps == PLANT_STEP_LOAD + 1) {
			ASSERT_EQ(basic ? 0 : s.intr.reg[PLANT_FP], s.addr);
			hits++;
		} else {
			ASSERT_GT(100 * SAMPLES, ++others);
		}
	}
}

TEST(one_interrupt_serves_many_records)
{
	struct perf_event_attr attr = {
		PEBS(100003),
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_REGS_INTR |
			       PERF_SAMPLE_REGS_USER,
		.sample_regs_intr = SAMPLED_REGS,
		.sample_regs_user = SAMPLED_REGS,
		.exclude_kernel = 1,
	};

	need_steps();
	if (event_errno(&attr, 0, -1) == EOPNOTSUPP)
		attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	EXPECT_GT(10, interrupts_for(&attr));
}

TEST_HARNESS_MAIN
