// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: following the pointers of a field or a description, and
 * copying what they lead to.
 *
 * All of this runs wherever the sample is taken, NMIs included, so it must not
 * allocate, lock or page in. Nor may it retry until some state is consistent:
 * the writer can be the code that it has interrupted. A field's space is reserved
 * already and is filled exactly, whatever can or cannot be read.
 */

#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/perf_event.h>
#include <linux/sched/coredump.h>
#include <linux/string.h>
#include <linux/trace_events.h>
#include <linux/uaccess.h>
#include <linux/unaligned.h>

#include <asm/tlb.h>

#include <trace/events/sched.h>

#include "internal.h"
#include "user_data.h"

/* What lasts from one access to the next. */
struct reader {
	/* ULONG_MAX, or U32_MAX for a task with 32-bit pointers. */
	unsigned long			word_max;
	/* The number of the page that was last found readable. */
	unsigned long			page;
	struct perf_user_data_table	*table;
};

/* Valid for as long as interrupts stay disabled. */
#define READER_INIT(addr32) {							\
	.word_max	= (addr32) ? U32_MAX : ULONG_MAX,			\
	.page		= ULONG_MAX,						\
	.table		= &(struct perf_user_data_table){ .index = ULONG_MAX },	\
}

static unsigned long clear_ring(void *dst, const void *src, unsigned long n)
{
	memset(dst, 0, n);
	return 0;
}

DEFINE_OUTPUT_COPY(__output_zero, clear_ring)

/* Move past @n bytes that have been stored in the handle's current page. */
static __always_inline void
output_advance(struct perf_output_handle *handle, unsigned long n)
{
	if (unlikely(n == handle->size)) {
		perf_output_skip(handle, n);
		return;
	}

	handle->addr += n;
	handle->size -= n;
}

static unsigned long word_size(const struct reader *r)
{
	return r->word_max == U32_MAX ? sizeof(u32) : sizeof(long);
}

/* The address that the task itself would access for @addr. */
static unsigned long task_addr(const struct reader *r, unsigned long addr)
{
	return untagged_addr(addr & r->word_max);
}

/* This is the access_ok() of all user accesses in this file. */
static __always_inline bool may_read(struct reader *r, unsigned long addr)
{
	if (PHYS_PFN(addr) == r->page)
		return true;

	if (!perf_user_data_page_ok(r->table, addr))
		return false;

	r->page = PHYS_PFN(addr);
	return true;
}

/*
 * may_read() can be mispredicted. __get_user() has a barrier or a mask of its
 * own for that, but a raw copy has none on x86.
 */
static __always_inline const void __user *copy_source(unsigned long addr)
{
	if (can_do_masked_user_access())
		return mask_user_address((const void __user *)addr);

	barrier_nospec();
	return (const void __user *)addr;
}

/* Read a pointer or a length, which may straddle two pages. */
static __always_inline bool read_word(struct reader *r, unsigned long addr,
				      unsigned long size, unsigned long *val)
{
	if (!may_read(r, addr) || !may_read(r, addr + size - 1))
		return false;

	if (size == sizeof(long))
		return !__get_user(*val, (unsigned long __user *)addr);

	return !__get_user(*val, (u32 __user *)addr);
}

static __always_inline int load_pointer(struct reader *r, unsigned long addr,
					unsigned long size, unsigned long *val)
{
	if (unlikely(!read_word(r, addr, size, val)))
		return PERF_USER_DATA_FAULT;

	/* All ones is glibc's mark for unallocated dynamic TLS. */
	if (!*val || *val == (size == sizeof(long) ? ULONG_MAX : U32_MAX))
		return PERF_USER_DATA_NULL;

	return PERF_USER_DATA_OK;
}

/*
 * Check a base before an offset can disguise it. An NMI next to a SWAPGS, for
 * one, finds the kernel's per-CPU base as the user's GS.
 */
static __always_inline bool is_user_base(unsigned long base)
{
	return likely(untagged_addr(base) < TASK_SIZE_MAX);
}

/* How far a field has got; struct perf_user_data_result in native words. */
struct progress {
	unsigned long	addr, loads, copied;
	/* How many bytes are wanted. */
	unsigned long	len;
};

