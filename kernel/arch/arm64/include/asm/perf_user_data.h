/* SPDX-License-Identifier: GPL-2.0 */
/* The hooks of PERF_SAMPLE_USER_DATA: see kernel/events/user_data.h. */
#ifndef __ASM_PERF_USER_DATA_H
#define __ASM_PERF_USER_DATA_H

#include <linux/compat.h>
#include <linux/perf_event.h>
#include <linux/sched.h>

#include <asm/sysreg.h>

static inline bool arch_perf_user_data_has_reg(u8 reg)
{
	return reg < PERF_REG_ARM64_MAX;
}

static inline bool arch_perf_user_data_addr32(void)
{
	return is_compat_thread(current_thread_info());
}

static inline unsigned long arch_perf_user_data_base(u8 base, bool addr32)
{
	/* Only the kernel can write TPIDRURO, so its copy is current. */
	if (addr32)
		return (u32)current->thread.uw.tp_value;

	return read_sysreg(tpidr_el0);
}

#endif /* __ASM_PERF_USER_DATA_H */
