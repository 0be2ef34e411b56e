// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the clock of the samples. By default that is the scheduler's, which no
 * system call returns. But it dates each record, so have the kernel write one.
 */
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <internal/lib.h>
#include <linux/ring_buffer.h>
#include <linux/time64.h>

#include "perf-sys.h"
#include "util/clockid.h"
#include "util/debug.h"
#include "util/header.h"
#include "util/record.h"
#include "user-data/record/clock.h"

static struct perf_event_mmap_page *open_ring(const struct record_opts *opts)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_DUMMY,
		.sample_type	= PERF_SAMPLE_TIME,
		.sample_id_all	= 1,
		.comm		= 1,
		.exclude_kernel	= 1,
		.exclude_hv	= 1,
		.use_clockid	= opts->use_clockid,
		.clockid	= opts->use_clockid ? opts->clockid : 0,
	};
	int fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	void *ring = MAP_FAILED;

	/* Read-only, so that it never fills up. */
	if (fd >= 0)
		ring = mmap(NULL, 2 * page_size, PROT_READ, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED)
		pr_debug("user data: cannot read the clock of the samples: %m\n");
	if (fd >= 0)
		close(fd);
	return ring == MAP_FAILED ? NULL : ring;
}

u64 user_data_clock__read(struct user_data_clock *clock, const struct record_opts *opts)
{
	char name[16];
	u64 head;

	clock->ring = clock->ring ?: open_ring(opts);
	if (!clock->ring || prctl(PR_GET_NAME, name) || prctl(PR_SET_NAME, name))
		return 0;

	/* The record of the new name ends with its time. */
	head = ring_buffer_read_head(clock->ring);
	return *(u64 *)((char *)clock->ring + page_size + (head - sizeof(u64)) % page_size);
}

void user_data_clock__exit(struct user_data_clock *clock)
{
	if (clock->ring)
		munmap(clock->ring, 2 * page_size);
	clock->ring = NULL;
}

u64 user_data_clock__now(const struct record_opts *opts)
{
	struct user_data_clock clock = { };
	u64 now = user_data_clock__read(&clock, opts);

	user_data_clock__exit(&clock);
	return now;
}

void user_data_clock__stamp(struct perf_header *header, const struct record_opts *opts)
{
	struct user_data_clock clock = { };
	u64 now = opts->use_clockid ? 0 : user_data_clock__read(&clock, opts);
	struct timespec day;

	if (now && !clock_gettime(CLOCK_REALTIME, &day)) {
		header->env.clock.clockid = CLOCKID_PERF;
		header->env.clock.clockid_ns = now;
		header->env.clock.tod_ns = (u64)day.tv_sec * NSEC_PER_SEC + day.tv_nsec;
		perf_header__set_feat(header, HEADER_CLOCK_DATA);
	}
	user_data_clock__exit(&clock);
}
