/* SPDX-License-Identifier: GPL-2.0 */
/*
 * PERF_SAMPLE_USER_DATA: the state that a sample keeps while it reads, and copies
 * from a user address that the caller has checked.
 */
#ifndef _KERNEL_EVENTS_USER_DATA_COPY_H
#define _KERNEL_EVENTS_USER_DATA_COPY_H

#include <linux/instrumented.h>
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <linux/unaligned.h>

#include <asm/word-at-a-time.h>

#include "user_data_arch.h"
#include "user_data_budget.h"

/**
 * struct reader - what a sample remembers from one access to the next
 * @task: the task that is read
 * @mm: its mm, which is the current one
 * @addr32: whether addresses wrap at 32 bits
 * @limit: addresses below this need no further check. It is 0 once a read has faulted.
 * @faulted: once @limit is 0, this has a bit for each site that has faulted
 * @failed: the last address that could not be read, or 0
 * @irq_flags: the state of interrupts to restore at the end
 * @arch_state: the result of arch_perf_user_data_begin()
 * @budget: the budget of this CPU
 * @page: the number of the page that a lookup has last found readable
 * @pmd: the page table that a lookup has last reached
 * @index: the address of that lookup, shifted right by PMD_SHIFT
 */
struct reader {
	struct task_struct		*task;
	struct mm_struct		*mm;
	bool				addr32;
	unsigned long			limit;
	u64				faulted;
	unsigned long			failed;
	unsigned long			irq_flags, arch_state;
	struct perf_user_data_budget	*budget;
	unsigned long			page;
	pmd_t				pmd;
	unsigned long			index;
};

/* This is two words, so that functions return it in registers. */
struct copy_result {
	unsigned long	copied;
	unsigned long	status;
};

/* Returns the address that the task itself would access for @addr. */
static __always_inline unsigned long task_addr(const struct reader *r, unsigned long addr)
{
	return untagged_addr(unlikely(r->addr32) ? (u32)addr : addr);
}

/* Copy up to @n bytes of a string. Returns how many were not its NUL, or -EFAULT. */
static __always_inline long copy_text(char *to, unsigned long addr, unsigned long n)
{
	const struct word_at_a_time constants = WORD_AT_A_TIME_CONSTANTS;
	const char __user *from = arch_perf_user_data_access_begin(addr);
	unsigned long len = 0, words = round_down(n, sizeof(long)), word, zeros;

	for (; likely(len != words); len += sizeof(word)) {
		unsafe_get_user(word, (const unsigned long __user *)(from + len), fault);
		put_unaligned(word, (unsigned long *)(to + len));
		if (has_zero(word, &zeros, &constants)) {
			len += find_zero(create_zero_mask(prep_zero_mask(word, zeros, &constants)));
			goto out;
		}
	}

	for (; len < n; len++) {
		unsafe_get_user(to[len], from + len, fault);
		if (!to[len])
			break;
	}
out:
	user_access_end();
	return len;

fault:
	user_access_end();
	return -EFAULT;
}

/* Like copy_from_user_nmi(), this leaves out check_object_size(), which is not for NMIs. */
static __always_inline long copy_raw(void *to, unsigned long addr, unsigned long n)
{
	/* Any check can be mispredicted, and a raw copy has no mask of its own on x86. */
	const void __user *from = mask_user_address((const void __user *)addr);
	unsigned long left;

	instrument_copy_from_user_before(to, from, n);
	left = raw_copy_from_user(to, from, n);
	instrument_copy_from_user_after(to, from, n, left);

	return unlikely(left) ? -EFAULT : n;
}

#endif /* _KERNEL_EVENTS_USER_DATA_COPY_H */
