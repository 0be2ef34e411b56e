// SPDX-License-Identifier: GPL-2.0
/* Which requests for PERF_SAMPLE_USER_DATA are refused, and with which errno. */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#include "../kselftest_harness.h"
#include "fields.h"
#include "plant.h"
#include "util.h"

#ifdef __x86_64__
#define X86_BASE_ERRNO	0
#else
#define X86_BASE_ERRNO	EINVAL
#endif

TEST(layout)
{
	EXPECT_EQ(1U << 25, PERF_SAMPLE_USER_DATA);
	EXPECT_EQ(48, sizeof(struct perf_user_data_field));
	EXPECT_EQ(16, sizeof(struct perf_user_data_result));
	EXPECT_EQ(176, offsetof(struct perf_event_attr, sample_user_data));
	EXPECT_EQ(368, PERF_ATTR_SIZE_VER11);
}

TEST(anyone_can_read_the_version)
{
	EXPECT_TRUE(open(VERSION_FILE, O_WRONLY) < 0 && errno == EACCES);

	if (!geteuid())
		ASSERT_EQ(0, setuid(65534));

	EXPECT_EQ(1, PERF_USER_DATA_VERSION_FIELDS);
	EXPECT_LE(PERF_USER_DATA_VERSION_FIELDS, read_number(VERSION_FILE));
}

FIXTURE(request) {};
FIXTURE_SETUP(request) {}
FIXTURE_TEARDOWN(request) {}

FIXTURE_VARIANT(request)
{
	int				err;
	struct perf_user_data_field	fields[PERF_USER_DATA_MAX_FIELDS];
};

#define REQUEST(name, err, ...) \
	FIXTURE_VARIANT_ADD(request, name) { (err), { __VA_ARGS__ } }

REQUEST(one_byte, 0, FIELD(TLS, 1));
REQUEST(largest, 0, FIELD(ABS, 8189), FIELD(EXE, 1), FIELD(TLS, 1), FIELD(REG, 1));
REQUEST(most_loads, 0, FIELD(TLS, 8, .nr_loads = 8, .load_offset[7] = INT_MIN));
REQUEST(fs, X86_BASE_ERRNO, FIELD(X86_FS, 8));
REQUEST(gs, X86_BASE_ERRNO, FIELD(X86_GS, 8));
REQUEST(no_field, EINVAL);
REQUEST(field_after_gap, EINVAL, FIELD(TLS, 8), { }, FIELD(TLS, 8));
REQUEST(unused_load, EINVAL, FIELD(TLS, 8, .nr_loads = 1, .load_offset[1] = 1));
REQUEST(reserved, EINVAL, FIELD(TLS, 8, .__reserved = 1));
REQUEST(unknown_base, EINVAL, { .base = 7, .size = 8 });
REQUEST(unknown_format, EINVAL, FIELD(TLS, 8, .format = 3));
REQUEST(size_0, EINVAL, FIELD(TLS, 0));
REQUEST(too_many_loads, EINVAL, FIELD(TLS, 8, .nr_loads = 9));
REQUEST(slice_without_load, EINVAL, FIELD(TLS, 8, .format = PERF_USER_DATA_SLICE));
REQUEST(reg_with_other_base, EINVAL, FIELD(TLS, 8, .reg = 1));
REQUEST(too_large, EOVERFLOW, FIELD(ABS, 8192), FIELD(ABS, 1));
REQUEST(sum_wraps, EOVERFLOW, FIELD(ABS, 65535), FIELD(ABS, 9));

TEST_F(request, result)
{
	struct perf_event_attr attr = { PAGE_FAULTS, USER_DATA(), .exclude_kernel = 1 };

	memcpy(attr.sample_user_data, variant->fields, sizeof(variant->fields));
	EXPECT_EQ(variant->err, event_errno(&attr, 0, -1));
}

/* A kernel without the feature refuses these too. */
TEST(each_byte_without_the_sample_bit)
{
	struct perf_event_attr attr = { PAGE_FAULTS, .exclude_kernel = 1 };
	char *bytes = (char *)attr.sample_user_data;

	EXPECT_EQ(0, event_errno(&attr, 0, -1));
	for (int i = 0; i < sizeof(attr.sample_user_data); i++) {
		bytes[i] = 1;
		EXPECT_EQ(EINVAL, event_errno(&attr, 0, -1));
		bytes[i] = 0;
	}
}

TEST(each_byte_of_unused_fields)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS, USER_DATA(FIELD(TLS, 8)), .exclude_kernel = 1
	};
	char *unused = (char *)&attr.sample_user_data[1];

	for (int i = 0; i < 3 * sizeof(struct perf_user_data_field); i++) {
		unused[i] = 1;
		EXPECT_EQ(EINVAL, event_errno(&attr, 0, -1));
		unused[i] = 0;
	}
}

TEST(only_general_registers)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS, USER_DATA(FIELD(REG, 8)), .exclude_kernel = 1
	};

	for (int reg = 0; reg < 256; reg++) {
		bool general = reg < 64 && SAMPLED_REGS & REG_BIT(reg);

		attr.sample_user_data[0].reg = reg;
		EXPECT_EQ(general ? 0 : EINVAL, event_errno(&attr, 0, -1));
	}
}

TEST(short_attr)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS, USER_DATA(FIELD(TLS, 8)), .exclude_kernel = 1
	};

	attr.size = offsetof(struct perf_event_attr, sample_user_data[1]);
	EXPECT_EQ(0, event_errno(&attr, 0, -1));

	attr.size = offsetof(struct perf_event_attr, sample_user_data);
	EXPECT_EQ(EINVAL, event_errno(&attr, 0, -1));
}

/* A kernel whose attr has no members there keeps the gap for them. */
#ifndef PERF_ATTR_SIZE_VER9
TEST(gap_before_the_fields)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS, USER_DATA(FIELD(TLS, 8)), .exclude_kernel = 1
	};

	for (int i = PERF_ATTR_SIZE_VER8; i < 176; i++) {
		((char *)&attr)[i] = 1;
		EXPECT_EQ(EINVAL, event_errno(&attr, 0, -1));
		((char *)&attr)[i] = 0;
	}
}
#endif

TEST(function_tracer)
{
	struct perf_event_attr attr = {
		USER_DATA(FIELD(TLS, 8)), .exclude_callchain_user = 1, .disabled = 1
	};

	need_root();
	use_tracepoint(&attr, "ftrace/function");
	EXPECT_EQ(EOPNOTSUPP, event_errno(&attr, 0, -1));
}

#ifdef __x86_64__
TEST(intel_bts)
{
	struct perf_event_attr attr = {
		USER_DATA(FIELD(TLS, 8)), .exclude_kernel = 1, .sample_period = 1
	};
	long type = read_number("/sys/bus/event_source/devices/intel_bts/type");

	need_root();
	if (type < 0)
		skip("needs an Intel PMU with BTS");

	attr.type = type;
	EXPECT_EQ(EOPNOTSUPP, event_errno(&attr, 0, -1));

	/* Sampling every branch is the other way to BTS. */
	attr.type = PERF_TYPE_HARDWARE;
	attr.config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
	EXPECT_EQ(EOPNOTSUPP, event_errno(&attr, 0, -1));
}
#endif

TEST_HARNESS_MAIN
