// SPDX-License-Identifier: GPL-2.0
/* Test who may bind a description, and which tasks the description may then read. */

#include <errno.h>
#include <sched.h>
#include <sys/prctl.h>

#include "../kselftest_harness.h"
#include "bind.h"
#include "rights.h"
#include "util.h"
#include "workload.h"

#define SUID_DUMPABLE	"/proc/sys/fs/suid_dumpable"
#define DAC_OVERRIDE	_BITULL(CAP_DAC_OVERRIDE)
#define ATTR		{ PAGE_FAULTS, USER_DATA(BOUND(NEW_SET)), .exclude_kernel = 1 }

static const struct tree window = TREE({ FROM(TLS), BYTES(1) });
static const struct tree anywhere = TREE({ FROM(TLS) }, { .parent = 1, BYTES(1) });

FIXTURE(binder)
{
	long	paranoid, ptrace_scope, suid_dumpable;
	char	path[32];
};

FIXTURE_VARIANT(binder)
{
	__u64	caps;
};

FIXTURE_VARIANT_ADD(binder, unprivileged) { 0 };
FIXTURE_VARIANT_ADD(binder, perfmon) { PERFMON };
FIXTURE_VARIANT_ADD(binder, perfmon_and_ptrace) { PERFMON | PTRACE };

#define NEEDS(needed)	(variant->caps & (needed) ? 0 : EACCES)
#define STATUS(needed)	(variant->caps & (needed) ? PERF_USER_DATA_OK : PERF_USER_DATA_DENIED)

FIXTURE_SETUP(binder)
{
	if (geteuid())
		SKIP(return, "needs root");

	self->paranoid = read_number(PARANOID);
	self->ptrace_scope = read_number(PTRACE_SCOPE);
	self->suid_dumpable = read_number(SUID_DUMPABLE);

	/* With this, perf's own checks let anybody open a CPU event. */
	write_number(PARANOID, 0);
	write_number(SUID_DUMPABLE, 0);
	if (self->ptrace_scope >= 0)
		write_number(PTRACE_SCOPE, 1);
	pin_to_cpu(0);
}

FIXTURE_TEARDOWN_PARENT(binder)
{
	if (geteuid())
		return;

	write_number(PARANOID, self->paranoid);
	write_number(SUID_DUMPABLE, self->suid_dumpable);
	if (self->ptrace_scope >= 0)
		write_number(PTRACE_SCOPE, self->ptrace_scope);
	unlink(self->path);
}

static void open_on(struct ring *ring, pid_t pid)
{
	struct perf_event_attr attr = ATTR;

	attr.inherit = pid >= 0;
	ring_map(ring, event_open(&attr, pid, 0, 0), &attr, 32);
}

/* Of the next sample at @addr, which must have a binding. */
static int status_at(struct ring *ring, const void *addr)
{
	struct sample s;

	ring_find(ring, addr, &s);
	check(bound_of(&s).head.id && !bound_of(&s).head.size == !!bound_of(&s).head.status);
	return bound_of(&s).head.status;
}

static pid_t waiting_child(char *page, bool dumpable)
{
	pid_t child = fork_stopped();

	if (!child) {
		check(!prctl(PR_SET_DUMPABLE, dumpable));
		touch(page);
		_exit(0);
	}
	return child;
}

static void run(const char *path)
{
	pid_t child = fork_child();

	if (!child) {
		execl(path, path, NULL);
		_exit(1);
	}
	finish_child(child);
}

TEST_F(binder, own_child_on_a_cpu)
{
	char *page = map_pages(1);
	struct ring ring;
	pid_t child;

	become_nobody(variant->caps);
	child = waiting_child(page, true);
	open_on(&ring, -1);
	ASSERT_EQ(0, bind_pid(ring.fd, child, 1, &anywhere));
	finish_child(child);
	EXPECT_EQ(PERF_USER_DATA_OK, status_at(&ring, page));
}

