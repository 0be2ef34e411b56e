// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: whose memory an event may read.
 *
 * An event outlives the checks that are made when it is opened. Its task can fork,
 * exec and stop being dumpable, and an event on a CPU meets tasks of all kinds. A
 * sample cannot ask an LSM, so the answer is worked out at the open and at each
 * exec, and is kept in event->user_data_access. A sample then only has to test
 * whether the task is dumpable, and whether an exec has changed the task's rights
 * since the event was opened.
 */

#include <linux/binfmts.h>
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/perf_event.h>
#include <linux/personality.h>
#include <linux/ptrace.h>
#include <linux/trace_events.h>
#include <linux/user_namespace.h>

#include <asm/tlb.h>

#include <trace/events/sched.h>

#include "user_data_access.h"
#include "user_data_attr.h"

/* How far from the thread pointer, either way, a window may reach. */
#define USER_DATA_WINDOW	4096

/*
 * A window onto the memory around the thread pointer exposes about as much as
 * PERF_SAMPLE_STACK_USER does around the stack pointer. Any other request can
 * be aimed at any address.
 */
bool perf_user_data_in_window(u8 base, s64 offset, u16 size)
{
	return base == PERF_USER_DATA_BASE_TLS &&
	       offset >= -USER_DATA_WINDOW && offset <= USER_DATA_WINDOW - size;
}

bool perf_user_data_is_window(const struct perf_event_attr *attr)
{
	for_each_user_data_field(field, attr) {
		if (field->nr_loads ||
		    !perf_user_data_in_window(field->base, field->offset, field->size))
			return false;
	}

	return true;
}

/* An opener may well lack the capability, so the lack is not audited. */
static bool opener_has(int cap)
{
	return ns_capable_noaudit(&init_user_ns, cap);
}

/* May the caller read every task, with a @window or with any request? */
bool perf_user_data_may_read_all(bool window)
{
	return opener_has(CAP_SYS_PTRACE) ||
	       (window && (opener_has(CAP_PERFMON) || opener_has(CAP_SYS_ADMIN)));
}

/* Returns the opener's access to the program that @task is running now. */
static enum perf_user_data_access access_to(struct perf_event *event,
					    struct task_struct *task)
{
	if (ptrace_overrides_dumpable(event->user_data_opener, task))
		return PERF_USER_DATA_ALWAYS;

	return PERF_USER_DATA_IF_DUMPABLE;
}

/* Returns the access of an opener that may read @task now, or with @any_task all tasks. */
enum perf_user_data_access perf_user_data_grant(struct perf_event *event, struct task_struct *task,
						bool any_task)
{
	if (any_task)
		return PERF_USER_DATA_ANY_TASK;

	return task ? access_to(event, task) : PERF_USER_DATA_IF_DUMPABLE;
}

/**
 * perf_user_data_allow - check and record the rights of an event's opener
 * @event: an event with %PERF_SAMPLE_USER_DATA that is not installed yet
 * @task: its task, with exec_update_lock held; %NULL for a CPU or cgroup event
 *
 * Return: 0 or -EACCES.
 */
int perf_user_data_allow(struct perf_event *event, struct task_struct *task)
{
	bool window = perf_user_data_is_window(&event->attr);

	/* On a task, this is the check of process_vm_readv(). */
	if (!window && !(task ? ptrace_may_access(task, PTRACE_MODE_ATTACH_REALCREDS) :
				capable(CAP_SYS_PTRACE)))
		return -EACCES;

	event->user_data_opener = get_current_cred();
	event->user_data_access = perf_user_data_grant(event, task,
						       perf_user_data_may_read_all(window));
	return 0;
}

/*
 * Dumpability does not show a change of rights: fs.suid_dumpable=1 keeps a task
 * dumpable, and no LSM clears the flag. Nor does secureexec, which a policy can
 * waive. But a set-ID file, a gain of capabilities and a transition of SELinux,
 * AppArmor or Smack all have the unsafe personality bits cleared.
 */
static bool exec_changes_rights(const struct linux_binprm *bprm)
{
	return bprm->secureexec || (bprm->per_clear & PER_CLEAR_ON_SETID);
}

/*
 * An event on a CPU is not told of an exec, so the task itself remembers which
 * events existed when its rights changed. Its children start with a copy of that.
 */
void perf_user_data_task_exec(struct linux_binprm *bprm, u64 newest_id)
{
	if (exec_changes_rights(bprm))
		current->perf_distrusted_id = newest_id;
}

/* Work out one @access of @event anew for an exec. Returns whether it has changed. */
bool perf_user_data_revise(struct perf_event *event, struct linux_binprm *bprm,
			   enum perf_user_data_access *access)
{
	enum perf_user_data_access old = *access;

	if (old == PERF_USER_DATA_NEVER || old == PERF_USER_DATA_ANY_TASK)
		return false;

	*access = exec_changes_rights(bprm) ? PERF_USER_DATA_NEVER : access_to(event, current);
	return *access != old;
}

/**
 * perf_user_data_exec - work out an event's access anew for a new program
 * @event: an event of the current task, whose context is pinned
 * @bprm: the exec, after its mm has been installed
 *
 * ptrace keeps a task from gaining rights that its tracer lacks. An event does not
 * hold the task back, so the event loses its access instead, for good.
 *
 * Return: %true if the access has changed.
 */
bool perf_user_data_exec(struct perf_event *event, struct linux_binprm *bprm)
{
	return perf_user_data_revise(event, bprm, &event->user_data_access);
}

/* @from is the forking task's own event: @child->parent has not seen its execs. */
void perf_user_data_inherit(struct perf_event *child, struct perf_event *from)
{
	child->user_data_access = from->user_data_access;
	child->user_data_opener = get_cred(from->user_data_opener);
}

void perf_user_data_free(struct perf_event *event)
{
	put_cred(event->user_data_opener);
}

/* These events fire once the next task is chosen, but before anything is switched. */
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

/* Is the current task's memory at hand, for a sample that may be anywhere in the kernel? */
bool perf_user_data_kernel_context(struct perf_event *event)
{
	if (!is_user_task(current) || (current->flags & PF_EXITING))
		return false;

	if (perf_guest_state())
		return false;

	/* The old program's registers meet the new program's memory. */
	if (current->in_execve)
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
