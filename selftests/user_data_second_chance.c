// SPDX-License-Identifier: GPL-2.0
/* Test what is read on the return to user mode, and what is left alone there. */

#include <errno.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "../kselftest_harness.h"
#include "plant.h"
#include "rights.h"
#include "transcript.h"
#include "util.h"

#define PAGES	100

FIXTURE(again)
{
	struct ring	ring;
	struct tree	tree;
	/* These are in memory but not in the page table, as after a fork. */
	char		*pages;
};

static char *page_at(FIXTURE_DATA(again) * self, int nr)
{
	return self->pages + nr * getpagesize();
}

static void hide_pages(FIXTURE_DATA(again) * self)
{
	check(!madvise(self->pages, PAGES * getpagesize(), MADV_DONTNEED));
}

static bool is_mapped(const void *addr)
{
	int fd = open("/proc/self/pagemap", O_RDONLY);
	__u64 entry;

	check(pread(fd, &entry, 8, (unsigned long)addr / getpagesize() * 8) == 8 && !close(fd));
	return entry >> 63;
}

static void bind_tree(FIXTURE_DATA(again) * self, const struct tree *tree)
{
	self->tree = *tree;
	self->tree.flags = PERF_USER_DATA_SECOND_CHANCE;
	check(!bind_pid(self->ring.fd, 0, 1, &self->tree));
}

#define BIND(...)	bind_tree(self, &(struct tree)TREE(__VA_ARGS__))
#define SAMPLE()	sample_once(&self->ring, &self->tree)

