/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_RINGS_H
#define __USERDATA_BIND_RINGS_H

#include <errno.h>
#include <poll.h>
#include <unistd.h>
#include <sys/syscall.h>

#include "decode/util.h"
#include "resolve/pids.h"

/**
 * struct rings - one event on many tasks or on the whole machine, with a ring for each CPU
 * @nr: entries in @pages, or 0 while the event is not open
 * @pages: the first page of each ring
 * @polled: an eventfd for rings__wake(), and then the event that owns each ring
 * @nr_events: entries in @events
 * @events: the descriptors of all events, which include those owners
 * @wrapped: holds a record that wraps around the end of its ring
 */
struct rings {
	unsigned int			nr;
	struct perf_event_mmap_page	**pages;
	struct pollfd			*polled;
	unsigned int			nr_events;
	int				*events;
	u64				wrapped[(1 << 16) / sizeof(u64)];
};

typedef void (*record_fn)(const struct perf_event_header *record, void *arg);

/* Returns a descriptor or a negative errno. */
static inline int event__open(const struct perf_event_attr *attr, pid_t pid, int cpu)
{
	int fd = syscall(__NR_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/* Returns NULL, with errno, on failure. */
struct rings *rings__new(void);
void rings__delete(struct rings *rings);

/*
 * Open @attr on the threads of @pids and on their later descendants, or with NULL, on all
 * CPUs. A ring has @size bytes, or fewer if the caller may not lock that much memory.
 * Returns 0 or a negative errno, after which @rings can still be read and waited for.
 */
int rings__open(struct rings *rings, const struct perf_event_attr *attr, const struct pids *pids,
		size_t size);
/* Pass on the records that have gathered. Returns the least room that any ring had left. */
size_t rings__read(struct rings *rings, record_fn fn, void *arg);
/* Wait for more records or for rings__wake(), and for at most @msecs unless that is negative. */
void rings__wait(struct rings *rings, int msecs);
/* Any thread can call this. */
void rings__wake(struct rings *rings);

#endif /* __USERDATA_BIND_RINGS_H */
