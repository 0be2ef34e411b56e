// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel looks pages up only in a process that has mapped device or secret
 * memory. Test that the kernel knows such a process from the first moment on.
 */

#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>

#include "../kselftest_harness.h"
#include "fields.h"
#include "mthp.h"
#include "util.h"

static int status_at(const void *addr)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS, USER_DATA(FIELD(ABS, 8, .offset = (long)addr)), .exclude_kernel = 1,
	};
	struct ring ring;
	struct sample s;
	int status;

	ring_open(&ring, &attr, 0, -1);
	ring_fault(&ring, &s);
	status = field_of(&s, 0).res.status;
	ring_close(&ring);

	return status;
}

static void *map_file(const char *path, int flags)
{
	return mmap(NULL, 1, PROT_READ, flags | MAP_POPULATE, open(path, O_RDONLY), 0);
}

/* Put the registers of some PCI device at @addr. Their driver maps them at once. */
static void map_device(void *addr)
{
	glob_t files;

	if (glob("/sys/bus/pci/devices/*/resource[0-5]", 0, NULL, &files))
		skip("needs a PCI device");

	for (char **path = files.gl_pathv; *path; path++) {
		int fd = open(*path, O_RDONLY);

		if (mmap(addr, getpagesize(), PROT_READ, MAP_SHARED | MAP_FIXED, fd, 0) == addr)
			return;
	}

	skip("cannot map a PCI device");
}

/* The kprobe is hit when the driver has filled the page table, and nothing else is done. */
TEST(device_that_is_being_mapped)
{
	char *addr = map_pages(1);
	struct perf_event_attr attr = { USER_DATA(FIELD(ABS, 8, .offset = (long)addr)) };
	struct ring ring;
	struct sample s;
	int samples = 0;

	need_root();
	use_kprobe(&attr, "perf_event_mmap");
	ring_open(&ring, &attr, 0, -1);
	while (ring_next(&ring, &s))
		;

	map_device(addr);
	for (; ring_next(&ring, &s); samples++)
		EXPECT_EQ(PERF_USER_DATA_FAULT, field_of(&s, 0).res.status);

	EXPECT_GT(samples, 0);
	EXPECT_EQ(PERF_USER_DATA_FAULT, status_at(addr));
}

TEST(secret_mapped_after_the_open)
{
	char *addr = map_pages(1);
	struct perf_event_attr attr = {
		PAGE_FAULTS, USER_DATA(FIELD(ABS, 8, .offset = (long)addr)), .exclude_kernel = 1,
	};
	struct ring ring;
	struct sample s;

	touch(addr);
	ring_open(&ring, &attr, 0, -1);
	ring_fault(&ring, &s);
	EXPECT_EQ(PERF_USER_DATA_OK, field_of(&s, 0).res.status);

	map_secret(addr);
	ring_fault(&ring, &s);
	EXPECT_EQ(PERF_USER_DATA_FAULT, field_of(&s, 0).res.status);
}

TEST(later_mappings_do_not_clear_the_mark)
{
	char *secret = map_secret(NULL);

	EXPECT_EQ(0, munmap(map_secret(NULL), getpagesize()));
	EXPECT_NE(MAP_FAILED, map_file("/proc/self/exe", MAP_PRIVATE));
	EXPECT_EQ(MAP_FAILED, map_file("/dev/null", MAP_PRIVATE));

	EXPECT_EQ(PERF_USER_DATA_FAULT, status_at(secret));
}

TEST(secret_in_a_forked_child)
{
	char *secret = map_secret(NULL);
	pid_t child = fork_child();

	if (!child) {
		touch(secret);
		_exit(status_at(secret) != PERF_USER_DATA_FAULT);
	}

	finish_child(child);
}

TEST(device_in_a_forked_child)
{
	char *device = map_pages(1);
	pid_t child;

	need_root();
	map_device(device);
	child = fork_child();
	if (!child)
		_exit(status_at(device) != PERF_USER_DATA_FAULT);

	finish_child(child);
}

static char *vdso_data(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[512];

	while (maps && fgets(line, sizeof(line), maps)) {
		if (strstr(line, "[vvar]"))
			return (char *)strtoul(line, NULL, 16);
	}

	skip("there is no vDSO");
}

/*
 * A ring or the vDSO's data, or both, have special entries in the page table.
 * That a sample can read them shows that it has not looked there.
 */
TEST(ordinary_mappings_leave_no_mark)
{
	struct perf_event_attr attr = { PAGE_FAULTS, .exclude_kernel = 1 };
	char *data = vdso_data();
	struct ring ring;

	EXPECT_NE(MAP_FAILED, map_file("/proc/self/exe", MAP_SHARED));
	EXPECT_NE(MAP_FAILED, map_file("/dev/zero", MAP_PRIVATE));
	EXPECT_NE(MAP_FAILED, mmap(NULL, 1, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	EXPECT_EQ(MAP_FAILED, map_file("/dev/null", MAP_PRIVATE));
	ring_open(&ring, &attr, 0, -1);
	/* Neither need be present before it is touched. */
	__atomic_load_n(&ring.page->data_head, __ATOMIC_RELAXED);
	__atomic_load_n(data, __ATOMIC_RELAXED);

	EXPECT_EQ(PERF_USER_DATA_OK, status_at(ring.page));
	EXPECT_EQ(PERF_USER_DATA_OK, status_at(data));

	map_secret(NULL);
	EXPECT_TRUE(status_at(ring.page) || status_at(data));
}

TEST(exec_clears_the_mark)
{
	pid_t child = fork_child();

	if (!child) {
		map_secret(NULL);
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		execl("/proc/self/exe", "again", "-t", "ordinary_mappings_leave_no_mark", NULL);
		fail("exec: %m");
	}

	finish_child(child);
}

FIXTURE(large_folio)
{
	struct mthp_settings	old;
};

FIXTURE_SETUP(large_folio)
{
	if (!mthp_enable(&self->old))
		SKIP(return, "needs root and transparent huge pages of 64 KiB");
}

FIXTURE_TEARDOWN_PARENT(large_folio)
{
	mthp_restore(&self->old);
}

static void map_and_zap(char *mem)
{
	touch(mem);
	check(!madvise(mem, MTHP_SIZE, MADV_DONTNEED));
}

static int fields_read;

static void count_fields(const struct sample *s)
{
	fields_read += !!field_of(s, 0).res.copied + !!field_of(s, 1).res.copied;
}

/* A lookup that waited for the writer of a page table would hang the CPU. */
TEST_F_TIMEOUT(large_folio, lookup_interrupts_the_writer, 600)
{
	char *mem = mthp_map(NULL, MAP_PRIVATE);
	/* Entries are set and cleared upwards, so look at both ends. */
	struct perf_event_attr attr = {
		CPU_CLOCK,
		USER_DATA(FIELD(ABS, 8, .offset = (long)mem),
			  FIELD(ABS, 8, .offset = (long)mem + MTHP_SIZE - 8)),
	};

	map_secret(NULL);
	mthp_sample_writer(&attr, map_and_zap, mem, count_fields);
	EXPECT_GT(fields_read, 0);
}

TEST_HARNESS_MAIN
