// SPDX-License-Identifier: GPL-2.0
/* Test who may ask for PERF_SAMPLE_USER_DATA, and which tasks an event may then read. */

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#include "../kselftest_harness.h"
#include "fields.h"
#include "rights.h"
#include "util.h"
#include "workload.h"

#define SUID_DUMPABLE	"/proc/sys/fs/suid_dumpable"

static __thread __u64 value = 42;

#define WINDOW		FIELD(TLS, 8, .offset = tls_offset(&value))
#define ANYWHERE	FIELD(ABS, 8, .offset = (long)&value)
#define ATTR(...)	{ PAGE_FAULTS, USER_DATA(__VA_ARGS__), .exclude_kernel = 1 }

FIXTURE(opener)
{
	long	paranoid, ptrace_scope, suid_dumpable;
	char	path[32];
};

FIXTURE_VARIANT(opener)
{
	__u64	caps;
};

FIXTURE_VARIANT_ADD(opener, unprivileged) { 0 };
FIXTURE_VARIANT_ADD(opener, perfmon) { PERFMON };
FIXTURE_VARIANT_ADD(opener, perfmon_and_ptrace) { PERFMON | PTRACE };

FIXTURE_SETUP(opener)
{
	if (geteuid())
		SKIP(return, "needs root");

	self->paranoid = read_number(PARANOID);
	self->ptrace_scope = read_number(PTRACE_SCOPE);
	self->suid_dumpable = read_number(SUID_DUMPABLE);
	write_number(PARANOID, 2);
	write_number(SUID_DUMPABLE, 0);
	if (self->ptrace_scope >= 0)
		write_number(PTRACE_SCOPE, 1);
}

FIXTURE_TEARDOWN_PARENT(opener)
{
	if (geteuid())
		return;

	write_number(PARANOID, self->paranoid);
	write_number(SUID_DUMPABLE, self->suid_dumpable);
	if (self->ptrace_scope >= 0)
		write_number(PTRACE_SCOPE, self->ptrace_scope);
	unlink(self->path);
}

/* The errno for an opener that needs one of @caps. */
#define NEEDS(needed)	(variant->caps & (needed) ? 0 : EACCES)

TEST_F(opener, own_child)
{
	struct perf_event_attr attr = ATTR(ANYWHERE);
	char *page = absent_page();
	struct ring ring;
	struct sample s;
	pid_t child;

	become_nobody(variant->caps);
	child = fork_stopped();
	if (!child) {
		touch(page);
		_exit(0);
	}

	ring_open(&ring, &attr, child, -1);
	finish_child(child);
	ring_find(&ring, page, &s);
	EXPECT_EQ(42, field_u64(&s, 0));
}

TEST_F(opener, task_of_another_user)
{
	struct perf_event_attr window = ATTR(WINDOW), anywhere = ATTR(ANYWHERE);

	become_nobody(variant->caps);
	EXPECT_EQ(NEEDS(PERFMON), event_errno(&window, getppid(), -1));
	EXPECT_EQ(NEEDS(PTRACE), event_errno(&anywhere, getppid(), -1));
}

/* Yama lets a task inspect its parent, but not attach to it. */
TEST_F(opener, yama)
{
	struct perf_event_attr window = ATTR(WINDOW), anywhere = ATTR(ANYWHERE);
	pid_t child;

	if (self->ptrace_scope < 0)
		SKIP(return, "needs Yama");

	become_nobody(variant->caps);
	child = fork_child();
	if (!child) {
		check(event_errno(&window, getppid(), -1) == 0);
		check(event_errno(&anywhere, getppid(), -1) == NEEDS(PTRACE));
		_exit(0);
	}
	finish_child(child);
}

TEST_F(opener, cpu_and_cgroup)
{
	struct perf_event_attr window = ATTR(WINDOW), anywhere = ATTR(ANYWHERE);
	int cgroup = open("/sys/fs/cgroup", O_RDONLY);

	become_nobody(variant->caps);
	EXPECT_EQ(NEEDS(PERFMON), event_errno(&window, -1, 0));
	EXPECT_EQ(NEEDS(PTRACE), event_errno(&anywhere, -1, 0));

	EXPECT_EQ(NEEDS(PERFMON), -MIN(0, event_open(&window, cgroup, 0, PERF_FLAG_PID_CGROUP)));
	EXPECT_EQ(NEEDS(PTRACE), -MIN(0, event_open(&anywhere, cgroup, 0, PERF_FLAG_PID_CGROUP)));
}

