/* SPDX-License-Identifier: GPL-2.0 */
/*
 * PERF_SAMPLE_USER_DATA must not read device memory or secret memory, and has to
 * look at the page table to recognize such a page. These hooks mark the few address
 * spaces that can have any, so that samples of all others can read without looking.
 */
#ifndef _LINUX_PERF_USER_DATA_H
#define _LINUX_PERF_USER_DATA_H

#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/secretmem.h>

#ifdef CONFIG_PERF_USER_DATA

/* The bits of mm->perf_check_pages, which is written under the mmap write lock. */
#define PERF_CHECK_PAGES_MMAP	BIT(0)	/* a file is being mapped */
#define PERF_CHECK_PAGES_EVER	BIT(1)	/* the mm has had device or secret memory */

/*
 * Note a new or changed mapping of a file. A mapping without a file is anonymous, or
 * is the kernel's own, like the vDSO's data. A character device counts whatever the
 * flags of its mapping are, because its driver may set them later.
 */
static inline void perf_user_data_mmap(struct vm_area_struct *vma)
{
	struct mm_struct *mm = vma->vm_mm;

	if ((vma->vm_flags & (VM_IO | VM_PFNMAP | VM_MIXEDMAP)) || vma_is_secretmem(vma) ||
	    (S_ISCHR(file_inode(vma->vm_file)->i_mode) && !vma_is_anonymous(vma)))
		WRITE_ONCE(mm->perf_check_pages, mm->perf_check_pages | PERF_CHECK_PAGES_EVER);
}

/* A driver can put its pages in the page table before the VMA says what they are. */
static inline void perf_user_data_mmap_begin(struct mm_struct *mm, struct file *file)
{
	if (!file)
		return;

	WRITE_ONCE(mm->perf_check_pages, mm->perf_check_pages | PERF_CHECK_PAGES_MMAP);
	/* Order the mark before the driver's stores to the page table. */
	smp_wmb();
}

static inline void perf_user_data_mmap_end(struct mm_struct *mm, struct file *file)
{
	if (file)
		WRITE_ONCE(mm->perf_check_pages, mm->perf_check_pages & ~PERF_CHECK_PAGES_MMAP);
}

/* Call this after dup_mmap(), so that the mark covers each mapping that was copied. */
static inline void perf_user_data_mm_dup(struct mm_struct *mm, struct mm_struct *oldmm)
{
	mm->perf_check_pages = READ_ONCE(oldmm->perf_check_pages) & PERF_CHECK_PAGES_EVER;
}

#else

static inline void perf_user_data_mmap(struct vm_area_struct *vma) { }
static inline void perf_user_data_mmap_begin(struct mm_struct *mm, struct file *file) { }
static inline void perf_user_data_mmap_end(struct mm_struct *mm, struct file *file) { }
static inline void perf_user_data_mm_dup(struct mm_struct *mm, struct mm_struct *oldmm) { }

#endif /* CONFIG_PERF_USER_DATA */

#endif /* _LINUX_PERF_USER_DATA_H */
