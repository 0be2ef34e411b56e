// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: reading user memory from any context.
 *
 * The address comes from a register or a pointer that may hold anything, and
 * the reader need not be the owner. Being mapped is therefore not enough: a
 * read from a device has side effects, and memfd_secret() promises that the
 * kernel does not copy its pages. The VMA would tell, but cannot be looked up
 * in an NMI, so ask the page table.
 */

#include <linux/memremap.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/pgtable.h>
#include <linux/set_memory.h>

#include "internal.h"
#include "user_data.h"

static bool pfn_is_plain_memory(unsigned long pfn)
{
	struct page *page;

	if (!pfn_valid(pfn))
		return false;

	/* Secret memory is what has been taken out of the direct map. */
	page = pfn_to_page(pfn);
	return !is_pci_p2pdma_page(page) && kernel_page_present(page);
}

static bool pte_is_readable(pte_t pte)
{
	if (!pte_present(pte) || !pte_access_permitted(pte, false))
		return false;

	if (pte_special(pte))
		return is_zero_pfn(pte_pfn(pte));

	return pfn_is_plain_memory(pte_pfn(pte));
}

static bool pmd_is_readable(pmd_t pmd, unsigned long addr)
{
	if (!pmd_access_permitted(pmd, false))
		return false;

	if (pmd_special(pmd))
		return is_huge_zero_pfn(pmd_pfn(pmd));

	return pfn_is_plain_memory(pmd_pfn(pmd) + PHYS_PFN(addr & ~PMD_MASK));
}

static bool pud_is_readable(pud_t pud, unsigned long addr)
{
	if (!pud_access_permitted(pud, false) || pud_special(pud))
		return false;

	return pfn_is_plain_memory(pud_pfn(pud) + PHYS_PFN(addr & ~PUD_MASK));
}

/*
 * Like perf_get_pgtable_size(), this relies on disabled interrupts to keep the
 * page tables from being freed. It takes no reference on the page: the last
 * one could not be dropped here.
 */
static bool page_is_readable(struct mm_struct *mm, unsigned long addr)
{
	pgd_t *pgdp, pgd;
	p4d_t *p4dp, p4d;
	pud_t *pudp, pud;
	pmd_t *pmdp, pmd;
	pte_t *ptep, pte;

	pgdp = pgd_offset(mm, addr);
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
		return pud_is_readable(pud, addr);

	pmdp = pmd_offset_lockless(pudp, pud, addr);
	pmd = pmdp_get_lockless(pmdp);
	if (!pmd_present(pmd))
		return false;
	if (pmd_leaf(pmd))
		return pmd_is_readable(pmd, addr);

	ptep = pte_offset_map(&pmd, addr);
	if (!ptep)
		return false;
	pte = ptep_get_lockless(ptep);
	pte_unmap(ptep);

	return pte_is_readable(pte);
}

/**
 * perf_user_data_copy - copy from one page of the current task's memory
 * @dst: where to
 * @addr: an untagged address, not necessarily a user one
 * @len: how many bytes are wanted
 *
 * Stops at the end of the page, so a copy is all or nothing and the result is
 * exact even where a partial user copy is not. An absent page is found by the
 * walk, which is much cheaper than the fault.
 *
 * Nothing stops another thread from replacing the mapping between the walk and
 * the copy. The copy then reads the new mapping, or fails.
 *
 * Return: the number of bytes copied, or 0, in which case @dst may be dirty.
 */
unsigned long perf_user_data_copy(void *dst, unsigned long addr,
				  unsigned long len)
{
	len = min(len, PAGE_SIZE - offset_in_page(addr));

	if (addr >= TASK_SIZE_MAX)
		return 0;

	guard(irqsave)();

	if (!page_is_readable(current->mm, addr) ||
	    arch_perf_out_copy_user(dst, (const void __user *)addr, len))
		return 0;

	return len;
}
