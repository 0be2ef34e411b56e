// SPDX-License-Identifier: GPL-2.0
/*
 * libpfm-loads EVENT OFFSET COMMAND...
 *
 * A client that is not perf: libpfm4 encodes a load latency event, and this program adds
 * user data to it, which is the string that the thread-local at OFFSET points to. After the
 * command's own output, it prints "sample ADDRESS LATENCY STRING" for each load that has one.
 *
 * Exits with 0, 1 for a failure, or 2 if libpfm4 does not know the event for this CPU.
 */
#include <err.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
/* This must come before libpfm4's header, which otherwise declares its own, older, attr. */
#include <linux/perf_event.h>
#include <perfmon/pfmlib_perf_event.h>

#define RING_SIZE	(512 * 1024)
/* From Sapphire Rapids on, a load's data source takes this event as the leader. */
#define AUX_EVENT	"r8203:u"

struct sample {
	struct perf_event_header header;
	uint64_t addr;
	union perf_sample_weight weight;
	uint64_t data_src;
	char string[16];
	struct perf_user_data_result result;
};

static struct perf_event_attr encode(const char *event)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t arg = { .attr = &attr, .size = sizeof(arg) };
	int ret = pfm_get_os_event_encoding(event, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &arg);

	if (ret != PFM_SUCCESS)
		errx(ret == PFM_ERR_NOTFOUND ? 2 : 1, "%s: %s", event, pfm_strerror(ret));

	attr.disabled = 1;
	attr.enable_on_exec = 1;
	return attr;
}

static int open_event(const char *event, long offset, pid_t pid)
{
	struct perf_event_attr attr = encode(event);
	int fd;

	attr.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC |
			   PERF_SAMPLE_USER_DATA;
	attr.sample_user_data[0] = (struct perf_user_data_field){
		.base = PERF_USER_DATA_BASE_TLS,
		.offset = offset,
		.nr_loads = 1,
		.format = PERF_USER_DATA_STRING,
		.size = sizeof(((struct sample *)0)->string),
	};

	fd = perf_event_open(&attr, pid, -1, -1, 0);
	if (fd < 0 && errno == ENODATA) {
		struct perf_event_attr aux = encode(AUX_EVENT);
		int leader = perf_event_open(&aux, pid, -1, -1, 0);

		if (leader < 0)
			err(1, AUX_EVENT);
		fd = perf_event_open(&attr, pid, -1, leader, 0);
	}
	if (fd < 0)
		err(1, "%s", event);
	return fd;
}

static void print_samples(const struct perf_event_mmap_page *ring)
{
	/* The tail stays at 0, so the ring does not wrap. */
	const char *pos = (const char *)ring + ring->data_offset;
	const char *end = pos + __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);

	while (pos < end) {
		const struct sample *sample = (const void *)pos;

		pos += sample->header.size;
		if (sample->header.type != PERF_RECORD_SAMPLE)
			continue;
		if (sample->header.size != sizeof(*sample))
			errx(1, "a sample has %u bytes", sample->header.size);
		if (sample->result.status == PERF_USER_DATA_OK)
			printf("sample %jx %u %.*s\n", (uintmax_t)sample->addr,
			       sample->weight.var1_dw, sample->result.copied, sample->string);
	}
}

int main(int argc, char **argv)
{
	int go[2], fd, status;
	void *ring;
	pid_t pid;
	char byte;

	if (argc < 4)
		errx(1, "usage: libpfm-loads EVENT OFFSET COMMAND...");
	if (pfm_initialize() != PFM_SUCCESS)
		errx(1, "cannot initialize libpfm4");
	if (pipe(go))
		err(1, "pipe");

	pid = fork();
	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		close(go[1]);
		if (read(go[0], &byte, 1) == 1)
			execv(argv[3], argv + 3);
		_exit(1);
	}

	fd = open_event(argv[1], atol(argv[2]), pid);
	ring = mmap(NULL, sysconf(_SC_PAGESIZE) + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
		    fd, 0);
	if (ring == MAP_FAILED)
		err(1, "mmap");
	if (write(go[1], "", 1) != 1 || waitpid(pid, &status, 0) != pid || status)
		errx(1, "%s has failed", argv[3]);

	print_samples(ring);
	return 0;
}
