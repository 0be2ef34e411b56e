// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: following a field's pointers and writing what they
 * lead to into a sample.
 *
 * All of this runs wherever the sample is taken, NMIs included, so it must not
 * allocate, lock or page in. Nor may it retry until some state is consistent:
 * the writer can be the code that it has interrupted. The space is reserved
 * already and is filled exactly, whatever can or cannot be read.
 */

#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/perf_event.h>
#include <linux/sched/coredump.h>
#include <linux/string.h>
#include <linux/trace_events.h>
#include <linux/uaccess.h>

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
				      unsigned long *val)
{
	if (!may_read(r, addr) || !may_read(r, addr + word_size(r) - 1))
		return false;

	if (word_size(r) == sizeof(long))
		return !__get_user(*val, (unsigned long __user *)addr);

	return !__get_user(*val, (u32 __user *)addr);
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

	/*
	 * Check the base before the offset can disguise it. An NMI next to a
	 * SWAPGS, for one, finds the kernel's per-CPU base as the user's GS.
	 */
	if (unlikely(untagged_addr(base) >= TASK_SIZE_MAX))
		return PERF_USER_DATA_FAULT;

	addr = task_addr(r, base + field->offset);

	for (; p->loads < field->nr_loads; p->loads++) {
		slot = addr;
		if (unlikely(!read_word(r, slot, &word)))
			return PERF_USER_DATA_FAULT;

		/* All ones is glibc's mark for unallocated dynamic TLS. */
		if (!word || word == r->word_max)
			return PERF_USER_DATA_NULL;

		addr = task_addr(r, word + field->load_offset[p->loads]);
	}

	if (unlikely(addr >= TASK_SIZE_MAX))
		return PERF_USER_DATA_FAULT;

	p->addr = addr;
	p->len = field->size;

	if (field->format == PERF_USER_DATA_SLICE) {
		if (!read_word(r, task_addr(r, slot + word_size(r)), &word))
			return PERF_USER_DATA_FAULT;

		p->len = min(p->len, word);
	}

	return PERF_USER_DATA_OK;
}

/*
 * Copy from p->addr straight into the ring. The handle advances over the
 * p->copied bytes that count; output_field() clears whatever is beyond them.
 *
 * No copy leaves its page, so each is all or nothing, and p->copied is exact
 * even where the result of a partial user copy is not.
 */
static __always_inline int
output_bytes(struct perf_output_handle *handle, struct reader *r,
	     const struct perf_user_data_field *field, struct progress *p)
{
	while (p->copied < p->len) {
		unsigned long addr = (p->addr + p->copied) & r->word_max, n;

		if (unlikely(!may_read(r, addr)))
			return PERF_USER_DATA_FAULT;

		n = min3(p->len - p->copied, handle->size,
			 PAGE_SIZE - offset_in_page(addr));
		if (unlikely(__copy_from_user_inatomic(handle->addr, copy_source(addr), n)))
			return PERF_USER_DATA_FAULT;

		if (field->format == PERF_USER_DATA_STRING) {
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
		status = output_bytes(handle, r, field, &p);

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
static bool has_user_context(struct perf_event *event)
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

static int sample_status(struct perf_event *event)
{
	if (!has_user_context(event))
		return PERF_USER_DATA_NO_USER;

	if (event->user_data_access == PERF_USER_DATA_ALWAYS)
		return PERF_USER_DATA_OK;

	if (event->user_data_access == PERF_USER_DATA_IF_DUMPABLE &&
	    task_exec_state_get_dumpable(current) == TASK_DUMPABLE_OWNER)
		return PERF_USER_DATA_OK;

	return PERF_USER_DATA_DENIED;
}

static int read_base(const struct reader *r,
		     const struct perf_user_data_field *field,
		     struct perf_sample_data *data, unsigned long *base)
{
	switch (field->base) {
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

		*base = task_addr(r, perf_reg_value(data->regs_user.regs, field->reg));
		break;
	default:
		*base = arch_perf_user_data_base(field->base, r->word_max == U32_MAX);
		break;
	}

	return *base ? PERF_USER_DATA_OK : PERF_USER_DATA_NULL;
}

/* Write the perf_user_data_size() bytes that end a sample of @event. */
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
		int status = access ?: read_base(&r, field, data, &base);

		output_field(handle, &r, field, status, base);
	}

	arch_perf_user_data_end(state);
	pagefault_enable();
}
