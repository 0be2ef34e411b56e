// SPDX-License-Identifier: GPL-2.0
/* PERF_SAMPLE_USER_DATA in each kind of event, task and moment. */

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/bpf.h>
#include <linux/bpf_perf_event.h>
#include <linux/io_uring.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "../kselftest_harness.h"
#include "fields.h"
#include "plant.h"
#include "util.h"
#include "workload.h"

#define PF_KTHREAD	0x00200000

static __thread __u64 value;

#define VALUE		FIELD(TLS, 8, .offset = tls_offset(&value))

/* Wait for a sample of @tid. */
static void await_sample(struct ring *ring, pid_t tid, struct sample *s)
{
	for (double deadline = seconds() + 20; seconds() < deadline; usleep(10000)) {
		while (ring_next(ring, s)) {
			if (s->tid == tid)
				return;
		}
	}

	fail("no sample of thread %d", tid);
}

TEST(cpu_clock)
{
	struct perf_event_attr attr = { CPU_CLOCK, USER_DATA(VALUE) };
	struct ring ring;
	struct sample s;

	value = 42;
	ring_open(&ring, &attr, 0, -1);
	while (!ring_next(&ring, &s))
		;

	EXPECT_EQ(42, field_u64(&s, 0));
}

TEST(fork_and_exec)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS,
		USER_DATA(VALUE, FIELD(TLS, 64, .nr_loads = 1, .format = PERF_USER_DATA_STRING)),
		.inherit = 1,
	};
	char *path = sibling_program("workload"), *page = absent_page();
	struct ring ring;
	struct sample s;
	pid_t child;

	value = 1;
	pin_to_cpu(0);
	ring_open(&ring, &attr, 0, 0);

	child = fork_child();
	if (!child) {
		value = 2;
		touch(page);
		execl(path, path, NULL);
		_exit(1);
	}
	finish_child(child);

	ring_find(&ring, page, &s);
	EXPECT_EQ(child, s.pid);
	EXPECT_EQ(2, field_u64(&s, 0));

	ring_find(&ring, (void *)WORKLOAD_FAULT, &s);
	EXPECT_STREQ(WORKLOAD_TEXT, field_of(&s, 1).data);

	ring_fault(&ring, &s);
	EXPECT_EQ(1, field_u64(&s, 0));
}

FIXTURE(no_user) {};
FIXTURE_SETUP(no_user) {}
FIXTURE_TEARDOWN(no_user) {}

FIXTURE_VARIANT(no_user)
{
	const char	*tracepoint;
};

FIXTURE_VARIANT_ADD(no_user, exec) { "sched/sched_process_exec" };
FIXTURE_VARIANT_ADD(no_user, exit) { "sched/sched_process_exit" };

TEST_F(no_user, during)
{
	struct perf_event_attr attr = { USER_DATA(VALUE, FIELD(EXE, 8), FIELD(REG, 8)) };
	char *path = sibling_program("workload");
	pid_t child = fork_stopped();
	struct ring ring;
	struct sample s;

	if (!child) {
		pin_to_cpu(0);
		execl(path, path, NULL);
		_exit(1);
	}

	use_tracepoint(&attr, variant->tracepoint);
	ring_open(&ring, &attr, -1, 0);
	finish_child(child);

	await_sample(&ring, child, &s);
	for (int i = 0; i < 3; i++)
		EXPECT_EQ(PERF_USER_DATA_NO_USER, field_of(&s, i).res.status);
}

/* Leaving a CPU runs its migration thread, and then lets it go idle. */
TEST(kernel_and_idle_threads)
{
	struct perf_event_attr attr = { USER_DATA(VALUE, FIELD(ABS, 8, .offset = (long)&value)) };
	bool kthread = false, idle = false;
	struct ring ring;
	struct sample s;

	use_tracepoint(&attr, "sched/sched_switch");
	ring_open(&ring, &attr, -1, 0);

	while (!kthread || !idle) {
		pin_to_cpu(0);
		pin_to_cpu(1);
		usleep(1000);

		/* On a debug kernel, the ring can fill as fast as this empties it. */
		while ((!kthread || !idle) && ring_next(&ring, &s)) {
			if (!s.tid)
				idle = true;
			else if (proc_stat(s.tid, 9) & PF_KTHREAD)
				kthread = true;
			else
				continue;

			EXPECT_EQ(PERF_USER_DATA_NO_USER, field_of(&s, 0).res.status);
			EXPECT_EQ(PERF_USER_DATA_NO_USER, field_of(&s, 1).res.status);
		}
	}
}

