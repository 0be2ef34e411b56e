// SPDX-License-Identifier: GPL-2.0
/*
 * Serves two routes under an OpenTelemetry thread context, and prints the CPU time
 * of each. With BYSTANDER, it is no writer, and has a password in the same place.
 */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>

#ifdef BYSTANDER
#define otel_thread_ctx_v1 session
static const char * const routes[] = { "hunter2", "hunter2" };
#else
static const char * const routes[] = { "/cart", "/search" };
#endif

struct record {
	uint8_t		trace_id[16], span_id[8], valid, flags;
	uint16_t	size;
	uint8_t		key, length;
	char		text[32];
};

__thread struct record *otel_thread_ctx_v1;

/* The process context: a protobuf message with the schema and the names of the attributes. */
static void publish(void)
{
	static const char payload[] =
		"\x12\x26\x0a\x1a" "threadlocal.schema_version" "\x12\x08\x0a\x06" "tls_v1"
		"\x12\x31\x0a\x1d" "threadlocal.attribute_key_map"
		"\x12\x10\x2a\x0e\x0a\x0c\x0a\x0a" "http.route";
	const struct {
		char		signature[8];
		uint32_t	version, size;
		uint64_t	stamp, payload;
	} header = { "OTEL_CTX", 2, sizeof(payload) - 1, 1, (uintptr_t)payload };
	int fd = memfd_create("OTEL_CTX", 0);

	if (write(fd, &header, sizeof(header)) != sizeof(header) ||
	    mmap(NULL, sizeof(header), PROT_READ, MAP_PRIVATE, fd, 0) == MAP_FAILED)
		perror("cannot publish the process context");
}

static double thread_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

int main(void)
{
	static struct record records[2];
	double spent[2] = { };

	publish();
	for (int i = 0; i < 2; i++) {
		records[i] = (struct record){ { 1 + i }, { 1 }, 1, .length = strlen(routes[i]) };
		records[i].size = 2 + records[i].length;
		memcpy(records[i].text, routes[i], records[i].length);
	}

	for (int i = 0; spent[0] + spent[1] < 2; i = !i) {
		double start = thread_seconds();

		__atomic_store_n(&otel_thread_ctx_v1, &records[i], __ATOMIC_SEQ_CST);
		for (int n = 0; n < (i ? 3000000 : 2000000); n++)
			__asm__ volatile("");
		spent[i] += thread_seconds() - start;
	}

	for (int i = 0; i < 2; i++)
		printf("OpenTelemetry\t%s\t%f\n", routes[i], spent[i]);
	return 0;
}
