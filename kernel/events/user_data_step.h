/* SPDX-License-Identifier: GPL-2.0 */
/*
 * PERF_SAMPLE_USER_DATA: finding the address of one step, and reading what is there.
 * Each node is a site of its own.
 */
#ifndef _KERNEL_EVENTS_USER_DATA_STEP_H
#define _KERNEL_EVENTS_USER_DATA_STEP_H

#include "user_data_read.h"
#include "user_data_walk.h"

static_assert(PERF_USER_DATA_MAX_ITEMS_SIZE <= USER_DATA_MAX_READ);

/* A step has failed, by its own read or by that of an earlier step. Returns @status. */
static noinline int note_failure(const struct reader *r, struct perf_user_data_walk *w, int status)
{
	struct perf_user_data_missed *missed = &w->missed;
	unsigned long page = r->failed & PAGE_MASK;

	w->once_status = status;
	if (page && page < TASK_SIZE_MAX && missed->nr < USER_DATA_MAX_MISSED &&
	    (!missed->nr || missed->pages[missed->nr - 1] != page))
		missed->pages[missed->nr++] = page;

	return status;
}

static __always_inline int fail(const struct reader *r, struct perf_user_data_walk *w,
				const struct perf_user_data_step *step, int status)
{
	w->addr[step->node] = 0;
	w->status[step->node] = status;
	return status == PERF_USER_DATA_NULL ? status : note_failure(r, w, status);
}

/* Load a pointer that is narrow, or has bits to clear, or is to be shifted. */
static __always_inline int load_packed(struct reader *r, const struct perf_user_data_step *step,
				       unsigned long *addr)
{
	int status;

	if (step->load == sizeof(long))
		status = load_pointer(r, &step->node, *addr, sizeof(long), addr);
	else
		status = load_pointer(r, &step->node, *addr, sizeof(u32), addr);
	if (unlikely(status))
		return status;

	*addr &= step->keep;
	if (!*addr)
		return PERF_USER_DATA_NULL;

	*addr <<= step->shift;
	return PERF_USER_DATA_OK;
}

/* Work out w->addr of a step, which also goes to @addr. */
static __always_inline int locate(struct reader *r, struct perf_user_data_walk *w,
				  const struct perf_user_data_step *step,
				  struct perf_sample_data *data, unsigned long *addr)
{
	int status;

	/* Node 0 stands for a base. Its address is 0, like that of a failed node. */
	*addr = w->addr[step->parent];
	if (unlikely(!*addr)) {
		status = step->base ? read_base(r, step->base, step->reg, data, addr) :
				      w->status[step->parent];
		if (unlikely(status))
			return fail(r, w, step, status);
		if (!is_user_base(*addr))
			return fail(r, w, step, PERF_USER_DATA_FAULT);
	}

	*addr += step->start;
	if (step->plain_load) {
		status = load_pointer(r, &step->node, *addr, sizeof(long), addr);
	} else {
		status = step->load ? load_packed(r, step, addr) : PERF_USER_DATA_OK;
		w->status[step->node] = PERF_USER_DATA_OK;
	}
	if (unlikely(status))
		return fail(r, w, step, status);

	w->addr[step->node] = *addr;
	return PERF_USER_DATA_OK;
}

/* Returns how many bytes or elements @step is to read, without its limit; or a negated status. */
static __always_inline long count_of(const struct perf_user_data_walk *w,
				     const struct perf_user_data_step *step)
{
	return step->count ? w->count[step->count] : step->max;
}

/* Take a count from the copy of its integer, so that the sample has the number that is used. */
static __always_inline void set_count(struct perf_user_data_walk *w,
				      const struct perf_user_data_step *step, int status,
				      const void *copy)
{
	unsigned long count;

	if (step->max == sizeof(u64))
		count = get_unaligned((u64 *)copy);
	else if (step->max == sizeof(u32))
		count = *(u32 *)copy;
	else if (step->max == sizeof(u16))
		count = *(u16 *)copy;
	else
		count = *(u8 *)copy;

	w->count[step->node] = status ? -status : (long)min_t(unsigned long, count, LONG_MAX);
}

/* Cut what has been copied to @text at its first NUL of @width bytes, if there is one. */
static noinline struct copy_result end_wide_string(struct reader *r, const void *text,
						   unsigned int width, struct copy_result got)
{
	unsigned long at = 0;

	while (at + width <= got.copied &&
	       (width == sizeof(u16) ? *(u16 *)(text + at) : *(u32 *)(text + at)))
		at += width;

	/* For the search, and for the bytes after the NUL, which no item accounts for. */
	perf_user_data_spend(r->budget, 2 * USER_DATA_WORK_BYTE * at + got.copied / 2);

	return at + width <= got.copied ? (struct copy_result){ at, PERF_USER_DATA_OK } : got;
}

/* Copy the bytes of a step to @to, unless locate() has given it a @status. */
static __always_inline struct copy_result
copy_item(struct reader *r, struct perf_user_data_walk *w, const struct perf_user_data_step *step,
	  int status, unsigned long addr, void *to, bool string)
{
	struct copy_result got = { .status = status };
	long len = count_of(w, step);

	if (unlikely(status || len < 0)) {
		got.status = status ?: -len;
	} else {
		got = copy_bytes(r, &step->node, to, addr + step->offset,
				 min_t(unsigned long, len, step->max), string);
		if (!string && unlikely(step->width))
			got = end_wide_string(r, to, step->width, got);
	}

	if (unlikely(got.status) && got.status != PERF_USER_DATA_NULL)
		note_failure(r, w, got.status);
	if (!string && unlikely(step->is_count))
		set_count(w, step, got.status, to);
	return got;
}

/* Read the 4 or 8 bytes of a step with one load. Returns false if copy_item() has to do it. */
static __always_inline bool read_step_word(struct reader *r, const struct perf_user_data_step *step,
					   int status, unsigned long addr, unsigned long size,
					   unsigned long *word)
{
	return likely(!status) && likely(!step->is_count) &&
	       read_word(r, &step->node, addr + step->offset, size, word);
}

#endif /* _KERNEL_EVENTS_USER_DATA_STEP_H */
