/* SPDX-License-Identifier: GPL-2.0 */
/* What PERF_SAMPLE_USER_DATA has to know of the life of an address space. */
#ifndef _LINUX_PERF_USER_DATA_H
#define _LINUX_PERF_USER_DATA_H

#include <linux/list.h>
#include <linux/mm_types.h>

#ifdef CONFIG_PERF_USER_DATA

/* In mm->perf_check_pages, which is written under the mmap write lock. */
#define PERF_CHECK_PAGES_MMAP	BIT(0)	/* a file is being mapped */
#define PERF_CHECK_PAGES_EVER	BIT(1)	/* it has had device or secret memory */

int __perf_user_data_mm_dup(struct mm_struct *mm, struct mm_struct *oldmm);
void __perf_user_data_mm_exit(struct mm_struct *mm);

static inline void perf_user_data_mm_init(struct mm_struct *mm)
{
	INIT_HLIST_HEAD(&mm->perf_bindings);
}

/* After dup_mmap(), so that this covers each mapping that it has copied. */
static inline int perf_user_data_mm_dup(struct mm_struct *mm, struct mm_struct *oldmm)
{
	mm->perf_check_pages = READ_ONCE(oldmm->perf_check_pages) & PERF_CHECK_PAGES_EVER;

	if (likely(hlist_empty(&oldmm->perf_bindings)))
		return 0;

	return __perf_user_data_mm_dup(mm, oldmm);
}

static inline void perf_user_data_mm_exit(struct mm_struct *mm)
{
	if (unlikely(!hlist_empty(&mm->perf_bindings)))
		__perf_user_data_mm_exit(mm);
}

/* A driver can put its pages in the page table before the VMA says what they are. */
static inline void perf_user_data_mmap_begin(struct mm_struct *mm, struct file *file)
{
	if (!file)
		return;

	WRITE_ONCE(mm->perf_check_pages, mm->perf_check_pages | PERF_CHECK_PAGES_MMAP);
	/* Before the driver's stores to the page table. */
	smp_wmb();
}

static inline void perf_user_data_mmap_end(struct mm_struct *mm, struct file *file)
{
	if (file)
		WRITE_ONCE(mm->perf_check_pages, mm->perf_check_pages & ~PERF_CHECK_PAGES_MMAP);
}

#else

static inline void perf_user_data_mm_init(struct mm_struct *mm)
{
}

static inline int perf_user_data_mm_dup(struct mm_struct *mm, struct mm_struct *oldmm)
{
	return 0;
}

static inline void perf_user_data_mm_exit(struct mm_struct *mm)
{
}

static inline void perf_user_data_mmap_begin(struct mm_struct *mm, struct file *file)
{
}

static inline void perf_user_data_mmap_end(struct mm_struct *mm, struct file *file)
{
}

#endif /* CONFIG_PERF_USER_DATA */

#endif /* _LINUX_PERF_USER_DATA_H */
