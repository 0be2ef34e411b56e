/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_ACCESS_H
#define _KERNEL_EVENTS_USER_DATA_ACCESS_H

#include <linux/perf_event.h>
#include <linux/sched/coredump.h>
#include <linux/sched/task_stack.h>

bool perf_user_data_in_window(u8 base, s64 offset, u16 size);
bool perf_user_data_is_window(const struct perf_event_attr *attr);
bool perf_user_data_may_read_all(bool window);
enum perf_user_data_access perf_user_data_grant(struct perf_event *event, struct task_struct *task,
						bool any_task);
bool perf_user_data_revise(struct perf_event *event, struct linux_binprm *bprm,
			   enum perf_user_data_access *access);
bool perf_user_data_kernel_context(struct perf_event *event);

/* The core calls these at each stage of an event's life. */
int perf_user_data_allow(struct perf_event *event, struct task_struct *task);
void perf_user_data_task_exec(struct linux_binprm *bprm, u64 newest_id);
bool perf_user_data_exec(struct perf_event *event, struct linux_binprm *bprm);
void perf_user_data_inherit(struct perf_event *child, struct perf_event *from);
void perf_user_data_free(struct perf_event *event);

#ifdef CONFIG_PERF_USER_DATA

/*
 * Do the user registers and the mm at hand both belong to @task, and is that @event's
 * subject? If @task is not the current task, it cannot run and has lent its mm to a worker.
 */
static __always_inline bool
perf_user_data_has_context(struct perf_event *event, struct pt_regs *regs,
			   struct task_struct *task)
{
	struct task_struct *subject = READ_ONCE(event->ctx->task);

	/* A tracepoint has a target task, or two contexts were swapped for a switch. */
	if (unlikely(subject != task && subject))
		return false;

	/*
	 * A sample of the very registers with which the task has left user mode is not
	 * in an exec, an exit or a switch. user_mode() would not do: PEBS and IBS make
	 * up the CS of their samples.
	 */
	return likely(regs == task_pt_regs(task)) || perf_user_data_kernel_context(event);
}

/* Does @access let a sample read @task? */
static __always_inline bool perf_user_data_may_read(enum perf_user_data_access access,
						    struct task_struct *task)
{
	return access >= PERF_USER_DATA_ALWAYS ||
	       (access == PERF_USER_DATA_IF_DUMPABLE &&
		task_exec_state_get_dumpable(task) == TASK_DUMPABLE_OWNER);
}

/* Returns what remains of @event's @access, after the execs of @task. */
static inline enum perf_user_data_access
perf_user_data_access_now(struct perf_event *event, enum perf_user_data_access access,
			  struct task_struct *task)
{
	if (access == PERF_USER_DATA_IF_DUMPABLE && event->id <= task->perf_distrusted_id)
		return PERF_USER_DATA_NEVER;

	return access;
}

#endif /* CONFIG_PERF_USER_DATA */

#endif /* _KERNEL_EVENTS_USER_DATA_ACCESS_H */