/* Find the bytes of @field, and return a status. */
static __always_inline int
walk_chain(struct reader *r, const struct perf_user_data_field *field,
	   unsigned long base, struct progress *p)
{
	unsigned long addr, slot = 0, word;
	int status;

	if (!is_user_base(base))
		return PERF_USER_DATA_FAULT;

	addr = task_addr(r, base + field->offset);

	for (; p->loads < field->nr_loads; p->loads++) {
		slot = addr;
		status = load_pointer(r, slot, word_size(r), &word);
		if (status)
			return status;

		addr = task_addr(r, word + field->load_offset[p->loads]);
	}

	if (unlikely(addr >= TASK_SIZE_MAX))
		return PERF_USER_DATA_FAULT;

	p->addr = addr;
	p->len = field->size;

	if (field->format == PERF_USER_DATA_SLICE) {
		if (!read_word(r, task_addr(r, slot + word_size(r)), word_size(r), &word))
			return PERF_USER_DATA_FAULT;

		p->len = min(p->len, word);
	}

	return PERF_USER_DATA_OK;
}

/*
 * Copy from p->addr straight to the handle, which advances over the p->copied
 * bytes that count. The caller deals with whatever is beyond them.
 *
 * No copy leaves its page, so each is all or nothing, and p->copied is exact
 * even where the result of a partial user copy is not.
 */
static __always_inline int
output_bytes(struct perf_output_handle *handle, struct reader *r, bool string,
	     struct progress *p)
{
	while (p->copied < p->len) {
		unsigned long addr = (p->addr + p->copied) & r->word_max, n;

		if (unlikely(!may_read(r, addr)))
			return PERF_USER_DATA_FAULT;

		n = min3(p->len - p->copied, handle->size,
			 PAGE_SIZE - offset_in_page(addr));
		if (unlikely(__copy_from_user_inatomic(handle->addr, copy_source(addr), n)))
			return PERF_USER_DATA_FAULT;

		if (string) {
			unsigned long text = strnlen(handle->addr, n);

			if (text < n)
				p->len = p->copied + text;
			n = text;
		}

		p->copied += n;
		output_advance(handle, n);
	}

	return PERF_USER_DATA_OK;
}

/* Write one field. @status says whether it has a @base to start from. */
static __always_inline void
output_field(struct perf_output_handle *handle, struct reader *r,
	     const struct perf_user_data_field *field, int status,
	     unsigned long base)
{
	struct perf_user_data_result res = { };
	struct progress p = { };
	unsigned long rest;

	if (likely(status == PERF_USER_DATA_OK))
		status = walk_chain(r, field, base, &p);
	if (likely(status == PERF_USER_DATA_OK))
		status = output_bytes(handle, r, field->format == PERF_USER_DATA_STRING, &p);

	/* Skipping would leave an older record, or what follows a NUL. */
	rest = ALIGN(field->size, sizeof(u64)) - p.copied;
	if (rest)
		__output_zero(handle, NULL, rest);

	res.addr = p.addr;
	res.copied = p.copied;
	res.status = status;
	res.loads = p.loads;
	perf_output_put(handle, res);
}

#ifdef CONFIG_PERF_USER_DATA_KUNIT_TEST
/* A kernel thread has no bases or width of its own. */
void perf_user_data_output_field(struct perf_output_handle *handle,
				 const struct perf_user_data_field *field,
				 unsigned long base, bool addr32)
{
	struct reader r = READER_INIT(addr32);

	guard(irqsave)();
	pagefault_disable();
	output_field(handle, &r, field, PERF_USER_DATA_OK, base);
	pagefault_enable();
}
#endif

/* These fire once the next task is chosen, but before anything is switched. */
static noinline bool precedes_switch(struct perf_event *event)
{
	if (event->attr.type == PERF_TYPE_SOFTWARE)
		return event->attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		       event->attr.config == PERF_COUNT_SW_CGROUP_SWITCHES;

#ifdef CONFIG_EVENT_TRACING
	if (event->tp_event && (event->tp_event->flags & TRACE_EVENT_FL_TRACEPOINT))
		return event->tp_event->tp == &__tracepoint_sched_switch;
#endif

	return false;
}

/* Do the user registers and the mm at hand both belong to @event's subject? */
bool perf_user_data_has_context(struct perf_event *event)
{
	struct task_struct *task = READ_ONCE(event->ctx->task);

	/* Not user_mode(): PEBS and IBS make up the CS of their samples. */
	if (!is_user_task(current) || (current->flags & PF_EXITING))
		return false;

	if (perf_guest_state())
		return false;

	/* The old program's registers meet the new program's memory. */
	if (current->in_execve)
		return false;

	/* A tracepoint with a target task, or contexts swapped for a switch. */
	if (task && task != current)
		return false;

	/*
	 * The next task's mm and thread pointer are loaded before it becomes
	 * current. An NMI, a kprobe, a breakpoint or a tracepoint can land in
	 * between.
	 */
	if (unlikely(!task_curr(current)) && !precedes_switch(event))
		return false;

	/* Another mm is loaded, as it is while kernel text is patched. */
	return nmi_uaccess_okay();
}

