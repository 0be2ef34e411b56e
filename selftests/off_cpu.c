// SPDX-License-Identifier: GPL-2.0
/* Test how PERF_COUNT_SW_OFF_CPU counts and samples the waits that end. */

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "../kselftest_harness.h"
#include "rights.h"
#include "util.h"
#include "waits.h"

FIXTURE(wait)
{
	struct ring	ring;
	struct sample	s;
	long		paranoid;
};

FIXTURE_SETUP(wait)
{
	need_root();
	self->paranoid = read_number(PARANOID);
	write_number(PARANOID, 2);
}

FIXTURE_TEARDOWN_PARENT(wait)
{
	if (!geteuid())
		write_number(PARANOID, self->paranoid);
}

static void nap(__u64 with_tag, __u64 ns)
{
	tag = with_tag;
	check(!usleep(ns / 1000));
	tag = 0;
}

static void spin(__u64 ns)
{
	for (__u64 end = now_ns() + ns; now_ns() < end;)
		;
}

/* On a busy machine, a thread is also preempted. */
static void find_blocked(struct ring *ring, __u64 with_tag, struct sample *s)
{
	do {
		check(ring_next(ring, s));
	} while (field_u64(s, 0) != with_tag || is_preempted(s));
}

TEST_F(wait, long_one_has_its_length)
{
	struct perf_event_attr attr = { OFF_CPU(MS, TAG_FIELD) };
	struct sample *s = &self->s;
	__u64 start;

	ring_open(&self->ring, &attr, 0, -1);
	start = now_ns();
	nap(1, 200 * MS);
	find_blocked(&self->ring, 1, s);

	EXPECT_GE(s->period, 150 * MS);
	EXPECT_LE(s->period, (now_ns() - start) * 1.01);
	EXPECT_EQ(s->period, s->weight);
	EXPECT_EQ(PERF_RECORD_MISC_USER | PERF_RECORD_MISC_SWITCH_OUT, s->header.misc);
	EXPECT_EQ(gettid(), s->tid);
	EXPECT_EQ(0, s->addr);
	EXPECT_TRUE(has_frames(s, PERF_CONTEXT_KERNEL));
	EXPECT_TRUE(has_frames(s, PERF_CONTEXT_USER));
}

TEST_F(wait, short_ones_add_up)
{
	struct perf_event_attr attr = { OFF_CPU(40 * MS, TAG_FIELD) };
	__u64 sum = 0, nr = 0;

	ring_open(&self->ring, &attr, 0, -1);
	for (int i = 0; i < 1000; i++)
		nap(1, MS / 2);
	ring_stop(&self->ring);

	for (; ring_next(&self->ring, &self->s); nr++) {
		sum += self->s.period;
		if (self->s.weight < attr.sample_period)
			EXPECT_EQ(0, self->s.period % attr.sample_period);
	}

	EXPECT_GE(sum, 300 * MS);
	EXPECT_LE(nr, sum / attr.sample_period);
	/* The thread's earlier waits leave part of a period, and so do its last. */
	EXPECT_LT(llabs((long long)(sum - counted(&self->ring))), 2 * attr.sample_period);
}

TEST_F(wait, preemption_is_marked)
{
	struct perf_event_attr attr = { OFF_CPU(1, TAG_FIELD) };
	int nr = 0;
	pid_t rival;

	pin_to_cpu(0);
	rival = fork_child();
	while (!rival)
		;

	ring_open(&self->ring, &attr, 0, -1);
	/* Any page fault on the way there is over before the tag is set. */
	spin(MS);
	tag = 1;
	spin(300 * MS);
	tag = 0;
	kill_child(rival);

	while (ring_next(&self->ring, &self->s)) {
		if (field_u64(&self->s, 0) == 1) {
			EXPECT_TRUE(is_preempted(&self->s));
			nr++;
		}
	}
	EXPECT_GT(nr, 0);
}

