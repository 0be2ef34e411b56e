// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Opening an event for many tasks, and reading its records. The watcher and samplers use this. */
#include <stdint.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "bind/rings.h"

/* The events are opened at most this often, if a process keeps starting threads meanwhile. */
#define MAX_ATTEMPTS	3

struct rings *rings__new(void)
{
	struct rings *rings = zalloc(sizeof(*rings));
	struct pollfd *polled = rings ? zalloc(sizeof(*polled)) : NULL;
	int waker = polled ? eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) : -1;

	if (waker < 0) {
		free(polled);
		free(rings);
		return NULL;
	}

	*polled = (struct pollfd) { .fd = waker, .events = POLLIN };
	rings->polled = polled;
	return rings;
}

static void close_events(struct rings *rings)
{
	while (rings->nr) {
		struct perf_event_mmap_page *page = rings->pages[--rings->nr];

		munmap(page, page->data_offset + page->data_size);
	}

	while (rings->nr_events)
		close(rings->events[--rings->nr_events]);
}

void rings__delete(struct rings *rings)
{
	if (!rings)
		return;

	close_events(rings);
	close(rings->polled[0].fd);
	free(rings->polled);
	free(rings->pages);
	free(rings->events);
	free(rings);
}

static int add_event(struct rings *rings, const struct perf_event_attr *attr, pid_t pid, int cpu)
{
	int *events = realloc(rings->events, (rings->nr_events + 1) * sizeof(*events));
	int fd = events ? event__open(attr, pid, cpu) : -ENOMEM;

	rings->events = events ?: rings->events;
	if (fd >= 0)
		events[rings->nr_events++] = fd;
	return fd;
}

static int add_ring(struct rings *rings, int owner, size_t size)
{
	struct pollfd *polled = realloc(rings->polled, (rings->nr + 2) * sizeof(*polled));
	struct perf_event_mmap_page **pages;
	size_t page_size = getpagesize();

	rings->polled = polled ?: rings->polled;
	pages = polled ? realloc(rings->pages, (rings->nr + 1) * sizeof(*pages)) : NULL;
	if (!pages)
		return -ENOMEM;
	rings->pages = pages;

	for (size = max(size, page_size); size >= page_size; size /= 2) {
		pages[rings->nr] = mmap(NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED,
					owner, 0);
		if (pages[rings->nr] != MAP_FAILED) {
			polled[++rings->nr] = (struct pollfd) { .fd = owner, .events = POLLIN };
			return 0;
		}
	}
	return -errno;
}

/* Any of the @threads can end, so their ring belongs to a disabled event on this process. */
static int open_cpu(struct rings *rings, struct perf_event_attr attr, int cpu,
		    const struct pids *threads, size_t size)
{
	int owner, err;

	attr.inherit = 0;
	attr.disabled = !!threads;
	owner = add_event(rings, &attr, threads ? getpid() : -1, cpu);
	err = owner < 0 ? owner : add_ring(rings, owner, size);

	attr.inherit = 1;
	attr.disabled = 0;
	for (unsigned int i = 0; !err && threads && i < threads->nr; i++) {
		int fd = add_event(rings, &attr, threads->pids[i], cpu);

		if (fd >= 0 && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, owner))
			err = -errno;
		else if (fd < 0 && fd != -ESRCH)
			err = fd;
	}
	return err;
}

static int open_cpus(struct rings *rings, const struct perf_event_attr *attr,
		     const struct pids *threads, size_t size)
{
	FILE *file = fopen("/sys/devices/system/cpu/online", "re");
	char list[4096], *at = list;
	int err = 0;

	if (!file || !fgets(list, sizeof(list), file))
		snprintf(list, sizeof(list), "0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
	if (file)
		fclose(file);

	/* The list reads like "0-3,8". */
	do {
		long cpu = strtol(at, &at, 10), last = *at == '-' ? strtol(at + 1, &at, 10) : cpu;

		while (!err && cpu <= last)
			err = open_cpu(rings, *attr, cpu++, threads, size);
	} while (*at++ == ',');
	return err;
}

static int add_threads(struct pids *threads, const struct pids *pids)
{
	struct pids some;
	int err = 0;

	for (unsigned int i = 0; pids && i < pids->nr; i++) {
		pids__read_threads(&some, pids->pids[i]);
		for (unsigned int t = 0; !err && t < some.nr; t++)
			err = pids__add(threads, some.pids[t]);
		pids__exit(&some);
	}
	return err;
}

int rings__open(struct rings *rings, const struct perf_event_attr *attr, const struct pids *pids,
		size_t size)
{
	struct pids threads = { };
	int err = add_threads(&threads, pids);

	/*
	 * A thread that starts meanwhile may or may not have inherited the events. Giving it
	 * events of its own could count it twice, so only a fresh start gets it right.
	 */
	for (int attempt = 0; !err && attempt < MAX_ATTEMPTS; attempt++) {
		unsigned int known = threads.nr;

		close_events(rings);
		err = open_cpus(rings, attr, pids ? &threads : NULL, size) ?:
		      add_threads(&threads, pids);
		if (threads.nr == known)
			break;
	}

	if (err)
		close_events(rings);
	pids__exit(&threads);
	return err;
}

static size_t read_ring(struct rings *rings, struct perf_event_mmap_page *page, record_fn fn,
			void *arg)
{
	u64 end = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
	const u8 *data = (const u8 *)page + page->data_offset;
	size_t size = page->data_size, used = 0;

	while (tail != end) {
		size_t at = tail & (size - 1), first = size - at;
		const struct perf_event_header *record = (const void *)(data + at);

		if (record->size > first) {
			memcpy((u8 *)rings->wrapped + first, data, record->size - first);
			record = memcpy(rings->wrapped, record, first);
		}
		fn(record, arg);

		used = max_t(size_t, used, READ_ONCE(page->data_head) - tail);
		tail += record->size;
		__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
	}
	return used ? size - used : SIZE_MAX;
}

size_t rings__read(struct rings *rings, record_fn fn, void *arg)
{
	size_t room = SIZE_MAX;

	for (unsigned int i = 0; i < rings->nr; i++)
		room = min_t(size_t, room, read_ring(rings, rings->pages[i], fn, arg));
	return room;
}

void rings__wait(struct rings *rings, int msecs)
{
	eventfd_t count;

	if (poll(rings->polled, rings->nr + 1, msecs) > 0 && rings->polled[0].revents)
		eventfd_read(rings->polled[0].fd, &count);
}

void rings__wake(struct rings *rings)
{
	eventfd_write(rings->polled[0].fd, 1);
}