/* Does @access let a sample read the current task? */
bool perf_user_data_may_read(enum perf_user_data_access access)
{
	if (access == PERF_USER_DATA_IF_DUMPABLE)
		return task_exec_state_get_dumpable(current) == TASK_DUMPABLE_OWNER;

	return access != PERF_USER_DATA_NEVER;
}

static int sample_status(struct perf_event *event)
{
	if (!perf_user_data_has_context(event))
		return PERF_USER_DATA_NO_USER;

	return perf_user_data_may_read(event->user_data_access) ? PERF_USER_DATA_OK :
								  PERF_USER_DATA_DENIED;
}

static __always_inline int read_base(const struct reader *r, u8 which, u8 reg,
				     struct perf_sample_data *data, unsigned long *base)
{
	switch (which) {
	case PERF_USER_DATA_BASE_ABS:
		*base = 0;
		return PERF_USER_DATA_OK;
	case PERF_USER_DATA_BASE_EXE:
		*base = READ_ONCE(current->mm->start_code);
		return PERF_USER_DATA_OK;
	case PERF_USER_DATA_BASE_REG:
		/* An NMI hit while the registers were being saved or restored. */
		if (!data->regs_user.regs)
			return PERF_USER_DATA_NO_USER;

		*base = task_addr(r, perf_reg_value(data->regs_user.regs, reg));
		break;
	default:
		*base = arch_perf_user_data_base(which, r->word_max == U32_MAX);
		break;
	}

	return *base ? PERF_USER_DATA_OK : PERF_USER_DATA_NULL;
}

/* Write the perf_user_data_size() bytes of a sample of @event. */
void perf_user_data_output(struct perf_output_handle *handle,
			   struct perf_event *event,
			   struct perf_sample_data *data)
{
	struct reader r = READER_INIT(arch_perf_user_data_addr32());
	int access = sample_status(event);
	unsigned long state;

	guard(irqsave)();
	pagefault_disable();
	state = arch_perf_user_data_begin();

	for_each_user_data_field(field, &event->attr) {
		unsigned long base = 0;
		int status = access ?: read_base(&r, field->base, field->reg, data, &base);

		output_field(handle, &r, field, status, base);
	}

	arch_perf_user_data_end(state);
	pagefault_enable();
}

/* A description that is being read. The arrays are by node number. */
struct walk {
	struct reader				r;
	const struct perf_user_data_desc	*desc;
	struct perf_sample_data			*data;
	void					*items;
	/* Where the next item goes. */
	void					*end;
	/* Each node's address, if its status is OK. */
	unsigned long				addr[PERF_USER_DATA_MAX_NODES + 1];
	u8					status[PERF_USER_DATA_MAX_NODES + 1];
	/* Where in @items its latest item is. */
	u16					item[PERF_USER_DATA_MAX_NODES + 1];
};

static __always_inline int advance(struct reader *r, const struct perf_user_data_node *node,
				   unsigned long start, unsigned long *addr)
{
	if (node->load) {
		int status = load_pointer(r, task_addr(r, start), node->load, &start);

		if (status)
			return status;

		start &= ULONG_MAX << node->clear;
		if (!start)
			return PERF_USER_DATA_NULL;

		start <<= node->shift;
	}

	*addr = task_addr(r, start + node->offset);
	return PERF_USER_DATA_OK;
}

static __always_inline int locate(struct walk *w, const struct perf_user_data_node *node,
				  unsigned long *addr)
{
	unsigned long base;
	int status;

	if (!node->base)
		return w->status[node->parent] ?: advance(&w->r, node, w->addr[node->parent], addr);

	status = read_base(&w->r, node->base, node->reg, w->data, &base);
	if (status)
		return status;

	return is_user_base(base) ? advance(&w->r, node, base, addr) : PERF_USER_DATA_FAULT;
}

/* How many bytes or elements there are. The sample has the very integer that is used. */
static int read_count(struct walk *w, const struct perf_user_data_node *node, unsigned long *count)
{
	struct perf_user_data_item *item;

	*count = node->max;
	if (!node->count)
		return PERF_USER_DATA_OK;

	item = w->items + w->item[node->count];
	if (item->status)
		return item->status;

	if (item->size == sizeof(u64))
		*count = get_unaligned((u64 *)item->data);
	else if (item->size == sizeof(u32))
		*count = *(u32 *)item->data;
	else if (item->size == sizeof(u16))
		*count = *(u16 *)item->data;
	else
		*count = item->data[0];

	return PERF_USER_DATA_OK;
}

