// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "debug.h"
#include "user-data/runtimes/otel/context.h"
#include "tests.h"

/* In octal, because a hex escape would swallow the letters after it. */
#define RESOURCE	"\n\2\20\1"
/* One of each wire type, as a later version might add. */
#define UNKNOWN		"\30\226\1!12345678-1234"
#define SCHEMA		"\22&\n\32threadlocal.schema_version\22\10\n\6tls_v1"
/* The second name is no string, and the value comes before its key. */
#define NAMES		"\22\27*\25\n\7\n\5route\n\2\30\7\n\6\n\4user"
#define KEY_MAP		"\0228" NAMES "\n\35threadlocal.attribute_key_map"

static const char payload[] = RESOURCE UNKNOWN SCHEMA KEY_MAP;

static int test__decode(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct otel_context context = { };

	TEST_ASSERT_VAL("decoding", !otel_context__decode(&context, payload, sizeof(payload) - 1));
	TEST_ASSERT_VAL("schema", otel_context__schema_is_known(&context));
	TEST_ASSERT_EQUAL("number of keys", context.nr_keys, 3);
	TEST_ASSERT_VAL("first key", !strcmp(context.keys[0], "route"));
	TEST_ASSERT_VAL("second key", !strcmp(context.keys[1], ""));
	TEST_ASSERT_VAL("third key", !strcmp(context.keys[2], "user"));

	TEST_ASSERT_VAL("truncated", otel_context__decode(&context, payload, sizeof(payload) - 2));
	TEST_ASSERT_EQUAL("keys after an error", context.nr_keys, 0);
	return TEST_OK;
}

static int test__fuzz(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	unsigned int seed = strtoul(getenv("PERF_FUZZ_SEED") ?: "1", NULL, 0);
	unsigned long runs = strtoul(getenv("PERF_FUZZ_RUNS") ?: "20000", NULL, 0);

	while (runs--) {
		size_t size = rand_r(&seed) % 4 ? sizeof(payload) - 1 :
						  rand_r(&seed) % (sizeof(payload) - 1) + 1;
		struct otel_context context = { };
		/* No larger than it has to be, for the sanitizer's sake. */
		char *bytes = malloc(size);
		bool ok;

		TEST_ASSERT_VAL("memory", bytes);
		memcpy(bytes, payload, size);
		for (int n = rand_r(&seed) % 4; n >= 0; n--) {
			size_t at = rand_r(&seed) % size;

			bytes[at] = rand_r(&seed);
		}

		ok = !otel_context__decode(&context, bytes, size) || !context.nr_keys;
		for (const char *c = context.schema; *c; c++)
			ok &= *c >= ' ' && *c <= '~';

		otel_context__exit(&context);
		free(bytes);
		TEST_ASSERT_VAL("no keys from a bad payload, and a printable schema", ok);
	}
	return TEST_OK;
}

static struct test_case tests__otel_context[] = {
	TEST_CASE("Key names", decode),
	TEST_CASE("Mutated payloads", fuzz),
	{ .name = NULL, }
};

struct test_suite suite__otel_context = {
	.desc = "Decode and fuzz the OpenTelemetry context of user data",
	.test_cases = tests__otel_context,
};
