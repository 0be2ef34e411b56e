// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* One thread is in a span of OpenTelemetry, and another thread is not. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>

#include "mark.h"

__thread const void *otel_thread_ctx_v1;

/* These are the attributes of a protobuf message. The keys are "route" and "user". */
#define SCHEMA		"\22&\n\32threadlocal.schema_version\22\10\n\6tls_v1"
#define KEY_MAP		"\0224\n\35threadlocal.attribute_key_map\22\23*\21\n\7\n\5route\n\6\n\4user"

static const char payload[] = SCHEMA KEY_MAP;

struct header {
	char		signature[8];
	uint32_t	version, payload_size;
	uint64_t	stamp, payload;
};

/* The second entry for the route replaces the first. */
#define ATTRIBUTES	"\0\4/old\1\3ada\0\5/cart"
#define IDS		"trace_id=ab000000000000000000000000000001 span_id=cd00000000000002"

static const struct {
	uint8_t		trace_id[16], span_id[8], valid, flags;
	uint16_t	size;
	char		attributes[612];
} record = { { 0xab, [15] = 1 }, { 0xcd, [7] = 2 }, 1, 0, sizeof(ATTRIBUTES) - 1, ATTRIBUTES };

static void *second(void *unused)
{
	mark("2", "trace_id=[null] span_id=[null]", 0);
	return unused;
}

int main(void)
{
	int fd = memfd_create("OTEL_CTX", 0);
	struct header *header;
	pthread_t thread;

	if (ftruncate(fd, sizeof(*header)))
		return 1;
	header = mmap(NULL, sizeof(*header), PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	*header = (struct header) { "OTEL_CTX", 2, sizeof(payload) - 1, 1, (uintptr_t)payload };

	pthread_create(&thread, NULL, second, NULL);
	otel_thread_ctx_v1 = &record;
	mark("1", IDS " user=ada route=/cart", 0);
}
