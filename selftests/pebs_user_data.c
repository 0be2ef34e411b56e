// SPDX-License-Identifier: GPL-2.0
/* The fields of PERF_SAMPLE_USER_DATA in samples that are made of PEBS records. */

#include "../kselftest_harness.h"
#include "fields.h"
#include "pebs.h"
#include "plant.h"
#include "steps.h"
#include "turns.h"
#include "util.h"

#define SAMPLES		200
#define BASE(name)	FIELD(REG, 4, .reg = PERF_REG_X86_##name)

FIXTURE(steps) {};

FIXTURE_VARIANT(steps)
{
	int	precise_ip;
	/* With this set, the driver restarts the counter after each record. */
	int	wakeup_events;
};

FIXTURE_VARIANT_ADD(steps, restarted) { 2, 1 };
FIXTURE_VARIANT_ADD(steps, reloaded) { 2 };
FIXTURE_VARIANT_ADD(steps, next_ip) { 1 };

FIXTURE_SETUP(steps)
{
	need_steps();
}

FIXTURE_TEARDOWN(steps) {}

/* Nothing but the fields asks for the record's registers. */
TEST_F(steps, bases_are_from_the_record)
{
	struct perf_event_attr attr = {
		PEBS(2003), USER_DATA(BASE(AX), BASE(DI), BASE(R10), BASE(R15)),
		.wakeup_events = variant->wakeup_events,
	};
	struct state state;
	struct ring ring;
	struct sample s;

	attr.precise_ip = variant->precise_ip;
	open_steps(&ring, &attr);

	for (int samples = 0; samples < SAMPLES;) {
		next_step_sample(&ring, &s, &state);

		/* The record was drained in a context switch. */
		if (field_of(&s, 0).res.status == PERF_USER_DATA_NO_USER)
			continue;

		for (int i = 0; i < PERF_USER_DATA_MAX_FIELDS; i++) {
			ASSERT_EQ(PERF_USER_DATA_OK, field_of(&s, i).res.status);
			check_step_word(&state, attr.sample_user_data[i].reg, field_of(&s, i).data);
		}
		samples++;
	}
}

/* Memory has to be read while it is fresh, so large PEBS is not used. */
TEST(one_interrupt_for_each_record)
{
	struct perf_event_attr attr = {
		PEBS(100003),
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_USER_DATA,
		.sample_user_data = { FIELD(TLS, 8) },
	};

	need_steps();
	EXPECT_LT(80, interrupts_for(&attr));
}

FIXTURE(entering) {};
FIXTURE_SETUP(entering) {}
FIXTURE_TEARDOWN(entering) {}

FIXTURE_VARIANT(entering)
{
	bool	interrupt;
	int	precise_ip;
};

FIXTURE_VARIANT_ADD(entering, syscall) { false, 2 };
FIXTURE_VARIANT_ADD(entering, interrupt) { true, 2 };
FIXTURE_VARIANT_ADD(entering, next_ip) { false, 1 };
FIXTURE_VARIANT_ADD(entering, not_precise) { false, 0 };

/* Most interrupts skid into the kernel. The decoder refuses any address of the kernel. */
TEST_F(entering, no_base_is_the_kernels)
{
	struct perf_event_attr attr = {
		PEBS(131), USER_DATA(BASE(R12), BASE(SP), FIELD(X86_GS, 8)), .exclude_kernel = 1,
	};
	struct plant plant;
	struct ring ring;
	struct sample s;

	need_pebs();
	attr.precise_ip = variant->precise_ip;
	lower_precision(&attr);
	ring_open(&ring, &attr, fork_entering(&plant, variant->interrupt), -1);

	for (int i = 0; i < SAMPLES; i++) {
		while (!ring_next(&ring, &s))
			usleep(1000);

		if (field_of(&s, 0).res.status != PERF_USER_DATA_NO_USER)
			ASSERT_EQ(plant.reg[PERF_REG_X86_R12], field_of(&s, 0).res.addr);
	}
}

FIXTURE(yielding) {};

FIXTURE_VARIANT(yielding)
{
	enum scope	scope;
};

FIXTURE_VARIANT_ADD(yielding, cpu) { CPU };
FIXTURE_VARIANT_ADD(yielding, cgroup) { IN_CGROUP };
FIXTURE_VARIANT_ADD(yielding, each_task) { EACH_TASK };
FIXTURE_VARIANT_ADD(yielding, inherited) { INHERITED };

FIXTURE_SETUP(yielding)
{
	need_turns();
}

FIXTURE_TEARDOWN_PARENT(yielding)
{
	leave_scope(variant->scope);
}

static void check_marks(const struct sample *s, int task)
{
	check_owner(s, task);

	for (int i = 0; i < 2; i++)
		check(field_of(s, i).res.status == PERF_USER_DATA_NO_USER ||
		      field_u64(s, i) == MARK(task));
}

TEST_F(yielding, own_values_only)
{
	struct perf_event_attr attr = {
		PEBS(2003),
		USER_DATA(FIELD(TLS, 8, .offset = tls_offset(&tls_mark)),
			  FIELD(ABS, 8, .offset = (long)&global_mark)),
		.exclude_kernel = 1,
	};

	sample_switches(&attr, variant->scope, check_marks);
}

TEST_HARNESS_MAIN
