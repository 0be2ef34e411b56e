// SPDX-License-Identifier: GPL-2.0
/*
 * What a sample costs: the time per page fault with a sampling event, less the
 * time with an event that only counts. Every sample has IP, TID and time, and
 * is checked afterwards.
 *
 *	user-data-bench [ROW...]
 *
 * Under QEMU with -icount shift=0, a nanosecond is an instruction.
 */

#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bench_bpf.h"
#include "bench_shape.h"

#define FAULTS		200
#define ROUNDS		10
/* The samples of a round fill less than half of it, so nobody is woken. */
#define RING_BYTES	(8 << 20)

enum kind {
	COUNT, PLAIN, STACK, FIELD, BROKEN_NULL, BROKEN_FAULT,
	/* With a set of bindings. That of UNBOUND has one, for another program. */
	BOUND, UNBOUND,
	/* On an event without a sample_type: the program needs none. */
	BPF,
	/* On the event of the plain sample, which the kernel then prepares. */
	BPF_SAME_EVENT,
};

struct row {
	const char	*name;
	enum kind	kind;
	struct shape	shape;
	enum peer_start	start;
	/* The faults are a system call's, so the kernel has to check its context. */
	bool		in_kernel;
	/* The process has secret memory, so the kernel has to check each page. */
	bool		secret;
};

#define SIZES(prefix, suffix, kind, loads, ...)					\
	{ prefix "8" suffix, kind, { 8, loads }, __VA_ARGS__ },			\
	{ prefix "32" suffix, kind, { 32, loads }, __VA_ARGS__ },		\
	{ prefix "640" suffix, kind, { 640, loads }, __VA_ARGS__ },		\
	{ prefix "4096" suffix, kind, { 4096, loads }, __VA_ARGS__ }

#define BOUND_AND_BPF(name, ...)						\
	{ "bpf-" name, BPF, { __VA_ARGS__ } },					\
	{ "bpf-" name "-known-tp", BPF, { __VA_ARGS__ }, PEER_KNOWN_TP },	\
	{ "bound-" name, BOUND, { __VA_ARGS__ } }

/* As CPython has the name of its current function, and those of its stack. */
#define NAME	.size = 64, .text = 12
#define PYTHON	NAME, .loads = 6
#define FRAMES	NAME, .loads = 2, .frames = 32

static const struct row rows[] = {
	{ "plain", PLAIN },
	SIZES("stack-", "", STACK, 0),
	SIZES("bpf-", "", BPF, 1),
	SIZES("bpf-", "-known-tp", BPF, 1, PEER_KNOWN_TP),
	SIZES("bpf-", "-fixed", BPF, 1, PEER_FIXED),
	SIZES("bpf-", "-same-event", BPF_SAME_EVENT, 1),
	SIZES("data-", "-loads-0", FIELD, 0),
	SIZES("data-", "-loads-1", FIELD, 1),
	SIZES("data-", "-loads-3", FIELD, 3),
	SIZES("data-", "-loads-8", FIELD, 8),
	{ "string-32-of-256", FIELD, { 256, 1, 32 } },
	{ "null", BROKEN_NULL, { 32, 1 } },
	{ "fault", BROKEN_FAULT, { 32, 1 } },
	SIZES("bound-", "-loads-1", BOUND, 1),
	BOUND_AND_BPF("python", PYTHON),
	BOUND_AND_BPF("frames", FRAMES),
	/* Each frame points straight to its name. */
	BOUND_AND_BPF("flat-frames", NAME, .loads = 1, .frames = 32),
	{ "unbound", UNBOUND, { 32, 1 } },
	{ "plain-in-kernel", PLAIN, .in_kernel = true },
	{ "data-32-in-kernel", FIELD, { 32, 1 }, .in_kernel = true },
	{ "bound-32-in-kernel", BOUND, { 32, 1 }, .in_kernel = true },
	{ "unbound-in-kernel", UNBOUND, { 32, 1 }, .in_kernel = true },
	{ "data-32-secret", FIELD, { 32, 1 }, .secret = true },
	{ "bound-32-secret", BOUND, { 32, 1 }, .secret = true },
	{ "bound-frames-secret", BOUND, { FRAMES }, .secret = true },
};

static char *pages;
static size_t page_size;

