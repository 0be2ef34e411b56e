// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * A process for example.sh to profile. Each of its threads spins with its own value in a
 * thread-local. The first line of input starts a last thread, and each line is answered
 * with the CPU time that each value has had so far.
 */
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#define NR_THREADS	3

static const char * const names[] = { "search", "checkout", "late" };
static unsigned long long spent[NR_THREADS];

__thread const char *task;

static unsigned long long cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void spin_as(long which, long rounds)
{
	unsigned long long start = cpu_time();

	__atomic_store_n(&task, names[which], __ATOMIC_SEQ_CST);
	while (rounds--)
		asm volatile("" ::: "memory");
	__atomic_add_fetch(&spent[which], cpu_time() - start, __ATOMIC_RELAXED);
}

/* Each thread also does some work for the first value, so that the shares differ. */
static void *run(void *which)
{
	for (;;) {
		spin_as((long)which, 3000000);
		spin_as(0, 1000000);
	}
	return NULL;
}

int main(void)
{
	pthread_t thread;

	setlinebuf(stdout);
	for (long i = 0; i < NR_THREADS - 1; i++)
		pthread_create(&thread, NULL, run, (void *)i);
	puts("ready");

	for (int c, lines = 0; (c = getchar()) != EOF;) {
		if (c != '\n')
			continue;

		for (int i = 0; i < NR_THREADS; i++)
			printf("%s %llu ", names[i], __atomic_load_n(&spent[i], __ATOMIC_RELAXED));
		putchar('\n');
		if (!lines++)
			pthread_create(&thread, NULL, run, (void *)(NR_THREADS - 1L));
	}
	return 0;
}
