// SPDX-License-Identifier: GPL-2.0
/* Threads that wait in known ways. Each has a word in 'tag' for what it is doing. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/prctl.h>

#define MS	1000000LL

__thread char tag[16];

static void set_tag(const char *word)
{
	strncpy(tag, word, sizeof(tag) - 1);
	asm volatile("" : : "r" (tag) : "memory");
}

static long long now(clockid_t clock)
{
	struct timespec ts;

	clock_gettime(clock, &ts);
	return ts.tv_sec * 1000 * MS + ts.tv_nsec;
}

static long long off_cpu(void)
{
	return now(CLOCK_MONOTONIC) - now(CLOCK_THREAD_CPUTIME_ID);
}

static void pin(pthread_t thread, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	pthread_setaffinity_np(thread, sizeof(set), &set);
}

/* Both return how long the thread was off the CPU. */
static long long naps(const char *word, int times, int us)
{
	long long start = off_cpu();

	set_tag(word);
	while (times--)
		usleep(us);
	set_tag("");
	return off_cpu() - start;
}

static long long spin(const char *word, int ms)
{
	long long start = off_cpu(), end = now(CLOCK_THREAD_CPUTIME_ID) + ms * MS;

	set_tag(word);
	while (now(CLOCK_THREAD_CPUTIME_ID) < end)
		;
	set_tag("");
	return off_cpu() - start;
}

static void await_line(void)
{
	fputs("ready\n", stderr);
	getchar();
}

static void *rival(void *arg)
{
	spin("rival", 600);
	return NULL;
}

/* A few long sleeps, many short ones, and a fight for one CPU. */
static void split(void)
{
	long long few = naps("few", 4, 300000), many = naps("many", 40, 10000), busy;
	pthread_t thread;

	pin(pthread_self(), 0);
	pthread_create(&thread, NULL, rival, NULL);
	busy = spin("busy", 500);
	pthread_join(thread, NULL);
	printf("%lld %lld %lld\n", few, many, busy);
}

/* For each line, sleep with that word until the next. */
static void obey(void)
{
	char word[16] = "ready";

	do {
		set_tag(word);
		fprintf(stderr, "%s\n", word);
	} while (scanf("%15s", word) == 1);
}

static long long timed_naps(const char *word, int times, int us)
{
	long long start = now(CLOCK_MONOTONIC);

	naps(word, times, us);
	return now(CLOCK_MONOTONIC) - start;
}

/* Waits of 10 us and of 1 ms in turn, and one of a second. Prints the elapsed time of each kind. */
static void mix(void)
{
	long long brief = 0, middle = 0;

	prctl(PR_SET_TIMERSLACK, 1);
	for (int i = 0; i < 400; i++) {
		brief += timed_naps("brief", 100, 10);
		middle += timed_naps("middle", 1, 1000);
	}
	printf("%lld %lld %lld\n", brief, middle, timed_naps("lengthy", 1, 1000000));
}

static void *sleeper(void *word)
{
	set_tag(word);
	pause();
	return NULL;
}

/* Threads that never wake up. */
static void hang(void)
{
	pthread_t thread;

	for (int i = 0; i < 100; i++)
		pthread_create(&thread, NULL, sleeper, "hung");
	await_line();
}

/* A wait that begins on CPU 0 and ends on CPU 1, and one that does the opposite. */
static void *wanderer(void *arg)
{
	naps("from0", 1, 1000000);
	naps("from1", 1, 1000000);
	return NULL;
}

static void wander(void)
{
	pthread_t thread;

	pin(pthread_self(), 0);
	pthread_create(&thread, NULL, wanderer, NULL);
	usleep(500000);
	pin(thread, 1);
	usleep(1000000);
	pin(thread, 0);
	pthread_join(thread, NULL);
}

/* Between two lines, more waits than a small ring holds. Prints their time. */
static void flood(void)
{
	await_line();
	printf("%lld\n", naps("flood", 1200, 2000));
	fflush(stdout);
	getchar();
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (!strcmp(mode, "split"))
		split();
	else if (!strcmp(mode, "obey"))
		obey();
	else if (!strcmp(mode, "mix"))
		mix();
	else if (!strcmp(mode, "hang"))
		hang();
	else if (!strcmp(mode, "wander"))
		wander();
	else if (!strcmp(mode, "flood"))
		flood();
	else
		return 1;
	return 0;
}
