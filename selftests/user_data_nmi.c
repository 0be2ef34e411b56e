// SPDX-License-Identifier: GPL-2.0
/*
 * NMIs and kprobes in two tasks that do nothing but switch to each other.
 * Wherever one lands, its sample has that task's own values or none.
 *
 * PERF_NMI_SAMPLES sets how many samples each test wants.
 */

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>

#include "../kselftest_harness.h"
#include "fields.h"
#include "nmi.h"
#include "util.h"

#ifdef __x86_64__
#include <asm/prctl.h>
#endif

#define TIMEOUT		600

static __thread __u64 own_tid;
static __u64 own_pid;

static void *yield_for_ever(void *ready)
{
	pin_to_cpu(0);
	own_tid = gettid();
	own_pid = getpid();
#ifdef __x86_64__
	check(!syscall(__NR_arch_prctl, ARCH_SET_GS, &own_tid));
#endif
	__atomic_store_n((pid_t *)ready, own_tid, __ATOMIC_RELEASE);

	for (;;)
		sched_yield();

	return NULL;
}

FIXTURE(switching)
{
	pid_t	*tid;
};

FIXTURE_VARIANT(switching)
{
	bool	threads;
};

FIXTURE_VARIANT_ADD(switching, threads) { true };
FIXTURE_VARIANT_ADD(switching, processes) { false };

FIXTURE_SETUP(switching)
{
	pthread_t thread;

	self->tid = mmap(NULL, 2 * sizeof(pid_t), PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pin_to_cpu(1);

	for (int i = 0; i < 2; i++) {
		if (variant->threads)
			check(!pthread_create(&thread, NULL, yield_for_ever, &self->tid[i]));
		else if (!fork_child())
			yield_for_ever(&self->tid[i]);

		while (!__atomic_load_n(&self->tid[i], __ATOMIC_ACQUIRE))
			usleep(1000);
	}
}

FIXTURE_TEARDOWN(switching) {}

/* Check @wanted samples of the two tasks, and return how many had values. */
static unsigned long own_values_only(struct __test_metadata *_metadata, const pid_t *tid,
				     struct perf_event_attr *attr, unsigned long wanted)
{
	const struct perf_event_attr ours = {
		USER_DATA(FIELD(TLS, 8, .offset = tls_offset(&own_tid)),
			  FIELD(ABS, 8, .offset = (long)&own_pid),
#ifdef __x86_64__
			  FIELD(X86_GS, 8),
#endif
			  ),
	};
	unsigned long samples = 0, read = 0, no_user = 0, swapgs = 0;
	struct ring ring;
	struct sample s;

	attr->sample_type = ours.sample_type;
	memcpy(attr->sample_user_data, ours.sample_user_data, sizeof(ours.sample_user_data));
	ring_open(&ring, attr, -1, 0);

	while (samples < wanted) {
		if (!ring_next(&ring, &s)) {
			await_nmis();
			continue;
		}
		if (s.tid != tid[0] && s.tid != tid[1])
			continue;

		samples++;
		if (field_of(&s, 0).res.status == PERF_USER_DATA_NO_USER) {
			no_user++;
			continue;
		}

		read++;
		ASSERT_EQ(s.tid, field_u64(&s, 0));
		ASSERT_EQ(s.pid, field_u64(&s, 1));

		/* Next to a SWAPGS, the user's GS base is the kernel's. */
		if (field_of(&s, 2).res.status == PERF_USER_DATA_FAULT && !field_of(&s, 2).res.addr)
			swapgs++;
		else if (field_of(&s, 2).data)
			ASSERT_EQ(s.tid, field_u64(&s, 2));
	}

	TH_LOG("%lu samples: %lu read, %lu without user context, %lu next to a SWAPGS",
	       samples, read, no_user, swapgs);
	ring_close(&ring);
	return read;
}

TEST_F_TIMEOUT(switching, nmi, TIMEOUT)
{
	unsigned long wanted = env_number("PERF_NMI_SAMPLES", 2000);
	struct perf_event_attr attr = { };

	use_nmis(&attr);
	EXPECT_GT(own_values_only(_metadata, self->tid, &attr, wanted), wanted / 10);
}

/*
 * The next task's mm is loaded by then, and on arm64 its thread pointer too.
 * With ftrace, a kprobe event on x86's __switch_to() itself is refused.
 */
#ifdef __aarch64__
#define MID_SWITCH	"hw_breakpoint_thread_switch"
#else
#define MID_SWITCH	"save_fpregs_to_fpstate"
#endif

TEST_F_TIMEOUT(switching, kprobe_in_the_middle, TIMEOUT)
{
	struct perf_event_attr attr = { };

	use_kprobe(&attr, MID_SWITCH);
	EXPECT_EQ(0, own_values_only(_metadata, self->tid, &attr, 100));
}

TEST_F_TIMEOUT(switching, kprobe_before, TIMEOUT)
{
	struct perf_event_attr attr = { };

	use_kprobe(&attr, "yield_task_fair");
	EXPECT_EQ(100, own_values_only(_metadata, self->tid, &attr, 100));
}

TEST_F_TIMEOUT(switching, software_event, TIMEOUT)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
		.sample_period = 1,
	};

	EXPECT_EQ(100, own_values_only(_metadata, self->tid, &attr, 100));
}

TEST_HARNESS_MAIN
