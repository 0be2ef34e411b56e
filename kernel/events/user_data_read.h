/* SPDX-License-Identifier: GPL-2.0 */
/*
 * PERF_SAMPLE_USER_DATA: reading pointers and bytes from the current mm.
 *
 * This code runs wherever a sample is taken, which can be in an NMI. So it must not
 * allocate, take a lock or page memory in. Nor may it retry until some state is
 * consistent, because it may have interrupted the writer of that state.
 *
 * An address is called plain if it is well within user space and its process has
 * only ordinary memory. Most addresses are plain, and are simply read. For any
 * other address, user_data_page.c looks up each page before it is touched.
 *
 * A site is a place in a request that reads, and has a number from 1 on. The
 * functions here take a pointer to that number, so that it is loaded only after a
 * fault. NULL stands for site 1. Sites that are 64 apart count as one.
 */
#ifndef _KERNEL_EVENTS_USER_DATA_READ_H
#define _KERNEL_EVENTS_USER_DATA_READ_H

#include <linux/perf_event.h>
#include <linux/sizes.h>

#include "user_data_copy.h"
#include "user_data_page.h"

/* No single read may be longer than this. */
#define USER_DATA_MAX_READ	SZ_32K

/*
 * The margin ensures that a read from a plain address neither wraps nor leaves user
 * space. An address above the default window is hardly ever a real one.
 */
static __always_inline unsigned long plain_limit(bool addr32)
{
	return (unlikely(addr32) ? SZ_4G : DEFAULT_MAP_WINDOW) - USER_DATA_MAX_READ;
}

static __always_inline void reader_begin(struct reader *r, struct task_struct *task, bool addr32)
{
	local_irq_save(r->irq_flags);
	pagefault_disable();
	r->arch_state = arch_perf_user_data_begin();

	r->budget = this_cpu_ptr(&perf_user_data_budget);
	r->limit = plain_limit(addr32);
	r->task = task;
	r->mm = current->mm;
	r->addr32 = addr32;
	r->failed = 0;
	r->page = ULONG_MAX;
	r->index = ULONG_MAX;
}

static __always_inline void reader_end(struct reader *r)
{
	arch_perf_user_data_end(r->arch_state);
	pagefault_enable();
	local_irq_restore(r->irq_flags);
}

static __always_inline u64 site_bit(const u8 *site)
{
	return BIT_ULL(site ? (*site - 1U) % 64 : 0);
}

/*
 * A fault costs five times as much as a look at the page table. A site that has met
 * one bad pointer tends to meet more, so it looks first for the rest of the sample.
 * Once the budget is spent, all sites look first.
 */
static __always_inline void note_fault(struct reader *r, const u8 *site)
{
	r->faulted = (r->limit ? 0 : r->faulted) | site_bit(site);
	r->limit = 0;
	if (!perf_user_data_spend(r->budget, USER_DATA_WORK_FAULT))
		r->faulted = U64_MAX;
}

/* This takes the place of access_ok(), and must be called anew before each read. */
static __always_inline bool is_plain(const struct reader *r, const u8 *site, unsigned long addr)
{
	if (unlikely(addr >= r->limit) &&
	    (addr >= plain_limit(r->addr32) || (r->faulted & site_bit(site))))
		return false;

	return likely(!READ_ONCE(r->mm->perf_check_pages));
}

/* Read a pointer or a length, which may straddle two pages. */
static __always_inline bool read_word(struct reader *r, const u8 *site,
				      unsigned long addr, unsigned long size, unsigned long *val)
{
	const void __user *from;

	addr = untagged_addr(addr);
	if (!is_plain(r, site, addr)) {
		addr = perf_user_data_check(r, addr, size);
		if (addr == ULONG_MAX)
			return false;
	}

	from = arch_perf_user_data_access_begin(addr);
	if (size == sizeof(long))
		unsafe_get_user(*val, (const unsigned long __user *)from, fault);
	else
		unsafe_get_user(*val, (const u32 __user *)from, fault);
	user_access_end();
	return true;

fault:
	user_access_end();
	r->failed = addr;
	note_fault(r, site);
	return false;
}

/* Read a pointer of @size bytes, which is a constant, and return a status. */
static __always_inline int load_pointer(struct reader *r, const u8 *site,
					unsigned long addr, unsigned long size, unsigned long *val)
{
	if (unlikely(!read_word(r, site, addr, size, val)))
		return PERF_USER_DATA_FAULT;

	/* The pointer is 0 or all ones, which is glibc's mark for unallocated dynamic TLS. */
	if (unlikely(*val - 1 >= (size == sizeof(long) ? ULONG_MAX : U32_MAX) - 1))
		return PERF_USER_DATA_NULL;

	return PERF_USER_DATA_OK;
}

/* Copy up to @len bytes. The caller must hide what @to has after the copied bytes. */
static __always_inline struct copy_result
copy_bytes(struct reader *r, const u8 *site, void *to, unsigned long addr, unsigned long len,
	   bool string)
{
	addr = untagged_addr(addr);
	if (is_plain(r, site, addr)) {
		long got = string ? copy_text(to, addr, len) : copy_raw(to, addr, len);

		if (likely(got >= 0))
			return (struct copy_result){ got, PERF_USER_DATA_OK };

		/* Find out how much can be had. A string may even end before the bad page. */
		note_fault(r, site);
	} else if (len && task_addr(r, addr) >= TASK_SIZE_MAX) {
		/* An integer that has been taken for a pointer often leads here. */
		return (struct copy_result){ 0, PERF_USER_DATA_FAULT };
	}

	return perf_user_data_copy(r, to, addr, len, string);
}

static __always_inline int read_base(const struct reader *r, u8 which, u8 reg,
				     struct perf_sample_data *data, unsigned long *base)
{
	if (likely(which == PERF_USER_DATA_BASE_TLS)) {
		*base = arch_perf_user_data_base(r->task, PERF_USER_DATA_BASE_TLS, r->addr32);
	} else if (which == PERF_USER_DATA_BASE_ABS) {
		*base = 0;
		return PERF_USER_DATA_OK;
	} else if (which == PERF_USER_DATA_BASE_EXE) {
		*base = READ_ONCE(r->mm->start_code);
		return PERF_USER_DATA_OK;
	} else if (which == PERF_USER_DATA_BASE_REG) {
		/* An NMI hit while the registers were being saved or restored. */
		if (!data->regs_user.regs)
			return PERF_USER_DATA_NO_USER;

		*base = task_addr(r, perf_reg_value(data->regs_user.regs, reg));
	} else {
		*base = arch_perf_user_data_base(r->task, which, r->addr32);
	}

	return likely(*base) ? PERF_USER_DATA_OK : PERF_USER_DATA_NULL;
}

/*
 * Check a base before an offset can disguise it. An NMI next to a SWAPGS, for
 * one, finds the kernel's per-CPU base as the user's GS.
 */
static __always_inline bool is_user_base(unsigned long base)
{
	return likely(untagged_addr(base) < TASK_SIZE_MAX);
}

#endif /* _KERNEL_EVENTS_USER_DATA_READ_H */