/* It shares our mm, and has a copy of our thread pointer. */
TEST(io_uring_thread)
{
	struct io_uring_params params = { .flags = IORING_SETUP_SQPOLL, .sq_thread_idle = 30000 };
	struct perf_event_attr attr = {
		CPU_CLOCK, USER_DATA(VALUE, FIELD(ABS, 8, .offset = (long)&value)),
	};
	int fd = syscall(__NR_io_uring_setup, 1, &params);
	struct dirent *entry;
	struct ring ring;
	struct sample s;
	pid_t tid = 0;
	DIR *tasks;

	if (fd < 0)
		skip("io_uring_setup: %m");

	tasks = opendir("/proc/self/task");
	while ((!tid || tid == gettid()) && (entry = readdir(tasks)))
		tid = atoi(entry->d_name);
	ASSERT_NE(gettid(), tid);

	/* Keep it awake until it has been sampled. */
	ring_open(&ring, &attr, tid, -1);
	while (!ring_next(&ring, &s))
		syscall(__NR_io_uring_enter, fd, 0, 0, IORING_ENTER_SQ_WAKEUP, NULL, 0);

	EXPECT_EQ(PERF_USER_DATA_NO_USER, field_of(&s, 0).res.status);
	EXPECT_EQ(PERF_USER_DATA_NO_USER, field_of(&s, 1).res.status);
}

TEST(sched_switch)
{
	struct perf_event_attr attr = { USER_DATA(VALUE) };
	struct ring ring;
	struct sample s;

	value = 42;
	use_tracepoint(&attr, "sched/sched_switch");
	ring_open(&ring, &attr, 0, -1);
	await_sample(&ring, gettid(), &s);

	EXPECT_EQ(42, field_u64(&s, 0));
}

/*
 * The waker runs the tracepoint, but the event belongs to the task that it
 * wakes. Either there is no sample, or it has none of the waker's memory.
 */
TEST(tracepoint_with_target_task)
{
	struct perf_event_attr attr = { USER_DATA(VALUE) };
	struct ring ring;
	struct sample s;
	__u64 hits;
	pid_t child;

	use_tracepoint(&attr, "sched/sched_waking");
	pin_to_cpu(0);
	child = fork_stopped();
	if (!child)
		_exit(0);

	value = 42;
	ring_open(&ring, &attr, child, 0);
	finish_child(child);

	ASSERT_EQ(sizeof(hits), read(ring.fd, &hits, sizeof(hits)));
	ASSERT_GT(hits, 0);

	while (ring_next(&ring, &s)) {
		if (s.tid == gettid())
			EXPECT_EQ(PERF_USER_DATA_NO_USER, field_of(&s, 0).res.status);
	}
}

/* Run plant_touch() with @attr, and expect the value behind its argument. */
static void expect_argument(struct __test_metadata *_metadata, struct perf_event_attr *attr)
{
	struct plant plant = { .reg[PLANT_ARG0] = (unsigned long)&value };
	struct ring ring;
	struct sample s;

	value = 0x4200;
	ring_open(&ring, attr, 0, -1);
	plant_touch(&plant);
	ring_stop(&ring);

	ASSERT_TRUE(ring_next(&ring, &s));
	EXPECT_EQ(0x4200, field_u64(&s, 0));
	EXPECT_EQ(0x4200, field_u64(&s, 1));
	EXPECT_FALSE(ring_next(&ring, &s));
}

#define ARGUMENT	USER_DATA(VALUE, FIELD(REG, 8, .reg = PLANT_ARG0))

TEST(breakpoint)
{
	struct perf_event_attr attr = { BREAKPOINT(plant_touch_ip), ARGUMENT };

	expect_argument(_metadata, &attr);
}

