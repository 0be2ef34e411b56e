/* SPDX-License-Identifier: GPL-2.0 */
/* kernel/events/user_data_arch.h describes these hooks of PERF_SAMPLE_USER_DATA. */
#ifndef _ASM_X86_PERF_USER_DATA_H
#define _ASM_X86_PERF_USER_DATA_H

#include <linux/perf_event.h>
#include <linux/thread_info.h>
#include <linux/uaccess.h>

#include <asm/fsgsbase.h>

static inline bool arch_perf_user_data_has_reg(u8 reg)
{
	return reg <= PERF_REG_X86_IP ||
	       (reg >= PERF_REG_X86_R8 && reg <= PERF_REG_X86_R15);
}

/* Not perf_reg_abi(): x32 has 64-bit registers and 32-bit pointers. */
static inline bool arch_perf_user_data_addr32(struct task_struct *task)
{
	return test_tsk_thread_flag(task, TIF_ADDR32);
}

/* Without FSGSBASE, a selector says what the base is. Looking one up in the LDT may sleep. */
static inline unsigned long saved_user_base(struct task_struct *task, bool gs)
{
	if (!boot_cpu_has(X86_FEATURE_FSGSBASE) &&
	    ((gs ? task->thread.gsindex : task->thread.fsindex) & SEGMENT_TI_MASK))
		return ULONG_MAX;

	return gs ? x86_gsbase_read_task(task) : x86_fsbase_read_task(task);
}

static inline unsigned long arch_perf_user_data_base(struct task_struct *task, u8 base, bool addr32)
{
	if (base == PERF_USER_DATA_BASE_TLS && addr32 &&
	    perf_reg_abi(task) == PERF_SAMPLE_REGS_ABI_32)
		base = PERF_USER_DATA_BASE_X86_GS;

	if (unlikely(task != current))
		return saved_user_base(task, base == PERF_USER_DATA_BASE_X86_GS);

	/*
	 * Ask the CPU. The copies in thread_struct are stale after WRFSBASE or
	 * a segment load, and looking up a selector in the LDT may sleep.
	 */
	if (base == PERF_USER_DATA_BASE_X86_GS)
		return x86_gsbase_read_cpu_inactive();

	return x86_fsbase_read_cpu();
}

static __always_inline const void __user *arch_perf_user_data_access_begin(unsigned long addr)
{
	return masked_user_access_begin((const void __user *)addr);
}

static inline unsigned long arch_perf_user_data_begin(void)
{
	return 0;
}

static inline void arch_perf_user_data_end(unsigned long state)
{
}

#endif /* _ASM_X86_PERF_USER_DATA_H */
