// SPDX-License-Identifier: GPL-2.0
/* A description takes its register bases from the PEBS record, as a field does. */

#include "../kselftest_harness.h"
#include "bind.h"
#include "pebs.h"
#include "plant.h"
#include "steps.h"
#include "util.h"

#define SAMPLES		200
#define NODE(name)	{ FROM(REG), .reg = PERF_REG_X86_##name, BYTES(4) }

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

TEST_F(steps, bases_are_from_the_record)
{
	const struct tree tree = TREE(NODE(AX), NODE(DI), NODE(R10), NODE(R15));
	struct perf_event_attr attr = {
		PEBS(2003), USER_DATA(BOUND(NEW_SET)), .wakeup_events = variant->wakeup_events,
	};
	struct items items;
	struct state state;
	struct ring ring;
	struct sample s;

	attr.precise_ip = variant->precise_ip;
	open_steps(&ring, &attr);
	ASSERT_EQ(0, bind_pid(ring.fd, 0, 1, &tree));

	for (int samples = 0; samples < SAMPLES;) {
		next_step_sample(&ring, &s, &state);

		/* The record was drained in a context switch. */
		if (bound_of(&s).head.status == PERF_USER_DATA_NO_USER)
			continue;

		take_items(&s, &tree, &items);
		for (int i = 0; i < tree.nr; i++) {
			ASSERT_EQ(PERF_USER_DATA_OK, items.item[i]->status);
			check_step_word(&state, tree.node[i].reg, items.item[i]->data);
		}
		samples++;
	}
}

TEST_HARNESS_MAIN
