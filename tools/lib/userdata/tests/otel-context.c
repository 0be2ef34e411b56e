// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This test decodes an OpenTelemetry process context, and then many damaged copies of it.
 * PERF_FUZZ_SEED and PERF_FUZZ_RUNS choose the damage and the number of copies.
 */
#include "lib/tap.h"
#include "runtimes/otel/context.h"

/* These are in octal, because a hex escape would swallow the letters after it. */
#define RESOURCE	"\n\2\20\1"
/* This has a field of each wire type, as a later version might add. */
#define UNKNOWN		"\30\226\1!12345678-1234"
#define SCHEMA		"\22&\n\32threadlocal.schema_version\22\10\n\6tls_v1"
/* The second name is no string, and the value comes before its key. */
#define NAMES		"\22\27*\25\n\7\n\5route\n\2\30\7\n\6\n\4user"
#define KEY_MAP		"\0228" NAMES "\n\35threadlocal.attribute_key_map"

static const char payload[] = RESOURCE UNKNOWN SCHEMA KEY_MAP;

static void test_decode(void)
{
	struct otel_context context = { };

	tap__check(!otel_context__decode(&context, payload, sizeof(payload) - 1) &&
		   otel_context__schema_is_known(&context), "a payload gives its schema");
	tap__check(context.nr_keys == 3 && !strcmp(context.keys[0], "route") &&
		   !strcmp(context.keys[1], "") && !strcmp(context.keys[2], "user"),
		   "a payload gives its keys");
	tap__check(otel_context__decode(&context, payload, sizeof(payload) - 2) && !context.nr_keys,
		   "a truncated payload fails, and gives no keys");
}

static void test_fuzz(void)
{
	unsigned int seed = strtoul(getenv("PERF_FUZZ_SEED") ?: "1", NULL, 0);
	unsigned long runs = strtoul(getenv("PERF_FUZZ_RUNS") ?: "20000", NULL, 0);
	bool ok = true;

	while (ok && runs--) {
		size_t size = rand_r(&seed) % 4 ? sizeof(payload) - 1 :
						  rand_r(&seed) % (sizeof(payload) - 1) + 1;
		struct otel_context context = { };
		/* The buffer has no spare bytes, so that the sanitizer sees any overrun. */
		char *bytes = malloc(size);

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
	}
	tap__check(ok, "a damaged payload gives no keys if it fails, and a printable schema");
}

int main(void)
{
	test_decode();
	test_fuzz();
	return tap__finish();
}
