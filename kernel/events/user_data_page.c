// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: reading only after a look at the page table.
 *
 * An address comes from a register or a pointer that may hold anything, and the
 * opener of the event need not own the memory. So it is not enough that a page is
 * mapped: a read from a device has side effects, and memfd_secret() promises that
 * the kernel does not copy its pages. The VMA would tell what a page is, but it
 * cannot be looked up in an NMI. This file asks the page table instead.
 *
 * Few processes have such memory at all. Samples of other processes come here only
 * after a fault; see include/linux/perf_user_data.h.
 */

#include <linux/memremap.h>
#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/perf_event.h>
#include <linux/pgtable.h>
#include <linux/set_memory.h>

#include "user_data_page.h"

/* A page table then needs no mapping, and an entry is read with one load. */
static_assert(IS_ENABLED(CONFIG_64BIT));

static noinline bool pfn_is_plain_memory(struct reader *r, unsigned long pfn)
{
	struct page *page;

	perf_user_data_spend(r->budget, USER_DATA_WORK_PFN);
	if (!pfn_valid(pfn))
		return false;

	/* Secret memory is what has been taken out of the direct map. */
	page = pfn_to_page(pfn);
	return !is_pci_p2pdma_page(page) && kernel_page_present(page);
}

/* Without the hardware's help, the first access to an old page faults too. */
static bool will_fault(bool permitted, bool young)
{
	return !permitted || (!young && !arch_has_hw_pte_young());
}

static bool pte_ok(struct reader *r, pte_t pte)
{
	if (will_fault(pte_access_permitted(pte, false), pte_young(pte)))
		return false;

	if (pte_special(pte))
		return is_zero_pfn(pte_pfn(pte));

	/* The usual case: anonymous memory is never secret or a device's. */
	return PageAnon(pte_page(pte)) || pfn_is_plain_memory(r, pte_pfn(pte));
}

static noinline bool pmd_leaf_ok(struct reader *r, pmd_t pmd, unsigned long addr)
{
	if (will_fault(pmd_access_permitted(pmd, false), pmd_young(pmd)))
		return false;

	if (pmd_special(pmd))
		return is_huge_zero_pmd(pmd);

	return PageAnon(pmd_page(pmd)) ||
	       pfn_is_plain_memory(r, pmd_pfn(pmd) + PHYS_PFN(addr & ~PMD_MASK));
}

static noinline bool pud_leaf_ok(struct reader *r, pud_t pud, unsigned long addr)
{
	return pud_access_permitted(pud, false) && !pud_special(pud) &&
	       pfn_is_plain_memory(r, pud_pfn(pud) + PHYS_PFN(addr & ~PUD_MASK));
}

static bool walk_ok(struct reader *r, unsigned long addr)
{
	unsigned long limit = TASK_SIZE_MAX;
	pgd_t *pgdp, pgd;
	p4d_t *p4dp, p4d;
	pud_t *pudp, pud;
	pmd_t pmd;

	if (addr >= limit)
		return false;

	perf_user_data_spend(r->budget, USER_DATA_WORK_LOOKUP);

	/* x86 cannot compare with a constant this large. */
	OPTIMIZER_HIDE_VAR(limit);
	addr = array_index_nospec(addr, limit);
	if (addr >> PMD_SHIFT == r->index)
		goto pte;

	perf_user_data_spend(r->budget, USER_DATA_WORK_WALK);
	pgdp = pgd_offset(r->mm, addr);
	pgd = pgdp_get(pgdp);
	if (pgd_none(pgd) || pgd_leaf(pgd))
		return false;

	p4dp = p4d_offset_lockless(pgdp, pgd, addr);
	p4d = p4dp_get(p4dp);
	if (!p4d_present(p4d) || p4d_leaf(p4d))
		return false;

	pudp = pud_offset_lockless(p4dp, p4d, addr);
	pud = pudp_get(pudp);
	if (!pud_present(pud))
		return false;
	if (pud_leaf(pud))
		return pud_leaf_ok(r, pud, addr);

	pmd = pmdp_get_lockless(pmd_offset_lockless(pudp, pud, addr));
	if (!pmd_present(pmd))
		return false;
	if (pmd_leaf(pmd))
		return pmd_leaf_ok(r, pmd, addr);

	r->pmd = pmd;
	r->index = addr >> PMD_SHIFT;
pte:
	/*
	 * Not ptep_get_lockless(): on arm64 it reads a whole contiguous range,
	 * whose writer this sample may have interrupted, for bits of no use here.
	 */
	return pte_ok(r, READ_ONCE(*pte_offset_kernel(&r->pmd, addr)));
}

/*
 * Is this untagged address in readable, ordinary memory of user space?
 *
 * Like perf_get_pgtable_size(), this relies on disabled interrupts to keep the
 * page tables from being freed. It takes no reference on the page: the last
 * reference could not be dropped here. So nothing stops another thread from
 * replacing the mapping before the read, which then reads the new mapping, or fails.
 *
 * The read itself would fail on a page's protection, but at the cost of a fault.
 */
static __always_inline bool page_ok(struct reader *r, unsigned long addr)
{
	lockdep_assert_irqs_disabled();

	if (PHYS_PFN(addr) != r->page && !walk_ok(r, addr)) {
		r->failed = addr;
		return false;
	}

	r->page = PHYS_PFN(addr);
	return true;
}

/* Returns where to read a word of @size bytes, or ULONG_MAX if it must not be read. */
unsigned long perf_user_data_check(struct reader *r, unsigned long addr, unsigned long size)
{
	perf_user_data_spend(r->budget, USER_DATA_WORK_CHECK);
	addr = task_addr(r, addr);

	return page_ok(r, addr) && page_ok(r, addr + size - 1) ? addr : ULONG_MAX;
}

/*
 * Copy from any address. No piece leaves its page, so each is all or nothing, and
 * the count is exact even where the result of a partial user copy is not.
 */
struct copy_result perf_user_data_copy(struct reader *r, void *to, unsigned long addr,
				       unsigned long len, bool string)
{
	unsigned long copied = 0;

	while (copied < len) {
		unsigned long from = task_addr(r, addr + copied);
		unsigned long n = min(len - copied, PAGE_SIZE - offset_in_page(from));
		long got;

		perf_user_data_spend(r->budget, USER_DATA_WORK_CHECK);
		if (!page_ok(r, from))
			return (struct copy_result){ copied, PERF_USER_DATA_FAULT };

		perf_user_data_spend(r->budget, USER_DATA_WORK_COPY);
		got = string ? copy_text(to + copied, from, n) : copy_raw(to + copied, from, n);
		if (got < 0) {
			r->failed = from;
			perf_user_data_spend(r->budget, USER_DATA_WORK_FAULT);
			return (struct copy_result){ copied, PERF_USER_DATA_FAULT };
		}

		copied += got;
		if (got < n)
			break;
	}

	return (struct copy_result){ copied, PERF_USER_DATA_OK };
}
