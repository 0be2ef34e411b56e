// SPDX-License-Identifier: GPL-2.0
/*
 * How long the costliest descriptions can hold up a CPU: the longest gap between two
 * readings of the clock, while many timers sample this process as fast as they can.
 * The first row is for events that copy 64 KB of the stack instead. The last rows also
 * count the second chance, which holds up the task but lets the CPU do other things.
 *
 * Under QEMU with -icount shift=0, a nanosecond is an instruction.
 */

#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define PERIOD		10000
#define DURATION	50000000
#define MAX_EVENTS	64
#define RING_SIZE	(33 * getpagesize())
/* What one page table covers, with pages of 4 KiB. */
#define SPAN		(2L << 20)

#define COPY(kind, n)	.action = PERF_USER_DATA_COPY_##kind, .max = (n)
#define DO(what)	.action = PERF_USER_DATA_##what
#define KEY(n)		DO(KEY), .max = (n)
#define ONCE(n)		DO(ONCE), .block = (n)
/* With the bytes of its count at 1, a table is as large as it can be. */
#define TABLE(n)	{ KEY(4) }, { .parent = 1, ONCE(1) }, \
			{ .parent = 1, COPY(TABLE, n), .count = 1 }
/* This many elements end only when the time is up, or the budget of bytes is spent. */
#define ENDLESS		65535
#define GROUP		3
/* So many bytes can be read at the place of each group, unless a row needs more. */
#define FILLED		4096

enum memory { SMALL_PAGES, HUGE_PAGES, SHARED_PAGES };

/*
 * An array whose elements are @step bytes apart. Each element has @groups copies of
 * @group, each in its own place. The nodes of a group refer to each other from 1 on.
 */
