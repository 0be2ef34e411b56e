// SPDX-License-Identifier: GPL-2.0
/* Test PERF_EVENT_IOC_SAMPLE_WAITS, which samples threads that are still waiting. */

#include <errno.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "../kselftest_harness.h"
#include "bind.h"
#include "rights.h"
#include "util.h"
#include "waits.h"
#include "workload.h"

#define THREADS	150

FIXTURE(ongoing)
{
	struct ring	ring;
	struct sample	s;
	long		paranoid;
	pid_t		child;
	/* The child waits for the first, and writes to the second when it is about to. */
	int		wake[2], ready[2];
};

FIXTURE_SETUP(ongoing)
{
	need_root();
	self->paranoid = read_number(PARANOID);
	write_number(PARANOID, 2);
	pin_to_cpu(0);
	check(!pipe(self->wake) && !pipe(self->ready));
}

FIXTURE_TEARDOWN_PARENT(ongoing)
{
	if (!geteuid())
		write_number(PARANOID, self->paranoid);
}

static void *sleep_in_pipe(void *arg)
{
	FIXTURE_DATA(ongoing) * self = arg;
	pid_t tid = gettid();
	char byte;

	check(write(self->ready[1], &tid, sizeof(tid)) == sizeof(tid));
	tag = tid;
	check(read(self->wake[0], &byte, 1) == 1);
	tag = 0;
	return NULL;
}

/* The kernel shows the arguments of a system call only once the thread has left its CPU. */
static void await_read(pid_t tid, int fd)
{
	char path[64];
	int arg = -1;

	snprintf(path, sizeof(path), "/proc/%d/syscall", tid);
	while (arg != fd) {
		FILE *file = fopen(path, "r");

		check(file);
		if (fscanf(file, "%*d %x", &arg) != 1)
			usleep(1000);
		fclose(file);
	}
}

static void await_sleeper(FIXTURE_DATA(ongoing) * self)
{
	pid_t tid;

	check(read(self->ready[0], &tid, sizeof(tid)) == sizeof(tid));
	await_read(tid, self->wake[0]);
}

static void start_sleeper(FIXTURE_DATA(ongoing) * self)
{
	pid_t child = fork_child();

	if (!child) {
		sleep_in_pipe(self);
		_exit(0);
	}
	/* The fixture is in shared memory. */
	self->child = child;
	await_sleeper(self);
}

static int sample_waits(const struct ring *ring, unsigned long flags)
{
	return ioctl(ring->fd, PERF_EVENT_IOC_SAMPLE_WAITS, flags) ? errno : 0;
}

static void find_tid(struct ring *ring, pid_t tid, struct sample *s)
{
	do {
		check(ring_next(ring, s));
	} while (s->tid != tid);
}

static unsigned long nr_switches(pid_t pid)
{
	unsigned long nr, sum = 0;
	char line[256];
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%d/status", pid);
	file = fopen(line, "r");
	check(file);
	while (fgets(line, sizeof(line), file)) {
		if (strstr(line, "ctxt_switches") && sscanf(line, "%*s %lu", &nr) == 1)
			sum += nr;
	}
	fclose(file);
	return sum;
}

TEST_F(ongoing, sleeper_is_sampled_and_not_woken)
{
	struct perf_event_attr attr = { OFF_CPU(MS, TAG_FIELD), .sample_stack_user = 64 };
	struct sample *s = &self->s, woken;
	unsigned long switches;
	__u64 start, chain[8];
	int nr;

	start_sleeper(self);
	switches = nr_switches(self->child);
	usleep(300000);

	attr.sample_type |= PERF_SAMPLE_STACK_USER;
	start = now_ns();
	ring_open(&self->ring, &attr, self->child, -1);
	usleep(100000);
	ASSERT_EQ(0, sample_waits(&self->ring, 0));
	ASSERT_TRUE(ring_next(&self->ring, s));

	EXPECT_GE(s->period, 90 * MS);
	EXPECT_LE(s->period, (now_ns() - start) * 1.01);
	EXPECT_EQ(self->child, s->pid);
	EXPECT_EQ(self->child, field_u64(s, 0));
	EXPECT_FALSE(is_preempted(s));
	EXPECT_EQ(64, s->stack_size);
	EXPECT_EQ(switches, nr_switches(self->child));
	ASSERT_TRUE(has_frames(s, PERF_CONTEXT_KERNEL));

	/* The mark and the first two frames can differ, since they are in the scheduler. */
	nr = MIN(s->callchain_nr - 3, ARRAY_SIZE(chain));
	memcpy(chain, s->callchain + s->callchain_nr - nr, nr * sizeof(*chain));

	/* The rest of the wait has the same place, and nothing is counted twice. */
	usleep(10000);
	ASSERT_EQ(1, write(self->wake[1], "", 1));
	finish_child(self->child);
	ASSERT_TRUE(ring_next(&self->ring, &woken));
	EXPECT_LE(s->period + woken.period, (now_ns() - start) * 1.01);
	EXPECT_EQ(s->ip, woken.ip);
	ASSERT_GE(woken.callchain_nr, nr);
	EXPECT_EQ(0, memcmp(chain, woken.callchain + woken.callchain_nr - nr, nr * sizeof(*chain)));
}

