// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: reading what a description asks for.
 *
 * This runs the steps that user_data_desc.c has made of the nodes, and writes an item
 * for each copy, for each key and for the end of each repeat. The block of a ONCE writes
 * its items after those of the sample, sends them, and gives their room back.
 */

#include <linux/perf_event.h>

#include "user_data_step.h"
#include "user_data_tree.h"

/* From this much work on, what can be cut is cut, so that the sample keeps what it has. */
#define USER_DATA_LATE		(USER_DATA_BUDGET - 20000)
#define USER_DATA_WORK_SEND	600
#define USER_DATA_WORK_MIX	3	/* to copy a byte and mix it into a key */

/* Start a list or an array, whose items begin at @first. It may have no element. */
static __always_inline int begin_repeat(struct perf_user_data_walk *w,
					const struct perf_user_data_step *step, int status,
					void *first)
{
	struct perf_user_data_loop *loop = ++w->loop;
	long count = count_of(w, step);

	loop->left = min_t(unsigned long, count, step->max);
	loop->at_max = step->open || count > step->max ? PERF_USER_DATA_CUT : PERF_USER_DATA_OK;
	loop->full = first + step->budget;
	loop->key = w->key;
	loop->key_status = w->key_status;

	if (likely(status || count >= 0))
		return status;

	/* The count may have failed before the block of a ONCE began. */
	if (count != -PERF_USER_DATA_NULL)
		w->once_status = -count;
	return -count;
}

/* What an element has mixed into the key does not outlast the element. */
static __always_inline void end_element(struct perf_user_data_walk *w)
{
	w->key = w->loop->key;
	w->key_status = w->loop->key_status;
}

static __always_inline bool is_late(const struct reader *r)
{
	return unlikely(r->budget->spent >= USER_DATA_LATE);
}

static int cut_late(struct perf_user_data_walk *w)
{
	w->missed.late = true;
	w->once_status = PERF_USER_DATA_CUT;
	return PERF_USER_DATA_CUT;
}

/* Mix into the key the bytes that have been copied to @bytes, or else the reason why not. */
static noinline void mix_bytes(struct reader *r, struct perf_user_data_walk *w, void *bytes,
			       struct copy_result got)
{
	u64 key = perf_user_data_mix(w->key, got.status ? U64_MAX : got.copied);

	if (got.status && got.status != PERF_USER_DATA_NULL)
		w->key_status = got.status;

	put_unaligned(0, (u64 *)(bytes + got.copied));
	for (unsigned long at = 0; at < got.copied; at += sizeof(u64))
		key = perf_user_data_mix(key, get_unaligned((u64 *)(bytes + at)));

	w->key = key;
	perf_user_data_spend(r->budget, USER_DATA_WORK_COPY + USER_DATA_WORK_MIX * got.copied);
}

static int send(struct reader *r, struct perf_user_data_walk *w, u64 key, u8 node, u8 status,
		void *items, void *end)
{
	int err = perf_user_data_send(&w->sender, key, node, status, items, end);

	perf_user_data_spend(r->budget,
			     USER_DATA_WORK_SEND + 2 * USER_DATA_WORK_BYTE * (end - items));
	w->missed.sent += !err && !status;
	return err;
}

/* Send each piece of a table that has not been sent, by way of @item. Returns a status. */
static noinline int send_table(struct reader *r, struct perf_user_data_walk *w,
			       const struct perf_user_data_step *step, unsigned long addr,
			       struct perf_user_data_item *item)
{
	u64 key = PERF_USER_DATA_PIECE_KEY(w->once_key, step->node, 0);
	long size = count_of(w, step);

	if (size < 0)
		return size == -PERF_USER_DATA_NULL ? -size : note_failure(r, w, -size);