TEST_F(opener, bounds_of_the_window)
{
	struct perf_event_attr inside = ATTR(FIELD(TLS, 8192, .offset = -4096));
	struct perf_event_attr outside[] = {
		ATTR(FIELD(TLS, 8, .offset = -4097)),
		ATTR(FIELD(TLS, 8, .offset = 4089)),
		ATTR(FIELD(TLS, 8, .nr_loads = 1)),
		ATTR(FIELD(TLS, 8), FIELD(REG, 8)),
	};

	/* With this, perf's own checks let anybody open a CPU event. */
	write_number(PARANOID, 0);
	become_nobody(variant->caps);

	EXPECT_EQ(0, event_errno(&inside, -1, 0));
	for (int i = 0; i < ARRAY_SIZE(outside); i++)
		EXPECT_EQ(NEEDS(PTRACE), event_errno(&outside[i], -1, 0));
}

#define STATUS(needed)	(variant->caps & (needed) ? PERF_USER_DATA_OK : PERF_USER_DATA_DENIED)

/* The rights are those at the time of the open, in a child's events too. */
TEST_F(opener, task_stops_being_dumpable)
{
	struct perf_event_attr attr[] = { ATTR(WINDOW), ATTR(ANYWHERE) };
	const int status[] = { STATUS(PERFMON), STATUS(PTRACE) };
	char *page = map_pages(1);
	struct ring ring[2];
	struct sample s;
	pid_t child;

	pin_to_cpu(0);
	become_nobody(variant->caps);
	for (int i = 0; i < 2; i++) {
		attr[i].inherit = 1;
		ring_map(&ring[i], event_open(&attr[i], 0, 0, 0), &attr[i], 16);
	}
	set_caps(0);

	ASSERT_EQ(0, prctl(PR_SET_DUMPABLE, 0));
	child = fork_child();
	if (!child) {
		touch(page);
		_exit(0);
	}
	finish_child(child);

	for (int i = 0; i < 2; i++) {
		ring_find(&ring[i], page, &s);
		EXPECT_EQ(status[i], field_of(&s, 0).res.status);
		ring_fault(&ring[i], &s);
		EXPECT_EQ(status[i], field_of(&s, 0).res.status);
	}

	ASSERT_EQ(0, prctl(PR_SET_DUMPABLE, 1));
	touch(page);
	ring_find(&ring[1], page, &s);
	EXPECT_EQ(42, field_u64(&s, 0));
}

TEST_F(opener, setuid_exec)
{
	struct perf_event_attr on_task = ATTR(FIELD(TLS, 8, .nr_loads = 1));
	struct perf_event_attr on_cpu = ATTR(FIELD(TLS, 8));
	struct ring task, cpu;
	struct sample s;
	pid_t child;

	copy_program(sibling_program("workload"), self->path, 04755);
	write_number(PARANOID, 0);
	pin_to_cpu(0);
	become_nobody(variant->caps);

	child = fork_stopped();
	if (!child) {
		execl(self->path, "workload", NULL);
		_exit(1);
	}

	ring_map(&task, event_open(&on_task, child, -1, 0), &on_task, 16);
	ring_map(&cpu, event_open(&on_cpu, -1, 0, 0), &on_cpu, 32);
	finish_child(child);

	/* An event on the task ends with such an exec. */
	while (ring_next(&task, &s))
		EXPECT_NE(WORKLOAD_FAULT, s.addr);

	ring_find(&cpu, (void *)WORKLOAD_FAULT, &s);
	EXPECT_EQ(STATUS(PERFMON), field_of(&s, 0).res.status);
	EXPECT_EQ(variant->caps & PERFMON ? WORKLOAD_MEM : 0, field_u64(&s, 0));
}

/* With this setting, the events go on, and the program stays dumpable. */
static void expect_after_exec(struct __test_metadata *_metadata, const char *path, __u64 caps,
			      bool gains)
{
	write_number(SUID_DUMPABLE, 1);
	write_number(PARANOID, 0);
	become_nobody(caps);

	EXPECT_EQ(gains && !(caps & PTRACE) ? PERF_USER_DATA_DENIED : PERF_USER_DATA_OK,
		  status_after_exec(path, false, 0));
	EXPECT_EQ(gains && !(caps & PERFMON) ? PERF_USER_DATA_DENIED : PERF_USER_DATA_OK,
		  status_after_exec(path, true, 0));
	EXPECT_EQ(gains && !(caps & PERFMON) ? PERF_USER_DATA_DENIED : PERF_USER_DATA_OK,
		  status_after_exec(path, true, -1));
}

