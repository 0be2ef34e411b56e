// SPDX-License-Identifier: GPL-2.0
/*
 * A PEBS record becomes a sample of the task that made it, however late its interrupt
 * is. Each of two tasks has code of its own, so the record's IP tells whose it is.
 */

#include <fcntl.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>

#include "../kselftest_harness.h"
#include "pebs.h"
#include "plant.h"
#include "turns.h"
#include "util.h"

#define SAMPLES		200

FIXTURE(yielding) {};

FIXTURE_VARIANT(yielding)
{
	enum scope	scope;
};

FIXTURE_VARIANT_ADD(yielding, cpu) { CPU };
FIXTURE_VARIANT_ADD(yielding, cgroup) { IN_CGROUP };
FIXTURE_VARIANT_ADD(yielding, each_task) { EACH_TASK };
FIXTURE_VARIANT_ADD(yielding, inherited) { INHERITED };

FIXTURE_SETUP(yielding)
{
	need_turns();
}

FIXTURE_TEARDOWN_PARENT(yielding)
{
	leave_scope(variant->scope);
}

/* Ask for these too, if the records can have registers. */
static void add_if_recorded(struct perf_event_attr *attr, __u64 members)
{
	attr->sample_type |= members;
	attr->sample_regs_intr = REG_BIT(PERF_REG_X86_R15);
	attr->sample_regs_user = REG_BIT(PERF_REG_X86_R15);
	attr->sample_stack_user = 8;
	if (event_errno(attr, 0, 0) == EOPNOTSUPP)
		attr->sample_type &= ~members;
}

TEST_F(yielding, single_records)
{
	struct perf_event_attr attr = {
		PEBS(2003), .sample_type = PERF_SAMPLE_CALLCHAIN, .exclude_kernel = 1
	};

	add_if_recorded(&attr, PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
	sample_switches(&attr, variant->scope, check_owner);
}

TEST_F(yielding, large_pebs)
{
	struct perf_event_attr attr = { PEBS(2003), .exclude_kernel = 1 };

	add_if_recorded(&attr, PERF_SAMPLE_REGS_USER);
	sample_switches(&attr, variant->scope, check_owner);
}

/* As with perf's default event, the driver restarts the counter after each record. */
TEST_F(yielding, kernel_mode_too)
{
	struct perf_event_attr attr = { PEBS(10007), .wakeup_events = 1 };

	add_if_recorded(&attr, PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER);
	sample_switches(&attr, variant->scope, check_owner);
}

#define LARGE(period) \
	PEBS(period), .exclude_kernel = 1, .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID

static struct ring large;

/* Task 0 ends large PEBS while the buffer has its records, and then sleeps. */
static void spin_and_end_large_pebs(int task)
{
	struct perf_event_attr attr = { LARGE(1000000007), .wakeup_events = 1, .disabled = 1 };
	static int fd;

	if (task) {
		spin_and_yield(task);
		return;
	}

	/* The driver goes back to large PEBS when it next starts an event. */
	ring_stop(&large);
	check(!ioctl(large.fd, PERF_EVENT_IOC_ENABLE, 0));
	turn0(MARK(0), 10000, __NR_getpid);

	fd = fd ?: event_open(&attr, 0, -1, 0);
	check(!ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	usleep(1000);
	check(!ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
}

/* This and the next two take no skid. */
TEST(large_pebs_ends)
{
	struct perf_event_attr attr = { LARGE(2003), .pinned = 1 };

	need_turns();
	ring_open(&large, &attr, -1, 0);
	for (int task = 0; task < 2; task++)
		start_task(task, spin_and_end_large_pebs);

	check_rings(&large, 1, check_owner);
}

static void *spin(void *unused)
{
	task_tid[0] = gettid();
	turn0(MARK(0), 20000, __NR_getpid);
	return NULL;
}

/* A task spins, and at once executes @program. If that is -1, the task is a thread that exits. */
static void sample_last_records(int program)
{
	struct perf_event_attr attr = { LARGE(2003) };
	char *argv[2] = { "workload" };
	pthread_t thread;
	struct ring ring;
	struct sample s;
	int samples = 0;

	need_turns();
	attr.sample_type |= PERF_SAMPLE_CODE_PAGE_SIZE;
	ring_open(&ring, &attr, -1, 0);

	while (samples < SAMPLES / 2) {
		pid_t child = fork_child();

		if (!child && program < 0)
			_exit(pthread_create(&thread, NULL, spin, NULL) ||
			      pthread_join(thread, NULL));
		if (!child) {
			spin(NULL);
			_exit(fexecve(program, argv, environ));
		}
		finish_child(child);

		while (ring_next(&ring, &s)) {
			if (!in_turn(s.ip, 0))
				continue;

			check_owner(&s, 0);
			if (!s.code_page_size)
				fail("a record's IP was looked up in other memory");
			samples++;
		}
	}
}

TEST(records_before_exec)
{
	int file = open(sibling_program("workload"), O_RDONLY);
	int copy = memfd_create("workload", MFD_CLOEXEC);

	/* To wait for a file would be a context switch. */
	ASSERT_LT(0, sendfile(copy, file, NULL, 1 << 20));
	sample_last_records(copy);
}

TEST(records_before_exit)
{
	sample_last_records(-1);
}

/* With the machine's last event goes its PEBS buffer. A kernel that fails this crashes. */
TEST(closed_before_the_interrupt)
{
	struct perf_event_attr attr = { LARGE(211), .wakeup_events = 1 };

	need_turns();
	for (int i = 0; i < 50; i++) {
		int fd = event_open(&attr, 0, -1, 0);

		turn0(MARK(0), 1000, __NR_getpid);
		ASSERT_EQ(0, close(fd));
	}
}

TEST_HARNESS_MAIN
