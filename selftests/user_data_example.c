// SPDX-License-Identifier: GPL-2.0
/*
 * Run the example of Documentation/userspace-api/perf_user_data.rst. The page has the
 * code between each pair of markers word for word.
 */

#include <stdint.h>

#include "../kselftest_harness.h"
#include "fields.h"
#include "util.h"

/* example */
struct request {
	uint64_t	id;
	const char	*url;
};

static __thread struct request *current;
/* end */

/* example */
struct example_sample {
	struct perf_event_header	header;
	__u64				ip;
	__u64				id;
	struct perf_user_data_result	id_result;
	char				url[64];
	struct perf_user_data_result	url_result;
};

/* end */
static void open_event(struct ring *ring)
{
	/* example */
	long current_offset = (char *)&current - (char *)__builtin_thread_pointer();
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_CPU_CLOCK,
		.sample_period	= 1000000,
		.exclude_kernel	= 1,
		.sample_type	= PERF_SAMPLE_IP | PERF_SAMPLE_USER_DATA,
		.sample_user_data = {
			{	/* current->id */
				.base		= PERF_USER_DATA_BASE_TLS,
				.offset		= current_offset,
				.nr_loads	= 1,
				.load_offset	= { offsetof(struct request, id) },
				.size		= 8,
			},
			{	/* the string at current->url */
				.base		= PERF_USER_DATA_BASE_TLS,
				.offset		= current_offset,
				.nr_loads	= 2,
				.load_offset	= { offsetof(struct request, url), 0 },
				.format		= PERF_USER_DATA_STRING,
				.size		= 60,
			},
		},
	};
	/* end */

	ring_open(ring, &attr, 0, -1);
}

static const struct example_sample *sample_during(struct request *request)
{
	struct ring ring;
	struct sample s;

	__atomic_store_n(&current, request, __ATOMIC_SEQ_CST);
	open_event(&ring);
	while (!ring_next(&ring, &s))
		;
	ring_stop(&ring);

	check(s.header.size == sizeof(struct example_sample));
	return (void *)ring.record;
}

TEST(during_a_request)
{
	struct request request = { 42, strdup("/cart") };
	const struct example_sample *s = sample_during(&request);

	EXPECT_EQ(42, s->id);
	EXPECT_EQ(PERF_USER_DATA_OK, s->id_result.status);
	EXPECT_STREQ("/cart", s->url);
	EXPECT_EQ(PERF_USER_DATA_OK, s->url_result.status);
	EXPECT_EQ(5, s->url_result.copied);
}

TEST(between_requests)
{
	const struct example_sample *s = sample_during(NULL);

	EXPECT_EQ(PERF_USER_DATA_NULL, s->id_result.status);
	EXPECT_EQ(PERF_USER_DATA_NULL, s->url_result.status);
}

TEST_HARNESS_MAIN
