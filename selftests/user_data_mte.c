// SPDX-License-Identifier: GPL-2.0
/* PERF_SAMPLE_USER_DATA from memory that arm64's MTE has tagged. */

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "../kselftest_harness.h"
#include "fields.h"
#include "util.h"

#define GRANULE		16

/* Give the granule at @addr a tag, and return a pointer that matches it. */
static void *set_tag(void *addr, unsigned long tag)
{
	void *tagged = (void *)(((unsigned long)addr & ~(0xffUL << 56)) | tag << 56);

	asm volatile(".arch armv8.5-a+memtag\n\tstg %0, [%0]" : : "r" (tagged) : "memory");
	return tagged;
}

/* Two allocations, as a tagging malloc() would lay them out. */
FIXTURE(mte)
{
	char	**request;
	char	*text;
};

FIXTURE_VARIANT(mte)
{
	unsigned long	checks;
};

FIXTURE_VARIANT_ADD(mte, sync) { PR_MTE_TCF_SYNC };
FIXTURE_VARIANT_ADD(mte, async) { PR_MTE_TCF_ASYNC };

FIXTURE_SETUP(mte)
{
	char *mem;

	if (!(getauxval(AT_HWCAP2) & HWCAP2_MTE))
		SKIP(return, "needs MTE");

	ASSERT_EQ(0, prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE | variant->checks,
			   0, 0, 0));
	mem = mmap(NULL, 2 * getpagesize(), PROT_READ | PROT_WRITE | PROT_MTE,
		   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ASSERT_NE(MAP_FAILED, mem);

	/* QEMU 7.2 keeps only the first two tags of a page apart. */
	self->request = set_tag(mem + getpagesize(), 3);
	self->text = set_tag(mem, 5);
	set_tag(mem + GRANULE, 7);
	*self->request = strcpy(self->text, "tagged");
}

FIXTURE_TEARDOWN(mte) {}

static void sample_text(char **request, struct sample *s)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS,
		/* The size reaches into the neighbour, which has another tag. */
		USER_DATA(FIELD(ABS, 4 * GRANULE, .offset = (long)request, .nr_loads = 1,
				.format = PERF_USER_DATA_STRING)),
		.exclude_kernel = 1,
	};
	struct ring ring;

	ring_open(&ring, &attr, 0, -1);
	ring_fault(&ring, s);
	/* An asynchronous fault would be delivered by now. */
	ring_stop(&ring);
}

TEST_F(mte, tagged_chain)
{
	struct sample s;

	sample_text(self->request, &s);
	EXPECT_EQ(PERF_USER_DATA_OK, field_of(&s, 0).res.status);
	EXPECT_STREQ("tagged", field_of(&s, 0).data);
}

/* The program never follows this pointer, so it must not be punished for it. */
TEST_F(mte, stale_pointer)
{
	struct sample s;

	set_tag(self->text, 9);
	sample_text(self->request, &s);
	EXPECT_STREQ("tagged", field_of(&s, 0).data);
}

/* A sample in the middle of a system call must leave the checks on for the rest of it. */
TEST_F(mte, checks_stay_on)
{
	struct perf_event_attr attr = { USER_DATA(FIELD(ABS, 8, .offset = (long)self->text)) };
	struct ring ring;
	struct sample s;
	int fds[2];

	/* The kernel's accesses are checked in this mode only. */
	ASSERT_EQ(0, prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE | PR_MTE_TCF_SYNC,
			   0, 0, 0));
	ASSERT_EQ(0, pipe(fds));
	use_tracepoint(&attr, "raw_syscalls/sys_enter");
	ring_open(&ring, &attr, 0, -1);

	EXPECT_EQ(1, write(fds[1], self->text, 1));
	EXPECT_EQ(-1, write(fds[1], self->text + GRANULE, 1));
	ASSERT_TRUE(ring_next(&ring, &s));
	EXPECT_STREQ("tagged", field_of(&s, 0).data);
}

TEST_HARNESS_MAIN
