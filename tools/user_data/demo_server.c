// SPDX-License-Identifier: GPL-2.0
/*
 * Something to profile: a pool of threads that serves four kinds of request with
 * the same code, so that only the thread-local request_id tells them apart. It
 * ends by printing the CPU time that each kind took, by its own clocks.
 */

#include <err.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define THREADS		4
#define KINDS		4
#define FIRST_ID	101
#define CPU_NSEC	3000000000ULL

__thread uint64_t request_id;

static uint64_t next_request, total_nsec, kind_nsec[KINDS], answers;

static uint64_t thread_nsec(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static __attribute__((noinline)) uint64_t parse(uint64_t state, unsigned int length)
{
	while (length--)
		state = (state ^ length) * 0x100000001b3;

	return state;
}

static __attribute__((noinline)) uint64_t render(uint64_t state, unsigned int length)
{
	while (length--)
		state = (state >> 7 ^ state) * 0x2545f4914f6cdd1d;

	return state;
}

static void *serve(void *unused)
{
	while (__atomic_load_n(&total_nsec, __ATOMIC_RELAXED) < CPU_NSEC) {
		unsigned int kind = __atomic_fetch_add(&next_request, 1, __ATOMIC_RELAXED) % KINDS;
		uint64_t start = thread_nsec(), answer, spent;

		__atomic_store_n(&request_id, FIRST_ID + kind, __ATOMIC_SEQ_CST);
		answer = render(parse(start, 1000000), 1500000 * kind);
		__atomic_fetch_add(&answers, answer, __ATOMIC_SEQ_CST);
		__atomic_store_n(&request_id, 0, __ATOMIC_SEQ_CST);

		spent = thread_nsec() - start;
		__atomic_fetch_add(&kind_nsec[kind], spent, __ATOMIC_RELAXED);
		__atomic_fetch_add(&total_nsec, spent, __ATOMIC_RELAXED);
	}

	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread[THREADS];

	if (argc == 2 && !strcmp(argv[1], "--offset")) {
		printf("%td\n", (char *)&request_id - (char *)__builtin_thread_pointer());
		return 0;
	}
	if (argc > 1)
		errx(2, "usage: demo-server [--offset]");

	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&thread[i], NULL, serve, NULL))
			errx(1, "cannot start a thread");
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(thread[i], NULL);

	for (int kind = KINDS - 1; kind >= 0; kind--)
		printf("request %d took %.2f%% of the CPU time\n", FIRST_ID + kind,
		       100.0 * kind_nsec[kind] / total_nsec);

	return 0;
}