/* A descriptor that somebody else has opened lends no rights. */
TEST_F(binder, task_of_another_user)
{
	int mem = open_mem(getppid());
	struct ring ring;

	become_nobody(variant->caps);
	open_on(&ring, -1);
	EXPECT_EQ(NEEDS(PTRACE), bind_fd(ring.fd, PERF_USER_DATA_TARGET_MM, mem, 1, &window));
	EXPECT_EQ(NEEDS(PTRACE), bind_fd(ring.fd, PERF_USER_DATA_TARGET_MM, mem, 0, NULL));
}

TEST_F(binder, yama)
{
	struct ring ring;
	pid_t child;
	int mem;

	if (self->ptrace_scope < 0)
		SKIP(return, "needs Yama");

	become_nobody(variant->caps);
	mem = open_mem(0);
	child = fork_child();
	if (!child) {
		open_on(&ring, getppid());
		check(bind_fd(ring.fd, PERF_USER_DATA_TARGET_MM, mem, 1, &window) == NEEDS(PTRACE));
		check(bind_path(ring.fd, "/proc/self/exe", 1, &anywhere) == NEEDS(PTRACE));
		check(bind_path(ring.fd, "/proc/self/exe", 1, &window) == 0);
		_exit(0);
	}
	finish_child(child);
}

/* The rights are those at the time of the bind, in a fork's copy too. */
TEST_F(binder, task_stops_being_dumpable)
{
	char *page = map_pages(1);
	struct ring ring;

	/* The event is root's: that must not count. */
	open_on(&ring, -1);
	become_nobody(variant->caps);
	ASSERT_EQ(0, bind_pid(ring.fd, 0, 1, &window));
	set_caps(0);

	finish_child(waiting_child(page, false));
	EXPECT_EQ(STATUS(PTRACE), status_at(&ring, page));
	touch(page);
	EXPECT_EQ(PERF_USER_DATA_OK, status_at(&ring, page));
}

TEST_F(binder, owner_of_user_namespace)
{
	struct ring ring;
	pid_t child;
	int mem;

	copy_program(sibling_program("relay"), self->path, 0755);
	become_nobody(variant->caps | DAC_OVERRIDE);
	open_on(&ring, -1);

	child = fork_child();
	if (!child) {
		if (unshare(CLONE_NEWUSER))
			skip("cannot make a user namespace: %m");
		execl(self->path, self->path, "hide", NULL);
		_exit(1);
	}

	/* The owner of a namespace has every capability in it, but the file is root's now. */
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
	mem = open_mem(child);
	ASSERT_EQ(0, bind_fd(ring.fd, PERF_USER_DATA_TARGET_MM, mem, 1, &anywhere));
	finish_child(child);
	EXPECT_EQ(PERF_USER_DATA_OK, status_at(&ring, (void *)RELAY_FAULT));
}

TEST_F(binder, file_on_a_cpu)
{
	struct ring ring;

	copy_program(sibling_program("workload"), self->path, 04755);
	become_nobody(variant->caps);
	open_on(&ring, -1);

	EXPECT_EQ(NEEDS(PTRACE), bind_path(ring.fd, self->path, 1, &anywhere));
	ASSERT_EQ(0, bind_path(ring.fd, self->path, 1, &window));
	run(self->path);
	EXPECT_EQ(STATUS(PERFMON), status_at(&ring, (void *)WORKLOAD_FAULT));
}

/* Binding it through an event on oneself does not get round that. */
TEST_F(binder, file_through_another_event)
{
	struct perf_event_attr attr = ATTR;
	struct ring own, cpu;

	copy_program(sibling_program("workload"), self->path, 0755);
	become_nobody(variant->caps);
	open_on(&own, 0);
	attr.sample_user_data[0].offset = own.fd;
	ring_map(&cpu, event_open(&attr, -1, 0, 0), &attr, 32);

	ASSERT_EQ(0, bind_path(own.fd, self->path, 1, &anywhere));
	run(self->path);
	EXPECT_EQ(PERF_USER_DATA_OK, status_at(&own, (void *)WORKLOAD_FAULT));
	EXPECT_EQ(STATUS(PTRACE), status_at(&cpu, (void *)WORKLOAD_FAULT));
}

