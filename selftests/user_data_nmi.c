// SPDX-License-Identifier: GPL-2.0
/*
 * NMIs into two tasks that do nothing but switch to each other. Wherever one
 * lands, its sample has that task's own values or none.
 *
 * PERF_NMI_SAMPLES sets how many samples each test wants.
 */

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>

#include "../kselftest_harness.h"
#include "nmi.h"
#include "ring.h"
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

FIXTURE(switching) {};
FIXTURE_SETUP(switching) {}
FIXTURE_TEARDOWN(switching) {}

FIXTURE_VARIANT(switching)
{
	bool	threads;
};

FIXTURE_VARIANT_ADD(switching, threads) { true };
FIXTURE_VARIANT_ADD(switching, processes) { false };

TEST_F_TIMEOUT(switching, own_values_only, TIMEOUT)
{
	struct perf_event_attr attr = {
		USER_DATA(FIELD(TLS, 8, .offset = tls_offset(&own_tid)),
			  FIELD(ABS, 8, .offset = (long)&own_pid),
#ifdef __x86_64__
			  FIELD(X86_GS, 8),
#endif
			  ),
	};
	unsigned long wanted = env_number("PERF_NMI_SAMPLES", 2000), samples = 0;
	unsigned long read = 0, no_user = 0, swapgs = 0;
	pid_t *tid = mmap(NULL, 2 * sizeof(*tid), PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct ring ring;
	struct sample s;
	pthread_t thread;

	use_nmis(&attr);
	pin_to_cpu(1);

	for (int i = 0; i < 2; i++) {
		if (variant->threads)
			check(!pthread_create(&thread, NULL, yield_for_ever, &tid[i]));
		else if (!fork_child())
			yield_for_ever(&tid[i]);

		while (!__atomic_load_n(&tid[i], __ATOMIC_ACQUIRE))
			usleep(1000);
	}

	ring_open(&ring, &attr, -1, 0);

	while (samples < wanted) {
		if (!ring_next(&ring, &s)) {
			await_nmis();
			continue;
		}
		if (s.tid != tid[0] && s.tid != tid[1])
			continue;

		samples++;
		if (s.field[0].res.status == PERF_USER_DATA_NO_USER) {
			no_user++;
			continue;
		}

		read++;
		ASSERT_EQ(s.tid, field_u64(&s.field[0]));
		ASSERT_EQ(s.pid, field_u64(&s.field[1]));

		/* Next to a SWAPGS, the user's GS base is the kernel's. */
		if (s.field[2].res.status == PERF_USER_DATA_FAULT && !s.field[2].res.addr)
			swapgs++;
		else if (s.field[2].data)
			ASSERT_EQ(s.tid, field_u64(&s.field[2]));
	}

	TH_LOG("%lu samples: %lu read, %lu without user context, %lu next to a SWAPGS",
	       samples, read, no_user, swapgs);
	EXPECT_GT(read, samples / 10);
}

TEST_HARNESS_MAIN
