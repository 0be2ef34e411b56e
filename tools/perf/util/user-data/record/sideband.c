// SPDX-License-Identifier: GPL-2.0
/*
 * The events by which the watcher hears of processes. They are apart from those
 * of the recording, whose rings may be overwritten, disabled or not read at all.
 *
 * evlist__start_sb_thread() would not do: it takes as much locked memory again as
 * the recording, and gives up if any thread has exited meanwhile.
 */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <api/fd/array.h>
#include <internal/lib.h>
#include <internal/mmap.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include <perf/event.h>
#include <perf/mmap.h>

#include "perf-sys.h"
#include "util/debug.h"
#include "util/rlimit.h"
#include "user-data/program/pids.h"
#include "user-data/record/sideband.h"

/* An exec takes about a kilobyte. The smaller ring is for a user with little to lock. */
#define RING_BYTES	(128 * 1024)
#define SMALL_RING	(16 * 1024)
#define LARGEST_RECORD	(sizeof(struct perf_record_mmap2))

struct user_data_sideband {
	/* An eventfd, and then the event that owns each ring. */
	struct fdarray		polled;
	/* The events of threads, which write to those rings. */
	struct fdarray		others;
	unsigned int		nr_rings;
	struct perf_mmap	*rings;
	bool			deaf;
};

static int open_event(struct fdarray *keeper, pid_t pid, struct perf_cpu cpu)
{
	struct perf_event_attr attr = {
		.size			= sizeof(attr),
		.type			= PERF_TYPE_SOFTWARE,
		.config			= PERF_COUNT_SW_DUMMY,
		.disabled		= !pid,
		.inherit		= pid > 0,
		.exclude_kernel		= 1,
		.exclude_hv		= 1,
		.task			= 1,
		.comm			= 1,
		.comm_exec		= 1,
		.mmap			= 1,
		.mmap2			= 1,
		.watermark		= 1,
		.wakeup_watermark	= 1,
	};
	enum rlimit_action action = NO_CHANGE;
	int fd;

	do {
		fd = sys_perf_event_open(&attr, pid, cpu.cpu, -1, PERF_FLAG_FD_CLOEXEC);
	} while (fd < 0 && errno == EMFILE && rlimit__increase_nofile(&action));

	if (fd >= 0 && fdarray__add(keeper, fd, POLLIN, fdarray_flag__default) < 0) {
		close(fd);
		return -1;
	}
	return fd;
}

static bool map_ring(struct perf_mmap *ring, int fd, struct perf_cpu cpu, size_t size)
{
	struct perf_mmap_param param = {
		.prot = PROT_READ | PROT_WRITE,
		.mask = max_t(size_t, size, page_size) - 1,
	};

	perf_mmap__init(ring, NULL, /*overwrite=*/false, NULL);
	if (perf_mmap__mmap(ring, &param, fd, cpu))
		return false;

	/* With the last reference, perf_mmap__consume() would unmap it once it is empty. */
	refcount_set(&ring->refcnt, 2);
	return true;
}

/* Without @threads, for all. With them, perf's own event owns the ring, as that outlasts any. */
static bool open_cpu(struct user_data_sideband *sideband, struct perf_cpu cpu,
		     const struct user_data_pids *threads)
{
	struct perf_mmap *ring = &sideband->rings[sideband->nr_rings];
	int owner = open_event(&sideband->polled, threads ? 0 : -1, cpu);

	if (owner < 0 ||
	    !((!geteuid() && map_ring(ring, owner, cpu, RING_BYTES)) ||
	      map_ring(ring, owner, cpu, SMALL_RING)))
		return false;
	sideband->nr_rings++;

	for (unsigned int i = 0; threads && i < threads->nr; i++) {
		int fd = open_event(&sideband->others, threads->pids[i], cpu);

		if (fd < 0 ? errno != ESRCH : ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, owner))
			return false;
	}
	return true;
}

