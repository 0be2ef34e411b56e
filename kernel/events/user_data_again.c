// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: a second chance for what a sample could not read.
 *
 * A sample cannot take a page fault. But a page that the task has not touched for a
 * while is often not in its page table: NUMA balancing hides pages, and a fork does not
 * copy the entries of a shared mapping. The names of an interpreter's functions are on
 * such pages, since only a profiler reads them.
 *
 * So the sample ends with a key, and a task work reads the description again before the
 * task runs another instruction of its own. The work brings in the pages that a reading
 * has missed, as far as that needs no waiting for I/O, and repeats the reading as long as
 * that helps. Each reading is that of a sample, with the same checks and the same budget.
 * The last one is sent under the key.
 *
 * The task can be moved to another CPU or outlive the event meanwhile. So the work keeps
 * no reference, and uses any event that would now read the same description.
 *
 * A worker that samples a waiting task goes through the rounds before the sample, and
 * then needs no second reading.
 */

#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>
#include <linux/secretmem.h>
#include <linux/task_work.h>
#include <linux/userfaultfd_k.h>

#include "user_data_again.h"

/* Each pointer on the way to a name can need a round. */
#define MAX_ROUNDS	64

static u64 key_of(const struct perf_second_chance *chance)
{
	u64 key = perf_user_data_mix(chance->first_key, current->start_time);

	return perf_user_data_mix(key, (u64)current->pid << 32 | chance->nr_taken);
}

static bool has_not_run(const struct perf_second_chance *chance)
{
	struct pt_regs *regs = task_pt_regs(current);

	return chance->ip == instruction_pointer(regs) && chance->sp == user_stack_pointer(regs);
}

/* Is the current task waiting for a second reading of @desc? */
bool perf_user_data_is_asked_for(const struct perf_user_data_desc *desc)
{
	const struct perf_second_chance *chance = &current->perf_second_chance;

	return READ_ONCE(chance->first_key) == perf_user_data_first_key(desc) &&
	       has_not_run(chance);
}

/**
 * perf_user_data_ask_again - have a description read again on the return to user mode
 * @desc: the description
 * @end: the end of a sample's items, which get the key of that reading
 *
 * A task has one such request at a time. All samples of the same description share it.
 *
 * Context: any.
 *
 * Return: the new end of the items.
 */
void *perf_user_data_ask_again(const struct perf_user_data_desc *desc, void *end)
{
	struct perf_second_chance *chance = &current->perf_second_chance;

	if (!cmpxchg(&chance->first_key, 0, perf_user_data_first_key(desc))) {
		chance->nr_taken++;
		barrier();
		chance->ip = instruction_pointer(task_pt_regs(current));
		chance->sp = user_stack_pointer(task_pt_regs(current));
		if (task_work_add(current, &chance->work, in_nmi() ? TWA_NMI_CURRENT : TWA_RESUME))
			WRITE_ONCE(chance->first_key, 0);
	}

	if (!perf_user_data_is_asked_for(desc))
		return end;

	end = add_key_item(end, 0, key_of(chance));
	*(u32 *)end = 0;
	return end;
}

/* Do what a read by the task itself would do. Returns whether that may have helped. */
static bool bring_in(struct mm_struct *mm, unsigned long addr)
{
	/* With these flags, a fault neither waits for I/O nor drops the lock. */
	const unsigned int flags = FAULT_FLAG_ALLOW_RETRY | FAULT_FLAG_RETRY_NOWAIT;
	struct vm_area_struct *vma = vma_lookup(mm, addr);

	/* The address may be garbage, so leave alone whatever would notice a fault. */
	if (!vma || !(vma->vm_flags & VM_READ) || (vma->vm_flags & (VM_SPECIAL | VM_HUGETLB)) ||
	    vma_is_secretmem(vma) || userfaultfd_armed(vma))
		return false;

	return !(handle_mm_fault(vma, addr, flags, NULL) & (VM_FAULT_ERROR | VM_FAULT_RETRY));
}

static bool make_up_for(const struct perf_user_data_again *again)
{
	const struct perf_user_data_missed *missed = &again->missed;
	bool helped = missed->late && missed->sent;
	struct mm_struct *mm = current->mm;

	/* A worker must not hang together with the process. */
	if (again->task == current ? mmap_read_lock_killable(mm) : !mmap_read_trylock(mm))
		return false;

	for (unsigned int i = 0; i < missed->nr; i++)
		helped |= bring_in(mm, missed->pages[i]);

	mmap_read_unlock(mm);
	return helped;
}

/* Returns whether to read now, or else ends the second chance. */
bool perf_user_data_next_round(struct perf_user_data_again *again)
{
	struct perf_second_chance *chance = &current->perf_second_chance;

	if (!(current->flags & PF_EXITING) &&
	    (!again->round || (again->read && perf_user_data_has_missed(&again->missed)))) {
		cond_resched();
		if (again->round++)
			again->last = !make_up_for(again) || again->round == MAX_ROUNDS;

		again->read = false;
		again->missed = (struct perf_user_data_missed){ };
		return true;
	}

	if (again->task != current)
		return false;

	/*
	 * The next request counts up once more. So a sample that comes in between gets a key
	 * that is never sent, and keeps its own reading.
	 */
	chance->nr_taken++;
	barrier();
	WRITE_ONCE(chance->first_key, 0);
	return false;
}

/* A round has read @size bytes of items into @w. Send those, unless another round can help. */
void perf_user_data_end_round(struct perf_user_data_again *again, struct perf_user_data_walk *w,
			      unsigned int size)
{
	if (!again->last && perf_user_data_has_missed(&w->missed))
		again->missed = w->missed;
	else if (again->task == current)
		perf_user_data_send(&w->sender, key_of(&current->perf_second_chance), 0,
				    PERF_USER_DATA_OK, w->items, w->items + size);
}
