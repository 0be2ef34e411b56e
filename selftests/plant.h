/* SPDX-License-Identifier: GPL-2.0 */
/* Running an instruction with a known value in each general register. */
#ifndef _PERF_EVENTS_PLANT_H
#define _PERF_EVENTS_PLANT_H

#include <asm/perf_regs.h>
#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

#define REG_BIT(reg)		(1ULL << (reg))
#define REG_BITS(first, last)	(REG_BIT((last) + 1) - REG_BIT(first))

#ifdef __x86_64__
#define PLANT_IP		PERF_REG_X86_IP
#define PLANT_SP		PERF_REG_X86_SP
#define PLANT_FP		PERF_REG_X86_BP
#define PLANT_SYSCALL		PERF_REG_X86_AX
#define PLANT_ARG0		PERF_REG_X86_DI
#define PLANT_ARG1		PERF_REG_X86_SI
#define PLANT_ARG2		PERF_REG_X86_DX
#define PLANT_REGS		(REG_BITS(PERF_REG_X86_AX, PERF_REG_X86_BP) | \
				 REG_BITS(PERF_REG_X86_R8, PERF_REG_X86_R15))
#define PLANT_SYSCALL_CLOBBERS	(REG_BIT(PERF_REG_X86_AX) | REG_BIT(PERF_REG_X86_CX) | \
				 REG_BIT(PERF_REG_X86_R11))
#else
#define PLANT_IP		PERF_REG_ARM64_PC
#define PLANT_SP		PERF_REG_ARM64_SP
#define PLANT_FP		PERF_REG_ARM64_X29
#define PLANT_SYSCALL		PERF_REG_ARM64_X8
#define PLANT_ARG0		PERF_REG_ARM64_X0
#define PLANT_ARG1		PERF_REG_ARM64_X1
#define PLANT_ARG2		PERF_REG_ARM64_X2
#define PLANT_REGS		REG_BITS(PERF_REG_ARM64_X0, PERF_REG_ARM64_LR)
#define PLANT_SYSCALL_CLOBBERS	REG_BIT(PERF_REG_ARM64_X0)
#endif

/* For sample_regs_user and sample_regs_intr. */
#define SAMPLED_REGS		(PLANT_REGS | REG_BIT(PLANT_IP) | REG_BIT(PLANT_SP))

/* Indexed as in asm/perf_regs.h. */
struct plant {
	__u64	reg[32];
};

/* Give each register a value of its own. */
void plant_init(struct plant *plant);
/* End the test unless the registers in @mask have their planted values. */
void plant_check(const struct plant *plant, const __u64 *reg, __u64 mask);

/* Store a byte where PLANT_ARG0 points. */
void plant_touch(const struct plant *plant);
/* Make a system call. */
void plant_syscall(const struct plant *plant);
/* Loop on one instruction for ever. */
void plant_spin(const struct plant *plant);

/* The store, the instruction after the system call, and the loop. */
extern const char plant_touch_ip[], plant_syscall_ip[], plant_spin_ip[];

#ifdef __x86_64__
/*
 * Run @turns of a loop that adds 4 to each of PLANT_REGS in order, then to both halves
 * of each XMM register, and then loads from PLANT_FP. The halves start as reg[0] to [31].
 */
void plant_steps(const struct plant *plant, long turns);

#define PLANT_STEP_LOAD		31
#define PLANT_STEPS		34

/* The loop, and where in it each instruction is. */
extern const char plant_steps_ip[];
extern const __u16 plant_step_offset[PLANT_STEPS];

/* For ever, count up where r12 points and make the system call in bx: by SYSCALL, or by INT. */
void plant_syscalls(const struct plant *plant);
void plant_interrupts(const struct plant *plant);

/* Fill in @plant, and start a child that runs one of those two with it. */
pid_t fork_entering(struct plant *plant, bool interrupt);
/*
 * Start a child on CPU 0 that enters the kernel for ever, by INT or by SYSCALL. Before
 * each entry it counts up in dx, and then stores that count on top of its stack.
 */
pid_t fork_counting(bool interrupt);
#endif

#endif /* _PERF_EVENTS_PLANT_H */
