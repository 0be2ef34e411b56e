// SPDX-License-Identifier: GPL-2.0
/*
 * The samples that are made of PEBS records decode to exactly header.size, which
 * the decoder checks, whatever members they have.
 *
 * A test tries each combination of eight members, and adds others at random. With
 * PERF_PEBS_EXHAUSTIVE=1, it tries each combination of all that vary in size or that
 * PEBS fills in. PERF_SEED seeds the choices.
 */

#include <sys/ioctl.h>

#include "../kselftest_harness.h"
#include "fields.h"
#include "pebs.h"
#include "random_attr.h"

#define REGS		(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR)
#define VARY_IN_SIZE	(REGS | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | \
			 PERF_SAMPLE_STACK_USER | PERF_SAMPLE_AUX | PERF_SAMPLE_USER_DATA)
#define FROM_RECORD	(REGS | PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | \
			 PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION)
/* Large PEBS allows these, and those from the record. */
#define PLAIN		(PERF_SAMPLE_TID | PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | \
			 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_IDENTIFIER | \
			 PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CODE_PAGE_SIZE)

#define SAMPLES		3
#define MAX_ROUNDS	10000

FIXTURE(members) {};
FIXTURE_SETUP(members) {}
FIXTURE_TEARDOWN(members) {}

FIXTURE_VARIANT(members)
{
	bool	large;
	bool	loads;
};

FIXTURE_VARIANT_ADD(members, single) { };
FIXTURE_VARIANT_ADD(members, large) { .large = true };
FIXTURE_VARIANT_ADD(members, single_loads) { .loads = true };
FIXTURE_VARIANT_ADD(members, large_loads) { .large = true, .loads = true };

/* Returns whether the event was precise. */
static bool try_attr(struct perf_event_attr *attr, int leader)
{
	struct sample_field fields[PERF_USER_DATA_MAX_FIELDS];
	static struct plant plant;
	int fd, samples = 0;
	struct ring ring;
	struct sample s;

	fd = event_open_in(leader, attr);
	/* The PMU does not record XMM registers. */
	if (fd == -EINVAL && attr->sample_regs_intr >> PERF_REG_X86_XMM0) {
		attr->sample_regs_intr &= SAMPLED_REGS;
		fd = event_open_in(leader, attr);
	}
	/* Nor any others. */
	if (fd == -EOPNOTSUPP &&
	    attr->sample_type & (REGS | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_USER_DATA))
		return false;

	ring_map(&ring, fd, attr, attr->sample_stack_user > 1024 ? 32 : 4);
	plant.reg[PLANT_FP] = (unsigned long)ring.record;

	for (int round = 0; samples < SAMPLES; round++) {
		if (round == MAX_ROUNDS)
			fail("no sample of the type %#llx", attr->sample_type);

		check(!ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
		plant_steps(&plant, 128);
		ring_stop(&ring);
		for (; ring_next(&ring, &s); samples++)
			take_fields(&s, fields);
	}

	ring_close(&ring);
	return true;
}

TEST_F_TIMEOUT(members, each_combination, 3600)
{
	struct perf_event_attr base = { PEBS(1009), .exclude_kernel = 1, .disabled = 1 };
	struct perf_event_attr wide = {
		PEBS(1000000007),
		.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_INTR,
		.sample_regs_intr = SAMPLED_REGS,
		.exclude_kernel = 1,
	};
	__u64 each = variant->large ? FROM_RECORD : VARY_IN_SIZE, others = PLAIN, type = 0;
	int leader = -1, neighbour, tried = 0, precise = 0;

	need_root();
	need_pebs();
	srandom(env_number("PERF_SEED", 1));

	if (!variant->large) {
		others |= FROM_RECORD | PERF_SAMPLE_DATA_PAGE_SIZE;
		base.wakeup_events = 1;
	}
	if (env_number("PERF_PEBS_EXHAUSTIVE", 0))
		each |= FROM_RECORD;
	if (variant->loads) {
		leader = use_loads(&base);
		base.sample_period = 53;
	}

	/* While this is enabled, each record has groups that the event may not have asked for. */
	lower_precision(&wide);
	neighbour = event_open(&wide, 0, -1, 0);
	ASSERT_LE(0, neighbour);

	do {
		struct perf_event_attr attr = base;

		random_members(&attr);
		attr.sample_type = type | (random_u64() & others & ~each);
		if (attr.sample_type & PERF_SAMPLE_WEIGHT && pick(2))
			attr.sample_type ^= PERF_SAMPLE_WEIGHT_TYPE;
		if (type & PERF_SAMPLE_REGS_INTR && !variant->large && pick(2))
			attr.sample_regs_intr |= random_u64() << PERF_REG_X86_XMM0;
		if (!(type & PERF_SAMPLE_STACK_USER))
			attr.sample_stack_user = 0;
		if (type & PERF_SAMPLE_USER_DATA) {
			attr.sample_user_data[0].base = pick(2) ? PERF_USER_DATA_BASE_REG :
								  PERF_USER_DATA_BASE_TLS;
			random_shape(&attr.sample_user_data[0]);
		}

		check(!ioctl(neighbour, pick(2) ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE));
		precise += try_attr(&attr, leader);
		tried++;

		/* The next subset. */
		type = (type - each) & each;
	} while (type);

	TH_LOG("%d combinations, of which %d were refused for their registers", tried,
	       tried - precise);
	EXPECT_LE(wide.precise_ip ? tried : tried / 16, precise);
}

TEST_HARNESS_MAIN