/* An event that root has opened lends no rights. */
TEST_F(binder, file_through_roots_event)
{
	struct ring cpu, task;

	open_on(&cpu, -1);
	open_on(&task, 0);
	become_nobody(variant->caps);

	EXPECT_EQ(NEEDS(PTRACE), bind_path(cpu.fd, "/proc/self/exe", 1, &anywhere));
	EXPECT_EQ(NEEDS(PERFMON), bind_path(cpu.fd, "/proc/self/exe", 1, &window));
	EXPECT_EQ(NEEDS(PTRACE), bind_path(task.fd, "/proc/self/exe", 1, &anywhere));
}

/* Nor does it if the caller joins its set, and binds through an event of its own. */
TEST_F(binder, file_in_roots_set)
{
	struct perf_event_attr attr = ATTR;
	char *page = map_pages(1);
	struct ring own, cpu;

	open_on(&cpu, -1);
	become_nobody(variant->caps);
	attr.sample_user_data[0].offset = cpu.fd;
	ring_map(&own, event_open(&attr, 0, 0, 0), &attr, 32);

	ASSERT_EQ(0, bind_path(own.fd, "/proc/self/exe", 1, &anywhere));
	touch(page);
	EXPECT_EQ(PERF_USER_DATA_OK, status_at(&own, page));
	EXPECT_EQ(STATUS(PTRACE), status_at(&cpu, page));
}

/* Another process of the same user is checked against the task of the event that it uses. */
TEST_F(binder, file_by_another_process)
{
	struct perf_event_attr attr = ATTR;
	struct ring checked, unchecked;
	char *page = map_pages(1);
	pid_t target, binder;

	if (self->ptrace_scope >= 0)
		write_number(PTRACE_SCOPE, 0);
	become_nobody(variant->caps);
	target = waiting_child(page, true);
	open_on(&checked, target);
	attr.sample_user_data[0].offset = checked.fd;
	ring_map(&unchecked, event_open(&attr, 0, 0, 0), &attr, 32);

	binder = fork_child();
	if (!binder)
		_exit(bind_path(checked.fd, "/proc/self/exe", 1, &anywhere));
	finish_child(binder);

	finish_child(target);
	EXPECT_EQ(PERF_USER_DATA_OK, status_at(&checked, page));
	touch(page);
	EXPECT_EQ(STATUS(PTRACE), status_at(&unchecked, page));
}

TEST_F(binder, file_by_a_process_that_yama_keeps_out)
{
	struct ring ring;
	pid_t child;

	if (self->ptrace_scope < 0)
		SKIP(return, "needs Yama");

	become_nobody(variant->caps);
	open_on(&ring, 0);
	child = fork_child();
	if (!child)
		_exit(bind_path(ring.fd, "/proc/self/exe", 1, &anywhere) != NEEDS(PTRACE));
	finish_child(child);
}

/* With this setting, the events go on, and the program stays dumpable. */
TEST_F(binder, file_gains_rights)
{
	struct ring ring;

	copy_program(sibling_program("workload"), self->path, 04755);
	write_number(SUID_DUMPABLE, 1);
	become_nobody(variant->caps);
	open_on(&ring, 0);

	ASSERT_EQ(0, bind_path(ring.fd, self->path, 1, &anywhere));
	run(self->path);
	EXPECT_EQ(STATUS(PTRACE), status_at(&ring, (void *)WORKLOAD_FAULT));

	ASSERT_EQ(0, bind_path(ring.fd, self->path, 1, &window));
	run(self->path);
	EXPECT_EQ(STATUS(PERFMON), status_at(&ring, (void *)WORKLOAD_FAULT));
}

TEST_HARNESS_MAIN
