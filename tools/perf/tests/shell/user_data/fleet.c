// SPDX-License-Identifier: GPL-2.0
/*
 * fleet enter CGROUP ROOT NAMESPACE PROGRAM ARGS...
 *	Run a program in that cgroup and under that root; with NAMESPACE 1, in a mount namespace.
 * fleet NUMBER CHILDREN
 *	Put NUMBER into the variable "tenant", and into an OpenTelemetry attribute "tag_NUMBER".
 *	For each line of input, call getppid() here and in each of CHILDREN forks, and then
 *	answer with a line. The tests sample that call.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <linux/types.h>

#define SCHEMA	"\x12\x26\x0a\x1athreadlocal.schema_version\x12\x08\x0a\x06tls_v1"
#define KEY_MAP	"\x12\x31\x0a\x1dthreadlocal.attribute_key_map"

struct record {
	__u8	trace_id[16], span_id[8], valid, flags;
	__u16	size;
	__u8	key, length;
	char	text[32];
};

#if VERSION
__thread struct record *otel_thread_ctx_v1, *decoy_record;
long tenant, decoy;
#else
__thread struct record *decoy_record, *otel_thread_ctx_v1;
long decoy, tenant;
#endif

static void enter(char **args)
{
	int fd = open(args[0], O_PATH | O_CLOEXEC);

	if (write(openat(fd, "cgroup.procs", O_WRONLY | O_CLOEXEC), "0", 1) != 1 ||
	    (atoi(args[2]) && (unshare(CLONE_NEWNS) ||
			       mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL))) ||
	    chroot(args[1]) || chdir("/"))
		err(1, "%s", args[0]);

	execv(args[3], args + 3);
	err(1, "%s", args[3]);
}

/* The process context is a protobuf message, which here ends with a key of 10 bytes. */
static void publish(long number)
{
	static char payload[] = SCHEMA KEY_MAP "\x12\x10\x2a\x0e\x0a\x0c\x0a\x0atag_000000";
	const struct {
		char	signature[8];
		__u32	version, size;
		__u64	stamp, payload;
	} header = { "OTEL_CTX", 2, sizeof(payload) - 1, 1, (uintptr_t)payload };
	int fd = memfd_create("OTEL_CTX", 0);

	snprintf(payload + sizeof(payload) - 7, 7, "%06lu", number % 1000000UL);
	if (write(fd, &header, sizeof(header)) != sizeof(header) ||
	    mmap(NULL, sizeof(header), PROT_READ, MAP_PRIVATE, fd, 0) == MAP_FAILED)
		err(1, "the process context");
}

int main(int argc, char **argv)
{
	static struct record record = { .trace_id = { 1 }, .span_id = { 1 }, .valid = 1 };
	static struct record wrong = { .trace_id = { 2 }, .span_id = { 2 }, .valid = 1 };

	if (!strcmp(argv[1], "enter"))
		enter(argv + 2);

	tenant = atol(argv[1]);
	record.length = sprintf(record.text, "%ld", tenant);
	record.size = 2 + record.length;
	otel_thread_ctx_v1 = &record;
	decoy_record = &wrong;
	decoy = -1;
	publish(tenant);

	while (getchar() != EOF) {
		for (int i = atoi(argv[2]); i > 0; i--) {
			if (!fork())
				_exit(!getppid());
		}

		getppid();
		while (wait(NULL) > 0)
			;
		if (write(STDOUT_FILENO, "\n", 1) != 1)
			return 1;
	}
	return 0;
}
