// SPDX-License-Identifier: GPL-2.0
/* PERF_SAMPLE_USER_DATA under settings of LSMs that a machine has from its boot on. */

#include <errno.h>
#include <sys/xattr.h>

#include "../kselftest_harness.h"
#include "fields.h"
#include "rights.h"
#include "util.h"

FIXTURE(smack)
{
	long	paranoid;
	char	path[32];
};

FIXTURE_VARIANT(smack)
{
	__u64	caps;
	int	status;
};

FIXTURE_VARIANT_ADD(smack, unprivileged) { 0, PERF_USER_DATA_DENIED };
FIXTURE_VARIANT_ADD(smack, ptrace) { PTRACE, PERF_USER_DATA_OK };

FIXTURE_SETUP(smack)
{
	if (geteuid() || access("/sys/fs/smackfs", F_OK))
		SKIP(return, "needs root, and Smack among the active LSMs");

	self->paranoid = read_number(PARANOID);
	write_number(PARANOID, 2);
	copy_program(sibling_program("relay"), self->path, 0755);
}

FIXTURE_TEARDOWN_PARENT(smack)
{
	write_number(PARANOID, self->paranoid);
	unlink(self->path);
}

/* Neither the IDs nor the capabilities change, and the task stays dumpable. */
TEST_F(smack, exec_changes_domain)
{
	ASSERT_EQ(0, setxattr(self->path, "security.SMACK64EXEC", "other", 5, 0));
	become_nobody(variant->caps);

	EXPECT_EQ(variant->status, status_after_exec(self->path, false, 0));
}

/* Yama is asked when an event is opened on another process, and only then. */
TEST(yama_forbids_attaching)
{
	static __u64 value = 42;
	struct perf_event_attr attr = {
		PAGE_FAULTS, USER_DATA(FIELD(ABS, 8, .offset = (long)&value)), .inherit = 1,
	};
	char *page = map_pages(1);
	struct ring inherited, cpu;
	struct sample s;
	pid_t child;

	if (geteuid() || read_number(PTRACE_SCOPE) != 3)
		SKIP(return, "needs root and kernel.yama.ptrace_scope=3, which cannot be undone");

	pin_to_cpu(0);
	ring_open(&inherited, &attr, 0, 0);
	ring_open(&cpu, &attr, -1, 0);

	child = fork_stopped();
	if (!child) {
		touch(page);
		_exit(0);
	}
	EXPECT_EQ(EACCES, event_errno(&attr, child, -1));
	finish_child(child);

	ring_find(&inherited, page, &s);
	EXPECT_EQ(42, field_u64(&s, 0));
	ring_find(&cpu, page, &s);
	EXPECT_EQ(42, field_u64(&s, 0));
}

TEST_HARNESS_MAIN
