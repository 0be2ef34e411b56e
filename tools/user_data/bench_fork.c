// SPDX-License-Identifier: GPL-2.0
/*
 * What bindings add to a fork and to an exec: the least time from fork() until
 * the child has been waited for. The events are never enabled, nor inherited.
 *
 * Under QEMU with -icount shift=0, a nanosecond is an instruction.
 */

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/personality.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bench_shape.h"

#define ROUNDS		100
/* One binding would be lost in the noise, so there is one in each of many sets. */
#define SETS		64

static long time_child(bool exec)
{
	struct timespec start, end;
	int status;

	clock_gettime(CLOCK_MONOTONIC, &start);
	if (!fork()) {
		if (exec)
			execl("/proc/self/exe", "child", "exit", NULL);
		_exit(exec);
	}
	if (wait(&status) < 0 || status)
		errx(1, "a child has failed");
	clock_gettime(CLOCK_MONOTONIC, &end);

	return (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec;
}

static const struct row {
	const char	*name;
	int		target, nr_sets;
} rows[] = {
	{ "nothing" },
	{ "the file", PERF_USER_DATA_TARGET_EXE, SETS },
	{ "the process", PERF_USER_DATA_TARGET_MM, SETS },
};

#define NR_ROWS	(sizeof(rows) / sizeof(*rows))

static long time_row(const struct row *row, const int *sets, bool exec)
{
	const char *path = row->target == PERF_USER_DATA_TARGET_MM ? "/proc/self/mem" :
								     "/proc/self/exe";
	struct perf_user_data_bind remove = { .target = row->target, .fd = open(path, O_RDONLY) };
	long time;

	for (int i = 0; i < row->nr_sets; i++)
		shape_bind(&(struct shape){ .size = 32, .loads = 1 }, sets[i], row->target, path);

	time = time_child(exec);

	for (int i = 0; i < row->nr_sets; i++) {
		if (ioctl(sets[i], PERF_EVENT_IOC_BIND_USER_DATA, &remove))
			err(1, "cannot remove a binding");
	}
	close(remove.fd);

	return time;
}

/* The rows take turns, so that all meet the allocators in the same states. */
static void report(const int *sets, bool exec)
{
	long best[NR_ROWS] = { };

	for (int round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < NR_ROWS; i++) {
			long time = time_row(&rows[i], sets, exec);

			best[i] = round ? MIN(best[i], time) : time;
		}
	}

	for (size_t i = 0; i < NR_ROWS; i++) {
		printf("%-14s %-12s %10ld %10ld\n", exec ? "fork and exec" : "fork", rows[i].name,
		       best[i], (best[i] - best[0]) / SETS);
	}
}

int main(int argc, char **argv __attribute__((unused)))
{
	struct perf_event_attr attr = {
		.size			= sizeof(attr),
		.type			= PERF_TYPE_SOFTWARE,
		.config			= PERF_COUNT_SW_DUMMY,
		.sample_type		= PERF_SAMPLE_USER_DATA,
		.sample_user_data	= { { .base = PERF_USER_DATA_BASE_BOUND, .offset = -1 } },
		.disabled		= 1,
	};
	int sets[SETS];

	if (argc > 1)
		_exit(0);

	for (int i = 0; i < SETS; i++) {
		sets[i] = syscall(__NR_perf_event_open, &attr, -1, 0, -1, 0);
		if (sets[i] < 0)
			err(1, "perf_event_open");
	}

	/* Or the number of page tables would differ from one exec to the next. */
	personality(ADDR_NO_RANDOMIZE);

	printf("%-14s %-12s %10s %10s\n", "#", "bound", "ns", "a binding");
	report(sets, false);
	report(sets, true);

	return 0;
}
