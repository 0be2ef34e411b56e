// SPDX-License-Identifier: GPL-2.0
/* Bindings under a setting of Yama that lasts until the machine is rebooted. */

#include <errno.h>

#include "../kselftest_harness.h"
#include "bind.h"
#include "rights.h"
#include "util.h"

/* An event on a CPU can be opened, but does not let root bind another process. */
TEST(yama_forbids_binding)
{
	struct perf_event_attr attr = { PAGE_FAULTS, USER_DATA(BOUND(NEW_SET)) };
	pid_t child;
	int event;

	if (geteuid() || read_number(PTRACE_SCOPE) != 3)
		SKIP(return, "needs root and kernel.yama.ptrace_scope=3, which cannot be undone");

	event = event_open(&attr, -1, 0, 0);
	ASSERT_LE(0, event);

	child = fork_stopped();
	if (!child)
		_exit(0);

	EXPECT_EQ(EACCES, bind_pid(event, child, 1, &(struct tree){ }));
	finish_child(child);
}

TEST_HARNESS_MAIN
