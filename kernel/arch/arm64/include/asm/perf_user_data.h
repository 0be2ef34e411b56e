/* SPDX-License-Identifier: GPL-2.0 */
/* kernel/events/user_data_arch.h describes these hooks of PERF_SAMPLE_USER_DATA. */
#ifndef __ASM_PERF_USER_DATA_H
#define __ASM_PERF_USER_DATA_H

#include <linux/compat.h>
#include <linux/perf_event.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include <asm/cpufeature.h>
#include <asm/sysreg.h>

#define SYS_PSTATE_TCO	sys_reg(3, 3, 4, 2, 7)

static inline bool arch_perf_user_data_has_reg(u8 reg)
{
	return reg < PERF_REG_ARM64_MAX;
}

static inline bool arch_perf_user_data_addr32(struct task_struct *task)
{
	return is_compat_thread(task_thread_info(task));
}

static inline unsigned long arch_perf_user_data_base(struct task_struct *task, u8 base, bool addr32)
{
	/* Only the kernel can write TPIDRURO, so its copy is current. */
	if (addr32)
		return (u32)task->thread.uw.tp_value;

	if (unlikely(task != current))
		return task->thread.uw.tp_value;

	return read_sysreg(tpidr_el0);
}

/* unsafe_get_user() masks the address itself. */
static __always_inline const void __user *arch_perf_user_data_access_begin(unsigned long addr)
{
	uaccess_ttbr0_enable();
	return (const void __user *)addr;
}

/*
 * Override MTE's tag checks. Keeping the pointer's tag would not do: a string
 * is copied past its end, and a pointer can be stale. In asynchronous mode such
 * a mismatch does not fail the read, but sends the task a SIGSEGV.
 */
static inline unsigned long arch_perf_user_data_begin(void)
{
	unsigned long tco;

	if (!system_supports_mte())
		return 0;

	tco = read_sysreg_s(SYS_PSTATE_TCO);
	asm volatile(SET_PSTATE_TCO(1) : : : "memory");
	return tco;
}

static inline void arch_perf_user_data_end(unsigned long tco)
{
	if (system_supports_mte() && !tco)
		asm volatile(SET_PSTATE_TCO(0) : : : "memory");
}

#endif /* __ASM_PERF_USER_DATA_H */