static void close_all(struct fdarray *array, int keep)
{
	while (array->nr > keep)
		close(array->entries[--array->nr].fd);
}

static void close_events(struct user_data_sideband *sideband)
{
	while (sideband->nr_rings)
		perf_mmap__munmap(&sideband->rings[--sideband->nr_rings]);
	close_all(&sideband->others, 0);
	close_all(&sideband->polled, 1);
}

static bool open_events(struct user_data_sideband *sideband, const struct perf_cpu_map *cpus,
			const struct user_data_pids *pids)
{
	struct user_data_pids threads = { }, some;
	bool good = true;

	for (unsigned int i = 0; pids && i < pids->nr; i++) {
		user_data_pids__read_threads(&some, pids->pids[i]);
		for (unsigned int t = 0; t < some.nr; t++)
			good &= !user_data_pids__add(&threads, some.pids[t]);
		user_data_pids__exit(&some);
	}

	for (int i = 0; good && i < (int)perf_cpu_map__nr(cpus); i++)
		good = open_cpu(sideband, perf_cpu_map__cpu(cpus, i), pids ? &threads : NULL);

	user_data_pids__exit(&threads);
	return good;
}

struct user_data_sideband *user_data_sideband__open(const struct user_data_pids *pids)
{
	struct user_data_sideband *sideband = zalloc(sizeof(*sideband));
	struct perf_cpu_map *cpus = perf_cpu_map__new_online_cpus();
	int waker = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	if (sideband) {
		fdarray__init(&sideband->polled, 64);
		fdarray__init(&sideband->others, 64);
		sideband->rings = cpus ? calloc(perf_cpu_map__nr(cpus), sizeof(*sideband->rings)) :
					 NULL;
	}

	if (!sideband || !sideband->rings || waker < 0 ||
	    fdarray__add(&sideband->polled, waker, POLLIN, fdarray_flag__default) < 0) {
		close(waker);
		user_data_sideband__close(sideband);
		sideband = NULL;
	} else if (!open_events(sideband, cpus, pids)) {
		pr_warning("--user-data: cannot follow processes (%m); looking once a second instead.\n");
		close_events(sideband);
		sideband->deaf = true;
	}

	perf_cpu_map__put(cpus);
	return sideband;
}

void user_data_sideband__close(struct user_data_sideband *sideband)
{
	if (!sideband)
		return;

	close_events(sideband);
	close_all(&sideband->polled, 0);
	fdarray__exit(&sideband->polled);
	fdarray__exit(&sideband->others);
	free(sideband->rings);
	free(sideband);
}

bool user_data_sideband__read(struct user_data_sideband *sideband,
			      void (*cb)(const union perf_event *event, void *arg), void *arg)
{
	bool whole = true;

	for (unsigned int i = 0; i < sideband->nr_rings; i++) {
		struct perf_mmap *ring = &sideband->rings[i];
		const union perf_event *event;
		u64 start;

		if (perf_mmap__read_init(ring))
			continue;

		/* The kernel owns up to a loss only with its next record, which may never come. */
		start = ring->start;
		if (ring->end - start + LARGEST_RECORD > (u64)ring->mask)
			whole = false;

		/* Not for ever, if more keeps coming. */
		while (ring->start - start <= (u64)ring->mask &&
		       (event = perf_mmap__read_event(ring))) {
			if (event->header.type == PERF_RECORD_LOST)
				whole = false;
			else
				cb(event, arg);
			perf_mmap__consume(ring);
		}
	}
	return whole;
}

void user_data_sideband__wait(struct user_data_sideband *sideband, int msecs)
{
	eventfd_t count;

	fdarray__poll(&sideband->polled, msecs);
	eventfd_read(sideband->polled.entries[0].fd, &count);
}

void user_data_sideband__wake(struct user_data_sideband *sideband)
{
	eventfd_write(sideband->polled.entries[0].fd, 1);
}

bool user_data_sideband__is_deaf(const struct user_data_sideband *sideband)
{
	return sideband->deaf;
}