	size = min_t(long, size, PERF_USER_DATA_MAX_TABLE_SIZE / step->width) * step->width;
	for (long at = 0; at < size; at += step->max, key++) {
		struct copy_result got;

		perf_user_data_spend(r->budget, USER_DATA_WORK_COPY);
		if (is_late(r))
			return cut_late(w);
		if (perf_user_data_was_sent(&w->sender, key))
			continue;

		got = perf_user_data_copy(r, item->data, addr + step->offset + at,
					  min_t(long, size - at, step->max), false);
		if (got.status) {
			/* No record accounts for these bytes. */
			perf_user_data_spend(r->budget, USER_DATA_WORK_BYTE * got.copied);
			return note_failure(r, w, got.status);
		}

		/* A table can be larger than the ring. The rest can come with a later sample. */
		if (send(r, w, key, step->node, PERF_USER_DATA_OK, item,
			 add_item(item, step->node, PERF_USER_DATA_OK, got.copied))) {
			w->once_status = PERF_USER_DATA_CUT;
			return PERF_USER_DATA_CUT;
		}
	}

	return PERF_USER_DATA_OK;
}

/* Set *@end to the end of the items. Returns 0, or an error of perf_user_data_read_tree(). */
static __always_inline int run_steps(struct reader *r, struct perf_user_data_walk *w,
				     const struct perf_user_data_step *step,
				     struct perf_sample_data *data, void **end)
{
	struct perf_user_data_item *item = (void *)w->items;
	int err = 0;

	for (;; step = step->next) {
		struct copy_result got = { };
		unsigned long addr, word;
		int status = locate(r, w, step, data, &addr);

		/* A step that gives no item continues. Others leave their result in @got. */
		switch (step->op) {
		case PERF_USER_DATA_OP_PASS:
			if (likely(!status) || !step->ends_vector)
				continue;
			got.status = status;
			break;

		case PERF_USER_DATA_OP_IF:
			if (likely(!status) &&
			    unlikely(!read_word(r, &step->node, addr + step->offset, sizeof(u32),
						&word)))
				status = note_failure(r, w, PERF_USER_DATA_FAULT);

			if (unlikely(status) && status != PERF_USER_DATA_NULL) {
				w->key_status = status;
				item = add_item(item, step->node, status, 0);
				step = step->after_else;
			} else if (!status &&
				   ((u32)word & step->mask) - step->low < step->nr_true) {
				perf_user_data_spend(r->budget, step->work);
			} else {
				perf_user_data_spend(r->budget, step->else_work);
				step = step->other;
			}
			continue;

		case PERF_USER_DATA_OP_REPLACE:
			w->addr[step->count] = status ? 0 : addr + step->offset;
			w->status[step->count] = status;
			continue;

		case PERF_USER_DATA_OP_WORD:
			if (step->max == sizeof(u32)) {
				if (!read_step_word(r, step, status, addr, sizeof(u32), &word))
					goto bytes;
				*(u32 *)item->data = word;
				item = add_item(item, step->node, PERF_USER_DATA_OK, sizeof(u32));
			} else {
				if (!read_step_word(r, step, status, addr, sizeof(u64), &word))
					goto bytes;
				item = add_key_item(item, step->node, word);
			}
			goto added;

		case PERF_USER_DATA_OP_KEY_WORD:
			if (!read_step_word(r, step, status, addr, step->max, &word))
				goto bytes;
			w->key = perf_user_data_mix(w->key, word);
			continue;

		case PERF_USER_DATA_OP_BYTES:
bytes:
			got = copy_item(r, w, step, status, addr, item->data, false);
			break;

		case PERF_USER_DATA_OP_STRING:
			got = copy_item(r, w, step, status, addr, item->data, true);
			break;

		case PERF_USER_DATA_OP_TABLE:
			got.status = status ?: send_table(r, w, step, addr, item);
			break;

		case PERF_USER_DATA_OP_ONCE:
			if (unlikely(status || w->key_status)) {
				item = add_item(item, step->node, status ?: w->key_status, 0);
				step = step->other;
				continue;
			}

			word = perf_user_data_mix(w->key, addr + step->offset) + step->node;
			item = add_key_item(item, step->node, word);
			if (likely(perf_user_data_was_sent(&w->sender, word))) {
				step = step->other;
				continue;
			}

			/* No limit on a description bounds the bytes of all its blocks together. */
			if (unlikely(!perf_user_data_spend(r->budget, step->work))) {
				item = add_item((void *)item - USER_DATA_KEY_ITEM, step->node,
						cut_late(w), 0);
				step = step->other;
				continue;
			}

			w->once_key = word;
			w->once_items = item;
			w->once_status = PERF_USER_DATA_OK;
			(++w->loop)->key = w->key;
			w->loop->key_status = PERF_USER_DATA_OK;
			continue;

		case PERF_USER_DATA_OP_SEND:
			err = send(r, w, w->once_key, step->other->node, w->once_status,
				   w->once_items, item);
			item = w->once_items;
			if (err)
				goto out;
			end_element(w);
			w->loop--;
			continue;

		case PERF_USER_DATA_OP_REPEAT:
			got.status = begin_repeat(w, step, status, item);
			if (!got.status && w->loop->left)
				continue;
			step = step->other;
			w->loop--;
			break;

		case PERF_USER_DATA_OP_NEXT:
			end_element(w);
			if (!perf_user_data_spend(r->budget, step->work) &&
			    step->other->budget == U16_MAX) {
				err = -EBUSY;
				goto out;
			}

			if (unlikely(status)) {
				if (status != PERF_USER_DATA_NULL)
					got.status = status;
			} else if (unlikely(!--w->loop->left)) {
				got.status = w->loop->at_max;
			} else if (unlikely((void *)item >= w->loop->full)) {
				got.status = PERF_USER_DATA_CUT;
			} else if (is_late(r) && step->other->budget != U16_MAX) {
				got.status = cut_late(w);
			} else {
				step = step->other;
				continue;
			}
			w->loop--;
			break;

		case PERF_USER_DATA_OP_BREAK:
			step = step->other->other;
leave:
			perf_user_data_spend(r->budget, step->work);
			end_element(w);
			w->loop--;
			got = (struct copy_result){ };
			break;

		default:
			goto out;
		}

		if (unlikely(step->is_key)) {
			mix_bytes(r, w, item->data, got);
			continue;
		}

		if (unlikely(got.status) && step->ends_vector) {
			/* No item accounts for these bytes. */
			perf_user_data_spend(r->budget, USER_DATA_WORK_BYTE * got.copied);
			step = step->other;
			goto leave;
		}

		item = add_item(item, step->node, got.status, got.copied);
added:
		if (step->last)
			break;
	}
out:
	*end = item;
	return err;
}