TEST_F(opener, exec_without_gain)
{
	copy_program(sibling_program("relay"), self->path, 0755);
	expect_after_exec(_metadata, self->path, variant->caps, false);
}

TEST_F(opener, exec_gains_user)
{
	copy_program(sibling_program("relay"), self->path, 04755);
	expect_after_exec(_metadata, self->path, variant->caps, true);
}

TEST_F(opener, exec_gains_group)
{
	copy_program(sibling_program("relay"), self->path, 02755);
	expect_after_exec(_metadata, self->path, variant->caps, true);
}

TEST_F(opener, exec_gains_capability)
{
	struct vfs_cap_data caps = { VFS_CAP_REVISION_2, { { .permitted = 1 << CAP_NET_RAW } } };

	copy_program(sibling_program("relay"), self->path, 0755);
	if (setxattr(self->path, "security.capability", &caps, sizeof(caps), 0))
		skip("cannot give %s a capability: %m", self->path);

	expect_after_exec(_metadata, self->path, variant->caps, true);
}

/* Become root of a new user namespace, as in a rootless container. */
static void enter_user_namespace(void)
{
	if (unshare(CLONE_NEWUSER))
		skip("cannot make a user namespace: %m");

	write_text("/proc/self/uid_map", "0 65534 1");
	write_text("/proc/self/setgroups", "deny");
	write_text("/proc/self/gid_map", "0 65534 1");
}

/* Where the opener is, and where its child executes a program that hides. */
enum place { OUTSIDE, INSIDE, ENTERS_LATER };

/* A sample may read a task that is not dumpable just if process_vm_readv() may. */
static void expect_as_for_ptrace(struct __test_metadata *_metadata, char *path, __u64 caps,
				 enum place place, bool readable)
{
	struct perf_event_attr attr = ATTR(FIELD(EXE, 1));
	struct iovec iov = { &value, sizeof(value) };
	struct ring before, after = { };
	struct sample s;
	pid_t child;

	copy_program(sibling_program("relay"), path, 0755);
	become_nobody(caps);
	if (place == INSIDE)
		enter_user_namespace();

	child = fork_stopped();
	if (!child) {
		if (place == ENTERS_LATER)
			enter_user_namespace();
		execl(path, path, "hide", NULL);
		_exit(1);
	}

	ring_map(&before, event_open(&attr, child, -1, 0), &attr, 16);
	ASSERT_EQ(0, kill(child, SIGCONT));
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));

	EXPECT_EQ(readable, process_vm_readv(child, &iov, 1, &iov, 1, 0) > 0 || errno != EPERM);
	if (readable)
		ring_map(&after, event_open(&attr, child, -1, 0), &attr, 16);
	else
		EXPECT_EQ(EACCES, event_errno(&attr, child, -1));
	finish_child(child);

	ring_find(&before, (void *)RELAY_FAULT, &s);
	EXPECT_EQ(readable ? PERF_USER_DATA_OK : PERF_USER_DATA_DENIED, field_of(&s, 0).res.status);
	if (readable) {
		ring_find(&after, (void *)RELAY_FAULT, &s);
		EXPECT_EQ(PERF_USER_DATA_OK, field_of(&s, 0).res.status);
	}
}

TEST_F(opener, without_user_namespace)
{
	expect_as_for_ptrace(_metadata, self->path, variant->caps, OUTSIDE, variant->caps & PTRACE);
}

TEST_F(opener, root_of_user_namespace)
{
	expect_as_for_ptrace(_metadata, self->path, variant->caps, INSIDE, true);
}

TEST_F(opener, owner_of_user_namespace)
{
	expect_as_for_ptrace(_metadata, self->path, variant->caps, ENTERS_LATER, true);
}

/* Memory from an exec outside of the namespace is not the namespace's. */
TEST_F(opener, user_namespace_without_exec)
{
	struct perf_event_attr attr = ATTR(ANYWHERE);
	struct ring ring;
	struct sample s;

	become_nobody(variant->caps);
	enter_user_namespace();
	ring_map(&ring, event_open(&attr, 0, -1, 0), &attr, 16);
	ASSERT_EQ(0, prctl(PR_SET_DUMPABLE, 0));

	ring_fault(&ring, &s);
	EXPECT_EQ(PERF_USER_DATA_DENIED, field_of(&s, 0).res.status);
}

TEST_HARNESS_MAIN
