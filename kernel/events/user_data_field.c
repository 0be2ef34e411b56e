// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: writing the fields of an attr into a sample.
 *
 * This follows the pointers of each field, and copies the bytes that they lead to
 * straight into the ring buffer. The space for a field has been reserved already,
 * and is filled exactly, however much of the field can be read.
 */

#include <linux/perf_event.h>
#include <linux/string.h>

#include "internal.h"
#include "user_data_access.h"
#include "user_data_attr.h"
#include "user_data_field.h"
#include "user_data_read.h"

static_assert(PERF_USER_DATA_MAX_SIZE <= USER_DATA_MAX_READ);

static unsigned long clear_ring(void *dst, const void *src, unsigned long n)
{
	memset(dst, 0, n);
	return 0;
}

DEFINE_OUTPUT_COPY(__output_zero, clear_ring)

static __always_inline int load_word(struct reader *r, unsigned long addr, unsigned long *val)
{
	if (unlikely(r->addr32))
		return load_pointer(r, NULL, addr, sizeof(u32), val);

	return load_pointer(r, NULL, addr, sizeof(long), val);
}

/* Cut @len to the length that is stored after the pointer at @slot. */
static noinline long slice_length(struct reader *r, unsigned long slot, unsigned long len)
{
	unsigned long size = r->addr32 ? sizeof(u32) : sizeof(long), word;

	return read_word(r, NULL, slot + size, size, &word) ? min(len, word) : -EFAULT;
}

/* How far a field has got. This is struct perf_user_data_result in native words. */
struct progress {
	unsigned long	addr, loads;
	/* How many bytes are wanted. */
	long		len;
};

/* Find the bytes of @field, and return a status. */
static __always_inline int
walk_chain(struct reader *r, const struct perf_user_data_field *field,
	   unsigned long base, struct progress *p)
{
	unsigned long addr = base + field->offset, slot = 0, word;
	int status;

	if (!is_user_base(base))
		return PERF_USER_DATA_FAULT;

	for (; p->loads < field->nr_loads; p->loads++) {
		slot = addr;
		status = load_word(r, slot, &word);
		if (unlikely(status))
			return status;

		addr = word + field->load_offset[p->loads];
	}

	addr = task_addr(r, addr);
	if (unlikely(addr >= TASK_SIZE_MAX))
		return PERF_USER_DATA_FAULT;

	p->addr = addr;
	p->len = field->size;

	if (unlikely(field->format == PERF_USER_DATA_SLICE)) {
		p->len = slice_length(r, slot, p->len);
		if (p->len < 0)
			return PERF_USER_DATA_FAULT;
	}

	return PERF_USER_DATA_OK;
}

/* Write a field that has nothing to copy, or that goes on in the ring's next page. */
static noinline void output_in_pieces(struct perf_output_handle *handle, struct reader *r,
				      const struct perf_user_data_field *field,
				      struct perf_user_data_result res, unsigned long len)
{
	while (!res.status && res.copied < len) {
		unsigned long n = min(len - res.copied, handle->size);
		struct copy_result got = copy_bytes(r, NULL, handle->addr, res.addr + res.copied,
						    n, field->format == PERF_USER_DATA_STRING);

		res.status = got.status;
		res.copied += got.copied;
		__output_skip(handle, NULL, got.copied);
		if (got.copied < n)
			break;
	}

	__output_zero(handle, NULL, ALIGN(field->size, sizeof(u64)) - res.copied);
	perf_output_put(handle, res);
}

/* Write one field. @status says whether it has a @base to start from. */
static __always_inline void
output_field(struct perf_output_handle *handle, struct reader *r,
	     const struct perf_user_data_field *field, int status,
	     unsigned long base)
{
	struct perf_user_data_result *res;
	struct progress p = { };
	struct copy_result got;
	unsigned long space;
	void *to;

	status = status ?: walk_chain(r, field, base, &p);

	space = ALIGN(field->size, sizeof(u64));
	if (unlikely(status || space + sizeof(*res) >= handle->size)) {
		output_in_pieces(handle, r, field, (struct perf_user_data_result){
			.addr = p.addr, .status = status, .loads = p.loads }, p.len);
		return;
	}

	to = handle->addr;
	res = to + space;
	*res = (struct perf_user_data_result){ .addr = p.addr, .loads = p.loads };
	handle->addr = res + 1;
	handle->size -= space + sizeof(*res);

	got = copy_bytes(r, NULL, to, p.addr, p.len, field->format == PERF_USER_DATA_STRING);
	res->copied = got.copied;
	res->status = got.status;

	/* Skipping would leave an older record, or what follows a NUL. */
	to += got.copied;
	if (to != res)
		memset(to, 0, (void *)res - to);
}

#ifdef CONFIG_PERF_USER_DATA_KUNIT_TEST
/* A kernel thread has no bases or width of its own. */
void perf_user_data_output_field(struct perf_output_handle *handle,
				 const struct perf_user_data_field *field,
				 unsigned long base, bool addr32)
{
	struct reader r;

	reader_begin(&r, current, addr32);
	output_field(handle, &r, field, PERF_USER_DATA_OK, base);
	reader_end(&r);
}
#endif

static __always_inline bool may_read_fields(struct perf_event *event, struct task_struct *task)
{
	enum perf_user_data_access access = event->user_data_access;

	return perf_user_data_may_read(perf_user_data_access_now(event, access, task), task);
}

/* Write the fields of @event for @task. @regs are the registers of the sample, or NULL. */
void perf_user_data_output(struct perf_output_handle *handle, struct perf_event *event,
			   struct perf_sample_data *data, struct pt_regs *regs,
			   struct task_struct *task)
{
	struct reader r __uninitialized;
	int access = PERF_USER_DATA_OK;

	if (unlikely(!perf_user_data_has_context(event, regs, task)))
		access = PERF_USER_DATA_NO_USER;
	else if (unlikely(!may_read_fields(event, task)))
		access = PERF_USER_DATA_DENIED;

	reader_begin(&r, task, arch_perf_user_data_addr32(task));
	if (likely(!access) && !perf_user_data_begin_read(r.budget))
		access = PERF_USER_DATA_SKIPPED;

	for_each_user_data_field(field, &event->attr) {
		unsigned long base = 0;
		int status = access ?: read_base(&r, field->base, field->reg, data, &base);

		output_field(handle, &r, field, status, base);
	}

	/* Most of header_size is the fields. */
	if (likely(!access))
		perf_user_data_end_read(r.budget, USER_DATA_WORK_SAMPLE +
					USER_DATA_WORK_BYTE * event->header_size);
	reader_end(&r);
}