TEST_F(ongoing, disabled_time_is_not_counted)
{
	struct perf_event_attr attr = { OFF_CPU(1, TAG_FIELD), .disabled = 1 };
	__u64 start;

	start_sleeper(self);
	ring_open(&self->ring, &attr, self->child, -1);
	usleep(300000);
	ASSERT_EQ(0, sample_waits(&self->ring, 0));
	EXPECT_FALSE(ring_next(&self->ring, &self->s));

	start = now_ns();
	ASSERT_EQ(0, ioctl(self->ring.fd, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(0, sample_waits(&self->ring, 0));
	ASSERT_TRUE(ring_next(&self->ring, &self->s));
	EXPECT_LE(self->s.period, (now_ns() - start) * 1.01);
}

TEST_F(ongoing, orphan_counts_from_the_enabling)
{
	struct perf_event_attr attr = { OFF_CPU(1, TAG_FIELD), .inherit = 1, .disabled = 1 };
	pid_t parent = fork_stopped();
	__u64 start;

	if (!parent) {
		/* The grandchild ends with the test, which closes the pipe. */
		if (!fork() && !close(self->wake[1]))
			sleep_in_pipe(self);
		_exit(0);
	}

	ring_open(&self->ring, &attr, parent, 0);
	finish_child(parent);
	await_sleeper(self);
	usleep(300000);

	start = now_ns();
	ASSERT_EQ(0, ioctl(self->ring.fd, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(0, sample_waits(&self->ring, 0));
	ASSERT_TRUE(ring_next(&self->ring, &self->s));
	EXPECT_LE(self->s.period, (now_ns() - start) * 1.01);
	ASSERT_EQ(1, write(self->wake[1], "", 1));
}

TEST_F(ongoing, other_events_lose_nothing)
{
	struct perf_event_attr attr = { OFF_CPU(MS, TAG_FIELD) };
	struct ring on_cpu;

	start_sleeper(self);
	ring_open(&self->ring, &attr, self->child, -1);
	ring_open(&on_cpu, &attr, -1, 0);

	for (int i = 0; i < 2; i++) {
		usleep(100000);
		ASSERT_EQ(0, sample_waits(i ? &on_cpu : &self->ring, 0));
		find_tid(&on_cpu, self->child, &self->s);
		EXPECT_GE(self->s.period, 90 * MS);
		EXPECT_EQ(self->child, field_u64(&self->s, 0));
		find_tid(&self->ring, self->child, &self->s);
		EXPECT_GE(self->s.period, 90 * MS);
	}
}

TEST_F(ongoing, small_ring_gets_each_thread_once)
{
	struct perf_event_attr attr = { OFF_CPU(1, TAG_FIELD), .inherit = 1, .disabled = 1 };
	int err, nr = 0, calls = 0;
	pthread_t thread;

	ring_map(&self->ring, event_open(&attr, 0, 0, 0), &attr, 1);
	for (int i = 0; i < THREADS; i++) {
		ASSERT_EQ(0, pthread_create(&thread, NULL, sleep_in_pipe, self));
		await_sleeper(self);
	}

	ASSERT_EQ(0, ioctl(self->ring.fd, PERF_EVENT_IOC_ENABLE, 0));
	do {
		err = sample_waits(&self->ring, calls++ ? PERF_SAMPLE_WAITS_CONTINUE : 0);
		while (ring_next(&self->ring, &self->s))
			nr += self->s.tid != getpid() && self->s.tid == field_u64(&self->s, 0);
	} while (err == EAGAIN);

	EXPECT_EQ(0, err);
	EXPECT_EQ(THREADS, nr);
	EXPECT_EQ(0, self->ring.lost);
	if (getpagesize() == 4096)
		EXPECT_GT(calls, 1);
}

TEST_F(ongoing, undumpable_sleeper_is_denied)
{
	struct perf_event_attr attr = { OFF_CPU(1, TAG_FIELD), USER_ONLY };
	pid_t child, tid;

	become_nobody(0);
	child = fork_stopped();
	if (!child) {
		check(!prctl(PR_SET_DUMPABLE, 0));
		sleep_in_pipe(self);
		_exit(0);
	}

	ring_open(&self->ring, &attr, child, -1);
	kill(child, SIGCONT);
	ASSERT_EQ(sizeof(tid), read(self->ready[0], &tid, sizeof(tid)));

	/* Only the ioctl can tell when such a thread is blocked. */
	do {
		usleep(1000);
		while (ring_next(&self->ring, &self->s))
			;
		ASSERT_EQ(0, sample_waits(&self->ring, 0));
	} while (!ring_next(&self->ring, &self->s) || is_preempted(&self->s));
	EXPECT_EQ(PERF_USER_DATA_DENIED, field_of(&self->s, 0).res.status);
}

TEST_F(ongoing, second_chance_comes_first)
{
	char *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			  -1, 0);
	struct perf_event_attr attr = { OFF_CPU(1, BOUND(NEW_SET)) };
	struct tree tree = TREE({ AT(page), STRING(16) });

	/* fork() does not copy the page table of a shared mapping. */
	ASSERT_NE(MAP_FAILED, page);
	memcpy(page, "hidden", sizeof("hidden"));
	start_sleeper(self);
	ring_open(&self->ring, &attr, self->child, -1);

	for (int chance = 0; chance < 2; chance++) {
		tree.flags = chance ? PERF_USER_DATA_SECOND_CHANCE : 0;
		ASSERT_EQ(0, bind_pid(self->ring.fd, self->child, 1 + chance, &tree));
		ASSERT_EQ(0, sample_waits(&self->ring, 0));
		ASSERT_TRUE(ring_next(&self->ring, &self->s));
		EXPECT_STREQ(chance ? "1=hidden" : "1:fault", items_text(&self->s, &tree));
	}
}

TEST_F(ongoing, each_abi_has_its_thread_pointer)
{
#ifdef __x86_64__
	static const char * const programs[] = { "workload", "workload_i386", "workload_x32" };
#else
	static const char * const programs[] = { "workload", "workload_arm32" };
#endif
	struct perf_event_attr attr = {
		OFF_CPU(1, FIELD(TLS, 64, .nr_loads = 1, .format = PERF_USER_DATA_STRING)),
		.sample_regs_user = 1,
	};

	attr.sample_type |= PERF_SAMPLE_REGS_USER;
	for (int i = 0; i < ARRAY_SIZE(programs); i++) {
		char *path = sibling_program(programs[i]);
		pid_t child = fork_child();

		if (!child) {
			check(dup2(self->wake[0], WORKLOAD_FD) == WORKLOAD_FD);
			execl(path, path, NULL);
			skip("%s: %m", path);
		}

		await_read(child, WORKLOAD_FD);
		ring_open(&self->ring, &attr, child, -1);
		ASSERT_EQ(0, sample_waits(&self->ring, 0));
		ASSERT_TRUE(ring_next(&self->ring, &self->s));
		EXPECT_STREQ(WORKLOAD_TEXT, field_of(&self->s, 0).data);
		EXPECT_EQ(i == 1 ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64,
			  self->s.user.abi);
		ring_close(&self->ring);
		kill_child(child);
	}
}

TEST_F(ongoing, mistakes_are_refused)
{
	struct perf_event_attr attr = { OFF_CPU(1, TAG_FIELD) }, clock = { CPU_CLOCK };

	ring_open(&self->ring, &attr, 0, -1);
	EXPECT_EQ(EINVAL, sample_waits(&self->ring, 2));
	ring_open(&self->ring, &clock, 0, -1);
	EXPECT_EQ(EINVAL, sample_waits(&self->ring, 0));
}

TEST_HARNESS_MAIN