static int open_event(const struct row *row)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period	= row->kind != COUNT,
		.disabled	= 1,
	};
	int fd;

	if (row->kind < BPF || row->kind == BPF_SAME_EVENT)
		attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;

	if (row->kind == STACK) {
		attr.sample_type |= PERF_SAMPLE_STACK_USER;
		attr.sample_stack_user = row->shape.size;
	} else if (row->kind == BOUND || row->kind == UNBOUND) {
		attr.sample_type |= PERF_SAMPLE_USER_DATA;
		attr.sample_user_data[0].base = PERF_USER_DATA_BASE_BOUND;
		attr.sample_user_data[0].offset = -1;
	} else if (row->kind >= FIELD && row->kind < BPF) {
		attr.sample_type |= PERF_SAMPLE_USER_DATA;
		attr.sample_user_data[0] = shape_field(&row->shape);
	}

	fd = syscall(__NR_perf_event_open, &attr, 0, -1, -1, 0);
	if (fd < 0 && errno == E2BIG)
		errx(1, "%s: this kernel has no PERF_SAMPLE_USER_DATA", row->name);
	if (fd < 0)
		err(1, "%s: perf_event_open", row->name);
	if (row->kind == BOUND)
		shape_bind(&row->shape, fd, PERF_USER_DATA_TARGET_MM, "/proc/self/mem");
	if (row->kind == UNBOUND)
		shape_bind(&row->shape, fd, PERF_USER_DATA_TARGET_EXE, "/bin/sh");

	return fd;
}

static bool items_are_right(const struct shape *shape, const struct perf_user_data_bound *bound)
{
	const struct perf_user_data_item *item = (void *)(bound + 1);
	const void *end = (void *)item + bound->size;

	for (unsigned int i = 0; i < (shape->frames ?: 1); i++) {
		if ((void *)item >= end || item->status ||
		    !shape_matches(shape, i, item->data, item->size))
			return false;

		item = (void *)item->data + item->size + -item->size % 4u;
	}

	/* A list ends with an item of its own. */
	return shape->frames ? item + 1 == end && !item->status : item == end;
}

/* @member is what follows IP, TID and time. */
static bool sample_is_right(const struct row *row, const char *member)
{
	const struct shape *shape = &row->shape;
	const struct perf_user_data_result *res = (void *)member + shape->size;
	const struct perf_user_data_bound *bound = (void *)member;

	switch (row->kind) {
	case STACK:
		return *(const __u64 *)(member + sizeof(__u64) + shape->size) == shape->size;
	case FIELD:
		return res->status == PERF_USER_DATA_OK &&
		       shape_matches(shape, 0, member, res->copied);
	case BROKEN_NULL:
		return res->status == PERF_USER_DATA_NULL;
	case BROKEN_FAULT:
		return res->status == PERF_USER_DATA_FAULT;
	case BOUND:
		return bound->id == 1 && items_are_right(shape, bound);
	case UNBOUND:
		return !bound->id && !bound->size && !bound->status;
	default:
		return true;
	}
}

/* Empty the ring. Returns how many samples were right. */
static unsigned long drain(const struct row *row, struct perf_event_mmap_page *ring, size_t *size)
{
	__u64 head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	static __u64 record[MAX_BYTES];
	char *data = (char *)ring + ring->data_offset;
	unsigned long good = 0;

	for (__u64 tail = ring->data_tail; tail < head; tail += *size) {
		struct perf_event_header *header = (void *)data + tail % RING_BYTES;

		*size = header->size;
		for (size_t i = 0; i < *size; i += sizeof(__u64))
			record[i / sizeof(__u64)] = *(__u64 *)(data + (tail + i) % RING_BYTES);

		good += header->type == PERF_RECORD_SAMPLE &&
			sample_is_right(row, (char *)&record[4]);
	}

	__atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
	return good;
}

static double time_faults(const struct row *row, int fd)
{
	/* So that a stack dump has as much to copy as it asks for. */
	char depth[MAX_BYTES];
	struct timespec start, end;

	explicit_bzero(depth, sizeof(depth));
	madvise(pages, FAULTS * page_size, MADV_DONTNEED);

	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	clock_gettime(CLOCK_MONOTONIC, &start);
	for (char *page = pages; page < pages + FAULTS * page_size; page += page_size) {
		if (row->in_kernel)
			access(page, F_OK);
		else
			__atomic_load_n(page, __ATOMIC_RELAXED);
	}
	clock_gettime(CLOCK_MONOTONIC, &end);
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);

	return ((end.tv_sec - start.tv_sec) * 1e9 + end.tv_nsec - start.tv_nsec) / FAULTS;
}