FIXTURE_SETUP(again)
{
	self->pages = mmap(NULL, PAGES * getpagesize(), PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	ASSERT_NE(MAP_FAILED, self->pages);
	strcpy(self->pages, "name");
	hide_pages(self);

	open_ring(&self->ring, NEW_SET, 64);
	BIND({ AT(self->pages), STRING(8) });
}

FIXTURE_TEARDOWN(again) {}

TEST_F(again, absent_page)
{
	EXPECT_STREQ("[1:fault 0=A] A{1=name}", SAMPLE());
	EXPECT_STREQ("[1=name]", SAMPLE());
	hide_pages(self);
	EXPECT_STREQ("[1:fault 0=B] B{1=name}", SAMPLE());
}

TEST_F(again, only_on_request)
{
	self->tree.flags = 0;
	ASSERT_EQ(0, bind_pid(self->ring.fd, 0, 1, &self->tree));
	EXPECT_STREQ("[1:fault]", SAMPLE());
	EXPECT_FALSE(is_mapped(self->pages));

	EXPECT_EQ(EINVAL, bind_pid(self->ring.fd, 0, 0,
				   &(struct tree){ .flags = PERF_USER_DATA_SECOND_CHANCE }));
}

TEST_F(again, name_behind_a_key)
{
	BIND({ AT(self->pages), ONCE(1) }, { .parent = 1, STRING(8) });
	EXPECT_STREQ("A:fault{2:fault} [1=A 0=B] A:fault{2:fault} A{2=name} B{1=A}", SAMPLE());
	hide_pages(self);
	EXPECT_STREQ("[1=A]", SAMPLE());
}

/* The pages are too far apart for one fault to bring in two. */
TEST_F(again, chain_of_absent_pages)
{
	*(char **)page_at(self, 80) = page_at(self, 40);
	*(char **)page_at(self, 40) = self->pages;
	hide_pages(self);

	BIND({ AT(page_at(self, 80)) }, { .parent = 1, .load = 8 },
	     { .parent = 2, .load = 8, STRING(8) });
	EXPECT_STREQ("[3:fault 0=A] A{3=name}", SAMPLE());
}

TEST_F(again, register_base)
{
#ifdef __x86_64__
	BIND({ FROM(REG), .reg = PERF_REG_X86_SI, STRING(8) });
#else
	BIND({ FROM(REG), .reg = PERF_REG_ARM64_X1, STRING(8) });
#endif
	syscall(__NR_getppid, 0, self->pages);
	EXPECT_STREQ("[1:fault 0=A] A{1=name}", transcript(&self->ring, &self->tree));
}

TEST_F(again, samples_of_one_call_share_a_reading)
{
	struct perf_event_attr attr = { };

	ASSERT_EQ(0, ioctl(open_on_call(&attr, self->ring.fd, __NR_getppid),
			   PERF_EVENT_IOC_SET_OUTPUT, self->ring.fd));
	EXPECT_STREQ("[1:fault 0=A] [1:fault 0=A] A{1=name}", SAMPLE());
}

TEST_F(again, keys_that_a_sample_has_no_time_for)
{
	const int nr = 1500;
	int keys = 0, records = 0;
	struct items items;
	struct sample s;

	BIND({ AT(self->pages), ARRAY(nr), .step = 1, .budget = 30000 }, { .parent = 1, ONCE(0) });
	syscall(__NR_getppid);

	for (const struct perf_event_header *header = (void *)self->ring.page + getpagesize();
	     header->size; header = (void *)header + header->size) {
		if (header->type != PERF_RECORD_USER_DATA)
			continue;
		if (take_record(header, &self->tree, &items)->node)
			records++;
		else
			keys = items.nr - 1;
	}
	EXPECT_EQ(nr, keys);
	EXPECT_LE(nr, records);

	self->ring.other = ignore_record;
	ASSERT_TRUE(ring_next(&self->ring, &s));
	take_items(&s, &self->tree, &items);
	EXPECT_EQ(PERF_USER_DATA_CUT, items.item[items.nr - 2]->status);
}

/* A timer that expires during a reading needs room for a second description of that size. */
TEST_F(again, timer_loses_no_sample)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = 200000, .read_format = PERF_FORMAT_LOST, .disabled = 1,
		USER_DATA(BOUND(self->ring.fd)),
	};
	struct { __u64 value, lost; } counts;
	int timer = event_open(&attr, 0, -1, 0);
	static char zeros[2000];

	/* Without PROT_WRITE, the ring overwrites itself and so is never full. */
	ASSERT_NE(MAP_FAILED, mmap(NULL, 257 * getpagesize(), PROT_READ, MAP_SHARED, timer, 0));
	BIND({ AT(self->pages), STRING(8) },
	     { AT(zeros), ARRAY(sizeof(zeros)), .budget = 30000 }, { .parent = 2, ONCE(1) },
	     { .parent = 3, STRING(30000) });

	ASSERT_EQ(0, ioctl(timer, PERF_EVENT_IOC_ENABLE, 0));
	for (int i = 0; i < 50; i++) {
		hide_pages(self);
		syscall(__NR_getppid);
	}

	ASSERT_EQ(sizeof(counts), read(timer, &counts, sizeof(counts)));
	EXPECT_LT(attr.sample_period, counts.value);
	EXPECT_EQ(0, counts.lost);
}

TEST_F(again, memory_that_the_task_cannot_read)
{
	char *beyond = mmap(NULL, 1, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);

	ASSERT_NE(MAP_FAILED, beyond);
	ASSERT_EQ(0, mprotect(self->pages, 1, PROT_NONE));
	ASSERT_EQ(0, munmap(page_at(self, 1), 1));

	/* The task gets no signal for any of these. */
	BIND({ AT(self->pages), STRING(8) }, { AT(page_at(self, 1)), STRING(8) },
	     { AT(beyond), STRING(8) });
	EXPECT_STREQ("[1:fault 2:fault 3:fault 0=A] A{1:fault 2:fault 3:fault}", SAMPLE());
	EXPECT_FALSE(is_mapped(self->pages));
}

TEST_F(again, secret_memory)
{
	char *present = strcpy(map_secret(NULL), "secret");
	char *absent = mremap(present, 0, getpagesize(), MREMAP_MAYMOVE);

	ASSERT_NE(MAP_FAILED, absent);
	BIND({ AT(present), STRING(8) }, { AT(absent), STRING(8) }, { AT(self->pages), STRING(8) });
	EXPECT_STREQ("[1:fault 2:fault 3:fault 0=A] A{1:fault 2:fault 3=name}", SAMPLE());
	EXPECT_FALSE(is_mapped(absent));
}