/* Reading the variable for the sample hits the watchpoint too, in kernel mode. */
TEST(watchpoint_on_the_sampled_variable)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT,
		.bp_type = HW_BREAKPOINT_RW,
		.bp_addr = (unsigned long)&value,
		.bp_len = HW_BREAKPOINT_LEN_8,
		.sample_period = 1,
		.exclude_kernel = 1,
		ARGUMENT,
	};

	expect_argument(_metadata, &attr);
}

extern const char __executable_start[];

TEST(uprobe)
{
	long type = read_number("/sys/bus/event_source/devices/uprobe/type");
	struct perf_event_attr attr = {
		.type = type,
		.uprobe_path = (unsigned long)realpath("/proc/self/exe", NULL),
		.probe_offset = plant_touch_ip - __executable_start,
		.sample_period = 1,
		ARGUMENT,
	};

	if (type < 0)
		skip("needs uprobe events");

	expect_argument(_metadata, &attr);
}

/* A filter makes the kernel prepare the sample once more. */
TEST(bpf_filter)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS, USER_DATA(VALUE, FIELD(REG, 8, .reg = PLANT_FP)),
	};
	/* return ctx->addr & 1; */
	const struct bpf_insn insns[] = {
		{ BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_0, BPF_REG_1,
		  offsetof(struct bpf_perf_event_data, addr) },
		{ BPF_ALU64 | BPF_AND | BPF_K, BPF_REG_0, .imm = 1 },
		{ BPF_JMP | BPF_EXIT },
	};
	union bpf_attr load = {
		.prog_type = BPF_PROG_TYPE_PERF_EVENT,
		.insn_cnt = ARRAY_SIZE(insns),
		.insns = (unsigned long)insns,
		.license = (unsigned long)"GPL",
	};
	int prog = syscall(__NR_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	struct plant plant = { .reg[PLANT_FP] = (unsigned long)&value };
	char *pages = map_pages(2), *odd = pages + getpagesize() + 1;
	struct ring ring;
	struct sample s;

	if (prog < 0)
		skip("BPF_PROG_LOAD: %m");

	value = 42;
	ring_open(&ring, &attr, 0, -1);
	ASSERT_EQ(0, ioctl(ring.fd, PERF_EVENT_IOC_SET_BPF, prog));

	touch(pages);
	plant.reg[PLANT_ARG0] = (unsigned long)odd;
	plant_touch(&plant);

	do {
		ASSERT_TRUE(ring_next(&ring, &s));
		ASSERT_NE((unsigned long)pages, s.addr);
	} while (s.addr != (unsigned long)odd);

	EXPECT_EQ(42, field_u64(&s, 0));
	EXPECT_EQ(42, field_u64(&s, 1));
}

#define EVENTS	64

/* The samples of one page fault may hold up the CPU only for so long. */
TEST(events_of_one_fault_share_the_budget)
{
	char *bytes = memset(map_pages(2), 1, PERF_USER_DATA_MAX_SIZE);
	struct perf_event_attr attr = {
		PAGE_FAULTS, USER_DATA(FIELD(ABS, PERF_USER_DATA_MAX_SIZE, .offset = (long)bytes)),
		.exclude_kernel = 1, .disabled = 1,
	};
	int count[PERF_USER_DATA_SKIPPED + 1] = { };
	struct ring rings[EVENTS];
	struct sample s;
	char *page;

	for (int i = 0; i < EVENTS; i++)
		ring_map(&rings[i], event_open(&attr, 0, -1, 0), &attr, 16);

	page = sample_one_fault();
	for (int i = 0; i < EVENTS; i++) {
		ring_find(&rings[i], page, &s);
		count[field_of(&s, 0).res.status]++;
	}

	EXPECT_LE(EVENTS / 2, count[PERF_USER_DATA_OK]);
	EXPECT_LT(0, count[PERF_USER_DATA_SKIPPED]);
	EXPECT_EQ(EVENTS, count[PERF_USER_DATA_OK] + count[PERF_USER_DATA_SKIPPED]);
}

TEST_HARNESS_MAIN
