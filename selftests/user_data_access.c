// SPDX-License-Identifier: GPL-2.0
/* Who may ask for PERF_SAMPLE_USER_DATA, and of which tasks. */

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/const.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

#include "../kselftest_harness.h"
#include "ring.h"
#include "util.h"
#include "workload.h"

#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"
#define PTRACE_SCOPE	"/proc/sys/kernel/yama/ptrace_scope"

#define NOBODY		65534
#define PERFMON		_BITULL(CAP_PERFMON)
#define PTRACE		_BITULL(CAP_SYS_PTRACE)

static __thread __u64 value = 42;

#define WINDOW		FIELD(TLS, 8, .offset = tls_offset(&value))
#define ANYWHERE	FIELD(ABS, 8, .offset = (long)&value)
#define ATTR(...)	{ PAGE_FAULTS, USER_DATA(__VA_ARGS__), .exclude_kernel = 1 }

static void set_caps(__u64 caps)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[] = { { caps, caps }, { caps >> 32, caps >> 32 } };

	check(!syscall(__NR_capset, &header, data));
}

static void become_nobody(__u64 caps)
{
	check(!prctl(PR_SET_KEEPCAPS, 1) && !setgroups(0, NULL));
	check(!setresgid(NOBODY, NOBODY, NOBODY) && !setresuid(NOBODY, NOBODY, NOBODY));
	set_caps(caps);
	check(!prctl(PR_SET_DUMPABLE, 1) && !prctl(PR_SET_PDEATHSIG, SIGKILL));
}

FIXTURE(opener)
{
	long	paranoid, ptrace_scope;
	char	setuid_path[32];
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
	write_number(PARANOID, 2);
	if (self->ptrace_scope >= 0)
		write_number(PTRACE_SCOPE, 1);
}

FIXTURE_TEARDOWN_PARENT(opener)
{
	if (geteuid())
		return;

	write_number(PARANOID, self->paranoid);
	if (self->ptrace_scope >= 0)
		write_number(PTRACE_SCOPE, self->ptrace_scope);
	unlink(self->setuid_path);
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
	EXPECT_EQ(42, field_u64(&s.field[0]));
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
		EXPECT_EQ(status[i], s.field[0].res.status);
		ring_fault(&ring[i], &s);
		EXPECT_EQ(status[i], s.field[0].res.status);
	}

	ASSERT_EQ(0, prctl(PR_SET_DUMPABLE, 1));
	touch(page);
	ring_find(&ring[1], page, &s);
	EXPECT_EQ(42, field_u64(&s.field[0]));
}

static void copy_as_setuid_root(const char *from, char *template)
{
	int in = open(from, O_RDONLY), out = mkstemp(template);
	struct statvfs fs;

	check(in >= 0 && out >= 0 && !fstatvfs(out, &fs));
	if (fs.f_flag & ST_NOSUID)
		skip("%s is on a nosuid mount", template);

	check(sendfile(out, in, NULL, 1 << 20) > 0);
	check(!fchmod(out, 04755) && !close(out));
}

TEST_F(opener, setuid_exec)
{
	struct perf_event_attr on_task = ATTR(FIELD(TLS, 8, .nr_loads = 1));
	struct perf_event_attr on_cpu = ATTR(FIELD(TLS, 8));
	struct ring task, cpu;
	struct sample s;
	pid_t child;

	strcpy(self->setuid_path, "/tmp/user_data_XXXXXX");
	copy_as_setuid_root(sibling_program("workload"), self->setuid_path);
	write_number(PARANOID, 0);
	pin_to_cpu(0);
	become_nobody(variant->caps);

	child = fork_stopped();
	if (!child) {
		execl(self->setuid_path, "workload", NULL);
		_exit(1);
	}

	ring_map(&task, event_open(&on_task, child, -1, 0), &on_task, 16);
	ring_map(&cpu, event_open(&on_cpu, -1, 0, 0), &on_cpu, 32);
	finish_child(child);

	/* An event on the task ends with such an exec. */
	while (ring_next(&task, &s))
		EXPECT_NE(WORKLOAD_FAULT, s.addr);

	ring_find(&cpu, (void *)WORKLOAD_FAULT, &s);
	EXPECT_EQ(STATUS(PERFMON), s.field[0].res.status);
	EXPECT_EQ(variant->caps & PERFMON ? WORKLOAD_MEM : 0, field_u64(&s.field[0]));
}

TEST_HARNESS_MAIN
