// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Finding out whether the kernel will give user data, and why it will not. The errno of a
 * refused event says too little, and the caller may have to know before it opens its events.
 */
#include <sched.h>
#include <stdio.h>

#include "bind/access.h"
#include "bind/rings.h"
#include "bind/task.h"

/* The version only explains a failure, since a kernel can have the feature and no version. */
int kernel__explain(int err, enum perf_user_data_version needed, struct userdata_error *error)
{
	int version = userdata_kernel_version();
	const char *why;

	if (version >= (int)needed || (err != E2BIG && err != EINVAL && err != EOVERFLOW &&
				       err != ENOSYS))
		return error__set(error, USERDATA_ERR_SYSTEM, -1,
				  "the kernel refuses the request: %s", strerror(err));

	if (version == PERF_USER_DATA_VERSION_NONE)
		why = "the kernel does not support PERF_SAMPLE_USER_DATA.\n"
		      "That takes CONFIG_PERF_USER_DATA, which x86-64 and arm64 have.";
	else if (needed == PERF_USER_DATA_VERSION_BINDINGS)
		why = "this kernel has user data, but its bindings are missing or too old.\n"
		      "Variables and presets need those; registers and addresses do not.";
	else if (needed == PERF_USER_DATA_VERSION_KEYS)
		why = "this kernel has bindings, but not their comparisons and keys.\n"
		      "Boot a kernel that has version 3 of the interface for user data.";
	else
		why = "this kernel does not support PERF_SAMPLE_USER_DATA.\n"
		      "Boot one that does, or record without user data.";
	return error__set(error, USERDATA_ERR_UNSUPPORTED, -1, "%s", why);
}

/* Returns a descriptor or a negative errno. Without @fields, the event is an ordinary one. */
static int open_dummy(const struct perf_user_data_field *fields, pid_t pid)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_DUMMY,
		.sample_period	= 1,
		.disabled	= 1,
		.exclude_kernel	= 1,
		.exclude_hv	= 1,
	};

	if (fields) {
		attr.sample_type = PERF_SAMPLE_USER_DATA;
		memcpy(attr.sample_user_data, fields, sizeof(attr.sample_user_data));
	}
	return event__open(&attr, pid, pid < 0 ? sched_getcpu() : -1);
}

/* Returns an errno. */
static int try_dummy(const struct perf_user_data_field *fields, pid_t pid)
{
	int fd = open_dummy(fields, pid);

	if (fd < 0)
		return -fd;

	close(fd);
	return 0;
}

bool access__may_sample(const struct perf_user_data_field *fields, pid_t pid)
{
	return !try_dummy(fields, pid);
}

int access__check_kernel(struct userdata_error *error)
{
	const struct perf_user_data_field fields[PERF_USER_DATA_MAX_FIELDS] = {
		{ .base = PERF_USER_DATA_BASE_TLS, .size = 1 },
	};
	int err = try_dummy(fields, 0);

	/* Permission is checked later, on the real target. */
	if (!err || err == EACCES || err == EPERM)
		return 0;
	return kernel__explain(err, PERF_USER_DATA_VERSION_FIELDS, error);
}

/* An event on @pid, which @what describes, has failed with @err. */
static int explain(int err, enum perf_user_data_version needed, pid_t pid, const char *what,
		   struct userdata_error *error)
{
	if (err == EDQUOT)
		return error__set(error, USERDATA_ERR_SYSTEM, -1,
				  "your other recordings take all the kernel memory\n"
				  "that a user may have without CAP_PERFMON. End one of them first.");
	if (err != EACCES && err != EPERM)
		return kernel__explain(err, needed, error);
	if (try_dummy(NULL, pid))
		return error__set(error, USERDATA_ERR_DENIED, -1,
				  "no permission to profile %s.\n"
				  "That takes CAP_PERFMON or a lower kernel.perf_event_paranoid, and\n"
				  "CAP_SYS_PTRACE to read the memory of other users' processes.",
				  what);
	return error__set(error, USERDATA_ERR_DENIED, -1,
			  "no permission to read the memory of %s:\n%s.\n"
			  "A variable within 4096 bytes of the thread pointer needs no such right.",
			  what, pid < 0 ? "that takes CAP_SYS_PTRACE" : pid__ptrace_hint());
}

int access__check(const struct perf_user_data_field *fields, pid_t pid,
		  struct userdata_error *error)
{
	/* A process may always read itself, so only a child can stand in for a command. */
	pid_t target = pid ?: child__start_idle(-1);
	char what[32];
	int err;

	/* If no child can be started, neither can the command. */
	if (!pid && target < 0)
		return 0;

	snprintf(what, sizeof(what), "process %d", pid);
	err = try_dummy(fields, target);

	/* A task that has gone is no reason to give up on the others. */
	err = !err || err == ESRCH ? 0 :
	      explain(err, PERF_USER_DATA_VERSION_FIELDS, target,
		      pid < 0 ? "all processes" : pid ? what : "the workload", error);
	if (!pid)
		child__end(target);
	return err;
}

int access__open_set(bool on_cpus, struct userdata_error *error)
{
	const struct perf_user_data_field fields[PERF_USER_DATA_MAX_FIELDS] = {
		{ .base = PERF_USER_DATA_BASE_BOUND, .offset = -1 },
	};
	/* It is like the real events, so that it refuses to bind a file that they cannot read. */
	pid_t pid = on_cpus ? -1 : getpid();
	int fd = open_dummy(fields, pid);

	return fd >= 0 ? fd : explain(-fd, PERF_USER_DATA_VERSION_BINDINGS, pid,
				      on_cpus ? "all processes" : "even this process", error);
}