/**
 * perf_user_data_read_tree - read what a description says from a task
 * @desc: the description
 * @data: has the user registers, if @desc->regs
 * @addr32: whether addresses wrap at 32 bits
 * @w: has USER_DATA_WALK_SIZE(@desc->size) bytes, a task, and if @desc->keys, an event
 *
 * Context: any; if @desc->keys, under rcu_read_lock().
 *
 * Return: how many bytes @w->items takes, -EBUSY if the CPU's budget does not cover all
 * of them, or -ENOSPC if a record that they refer to has been lost. A u32 of 0 follows
 * the items, and the rest of the room may have been overwritten too.
 */
int perf_user_data_read_tree(const struct perf_user_data_desc *desc,
			     struct perf_sample_data *data, bool addr32,
			     struct perf_user_data_walk *w)
{
	struct reader r __uninitialized;
	void *end = w->items;
	int err = -EBUSY;

	w->missed.nr = 0;
	w->missed.late = false;
	w->missed.sent = 0;
	if (desc->keys) {
		if (!perf_user_data_begin_send(&w->sender, desc))
			return -ENOSPC;
		w->key = perf_user_data_first_key(desc);
		w->key_status = PERF_USER_DATA_OK;
	}

	if (unlikely(!desc->nr_steps)) {
		*(u32 *)end = 0;
		return 0;
	}

	w->addr[0] = 0;
	w->addr[USER_DATA_NO_NODE] = 1;
	w->loop = w->loops;
	reader_begin(&r, w->task, addr32);
	if (perf_user_data_begin_read(r.budget)) {
		err = run_steps(&r, w, desc->steps, data, &end);
		*(u32 *)end = 0;
		perf_user_data_end_read(r.budget, desc->work +
					USER_DATA_WORK_BYTE * (end - (void *)w->items));
	}
	reader_end(&r);

	return err ?: end - (void *)w->items;
}
