// SPDX-License-Identifier: GPL-2.0
/*
 * Compare samples of random fields, which lead through random memory, with a model of
 * the documented behaviour. The other members of each sample are random too.
 * PERF_SEED and PERF_RUNS vary the run.
 */

#include <limits.h>

#include "../kselftest_harness.h"
#include "arena.h"
#include "fields.h"
#include "random_attr.h"
#include "util.h"

static bool model_load(unsigned long addr, unsigned long *word)
{
	if (!readable(addr) || !readable(addr + sizeof(*word) - 1))
		return false;

	memcpy(word, (void *)addr, sizeof(*word));
	return true;
}

static int model(const struct perf_user_data_field *field, unsigned long addr,
		 struct perf_user_data_result *res)
{
	unsigned long slot = 0, pointer, len = field->size;

	for (; res->loads < field->nr_loads; res->loads++) {
		slot = addr;
		if (!model_load(slot, &pointer))
			return PERF_USER_DATA_FAULT;
		if (!pointer || pointer == ULONG_MAX)
			return PERF_USER_DATA_NULL;

		addr = untag(pointer + field->load_offset[res->loads]);
	}

	if ((long)addr < 0)
		return PERF_USER_DATA_FAULT;
	res->addr = addr;

	if (field->format == PERF_USER_DATA_SLICE && !model_load(slot + sizeof(slot), &len))
		return PERF_USER_DATA_FAULT;

	for (; res->copied < MIN(len, field->size); res->copied++, addr++) {
		if (!readable(addr))
			return PERF_USER_DATA_FAULT;
		if (field->format == PERF_USER_DATA_STRING && !*(char *)addr)
			break;
	}

	return PERF_USER_DATA_OK;
}

/* Lay a chain from @addr on. The next field's chain may well cross it. */
static void lay_chain(const struct perf_user_data_field *field, unsigned long addr)
{
	for (int i = 0; i < field->nr_loads; i++) {
		const unsigned long broken[] = { 0, ULONG_MAX, 4096, -4096, random_u64() };
		unsigned long next = random_address();

		store(addr, sizeof(long), pick(12) ? next - field->load_offset[i] :
						     broken[pick(ARRAY_SIZE(broken))]);
		store(addr + sizeof(long), sizeof(long),
		      pick(8) ? pick(2 * field->size) : random_u64());
		addr = next;
	}
}

static void compare(struct __test_metadata *_metadata, const struct perf_user_data_field *field,
		    unsigned long start, const struct sample_field *got)
{
	struct perf_user_data_result want = { };

	want.status = model(field, start, &want);

	/* Where user space ends depends on the machine, but not this low. */
	if (want.addr >> 38 && !got->res.addr) {
		want.addr = 0;
		want.status = PERF_USER_DATA_FAULT;
	}

	ASSERT_EQ(want.status, got->res.status);
	ASSERT_EQ(want.loads, got->res.loads);
	ASSERT_EQ(want.addr, got->res.addr);
	ASSERT_EQ(want.copied, got->res.copied);
	ASSERT_EQ(0, memcmp((void *)want.addr, got->data, want.copied));
}

FIXTURE(property) {};

FIXTURE_VARIANT(property)
{
	bool looked_up;
};

FIXTURE_VARIANT_ADD(property, plain) { };
FIXTURE_VARIANT_ADD(property, looked_up) { true };

FIXTURE_SETUP(property)
{
	if (variant->looked_up)
		map_secret(NULL);
}

FIXTURE_TEARDOWN(property) {}

TEST_F_TIMEOUT(property, matches_the_model, 600)
{
	unsigned long seed = env_number("PERF_SEED", 1), runs = env_number("PERF_RUNS", 1000);
	unsigned long by_status[PERF_USER_DATA_FAULT + 1] = { };

	need_root();
	TH_LOG("PERF_SEED=%lu PERF_RUNS=%lu", seed, runs);
	srandom(seed);
	map_arena();

	while (runs--) {
		struct perf_event_attr attr = {
			PAGE_FAULTS, .sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_USER_DATA,
		};
		int fields = 1 + pick(PERF_USER_DATA_MAX_FIELDS);
		unsigned long start[PERF_USER_DATA_MAX_FIELDS];
		char *page = absent_page();
		struct plant plant;
		struct ring ring;
		struct sample s;

		for (int i = 0; i < ARRAY_SIZE(plant.reg); i++)
			plant.reg[i] = random_address();
		plant.reg[PLANT_ARG0] = (unsigned long)page;

		random_members(&attr);
		for (int i = 0; i < fields; i++) {
			start[i] = random_address();
			random_base(&attr.sample_user_data[i], &plant, start[i]);
			random_shape(&attr.sample_user_data[i]);
			lay_chain(&attr.sample_user_data[i], start[i]);
		}

		ring_open(&ring, &attr, 0, -1);
		while (ring_next(&ring, &s))
			;
		plant_touch(&plant);
		ring_find(&ring, page, &s);

		if (attr.sample_type & PERF_SAMPLE_REGS_INTR)
			plant_check(&plant, s.intr.reg, attr.sample_regs_intr & PLANT_REGS);

		for (int i = 0; i < fields; i++) {
			struct sample_field got = field_of(&s, i);

			compare(_metadata, &attr.sample_user_data[i], start[i], &got);
			by_status[got.res.status]++;
		}
		ring_close(&ring);
	}

	TH_LOG("fields: %lu OK, %lu NULL, %lu FAULT", by_status[PERF_USER_DATA_OK],
	       by_status[PERF_USER_DATA_NULL], by_status[PERF_USER_DATA_FAULT]);
}

TEST_HARNESS_MAIN
