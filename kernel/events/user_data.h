/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_H
#define _KERNEL_EVENTS_USER_DATA_H

#include <linux/perf_event.h>

/* What a sample has for PERF_USER_DATA_BASE_BOUND, until it is in the ring. */
struct perf_user_data_sample {
	void		*data;
	unsigned int	size;
	/* How much of the CPU's buffer it has taken. */
	unsigned int	taken;
};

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

/* The fields that have a chain of their own. */
#define for_each_user_data_field(field, attr)					\
	for (const struct perf_user_data_field *field = (attr)->sample_user_data; \
	     field < (attr)->sample_user_data + PERF_USER_DATA_MAX_FIELDS &&	\
	     field->base && field->base != PERF_USER_DATA_BASE_BOUND; field++)

/**
 * struct perf_user_data_desc - a description that has been checked
 * @id: the user's
 * @size: the most bytes of items that it can give
 * @window: whether it stays next to the thread pointer
 * @nr_nodes: entries in @nodes
 * @last: for a list or an array, by its number, the last node of its subtree
 * @nodes: node number 1 comes first
 */
struct perf_user_data_desc {
	u32				id;
	u32				size;
	bool				window;
	u8				nr_nodes;
	u8				last[PERF_USER_DATA_MAX_NODES + 1];
	struct perf_user_data_node	nodes[] __counted_by(nr_nodes);
};

static inline bool perf_user_data_repeats(const struct perf_user_data_node *node)
{
	return node->action >= PERF_USER_DATA_REPEAT_LIST;
}

static inline bool has_user_data_set(struct perf_event *event)
{
	return event->user_data_set;
}

/* When an event is opened: user_data_attr.c */
int perf_user_data_validate(const struct perf_event_attr *attr);
u16 perf_user_data_size(const struct perf_event_attr *attr);
bool perf_user_data_base_is_valid(u8 base, u8 reg);
const struct perf_user_data_field *perf_user_data_bound_field(const struct perf_event_attr *attr);

/* When a description is given: user_data_desc.c */
int perf_user_data_check_desc(struct perf_user_data_desc *desc);

/* What is bound to whom: user_data_bind.c */
int perf_user_data_join_set(struct perf_event *event, int fd);
struct perf_user_data_set *perf_user_data_get_set(struct perf_user_data_set *set);
void perf_user_data_put_set(struct perf_user_data_set *set);
int perf_user_data_bind(struct perf_event *event, const struct perf_user_data_bind __user *arg);
const struct perf_user_data_desc *perf_user_data_find(struct perf_event *event,
						      enum perf_user_data_access *access);

/* What a sample has of that: user_data_bound.c */
int perf_user_data_get_buffers(void);
void perf_user_data_put_buffers(void);
int perf_user_data_get_bound(struct perf_user_data_sample *sample, struct perf_event *event,
			     struct perf_sample_data *data);
void perf_user_data_put_bound(struct perf_user_data_sample *sample, struct perf_sample_data *data);

/* Whose memory it may read: user_data_access.c */
bool perf_user_data_in_window(u8 base, s64 offset, u16 size);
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
bool perf_user_data_has_context(struct perf_event *event);
bool perf_user_data_may_read(enum perf_user_data_access access);
unsigned int perf_user_data_read_tree(const struct perf_user_data_desc *desc,
				      struct perf_sample_data *data, bool addr32, void *items);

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

static inline bool has_user_data_set(struct perf_event *event)
{
	return false;
}

static inline int perf_user_data_bind(struct perf_event *event,
				      const struct perf_user_data_bind __user *arg)
{
	return -ENOTTY;
}

static inline int perf_user_data_get_bound(struct perf_user_data_sample *sample,
					   struct perf_event *event,
					   struct perf_sample_data *data)
{
	return 0;
}

static inline void perf_user_data_put_bound(struct perf_user_data_sample *sample,
					    struct perf_sample_data *data)
{
}

#endif /* CONFIG_PERF_USER_DATA */

#endif /* _KERNEL_EVENTS_USER_DATA_H */