/* Finish the item at w->end, whose @size bytes are in place. */
static void add_item(struct walk *w, unsigned int nr, int status, unsigned long size)
{
	struct perf_user_data_item *item = w->end;

	item->node = nr;
	item->status = status;
	item->size = size;
	while (size % sizeof(*item))
		item->data[size++] = 0;

	w->item[nr] = w->end - w->items;
	w->end = item->data + size;
}

/* Cut what has been copied to @text at its first NUL of @width bytes. Is there one? */
static bool end_wide_string(const void *text, unsigned int width, struct progress *p)
{
	for (unsigned long at = 0; at + width <= p->copied; at += width) {
		if (width == sizeof(u16) ? !*(u16 *)(text + at) : !*(u32 *)(text + at)) {
			p->copied = at;
			return true;
		}
	}

	return false;
}

/* Run a node that does not repeat, and return its status. */
static int run_node(struct walk *w, unsigned int nr)
{
	const struct perf_user_data_node *node = &w->desc->nodes[nr - 1];
	struct perf_output_handle out;
	struct progress p = { };
	int status;

	status = locate(w, node, &w->addr[nr]);
	w->status[nr] = status;
	if (node->action == PERF_USER_DATA_PASS)
		return status;

	status = status ?: read_count(w, node, &p.len);
	if (!status) {
		bool narrow = node->action == PERF_USER_DATA_COPY_STRING && !node->step;
		void *text = w->end + sizeof(struct perf_user_data_item);

		/* Like a ring's page that never ends. */
		out.addr = text;
		out.size = ULONG_MAX;

		p.addr = w->addr[nr];
		p.len = min_t(unsigned long, p.len, node->max);
		status = output_bytes(&out, &w->r, narrow, &p);
		if (node->step && end_wide_string(text, node->step, &p))
			status = PERF_USER_DATA_OK;
	}

	add_item(w, nr, status, p.copied);
	return status;
}

/* Run the subtree of a list or an array for each element, and return how that ended. */
static int repeat_node(struct walk *w, unsigned int nr)
{
	const struct perf_user_data_node *node = &w->desc->nodes[nr - 1];
	unsigned long count, *addr = &w->addr[nr];
	int status = locate(w, node, addr) ?: read_count(w, node, &count);
	void *full = w->end + (node->budget ?: U16_MAX);

	if (status)
		return status;

	if (node->action != PERF_USER_DATA_REPEAT_ARRAY)
		count = ULONG_MAX;

	w->status[nr] = PERF_USER_DATA_OK;
	for (unsigned long done = 0; done < count; done++) {
		void *element = w->end;

		if (done == node->max || w->end >= full)
			return PERF_USER_DATA_CUT;

		for (unsigned int child = nr + 1; child <= w->desc->last[nr]; child++) {
			if (unlikely(run_node(w, child)) && child == nr + 1 &&
			    node->action == PERF_USER_DATA_REPEAT_VECTOR) {
				w->end = element;
				return PERF_USER_DATA_OK;
			}
		}

		*addr = task_addr(&w->r, *addr + node->step);
		if (node->action == PERF_USER_DATA_REPEAT_LIST) {
			status = advance(&w->r, node, *addr, addr);
			if (status)
				return status == PERF_USER_DATA_NULL ? PERF_USER_DATA_OK : status;
		}
	}

	return PERF_USER_DATA_OK;
}

/**
 * perf_user_data_read_tree - read what a description says from the current task
 * @desc: the description
 * @data: has the user registers
 * @addr32: whether addresses wrap at 32 bits
 * @items: room for @desc->size bytes
 *
 * Return: how many of those are items. The rest may be overwritten too.
 */
unsigned int perf_user_data_read_tree(const struct perf_user_data_desc *desc,
				      struct perf_sample_data *data, bool addr32, void *items)
{
	struct reader r = READER_INIT(addr32);
	/* Large, and no node reads what an earlier one has not written. */
	struct walk w __uninitialized;
	unsigned long state;

	w.r = r;
	w.desc = desc;
	w.data = data;
	w.items = items;
	w.end = items;

	guard(irqsave)();
	pagefault_disable();
	state = arch_perf_user_data_begin();

	for (unsigned int nr = 1; nr <= desc->nr_nodes; nr++) {
		if (perf_user_data_repeats(&desc->nodes[nr - 1])) {
			add_item(&w, nr, repeat_node(&w, nr), 0);
			nr = desc->last[nr];
		} else {
			run_node(&w, nr);
		}
	}

	arch_perf_user_data_end(state);
	pagefault_enable();

	return w.end - items;
}