static const struct row {
	const char			*name;
	int				groups, prot;
	char				fill;
	struct perf_user_data_node	group[GROUP];
	enum memory			memory;
	int				step, filled, flags;
} rows[] = {
	{ "stack dumps" },
	{ "copies", 62, PROT_READ, 1, { { COPY(BYTES, 4) } } },
	{ "odd copies", 62, PROT_READ, 1, { { COPY(BYTES, 7) } } },
	{ "in huge pages", 62, PROT_READ, 1, { { COPY(BYTES, 7) } }, HUGE_PAGES },
	{ "in shared pages", 62, PROT_READ, 1, { { COPY(BYTES, 7) } }, SHARED_PAGES },
	{ "empty strings", 62, PROT_READ, 0, { { COPY(STRING, 8) } } },
	{ "short strings", 62, PROT_READ, 1, { { COPY(STRING, 7) } } },
	{ "long strings", 1, PROT_READ, 1, { { COPY(STRING, 4000) } } },
	{ "empty wide strings", 1, PROT_READ, 0, { { COPY(STRING, 4000), .step = 2 } } },
	{ "long wide strings", 1, PROT_READ, 1, { { COPY(STRING, 4000), .step = 2 } } },
	{ "inaccessible pages", 239, PROT_NONE, 1, { { COPY(BYTES, 4) } } },
	{ "failed loads", 79, PROT_NONE, 1,
	  { { .load = 8 }, { .parent = 1, .load = 8 }, { .parent = 2, .load = 4 } } },
	{ "comparisons", 239, PROT_READ, 1, { { DO(IF_EQUAL) } } },
	{ "failed comparisons", 239, PROT_NONE, 1, { { DO(IF_EQUAL) } } },
	{ "replacements", 119, PROT_READ, 1,
	  { { DO(PASS) }, { .parent = 1, DO(REPLACE), .target = 1 } } },
	{ "inner repeats", 239, PROT_READ, 1, { { DO(REPEAT_ARRAY), .max = 1 } } },
	{ "breaks", 119, PROT_READ, 1,
	  { { DO(REPEAT_ARRAY), .max = 1 }, { .parent = 1, DO(BREAK) } } },
	{ "words of keys", 239, PROT_READ, 1, { { KEY(8) } } },
	{ "odd parts of keys", 239, PROT_READ, 1, { { KEY(7) } } },
	{ "long parts of keys", 1, PROT_READ, 1, { { KEY(4000) } } },
	{ "strings of keys", 1, PROT_READ, 1, { { KEY(4000), .step = 1 } } },
	{ "failed keys", 1, PROT_NONE, 1,
	  { { KEY(4) }, { .parent = 1, .load = 8, KEY(4) }, { .parent = 2, KEY(4) } } },
	{ "known keys", 239, PROT_READ, 1, { { ONCE(0) } } },
	{ "new keys", 1, PROT_READ, 1, { { ONCE(0) } }, .step = 1 },
	{ "large blocks", 1, PROT_READ, 1,
	  { { ONCE(1) }, { .parent = 1, COPY(STRING, 32000) } }, .step = 1, .filled = 1 << 17 },
	{ "small pieces", 1, PROT_READ, 1, { TABLE(1) }, .filled = 1 << 20 },
	{ "large pieces", 1, PROT_READ, 1, { TABLE(32000) }, .filled = 1 << 20 },
	{ "incomplete pieces", 1, PROT_READ, 1, { TABLE(32000) }, .filled = 28000 },
	{ "again: inaccessible", 239, PROT_NONE, 1, { { COPY(BYTES, 4) } },
	  .flags = PERF_USER_DATA_SECOND_CHANCE },
	{ "again: new keys", 1, PROT_READ, 1, { { ONCE(0) } }, .step = 1,
	  .flags = PERF_USER_DATA_SECOND_CHANCE },
};

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Map the memory of @row, always at the same address. */
static char *map_row(const struct row *row)
{
	const long size = PERF_USER_DATA_MAX_NODES * SPAN;
	char *pages = mmap((void *)(1L << 32), size, PROT_READ | PROT_WRITE,
			   (row->memory == SHARED_PAGES ? MAP_SHARED : MAP_PRIVATE) |
			   MAP_ANONYMOUS | MAP_FIXED, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");

	madvise(pages, size, row->memory == HUGE_PAGES ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
	for (int i = 1; i <= row->groups; i++)
		memset(pages + i * SPAN - 2, row->fill, (row->filled ?: FILLED) + 2);
	mprotect(pages, size, row->prot);
	return pages;
}

static void bind_row(int event, const struct row *row, const char *pages)
{
	struct perf_user_data_node nodes[PERF_USER_DATA_MAX_NODES] = { {
		.base = PERF_USER_DATA_BASE_ABS, .offset = (long)pages, .budget = 28000,
		.action = PERF_USER_DATA_REPEAT_ARRAY, .max = ENDLESS, .step = row->step,
	} };
	struct perf_user_data_bind bind = {
		.target = PERF_USER_DATA_TARGET_MM, .fd = open("/proc/self/mem", O_RDONLY),
		.id = 1, .nr_nodes = 1, .nodes = (long)nodes, .flags = row->flags,
	};

	for (int i = 1; i <= row->groups; i++) {
		int before = bind.nr_nodes;

		for (int j = 0; j < GROUP && (!j || row->group[j].parent); j++) {
			struct perf_user_data_node *node = &nodes[bind.nr_nodes++];

			*node = row->group[j];
			node->parent += j ? before : 1;
			if (node->count && node->action != PERF_USER_DATA_ONCE)
				node->count += before;
		}

		/* Under a page table of its own, and for some, across the end of that. */
		nodes[before].offset = i * SPAN - (i % 8 ? 0 : 2);
	}

	if (ioctl(event, PERF_EVENT_IOC_BIND_USER_DATA, &bind))
		err(1, "cannot bind %s", row->name);
	close(bind.fd);
}

static int open_event(const struct row *row, int set)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_CPU_CLOCK,
		.sample_period	= PERIOD,
		.exclude_kernel	= 1,
		.disabled	= 1,
	};
	int fd;

	if (row->groups) {
		attr.sample_type = PERF_SAMPLE_USER_DATA;
		attr.sample_user_data[0].base = PERF_USER_DATA_BASE_BOUND;
		attr.sample_user_data[0].offset = set;
	} else {
		attr.sample_type = PERF_SAMPLE_STACK_USER;
		attr.sample_stack_user = 65528;
	}

	fd = syscall(__NR_perf_event_open, &attr, 0, -1, -1, 0);
	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

static long longest_gap(const struct row *row, const char *pages, int nr_events)
{
	int events[MAX_EVENTS] = { open_event(row, -1) };
	/* Without PROT_WRITE it is overwritten, and never full. */
	void *ring = mmap(NULL, RING_SIZE, PROT_READ, MAP_SHARED, events[0], 0);
	long gap = 0, start, last;

	if (ring == MAP_FAILED)
		err(1, "cannot map a ring");

	for (int i = 1; i < nr_events; i++) {
		events[i] = open_event(row, events[0]);
		if (ioctl(events[i], PERF_EVENT_IOC_SET_OUTPUT, events[0]))
			err(1, "cannot share the ring");
	}
	if (row->groups)
		bind_row(events[0], row, pages);

	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	start = now();
	for (last = start; last - start < DURATION;) {
		long time = now();

		gap = MAX(gap, time - last);
		last = time;
	}
	prctl(PR_TASK_PERF_EVENTS_DISABLE);

	/* Or the scheduler would make room for other tasks in the middle of a run. */
	usleep(DURATION / 5000);

	munmap(ring, RING_SIZE);
	for (int i = 0; i < nr_events; i++)
		close(events[i]);
	return gap;
}

static void print_row(const struct row *row, bool looked_up)
{
	const char *pages = map_row(row);

	printf("%-20s %-10s", row->name, looked_up ? "looked up" : "");
	for (int nr = 1; nr <= MAX_EVENTS; nr *= 2)
		printf(" %7ld", longest_gap(row, pages, nr) / 1000);
	putchar('\n');
}

int main(void)
{
	const struct row *end = rows + sizeof(rows) / sizeof(*rows);
	const struct sched_param priority = { .sched_priority = 1 };
	char stack[65536];

	/* The time of another task is no stall. */
	if (sched_setscheduler(0, SCHED_FIFO, &priority))
		err(1, "cannot get real-time priority");

	/* For the stack dumps to copy. */
	explicit_bzero(stack, sizeof(stack));

	printf("%-31s", "# microseconds, with events:");
	for (int nr = 1; nr <= MAX_EVENTS; nr *= 2)
		printf(" %7d", nr);
	putchar('\n');

	for (const struct row *row = rows; row < end; row++)
		print_row(row, false);

	/* From here on, the kernel looks up each page that it reads. */
	if (mmap(NULL, 1, PROT_READ, MAP_SHARED, syscall(__NR_memfd_secret, 0), 0) == MAP_FAILED)
		err(1, "cannot map secret memory");
	for (const struct row *row = rows + 1; row < end; row++)
		print_row(row, true);

	return 0;
}
