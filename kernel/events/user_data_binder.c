// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: who may bind a description to an executable file, and
 * which events may read for that binding.
 *
 * The description of a file applies to processes that nobody has checked. So an
 * event reads it only as far as the event could read a field of its own attr, and
 * only if the binder, who is the caller of the ioctl, has the event's rights too.
 */

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/ptrace.h>
#include <linux/sched/task.h>

#include "user_data_access.h"
#include "user_data_binder.h"

/*
 * Record whether a new @event could have had any field in its attr. If it could not,
 * the open still succeeds, because the event can serve bindings of address spaces.
 */
void perf_user_data_allow_files(struct perf_event *event, struct task_struct *task)
{
	bool any_task = perf_user_data_may_read_all(false);

	if (task ? ptrace_may_access(task, PTRACE_MODE_ATTACH_REALCREDS | PTRACE_MODE_NOAUDIT) :
		   any_task)
		event->user_data_exe_access = perf_user_data_grant(event, task, any_task);
}

/* Like perf_user_data_exec(), for the access that perf_user_data_allow_files() gave. */
bool perf_user_data_exec_files(struct perf_event *event, struct linux_binprm *bprm)
{
	return perf_user_data_revise(event, bprm, &event->user_data_exe_access);
}

static bool has_rights_of(const struct cred *cred, const struct cred *other)
{
	return uid_eq(cred->uid, other->uid) && uid_eq(cred->euid, other->euid) &&
	       gid_eq(cred->gid, other->gid) && cred->user_ns == other->user_ns &&
	       cap_issubset(other->cap_effective, cred->cap_effective);
}

/**
 * perf_user_data_get_binder - check and record the rights of a caller who binds a file
 * @binder: starts as zeros, and gets which events may read for the caller
 * @event: the event on which the caller does the ioctl
 * @window: whether the description is a window
 *
 * A descriptor can be handed on, and a set can have events of several openers. A
 * sample cannot check the binder's right to a task. If the binder has opened an
 * event itself, that open has made the check. Any other binder must have the
 * opener's rights, and is checked here against the event's task.
 *
 * Return: 0 or -EACCES.
 */
int perf_user_data_get_binder(struct perf_user_data_binder *binder, struct perf_event *event,
			      bool window)
{
	struct task_struct *task = event->hw.target;

	/* Each sample checks its own event. This only saves the caller a surprise. */
	if (!window && event->user_data_exe_access == PERF_USER_DATA_NEVER)
		return -EACCES;

	if (perf_user_data_may_read_all(window))
		return 0;

	if (current_cred() != event->user_data_opener) {
		if (!task || !has_rights_of(current_cred(), event->user_data_opener) ||
		    !ptrace_may_access(task, PTRACE_MODE_ATTACH_REALCREDS))
			return -EACCES;

		binder->task = get_task_struct(task);
	}

	binder->opener = get_cred(event->user_data_opener);
	return 0;
}

void perf_user_data_put_binder(struct perf_user_data_binder *binder)
{
	put_cred(binder->opener);
	if (binder->task)
		put_task_struct(binder->task);
}
