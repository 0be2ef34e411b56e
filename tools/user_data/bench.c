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
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "bench_bpf.h"

#define FAULTS		200
#define ROUNDS		10
#define MAX_BYTES	4096
/* The samples of a round fill less than half of it, so nobody is woken. */
#define RING_BYTES	(8 << 20)

enum kind {
	COUNT, PLAIN, STACK, BYTES, STRING, BROKEN_NULL, BROKEN_FAULT,
	/* With a set of bindings. */
	BOUND, UNBOUND,
	/* On an event without a sample_type: the program needs none. */
	BPF,
	/* See peer_open(). */
	BPF_KNOWN_TP,
	/* On the event of the plain sample, which the kernel then prepares. */
	BPF_SAME_EVENT,
};

struct row {
	const char	*name;
	enum kind	kind;
	unsigned int	size, loads;
};

#define SIZES(prefix, suffix, ...)				\
	{ prefix "8" suffix, .size = 8, __VA_ARGS__ },		\
	{ prefix "32" suffix, .size = 32, __VA_ARGS__ },	\
	{ prefix "640" suffix, .size = 640, __VA_ARGS__ },	\
	{ prefix "4096" suffix, .size = 4096, __VA_ARGS__ }

static const struct row rows[] = {
	{ "plain", PLAIN },
	SIZES("stack-", "", .kind = STACK),
	SIZES("bpf-", "", .kind = BPF),
	SIZES("bpf-", "-known-tp", .kind = BPF_KNOWN_TP),
	SIZES("bpf-", "-same-event", .kind = BPF_SAME_EVENT),
	SIZES("data-", "-loads-0", .kind = BYTES),
	SIZES("data-", "-loads-1", .kind = BYTES, .loads = 1),
	SIZES("data-", "-loads-3", .kind = BYTES, .loads = 3),
	SIZES("data-", "-loads-8", .kind = BYTES, .loads = 8),
	{ "string-32-of-256", STRING, 256, 1 },
	{ "null", BROKEN_NULL, 32, 1 },
	{ "fault", BROKEN_FAULT, 32, 1 },
	SIZES("bound-", "-loads-1", .kind = BOUND, .loads = 1),
	{ "unbound", UNBOUND },
};

static __thread char inline_bytes[MAX_BYTES];
static __thread void *pointer;

static char *pages;
static size_t page_size;

/* Each link is on a page of its own, and none is near the thread pointer. */
static const char *plant(const struct row *row)
{
	static char *heap;
	char *bytes;

	heap = heap ?: aligned_alloc(page_size, (PERF_USER_DATA_MAX_LOADS + 1) * page_size);
	bytes = row->kind == BYTES && !row->loads ? inline_bytes : heap;
	for (int i = 0; i < MAX_BYTES; i++)
		bytes[i] = 1 + i % 251;
	if (row->kind == STRING)
		bytes[32] = 0;

	pointer = heap;
	for (unsigned int i = 1; i < row->loads; i++) {
		*(void **)(heap + i * page_size) = pointer;
		pointer = heap + i * page_size;
	}

	if (row->kind == BROKEN_NULL)
		pointer = NULL;
	if (row->kind == BROKEN_FAULT)
		pointer = pages + FAULTS * page_size;

	return bytes;
}

static void bind_pointer(const struct row *row, int event)
{
	struct perf_user_data_node nodes[] = {
		{
			.base	= PERF_USER_DATA_BASE_TLS,
			.offset	= (void *)&pointer - __builtin_thread_pointer(),
		},
		{
			.parent	= 1,
			.load	= sizeof(pointer),
			.action	= PERF_USER_DATA_COPY_BYTES,
			.max	= row->size,
		},
	};
	struct perf_user_data_bind bind = {
		.target		= PERF_USER_DATA_TARGET_MM,
		.fd		= open("/proc/self/mem", O_RDONLY),
		.id		= 1,
		.nr_nodes	= sizeof(nodes) / sizeof(*nodes),
		.nodes		= (unsigned long)nodes,
	};

	if (ioctl(event, PERF_EVENT_IOC_BIND_USER_DATA, &bind))
		err(1, "%s: cannot bind", row->name);
	close(bind.fd);
}

static int open_event(const struct row *row)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period	= row->kind != COUNT,
		.disabled	= 1,
	};
	void *start = row->loads ? (void *)&pointer : inline_bytes;
	int fd;

	if (row->kind < BPF || row->kind == BPF_SAME_EVENT)
		attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;

	if (row->kind == STACK) {
		attr.sample_type |= PERF_SAMPLE_STACK_USER;
		attr.sample_stack_user = row->size;
	} else if (row->kind == BOUND || row->kind == UNBOUND) {
		attr.sample_type |= PERF_SAMPLE_USER_DATA;
		attr.sample_user_data[0].base = PERF_USER_DATA_BASE_BOUND;
		attr.sample_user_data[0].offset = -1;
	} else if (row->kind >= BYTES && row->kind < BPF) {
		attr.sample_type |= PERF_SAMPLE_USER_DATA;
		attr.sample_user_data[0] = (struct perf_user_data_field){
			.base		= PERF_USER_DATA_BASE_TLS,
			.offset		= start - __builtin_thread_pointer(),
			.nr_loads	= row->loads,
			.format		= row->kind == STRING ? PERF_USER_DATA_STRING :
								PERF_USER_DATA_BYTES,
			.size		= row->size,
		};
	}

	fd = syscall(__NR_perf_event_open, &attr, 0, -1, -1, 0);
	if (fd < 0 && errno == E2BIG)
		errx(1, "%s: this kernel has no PERF_SAMPLE_USER_DATA", row->name);
	if (fd < 0)
		err(1, "%s: perf_event_open", row->name);
	if (row->kind == BOUND)
		bind_pointer(row, fd);

	return fd;
}

