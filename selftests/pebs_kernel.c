// SPDX-License-Identifier: GPL-2.0
/*
 * Nothing of the kernel reaches an exclude_kernel event, although the sampled task
 * does little but enter the kernel, so that most interrupts skid into it.
 */

#include "../kselftest_harness.h"
#include "pebs.h"
#include "plant.h"
#include "util.h"

#define SAMPLES		200

#define SEGMENTS	(REG_BIT(PERF_REG_X86_CS) | REG_BIT(PERF_REG_X86_SS))

static struct plant plant;

static bool is_kernel(__u64 addr)
{
	/* A system call leaves -ENOSYS in the saved ax. */
	return (__s64)addr < -4095;
}

static void check_regs(const struct sample_regs *regs, __u64 mask)
{
	for (int reg = 0; reg < 64; reg++) {
		if (is_kernel(regs->reg[reg]))
			fail("register %d is the kernel's: %#llx", reg, regs->reg[reg]);
		if (mask & SEGMENTS & REG_BIT(reg) && (regs->reg[reg] & 3) != 3)
			fail("register %d is a segment of the kernel: %#llx", reg, regs->reg[reg]);
	}

	plant_check(&plant, regs->reg, mask & PLANT_REGS & ~PLANT_SYSCALL_CLOBBERS);
}

static void check_sample(const struct perf_event_attr *attr, const struct sample *s)
{
	if (is_kernel(s->ip) || is_kernel(s->addr))
		fail("a kernel address: IP %#llx, data %#llx", s->ip, s->addr);
	check(s->addr || !s->phys_addr);

	for (int i = 0; i < s->callchain_nr; i++) {
		if (is_kernel(s->callchain[i]) || s->callchain[i] == PERF_CONTEXT_KERNEL)
			fail("a call chain has the kernel's %#llx", s->callchain[i]);
	}

	if (s->intr.abi)
		check_regs(&s->intr, attr->sample_regs_intr);
	if (s->user.abi)
		check_regs(&s->user, attr->sample_regs_user);
}

FIXTURE(entering)
{
	pid_t			child;
	struct perf_event_attr	attr;
};

FIXTURE_VARIANT(entering)
{
	bool	interrupt;
	int	precise_ip;
};

FIXTURE_VARIANT_ADD(entering, syscall) { false, 2 };
FIXTURE_VARIANT_ADD(entering, interrupt) { true, 2 };
FIXTURE_VARIANT_ADD(entering, next_ip) { false, 1 };
FIXTURE_VARIANT_ADD(entering, not_precise) { false, 0 };

FIXTURE_SETUP(entering)
{
	need_pebs();
	self->child = fork_entering(&plant, variant->interrupt);
	self->attr = (struct perf_event_attr){ PEBS(131), .exclude_kernel = 1 };
	self->attr.precise_ip = variant->precise_ip;
}

FIXTURE_TEARDOWN(entering) {}

static void check_samples(struct perf_event_attr *attr, pid_t child)
{
	struct ring ring;
	struct sample s;

	attr->sample_type |= PERF_SAMPLE_IP;
	lower_precision(attr);
	ring_open(&ring, attr, child, -1);

	for (int i = 0; i < SAMPLES; i++) {
		while (!ring_next(&ring, &s))
			usleep(1000);
		check_sample(attr, &s);
	}
}

TEST_F(entering, addresses)
{
	self->attr.sample_type = PERF_SAMPLE_ADDR | (geteuid() ? 0 : PERF_SAMPLE_PHYS_ADDR);
	check_samples(&self->attr, self->child);
}

TEST_F(entering, call_chain)
{
	self->attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	check_samples(&self->attr, self->child);
}

/* These two use large PEBS. */
TEST_F(entering, regs_intr)
{
	self->attr.sample_type = PERF_SAMPLE_REGS_INTR;
	self->attr.sample_regs_intr = SAMPLED_REGS;
	check_samples(&self->attr, self->child);
}

TEST_F(entering, regs_user)
{
	self->attr.sample_type = PERF_SAMPLE_REGS_USER;
	self->attr.sample_regs_user = SAMPLED_REGS;
	check_samples(&self->attr, self->child);
}

/* No record has these. */
TEST_F(entering, segments)
{
	self->attr.sample_type = PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER;
	self->attr.sample_regs_intr = SEGMENTS;
	self->attr.sample_regs_user = SEGMENTS;
	check_samples(&self->attr, self->child);
}

TEST_F(entering, all_registers)
{
	self->attr.sample_type = PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER;
	self->attr.sample_regs_intr = SAMPLED_REGS | SEGMENTS;
	self->attr.sample_regs_user = SAMPLED_REGS | SEGMENTS;
	check_samples(&self->attr, self->child);
}

TEST_HARNESS_MAIN
