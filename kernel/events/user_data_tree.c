// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: reading what a description asks for.
 *
 * This runs the steps that user_data_desc.c has made of the nodes, and writes an item
 * for each copy and for the end of each repeat. Each node is a site of its own.
 */

#include <linux/perf_event.h>

#include "user_data_read.h"
#include "user_data_tree.h"

static_assert(PERF_USER_DATA_MAX_ITEMS_SIZE <= USER_DATA_MAX_READ);

/**
 * struct walk - the state of a description that is being read
 * @addr: for each node, the pointer that it has loaded, or else its address. This is
 *	0 if the node has failed.
 * @status: for each node whose @addr is 0, the node's status
 * @item: for each node that copies bytes, where in @items its latest item is
 * @items: the first item
 * @left: how many more elements the current repeat may have
 * @at_max: the status that the current repeat gets if it has that many
 * @full: the place in @items at which the budget of the current repeat is spent
 */
struct walk {
	unsigned long	addr[PERF_USER_DATA_MAX_NODES + 1];
	u8		status[PERF_USER_DATA_MAX_NODES + 1];
	u16		item[PERF_USER_DATA_MAX_NODES + 1];
	void		*items;
	unsigned long	left;
	int		at_max;
	void		*full;
};

static __always_inline int fail(struct walk *w, const struct perf_user_data_step *step, int status)
{
	w->addr[step->node] = 0;
	w->status[step->node] = status;
	return status;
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

	*addr &= ULONG_MAX << step->clear;
	if (!*addr)
		return PERF_USER_DATA_NULL;

	*addr <<= step->shift;
	return PERF_USER_DATA_OK;
}

/* Work out w->addr of a step, which also goes to @addr. */
static __always_inline int locate(struct reader *r, struct walk *w,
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
			return fail(w, step, status);
		if (!is_user_base(*addr))
			return fail(w, step, PERF_USER_DATA_FAULT);
	}

	*addr += step->start;
	if (likely(step->plain_load)) {
		status = load_pointer(r, &step->node, *addr, sizeof(long), addr);
	} else {
		status = step->load ? load_packed(r, step, addr) : PERF_USER_DATA_OK;
		w->status[step->node] = PERF_USER_DATA_OK;
	}
	if (unlikely(status))
		return fail(w, step, status);

	w->addr[step->node] = *addr;
	return PERF_USER_DATA_OK;
}

/* Take a count from its item, so that the sample has the very integer that is used. */
static __always_inline int read_count(const struct perf_user_data_item *item, unsigned long *count)
{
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

/* Run a step that copies, from its address. */
static __always_inline struct copy_result
copy_item(struct reader *r, const struct walk *w, const struct perf_user_data_step *step,
	  unsigned long addr, void *to, bool string)
{
	struct copy_result got = { };
	unsigned long len = step->max;

	if (unlikely(step->count)) {
		got.status = read_count(w->items + w->item[step->count], &len);
		if (got.status)
			return got;

		len = min_t(unsigned long, len, step->max);
	}

	got = copy_bytes(r, &step->node, to, addr + step->offset, len, string);
	return !string && unlikely(step->width) ? end_wide_string(r, to, step->width, got) : got;
}

/* Start a list or an array, whose items begin at @first. It may have no element. */
static __always_inline int begin_repeat(struct walk *w, const struct perf_user_data_step *step,
					void *first)
{
	unsigned long count = step->max;
	int status = PERF_USER_DATA_OK;

	if (step->count)
		status = read_count(w->items + w->item[step->count], &count);

	w->left = min_t(unsigned long, count, step->max);
	w->at_max = step->open || count > step->max ? PERF_USER_DATA_CUT : PERF_USER_DATA_OK;
	w->full = first + step->budget;
	return status;
}

/* Finish @item, whose @size bytes are in place, and return the next. */
static __always_inline void *add_item(struct perf_user_data_item *item, u8 node, u8 status,
				      unsigned long size)
{
	item->node = node;
	item->status = status;
	item->size = size;
	put_unaligned(0, (u32 *)(item->data + size));

	return (void *)item + ALIGN(sizeof(*item) + size, sizeof(*item));
}

/**
 * perf_user_data_read_tree - read what a description says from the current task
 * @desc: the description
 * @data: has the user registers, if @desc->regs
 * @addr32: whether addresses wrap at 32 bits
 * @items: room for @desc->size bytes and a u32
 *
 * Return: how many bytes the items take, or -EBUSY if the CPU's budget does not cover
 * all of them. A u32 of 0 follows the items, and the rest of the room may have been
 * overwritten too.
 */
int perf_user_data_read_tree(const struct perf_user_data_desc *desc,
			     struct perf_sample_data *data, bool addr32, void *items)
{
	const struct perf_user_data_step *step;
	struct perf_user_data_item *item = items;
	/* Large, and no step reads what an earlier one has not written. */
	struct walk w __uninitialized;
	struct reader r __uninitialized;
	int size = -EBUSY;

	if (unlikely(!desc->nr_steps)) {
		*(u32 *)item = 0;
		return 0;
	}

	w.addr[0] = 0;
	w.items = items;
	reader_begin(&r, addr32);
	if (!perf_user_data_begin_read(r.budget))
		goto end;

	for (step = desc->steps; ; step++) {
		struct copy_result got = { };
		unsigned long addr;

		got.status = locate(&r, &w, step, data, &addr);

		if (likely(step->op == PERF_USER_DATA_OP_PASS)) {
			if (likely(!got.status) || !step->ends_vector)
				continue;
		} else if (step->op == PERF_USER_DATA_OP_STRING) {
			if (likely(!got.status))
				got = copy_item(&r, &w, step, addr, item->data, true);
		} else if (step->op == PERF_USER_DATA_OP_NEXT) {
			if (!perf_user_data_spend(r.budget, step->work))
				goto spent;

			if (unlikely(got.status)) {
				if (got.status == PERF_USER_DATA_NULL)
					got.status = PERF_USER_DATA_OK;
			} else if (unlikely(!--w.left)) {
				got.status = w.at_max;
			} else if (unlikely((void *)item >= w.full)) {
				got.status = PERF_USER_DATA_CUT;
			} else {
				step = step->other;
				continue;
			}
		} else if (likely(step->op == PERF_USER_DATA_OP_BYTES)) {
			w.item[step->node] = (void *)item - w.items;
			if (likely(!got.status))
				got = copy_item(&r, &w, step, addr, item->data, false);
		} else {
			got.status = got.status ?: begin_repeat(&w, step, item);
			if (!got.status && w.left)
				continue;
			step = step->other;
		}

		if (unlikely(got.status)) {
			if (step->ends_vector) {
				step = step->other;
				got = (struct copy_result){ };
			}
			item = add_item(item, step->node, got.status, got.copied);
		} else {
			item = add_item(item, step->node, PERF_USER_DATA_OK, got.copied);
		}
		if (step->last)
			break;
	}

	*(u32 *)item = 0;
	size = (void *)item - w.items;
spent:
	perf_user_data_end_read(r.budget,
				desc->work + USER_DATA_WORK_BYTE * ((void *)item - w.items));
end:
	reader_end(&r);
	return size;
}
