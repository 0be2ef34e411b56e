/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_H
#define _KERNEL_EVENTS_USER_DATA_H

#include <linux/perf_event.h>

#ifdef CONFIG_PERF_USER_DATA

/*
 * The architecture provides these. All but the first are about the current task
 * and must work in an NMI.
 *
 * bool arch_perf_user_data_has_reg(u8 reg)
 *	Is @reg a register that can hold an address?
 * bool arch_perf_user_data_addr32(void)
 *	Are pointers 32 bits wide?
 * unsigned long arch_perf_user_data_base(u8 base, bool addr32)
 *	The live value of PERF_USER_DATA_BASE_TLS, or of a base of its own.
 * unsigned long arch_perf_user_data_begin(void)
 * void arch_perf_user_data_end(unsigned long state)
 *	Between these, a user access needs no pointer tag, and leaves no mark on
 *	the task. Interrupts are disabled.
 */
#include <asm/perf_user_data.h>

#define for_each_user_data_field(field, attr)					\
	for (const struct perf_user_data_field *field = (attr)->sample_user_data; \
	     field < (attr)->sample_user_data + PERF_USER_DATA_MAX_FIELDS &&	\
	     field->base; field++)

/* When an event is opened: user_data_attr.c */
int perf_user_data_validate(const struct perf_event_attr *attr);
u16 perf_user_data_size(const struct perf_event_attr *attr);

/* Whose memory it may read: user_data_access.c */
bool perf_user_data_is_window(const struct perf_event_attr *attr);
int perf_user_data_allow(struct perf_event *event, struct task_struct *task);
bool perf_user_data_exec(struct perf_event *event, struct linux_binprm *bprm);
void perf_user_data_inherit(struct perf_event *child, struct perf_event *from);
void perf_user_data_free(struct perf_event *event);

/* When it is sampled: user_data.c */
void perf_user_data_output(struct perf_output_handle *handle,
			   struct perf_event *event,
			   struct perf_sample_data *data);
void perf_user_data_output_field(struct perf_output_handle *handle,
				 const struct perf_user_data_field *field,
				 unsigned long base, bool addr32);

/* Which memory it may read: user_data_page.c */
struct perf_user_data_table {
	/* The page table that was last reached, and addr >> PMD_SHIFT for it. */
	pmd_t		pmd;
	unsigned long	index;
};

bool perf_user_data_page_ok(struct perf_user_data_table *last, unsigned long addr);

#else /* !CONFIG_PERF_USER_DATA */

static inline int perf_user_data_validate(const struct perf_event_attr *attr)
{
	return -ENOSYS;
}

static inline u16 perf_user_data_size(const struct perf_event_attr *attr)
{
	return 0;
}

static inline int perf_user_data_allow(struct perf_event *event,
				       struct task_struct *task)
{
	return 0;
}

static inline bool perf_user_data_exec(struct perf_event *event,
				       struct linux_binprm *bprm)
{
	return false;
}

static inline void perf_user_data_inherit(struct perf_event *child,
					  struct perf_event *from)
{
}

static inline void perf_user_data_free(struct perf_event *event)
{
}

static inline void perf_user_data_output(struct perf_output_handle *handle,
					 struct perf_event *event,
					 struct perf_sample_data *data)
{
}

#endif /* CONFIG_PERF_USER_DATA */

#endif /* _KERNEL_EVENTS_USER_DATA_H */