TEST_F(wait, futex_is_the_address)
{
	struct perf_event_attr attr = { OFF_CPU(MS, TAG_FIELD) };
	struct timespec timeout = { .tv_nsec = 100 * MS };
	int word = 0;

	ring_open(&self->ring, &attr, 0, -1);
	tag = 1;
	ASSERT_EQ(-1, syscall(__NR_futex, &word, FUTEX_WAIT_PRIVATE, 0, &timeout));
	find_blocked(&self->ring, 1, &self->s);
	EXPECT_EQ((unsigned long)&word, self->s.addr);
}

TEST_F(wait, cpu_is_the_one_that_was_left)
{
	struct perf_event_attr attr = { OFF_CPU(1, TAG_FIELD) };

	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		SKIP(return, "this takes two CPUs");

	pin_to_cpu(0);
	ring_open(&self->ring, &attr, 0, 1);
	pin_to_cpu(1);
	ASSERT_TRUE(ring_next(&self->ring, &self->s));
	EXPECT_EQ(0, self->s.cpu);
}

TEST_F(wait, ordinary_user_gets_no_kernel_frames)
{
	struct perf_event_attr attr = { OFF_CPU(MS, TAG_FIELD), USER_ONLY };

	become_nobody(0);
	ring_open(&self->ring, &attr, 0, -1);
	nap(1, 100 * MS);
	find_blocked(&self->ring, 1, &self->s);
	EXPECT_FALSE(has_frames(&self->s, PERF_CONTEXT_KERNEL));
	EXPECT_TRUE(has_frames(&self->s, PERF_CONTEXT_USER));
}

TEST_F(wait, losses_are_in_nanoseconds)
{
	struct perf_event_attr attr = { OFF_CPU(1, TAG_FIELD), .read_format = PERF_FORMAT_LOST };
	__u64 values[2], sum = 0;

	attr.disabled = 1;
	ring_map(&self->ring, event_open(&attr, 0, -1, 0), &attr, 1);
	ASSERT_EQ(0, ioctl(self->ring.fd, PERF_EVENT_IOC_ENABLE, 0));
	for (int i = 0; i < getpagesize() / 32; i++)
		nap(1, MS);
	ring_stop(&self->ring);

	while (ring_next(&self->ring, &self->s))
		sum += self->s.period;
	ASSERT_EQ(sizeof(values), read(self->ring.fd, values, sizeof(values)));
	EXPECT_GT(values[1], 10 * MS);
	/* Each lost record adds one more. */
	EXPECT_LE(sum + values[1] - values[0], getpagesize());
}

TEST_F(wait, run_time_stands_still)
{
	struct perf_event_attr waits = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_OFF_CPU,
	};
	struct perf_event_attr attr = {
		CPU_CLOCK,
		.config1 = PERF_SW_CLOCK_RUN_TIME,
		.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_WEIGHT,
	};
	struct ring counter = { .fd = event_open(&waits, 0, -1, 0) };
	struct sample first, last = { };
	__u64 stood;

	ASSERT_GE(counter.fd, 0);
	ring_open(&self->ring, &attr, 0, -1);
	while (!ring_next(&self->ring, &first))
		;
	nap(1, 300 * MS);
	while (ring_next(&self->ring, &last))
		;
	while (!ring_next(&self->ring, &last))
		;

	stood = (last.time - first.time) - (last.weight - first.weight);
	EXPECT_GE(stood, 250 * MS);
	EXPECT_LE(stood, counted(&counter) + 50 * MS);
}

TEST(nothing_can_act_on_an_overflow)
{
	struct perf_event_attr attr = { OFF_CPU(100, TAG_FIELD), USER_ONLY };
	struct perf_event_attr clock = { CPU_CLOCK, .exclude_kernel = 1 };
	int leader = event_open(&clock, 0, -1, 0);

	ASSERT_GE(leader, 0);
	EXPECT_EQ(0, event_errno(&attr, 0, -1));
	EXPECT_EQ(-EINVAL, event_open_in(leader, &attr));

	attr.freq = 1;
	EXPECT_EQ(EINVAL, event_errno(&attr, 0, -1));

	attr.freq = 0;
	attr.sigtrap = 1;
	attr.remove_on_exec = 1;
	EXPECT_EQ(EINVAL, event_errno(&attr, 0, -1));
}

TEST_HARNESS_MAIN
