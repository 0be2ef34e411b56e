/* SPDX-License-Identifier: GPL-2.0 */
/* Bindings of PERF_SAMPLE_USER_DATA follow the life of an address space. */
#ifndef _LINUX_PERF_USER_DATA_H
#define _LINUX_PERF_USER_DATA_H

#include <linux/list.h>
#include <linux/mm_types.h>

#ifdef CONFIG_PERF_USER_DATA

int __perf_user_data_mm_dup(struct mm_struct *mm, struct mm_struct *oldmm);
void __perf_user_data_mm_exit(struct mm_struct *mm);

static inline void perf_user_data_mm_init(struct mm_struct *mm)
{
	INIT_HLIST_HEAD(&mm->perf_bindings);
}

static inline int perf_user_data_mm_dup(struct mm_struct *mm, struct mm_struct *oldmm)
{
	if (likely(hlist_empty(&oldmm->perf_bindings)))
		return 0;

	return __perf_user_data_mm_dup(mm, oldmm);
}

static inline void perf_user_data_mm_exit(struct mm_struct *mm)
{
	if (unlikely(!hlist_empty(&mm->perf_bindings)))
		__perf_user_data_mm_exit(mm);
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

#endif /* CONFIG_PERF_USER_DATA */

#endif /* _LINUX_PERF_USER_DATA_H */