/* @member is what follows IP, TID and time. */
static bool sample_is_right(const struct row *row, const char *member, const char *bytes)
{
	const struct perf_user_data_result *res = (void *)member + row->size;
	const struct perf_user_data_bound *bound = (void *)member;
	const struct perf_user_data_item *item = (void *)(bound + 1);

	switch (row->kind) {
	case STACK:
		return *(const __u64 *)(member + sizeof(__u64) + row->size) == row->size;
	case BYTES:
		return res->status == PERF_USER_DATA_OK && !memcmp(member, bytes, row->size);
	case STRING:
		return res->status == PERF_USER_DATA_OK && !strcmp(member, bytes);
	case BROKEN_NULL:
		return res->status == PERF_USER_DATA_NULL;
	case BROKEN_FAULT:
		return res->status == PERF_USER_DATA_FAULT;
	case BOUND:
		return bound->id == 1 && bound->size && item->size == row->size &&
		       !memcmp(item->data, bytes, row->size);
	case UNBOUND:
		return !bound->id && !bound->size;
	default:
		return true;
	}
}

/* Empty the ring. Returns how many samples were right. */
static unsigned long drain(const struct row *row, struct perf_event_mmap_page *ring,
			   const char *bytes, size_t *size)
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
			sample_is_right(row, (char *)&record[4], bytes);
	}

	__atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
	return good;
}

static double time_faults(int fd)
{
	/* So that a stack dump has as much to copy as it asks for. */
	char depth[MAX_BYTES];
	struct timespec start, end;

	explicit_bzero(depth, sizeof(depth));
	madvise(pages, FAULTS * page_size, MADV_DONTNEED);

	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	clock_gettime(CLOCK_MONOTONIC, &start);
	for (int i = 0; i < FAULTS; i++)
		__atomic_load_n(pages + i * page_size, __ATOMIC_RELAXED);
	clock_gettime(CLOCK_MONOTONIC, &end);
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);

	return ((end.tv_sec - start.tv_sec) * 1e9 + end.tv_nsec - start.tv_nsec) / FAULTS;
}

/* The time per fault in the best round, which had the fewest interrupts. */
static double measure(const struct row *row, size_t *size)
{
	const char *bytes = plant(row);
	int fd = open_event(row);
	double best = 1e18;
	struct peer peer;
	void *ring = NULL;

	if (row->kind >= BPF) {
		peer_open(&peer, &pointer, row->size, row->kind == BPF_KNOWN_TP, RING_BYTES);
		if (ioctl(fd, PERF_EVENT_IOC_SET_BPF, peer.prog))
			err(1, "%s: cannot attach the program", row->name);
	} else {
		ring = mmap(NULL, page_size + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
			    fd, 0);
		if (ring == MAP_FAILED)
			err(1, "%s: cannot map the ring", row->name);
	}

	for (int round = 0; round < ROUNDS; round++) {
		double time = time_faults(fd);
		unsigned long good = ring ? drain(row, ring, bytes, size) :
					    peer_drain(&peer, bytes, size);

		if (row->kind != COUNT && good < FAULTS)
			errx(1, "%s: only %lu of %d samples are right", row->name, good, FAULTS);
		if (time < best)
			best = time;
	}

	if (ring)
		munmap(ring, page_size + RING_BYTES);
	else
		peer_close(&peer);
	close(fd);

	return best;
}

static void report(const struct row *row)
{
	static double counting, bpf[MAX_BYTES + 1];
	size_t size;
	double cost;

	counting = counting ?: measure(&(struct row){ "count", COUNT }, &size);
	cost = measure(row, &size) - counting;

	if (row->kind == BPF)
		bpf[row->size] = cost;

	printf("%-20s %8.0f %8zu", row->name, cost, size);
	if (row->kind != BPF && bpf[row->size])
		printf(" %8.2f", cost / bpf[row->size]);
	printf("\n");
}

static const struct row *find_row(const char *name)
{
	for (size_t i = 0; i < sizeof(rows) / sizeof(*rows); i++) {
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
	printf("%-20s %8s %8s %8s\n", "# per sample", "ns", "bytes", "x BPF");
	for (int i = 1; i < argc; i++)
		report(find_row(argv[i]));
	for (size_t i = 0; argc == 1 && i < sizeof(rows) / sizeof(*rows); i++)
		report(&rows[i]);

	return 0;
}
