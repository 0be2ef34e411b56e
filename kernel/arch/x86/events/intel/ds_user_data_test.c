// SPDX-License-Identifier: GPL-2.0
/*
 * KUnit tests for the register bases of PERF_SAMPLE_USER_DATA in samples that are made
 * of PEBS records. ds.c includes this after ds_test.c, which builds the records.
 */

/* Do what perf_event_open() does for an event with one small field. */
static void allow_user_data(struct perf_event *event)
{
	event->user_data_access = PERF_USER_DATA_ALWAYS;
	event->header_size += sizeof(u64) + sizeof(struct perf_user_data_result);
}

static void ask_for_user_data(struct pebs_test *t, struct perf_event_attr *attr, int reg)
{
	t->prepare = allow_user_data;
	attr->sample_type |= PERF_SAMPLE_USER_DATA;
	attr->sample_user_data[0].base = PERF_USER_DATA_BASE_REG;
	attr->sample_user_data[0].reg = reg;
	attr->sample_user_data[0].size = sizeof(u32) + 1;
}

static void expect_user_data(struct pebs_test *t, enum pebs_test_source source, int reg)
{
	struct perf_user_data_result *res = (void *)&t->sample[t->next_word + 1];

	KUNIT_EXPECT_EQ(t->test, sample_next(t), TEST_REG(source, reg));
	KUNIT_EXPECT_EQ(t->test, res->addr, TEST_REG(source, reg));
	KUNIT_EXPECT_EQ(t->test, res->status, PERF_USER_DATA_OK);
	KUNIT_EXPECT_EQ(t->test, t->next_word + 2, t->sample_words);
}

/* Nothing but the field asks for the record's registers. */
static void test_register_base(struct kunit *test)
{
	unsigned long mask = TEST_REGS & ~BIT(PERF_REG_X86_IP);
	struct perf_event_attr attr = { .exclude_kernel = 1 };
	struct pebs_test *t = test->priv;
	int reg;

	for_each_set_bit(reg, &mask, PERF_REG_X86_64_MAX) {
		ask_for_user_data(t, &attr, reg);
		sample_record(t, &attr, TEST_USER_IP);
		expect_user_data(t, FROM_RECORD, reg);
	}

	/* Records that wait in the buffer would meet later memory. */
	KUNIT_EXPECT_FALSE(test, LARGE_PEBS_FLAGS & PERF_SAMPLE_USER_DATA);
}

/* The base is never a register of the kernel, with or without exclude_kernel. */
static void test_base_in_kernel_mode(struct kunit *test)
{
	struct perf_event_attr attr = { };
	struct pebs_test *t = test->priv;

	ask_for_user_data(t, &attr, PERF_REG_X86_BP);

	for (int exclude = 0; exclude < 2; exclude++) {
		attr.exclude_kernel = exclude;
		sample_record(t, &attr, _THIS_IP_);
		expect_user_data(t, FROM_ENTRY, PERF_REG_X86_BP);
	}
}

/* The record has a group for the data address before the group of registers. */
static void test_base_after_other_members(struct kunit *test)
{
	struct pebs_test *t = test->priv;
	struct perf_event_attr attr = {
		.sample_type		= PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_INTR,
		.sample_regs_intr	= TEST_REGS,
	};

	ask_for_user_data(t, &attr, PERF_REG_X86_DI);
	sample_record(t, &attr, TEST_USER_IP);

	KUNIT_EXPECT_EQ(test, sample_next(t), t->format->version ? TEST_ADDR : 0);
	expect_regs(t, FROM_RECORD);
	expect_user_data(t, FROM_RECORD, PERF_REG_X86_DI);
}

/* A further suite for the format of the suite @_name. */
#define PEBS_USER_DATA_SUITE(_name)					\
static struct kunit_suite _name##_user_data = {				\
	.name		= #_name "_user_data",				\
	.init		= _name##_init,					\
	.test_cases	= (struct kunit_case[]){			\
		KUNIT_CASE(test_register_base),				\
		KUNIT_CASE(test_base_in_kernel_mode),			\
		KUNIT_CASE(test_base_after_other_members),		\
		{ }							\
	},								\
};									\
kunit_test_suite(_name##_user_data)

PEBS_USER_DATA_SUITE(perf_pebs_core);
PEBS_USER_DATA_SUITE(perf_pebs_nehalem);
PEBS_USER_DATA_SUITE(perf_pebs_haswell);
PEBS_USER_DATA_SUITE(perf_pebs_skylake);
PEBS_USER_DATA_SUITE(perf_pebs_adaptive);
#ifdef ARCH_PEBS_GPR
PEBS_USER_DATA_SUITE(perf_pebs_architectural);
#endif
