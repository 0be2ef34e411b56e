// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: following a field's pointers and writing what they
 * lead to into a sample.
 *
 * All of this runs wherever the sample is taken, NMIs included, so it must not
 * allocate, lock or page in. The space is reserved already and is filled
 * exactly, whatever can or cannot be read.
 */

#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/sched/coredump.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include <asm/tlb.h>

#include "internal.h"
#include "user_data.h"

static unsigned long clear_ring(void *dst, const void *src, unsigned long n)
{
	memset(dst, 0, n);
	return 0;
}

DEFINE_OUTPUT_COPY(__output_zero, clear_ring)

/* The address that the task itself would access for @addr. */
static unsigned long task_addr(unsigned long addr, bool addr32)
{
	return addr32 ? (u32)addr : untagged_addr(addr);
}

/* Read a pointer or a length, which may straddle two pages. */
static bool read_word(unsigned long *val, unsigned long addr, bool addr32)
{
	unsigned long size = addr32 ? sizeof(u32) : sizeof(long);
	union {
		unsigned long	native;
		u32		narrow;
	} word;

	for (unsigned long done = 0, n; done < size; done += n) {
		n = perf_user_data_copy((void *)&word + done,
					task_addr(addr + done, addr32),
					size - done);
		if (!n)
			return false;
	}

	*val = addr32 ? word.narrow : word.native;
	return true;
}

/*
 * Find the bytes of @field. Sets res->addr and res->loads, cuts @len down to
 * the length of a slice, and returns a status.
 */
static u8 walk_chain(const struct perf_user_data_field *field,
		     unsigned long base, bool addr32,
		     struct perf_user_data_result *res, unsigned long *len)
{
	unsigned long addr, ptr, slot = 0, slice_len;

	/*
	 * Check the base before the offset can disguise it. An NMI next to a
	 * SWAPGS, for one, finds the kernel's per-CPU base as the user's GS.
	 */
	if (untagged_addr(base) >= TASK_SIZE_MAX)
		return PERF_USER_DATA_FAULT;

	addr = task_addr(base + field->offset, addr32);

	for (int i = 0; i < field->nr_loads; i++) {
		slot = addr;
		if (!read_word(&ptr, slot, addr32))
			return PERF_USER_DATA_FAULT;

		/* All ones is glibc's mark for unallocated dynamic TLS. */
		if (!ptr || ptr == (addr32 ? U32_MAX : ULONG_MAX))
			return PERF_USER_DATA_NULL;

		res->loads++;
		addr = task_addr(ptr + field->load_offset[i], addr32);
	}

	if (addr >= TASK_SIZE_MAX)
		return PERF_USER_DATA_FAULT;

	res->addr = addr;

	if (field->format == PERF_USER_DATA_SLICE) {
		slot += addr32 ? sizeof(u32) : sizeof(long);
		if (!read_word(&slice_len, slot, addr32))
			return PERF_USER_DATA_FAULT;

		*len = min(*len, slice_len);
	}

	return PERF_USER_DATA_OK;
}

/*
 * Copy from res->addr straight into the ring. The handle advances over the
 * res->copied bytes that count; output_tail() clears whatever is beyond them.
 */
static u8 output_bytes(struct perf_output_handle *handle,
		       struct perf_user_data_result *res, unsigned long len,
		       bool string, bool addr32)
{
	while (res->copied < len) {
		unsigned long n, keep;

		n = perf_user_data_copy(handle->addr,
					task_addr(res->addr + res->copied, addr32),
					min(len - res->copied, handle->size));
		if (!n)
			return PERF_USER_DATA_FAULT;

		keep = string ? strnlen(handle->addr, n) : n;
		__output_skip(handle, NULL, keep);
		res->copied += keep;

		if (keep < n)
			break;
	}

	return PERF_USER_DATA_OK;
}

static void output_tail(struct perf_output_handle *handle,
			const struct perf_user_data_field *field,
			const struct perf_user_data_result *res)
{
	/* Skipping would leave an older record, or what follows a NUL. */
	__output_zero(handle, NULL, ALIGN(field->size, sizeof(u64)) - res->copied);
	perf_output_put(handle, *res);
}

/* Write one field, read from the current mm, given its base and its width. */
void perf_user_data_output_field(struct perf_output_handle *handle,
				 const struct perf_user_data_field *field,
				 unsigned long base, bool addr32)
{
	struct perf_user_data_result res = { };
	unsigned long len = field->size;

	res.status = walk_chain(field, base, addr32, &res, &len);
	if (res.status == PERF_USER_DATA_OK)
		res.status = output_bytes(handle, &res, len,
					  field->format == PERF_USER_DATA_STRING,
					  addr32);

	output_tail(handle, field, &res);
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
	 * The next task's thread pointer is loaded before it becomes current.
	 * Only an NMI can land in between; the sched_switch tracepoint also
	 * finds !task_curr(), but comes before anything has been switched.
	 */
	if (in_nmi() && !task_curr(current))
		return false;

	/* Another mm is loaded, as it is while kernel text is patched. */
	return nmi_uaccess_okay();
}

static u8 sample_status(struct perf_event *event)
{
	if (!has_user_context(event))
		return PERF_USER_DATA_NO_USER;

	if (!(event->event_caps & PERF_EV_CAP_READ_NONDUMPABLE) &&
	    task_exec_state_get_dumpable(current) != TASK_DUMPABLE_OWNER)
		return PERF_USER_DATA_DENIED;

	return PERF_USER_DATA_OK;
}

static u8 read_base(const struct perf_user_data_field *field,
		    struct pt_regs *regs, bool addr32, unsigned long *base)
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
		if (!regs)
			return PERF_USER_DATA_NO_USER;

		*base = task_addr(perf_reg_value(regs, field->reg), addr32);
		break;
	default:
		*base = arch_perf_user_data_base(field->base, addr32);
		break;
	}

	return *base ? PERF_USER_DATA_OK : PERF_USER_DATA_NULL;
}

/* Write the perf_user_data_size() bytes that end a sample of @event. */
void perf_user_data_output(struct perf_output_handle *handle,
			   struct perf_event *event,
			   struct perf_sample_data *data)
{
	bool addr32 = arch_perf_user_data_addr32();
	u8 status = sample_status(event);

	for_each_user_data_field(field, &event->attr) {
		struct perf_user_data_result res = { .status = status };
		unsigned long base;

		if (res.status == PERF_USER_DATA_OK)
			res.status = read_base(field, data->regs_user.regs,
					       addr32, &base);

		if (res.status == PERF_USER_DATA_OK)
			perf_user_data_output_field(handle, field, base, addr32);
		else
			output_tail(handle, field, &res);
	}
}
