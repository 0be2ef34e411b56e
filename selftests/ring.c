// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ring.h"
#include "util.h"

/* Within what perf_event_mlock_kb gives any user. */
#define RING_BYTES	(512 * 1024)

#define KNOWN_MEMBERS	(2ULL * PERF_SAMPLE_WEIGHT_STRUCT - 1)

static int sys_event_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int leader,
			  unsigned long flags)
{
	struct perf_event_attr sized = *attr;
	int fd;

	sized.size = sized.size ?: sizeof(sized);
	fd = syscall(__NR_perf_event_open, &sized, pid, cpu, leader, flags | PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int event_open(const struct perf_event_attr *attr, pid_t pid, int cpu, unsigned long flags)
{
	return sys_event_open(attr, pid, cpu, -1, flags);
}

int event_open_in(int leader, const struct perf_event_attr *attr)
{
	return sys_event_open(attr, 0, -1, leader, 0);
}

int event_errno(const struct perf_event_attr *attr, pid_t pid, int cpu)
{
	int fd = event_open(attr, pid, cpu, 0);

	return fd < 0 ? -fd : close(fd);
}

void ring_map(struct ring *ring, int fd, const struct perf_event_attr *attr, size_t pages)
{
	if (fd < 0)
		fail("perf_event_open: %s", strerror(-fd));

	*ring = (struct ring){ .fd = fd, .attr = *attr, .record = malloc(1 << 16) };
	ring->page = mmap(NULL, (pages + 1) * getpagesize(), PROT_READ | PROT_WRITE,
			  MAP_SHARED, fd, 0);
	check(ring->page != MAP_FAILED && ring->record);
}

void ring_open(struct ring *ring, const struct perf_event_attr *attr, pid_t pid, int cpu)
{
	int fd = event_open(attr, pid, cpu, 0);

	if (fd == -EACCES && getuid())
		skip("perf_event_open: permission denied; run as root");

	ring_map(ring, fd, attr, RING_BYTES / getpagesize());
}

void ring_stop(struct ring *ring)
{
	check(!ioctl(ring->fd, PERF_EVENT_IOC_DISABLE, 0));
}

void ring_close(struct ring *ring)
{
	check(!munmap(ring->page, ring->page->data_offset + ring->page->data_size));
	check(!close(ring->fd));
	free(ring->record);
}

const void *take(struct cursor *c, __u64 size)
{
	if (size % 8 || size > (__u64)(c->end - c->at))
		fail("a member of %llu bytes, with %td left in the record", size, c->end - c->at);

	c->at += size;
	return c->at - size;
}

void take_end(const struct cursor *c)
{
	if (c->at != c->end)
		fail("%td of a record's bytes are left over", c->end - c->at);
}

static __u64 take_u64(struct cursor *c)
{
	return *(const __u64 *)take(c, sizeof(__u64));
}

/* A member of one word, if the event has it. */
static __u64 take_if(struct cursor *c, __u64 bit)
{
	return c->sample_type & bit ? take_u64(c) : 0;
}

static void take_regs(struct cursor *c, __u64 mask, struct sample_regs *regs)
{
	regs->abi = take_u64(c);
	if (regs->abi > PERF_SAMPLE_REGS_ABI_64)
		fail("%#llx is no register ABI", regs->abi);

	for (; regs->abi && mask; mask &= mask - 1)
		regs->reg[__builtin_ctzll(mask)] = take_u64(c);
}

static void decode(const struct perf_event_attr *attr, const void *record, struct sample *s)
{
	const struct perf_event_header *header = record;
	struct cursor c = { record + sizeof(*header), record + header->size, attr->sample_type };
	__u64 type = attr->sample_type, word;

	*s = (struct sample){ .header = *header, .attr = *attr };

	s->id = take_if(&c, PERF_SAMPLE_IDENTIFIER);
	s->ip = take_if(&c, PERF_SAMPLE_IP);
	word = take_if(&c, PERF_SAMPLE_TID);
	memcpy(&s->pid, &word, sizeof(s->pid));
	memcpy(&s->tid, (char *)&word + sizeof(s->pid), sizeof(s->tid));
	s->time = take_if(&c, PERF_SAMPLE_TIME);
	s->addr = take_if(&c, PERF_SAMPLE_ADDR);
	s->id = take_if(&c, PERF_SAMPLE_ID) ?: s->id;
	take_if(&c, PERF_SAMPLE_STREAM_ID);
	word = take_if(&c, PERF_SAMPLE_CPU);
	memcpy(&s->cpu, &word, sizeof(s->cpu));
	s->period = take_if(&c, PERF_SAMPLE_PERIOD);

	/* Not for PERF_FORMAT_GROUP. */
	if (type & PERF_SAMPLE_READ)
		take(&c, 8 * (1 + __builtin_popcountll(attr->read_format)));

	if (type & PERF_SAMPLE_CALLCHAIN) {
		s->callchain_nr = take_u64(&c);
		check(s->callchain_nr < header->size);
		s->callchain = take(&c, 8 * s->callchain_nr);
	}

	if (type & PERF_SAMPLE_RAW) {
		s->raw_size = *(const __u32 *)take(&c, 8);
		take(&c, s->raw_size - sizeof(__u32));
	}

	if (type & PERF_SAMPLE_REGS_USER)
		take_regs(&c, attr->sample_regs_user, &s->user);

	s->stack_size = take_if(&c, PERF_SAMPLE_STACK_USER);
	if (s->stack_size) {
		s->stack = take(&c, s->stack_size);
		check(take_u64(&c) <= s->stack_size);
	}

	s->weight = take_if(&c, PERF_SAMPLE_WEIGHT_TYPE);
	take_if(&c, PERF_SAMPLE_DATA_SRC);
	take_if(&c, PERF_SAMPLE_TRANSACTION);

	if (type & PERF_SAMPLE_REGS_INTR)
		take_regs(&c, attr->sample_regs_intr, &s->intr);

	s->phys_addr = take_if(&c, PERF_SAMPLE_PHYS_ADDR);
	take_if(&c, PERF_SAMPLE_CGROUP);
	take_if(&c, PERF_SAMPLE_DATA_PAGE_SIZE);
	s->code_page_size = take_if(&c, PERF_SAMPLE_CODE_PAGE_SIZE);
	take(&c, take_if(&c, PERF_SAMPLE_AUX));

	s->rest = c;
	if (!(type & ~KNOWN_MEMBERS))
		take_end(&c);
}

static struct perf_event_header *next_record(struct ring *ring)
{
	struct perf_event_mmap_page *page = ring->page;
	__u64 used = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE) - page->data_tail;
	size_t offset = page->data_tail % page->data_size, size, first;
	void *data = (void *)page + page->data_offset;

	if (!used)
		return NULL;

	size = ((struct perf_event_header *)(data + offset))->size;
	if (!size || size % 8 || size > used)
		fail("a record of %zu bytes, with %llu in the ring", size, used);

	first = MIN(size, page->data_size - offset);
	memcpy(ring->record, data + offset, first);
	memcpy((void *)ring->record + first, data, size - first);
	__atomic_store_n(&page->data_tail, page->data_tail + size, __ATOMIC_RELEASE);

	return (struct perf_event_header *)ring->record;
}

bool ring_next(struct ring *ring, struct sample *sample)
{
	struct perf_event_header *header;

	while ((header = next_record(ring))) {
		switch (header->type) {
		case PERF_RECORD_SAMPLE:
			decode(&ring->attr, header, sample);
			return true;
		case PERF_RECORD_LOST:
			ring->lost += ring->record[2];
			break;
		case PERF_RECORD_THROTTLE:
		case PERF_RECORD_UNTHROTTLE:
			break;
		default:
			if (!ring->other)
				fail("a record of type %u", header->type);
			ring->other(ring, header);
		}
	}

	return false;
}

void ring_find(struct ring *ring, const void *addr, struct sample *sample)
{
	do {
		if (!ring_next(ring, sample))
			fail("no sample for %p; %llu were lost", addr, ring->lost);
	} while (sample->addr != (unsigned long)addr);
}

void ring_fault(struct ring *ring, struct sample *sample)
{
	char *page = absent_page();

	touch(page);
	ring_find(ring, page, sample);
}
