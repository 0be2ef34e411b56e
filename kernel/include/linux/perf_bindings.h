/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fork copies the bindings of PERF_SAMPLE_USER_DATA that an address space has, and
 * the end of the address space drops them. The end of a file system drops the bindings
 * of its files. See kernel/events/user_data_bind.c.
 */
#ifndef _LINUX_PERF_BINDINGS_H
#define _LINUX_PERF_BINDINGS_H

#include <linux/list.h>
#include <linux/mm_types.h>

struct super_block;

#ifdef CONFIG_PERF_USER_DATA

int __perf_bindings_mm_dup(struct mm_struct *mm, struct mm_struct *oldmm);
void __perf_bindings_mm_exit(struct mm_struct *mm);
void perf_bindings_sb_exit(struct super_block *sb);

static inline void perf_bindings_mm_init(struct mm_struct *mm)
{
	INIT_HLIST_HEAD(&mm->perf_bindings);
	mm->perf_id = 0;
}

static inline int perf_bindings_mm_dup(struct mm_struct *mm, struct mm_struct *oldmm)
{
	if (likely(hlist_empty(&oldmm->perf_bindings)))
		return 0;

	return __perf_bindings_mm_dup(mm, oldmm);
}

static inline void perf_bindings_mm_exit(struct mm_struct *mm)
{
	if (unlikely(!hlist_empty(&mm->perf_bindings)))
		__perf_bindings_mm_exit(mm);
}

#else

static inline void perf_bindings_mm_init(struct mm_struct *mm) { }
static inline int perf_bindings_mm_dup(struct mm_struct *mm, struct mm_struct *oldmm) { return 0; }
static inline void perf_bindings_mm_exit(struct mm_struct *mm) { }
static inline void perf_bindings_sb_exit(struct super_block *sb) { }

#endif /* CONFIG_PERF_USER_DATA */

#endif /* _LINUX_PERF_BINDINGS_H */
