/* SPDX-License-Identifier: GPL-2.0 */
/*
 * PERF_SAMPLE_USER_DATA: what an architecture has to provide.
 *
 * All of these functions but the first must work in an NMI. @task is the current
 * task, or one that is off the CPU and cannot come back meanwhile.
 *
 * bool arch_perf_user_data_has_reg(u8 reg)
 *	Returns whether @reg is a register that can hold an address.
 * bool arch_perf_user_data_addr32(struct task_struct *task)
 *	Returns whether the task's pointers are 32 bits wide.
 * unsigned long arch_perf_user_data_base(struct task_struct *task, u8 base, bool addr32)
 *	Returns the live value of PERF_USER_DATA_BASE_TLS, or of a base that only
 *	this architecture has.
 * const void __user *arch_perf_user_data_access_begin(unsigned long addr)
 *	Does what user_access_begin() does, for an untagged address that has been
 *	checked already. The result is safe to use even if that check was
 *	mispredicted.
 * unsigned long arch_perf_user_data_begin(void)
 * void arch_perf_user_data_end(unsigned long state)
 *	Between these two calls, an access to user memory needs no pointer tag and
 *	leaves no mark on the task. They are called with interrupts disabled.
 */
#ifndef _KERNEL_EVENTS_USER_DATA_ARCH_H
#define _KERNEL_EVENTS_USER_DATA_ARCH_H

#include <asm/perf_user_data.h>

#endif /* _KERNEL_EVENTS_USER_DATA_ARCH_H */