TEST_F(again, userfaultfd_hears_nothing)
{
	int fd = syscall(__NR_userfaultfd, O_NONBLOCK);
	struct uffdio_register range = {
		{ (unsigned long)self->pages, getpagesize() }, UFFDIO_REGISTER_MODE_MISSING
	};
	struct uffd_msg message;

	if (fd < 0)
		SKIP(return, "needs userfaultfd");

	ASSERT_EQ(0, ioctl(fd, UFFDIO_API, &(struct uffdio_api){ UFFD_API }));
	ASSERT_EQ(0, ioctl(fd, UFFDIO_REGISTER, &range));
	EXPECT_STREQ("[1:fault 0=A] A{1:fault}", SAMPLE());
	EXPECT_TRUE(read(fd, &message, sizeof(message)) < 0 && errno == EAGAIN);
}

/* Sample the start of the system call @nr, in place of getppid(). */
static void sample_call(FIXTURE_DATA(again) * self, long nr)
{
	struct perf_event_attr attr = { };

	ring_map(&self->ring, open_on_call(&attr, self->ring.fd, nr), &attr, 8);
}

TEST_F(again, right_is_lost_before_the_return)
{
	sample_call(self, __NR_prctl);
	become_nobody(0);
	BIND({ AT(self->pages), STRING(8) });
	transcript(&self->ring, &self->tree);

	hide_pages(self);
	ASSERT_EQ(0, prctl(PR_SET_DUMPABLE, 1));
	EXPECT_STREQ("[1:fault 0=B] B{1=name}", transcript(&self->ring, &self->tree));

	hide_pages(self);
	ASSERT_EQ(0, prctl(PR_SET_DUMPABLE, 0));
	EXPECT_STREQ("[1:fault 0=C]", transcript(&self->ring, &self->tree));
	ASSERT_EQ(0, prctl(PR_SET_DUMPABLE, 1));
	EXPECT_STREQ("[denied]", transcript(&self->ring, &self->tree));
	EXPECT_FALSE(is_mapped(self->pages));
}

TEST_F(again, binding_is_replaced_before_the_return)
{
	sample_call(self, __NR_ioctl);
	transcript(&self->ring, &self->tree);
	BIND({ AT(self->pages), STRING(4) });
	EXPECT_STREQ("[1:fault 0=A]", transcript(&self->ring, &self->tree));
}

TEST_F(again, task_execs_or_exits_before_the_return)
{
	struct perf_event_attr attr = { .inherit = 1 };
	struct ring ring;
	pid_t child;

	pin_to_cpu(0);
	ring_map(&ring, open_on_call(&attr, self->ring.fd, __NR_execve), &attr, 8);
	ASSERT_EQ(0, ioctl(open_on_call(&attr, self->ring.fd, __NR_exit_group),
			   PERF_EVENT_IOC_SET_OUTPUT, ring.fd));

	for (int exec = 0; exec < 2; exec++) {
		child = fork_child();
		if (!child)
			_exit(exec ? execl("/bin/true", "true", NULL) : 0);
		finish_child(child);
	}

	EXPECT_STREQ("[1:fault 0=A] [1:fault 0=B] []", transcript(&ring, &self->tree));
}

/* Whoever may only read next to the thread pointer may not have pages brought in. */
TEST_F(again, is_no_window)
{
	struct perf_event_attr attr = { PAGE_FAULTS, USER_DATA(BOUND(NEW_SET)) };
	struct tree window = TREE({ FROM(TLS), BYTES(1) });
	int event, file = memfd_create("program", 0);

	become_nobody(PERFMON);
	event = event_open(&attr, -1, 0, 0);
	EXPECT_EQ(0, bind_fd(event, PERF_USER_DATA_TARGET_EXE, file, 1, &window));
	window.flags = PERF_USER_DATA_SECOND_CHANCE;
	EXPECT_EQ(EACCES, bind_fd(event, PERF_USER_DATA_TARGET_EXE, file, 1, &window));
}

TEST_HARNESS_MAIN