static void plant(const struct row *row)
{
	shape_plant(&row->shape);
	if (row->kind == BROKEN_NULL)
		pointer = NULL;
	if (row->kind == BROKEN_FAULT)
		pointer = pages + FAULTS * page_size;

	if (row->secret) {
		int fd = syscall(__NR_memfd_secret, 0);

		if (fd < 0 || mmap(NULL, page_size, PROT_READ, MAP_SHARED, fd, 0) == MAP_FAILED)
			err(1, "%s: cannot map secret memory", row->name);
	}
}

/*
 * The best round of each event is the one with the fewest interrupts. Both run
 * among the same mappings, since a fault has to search those.
 */
static double measure(const struct row *row, size_t *size)
{
	int fd = open_event(row), counter = open_event(&(struct row){ "count", COUNT });
	double best = 1e18, counting = 1e18;
	struct peer peer;
	void *ring = NULL;

	plant(row);
	if (row->kind >= BPF) {
		peer_open(&peer, &row->shape, row->start, RING_BYTES);
		if (ioctl(fd, PERF_EVENT_IOC_SET_BPF, peer.prog))
			err(1, "%s: cannot attach the program", row->name);
	} else {
		ring = mmap(NULL, page_size + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
			    fd, 0);
		if (ring == MAP_FAILED)
			err(1, "%s: cannot map the ring", row->name);
	}

	for (int round = 0; round < ROUNDS; round++) {
		double time = time_faults(row, fd);
		unsigned long good = ring ? drain(row, ring, size) : peer_drain(&peer, size);

		if (good < FAULTS)
			errx(1, "%s: only %lu of %d samples are right", row->name, good, FAULTS);
		best = MIN(best, time);

		time = time_faults(row, counter);
		counting = MIN(counting, time);
	}

	if (ring)
		munmap(ring, page_size + RING_BYTES);
	else
		peer_close(&peer);
	close(counter);
	close(fd);

	return best - counting;
}

struct result {
	double	cost;
	size_t	size;
};

/* In a process of its own, since secret memory leaves its mark on one for good. */
static struct result run(const struct row *row)
{
	struct result *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status;

	if (shared == MAP_FAILED)
		err(1, "mmap");

	if (!fork()) {
		shared->cost = measure(row, &shared->size);
		_exit(0);
	}

	if (wait(&status) < 0 || status)
		errx(1, "%s has failed", row->name);

	return *shared;
}

#define NR_ROWS	(sizeof(rows) / sizeof(*rows))

static struct result results[NR_ROWS];

/* The ratio to the BPF program for the same bytes, if that has run. */
static void print_ratio(const struct row *row, enum peer_start start)
{
	for (size_t i = 0; i < NR_ROWS; i++) {
		if (rows[i].kind == BPF && rows[i].start == start && results[i].cost &&
		    !memcmp(&rows[i].shape, &row->shape, sizeof(row->shape)))
			printf(" %8.2f", results[row - rows].cost / results[i].cost);
	}
}

static void report(const struct row *row)
{
	struct result *result = &results[row - rows];

	*result = run(row);
	printf("%-26s %8.0f %8zu", row->name, result->cost, result->size);
	if (row->kind == FIELD || row->kind == BOUND) {
		print_ratio(row, PEER_HELPER);
		/* A field is the same for all processes, so its equal needs no map. */
		print_ratio(row, row->kind == FIELD ? PEER_FIXED : PEER_KNOWN_TP);
	}
	printf("\n");
}

static const struct row *find_row(const char *name)
{
	for (size_t i = 0; i < NR_ROWS; i++) {
		if (!strcasecmp(rows[i].name, name))
			return &rows[i];
	}

	errx(2, "there is no row '%s'; without arguments, all of them run", name);
}

int main(int argc, char **argv)
{
	cpu_set_t cpu;

	if (geteuid())
		errx(1, "needs root, for BPF and for the size of its rings");

	CPU_ZERO(&cpu);
	CPU_SET(sched_getcpu(), &cpu);
	sched_setaffinity(0, sizeof(cpu), &cpu);

	/* The page after the last is never touched. */
	page_size = getpagesize();
	pages = mmap(NULL, (FAULTS + 1) * page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (pages == MAP_FAILED)
		err(1, "mmap");
	madvise(pages, FAULTS * page_size, MADV_NOHUGEPAGE);

	setlinebuf(stdout);
	printf("%-26s %8s %8s %8s %8s\n", "# per sample", "ns", "bytes", "x BPF", "x best");
	for (int i = 1; i < argc; i++)
		report(find_row(argv[i]));
	for (size_t i = 0; argc == 1 && i < NR_ROWS; i++)
		report(&rows[i]);

	return 0;
}
