// SPDX-License-Identifier: GPL-2.0
/*
 * A client that is not perf: libpfm4 encodes the event, and this program adds
 * interrupt registers and user data to it, takes page faults with known values
 * in registers and memory, and checks each byte of the samples.
 *
 * "libpfm faults" only takes the faults, for perf to record.
 * Exits with 0, 1 for a failure, or 2 if the test cannot run here.
 */
#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <asm/perf_regs.h>
/* This must come before libpfm4's header, which otherwise declares its own, older, attr. */
#include <linux/perf_event.h>
#include <perfmon/pfmlib_perf_event.h>

#define NR_FAULTS	50
#define RING_PAGES	16
#define FIRST_ID	7000
#define FIRST_COUNT	0x1122334455660000
#define NAME		"checkout"

/* REG_COUNT has the lower number, so it comes first in a sample. */
#if defined(__x86_64__)
#define REG_COUNT	PERF_REG_X86_DX
#define REG_JOB		PERF_REG_X86_R12
#define ASM_COUNT	"rdx"
#define ASM_JOB		"r12"
#define ASM_STORE	"movb $1, (%0)"
#elif defined(__aarch64__)
#define REG_COUNT	PERF_REG_ARM64_X2
#define REG_JOB		PERF_REG_ARM64_X20
#define ASM_COUNT	"x2"
#define ASM_JOB		"x20"
#define ASM_STORE	"strb wzr, [%0]"
#endif

#ifdef REG_COUNT

struct job {
	uint64_t serial;
	const char *name;
};

struct sample {
	struct perf_event_header header;
	uint64_t addr;
	uint64_t abi, count, job;
	uint64_t id;
	struct perf_user_data_result id_result;
	char name[16];
	struct perf_user_data_result name_result;
};

__thread uint64_t request_id;
static char name[] = NAME;
static struct job job = { .name = name };
static long page_size;

static void die(int status, const char *what, const char *why)
{
	fprintf(stderr, "%s: %s\n", what, why);
	exit(status);
}

static __attribute_noinline__ void fault(char *page, uint64_t count)
{
	register uint64_t in_count __asm__(ASM_COUNT) = count;
	register struct job *in_job __asm__(ASM_JOB) = &job;

	__asm__ __volatile__(ASM_STORE : : "r"(page), "r"(in_count), "r"(in_job) : "memory");
}

static char *take_faults(void)
{
	char *pages = mmap(NULL, NR_FAULTS * page_size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		die(1, "mmap", strerror(errno));
	madvise(pages, NR_FAULTS * page_size, MADV_NOHUGEPAGE);

	/* A sample cannot page memory in. */
	strcpy(name, NAME);
	for (int i = 0; i < NR_FAULTS; i++) {
		job.serial = i;
		request_id = FIRST_ID + i;
		fault(pages + i * page_size, FIRST_COUNT + i);
	}
	return pages;
}

static int open_event(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t arg = { .attr = &attr, .size = sizeof(arg) };
	int err, fd;

	err = pfm_initialize();
	if (err == PFM_SUCCESS)
		err = pfm_get_os_event_encoding("perf::PAGE-FAULTS:u:period=1", PFM_PLM3,
						PFM_OS_PERF_EVENT_EXT, &arg);
	if (err != PFM_SUCCESS)
		die(1, "libpfm4", pfm_strerror(err));

	attr.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_USER_DATA;
	attr.sample_regs_intr = 1ULL << REG_COUNT | 1ULL << REG_JOB;
	attr.sample_user_data[0] = (struct perf_user_data_field){
		.base = PERF_USER_DATA_BASE_TLS,
		.offset = (uintptr_t)&request_id - (uintptr_t)__builtin_thread_pointer(),
		.size = sizeof(request_id),
	};
	attr.sample_user_data[1] = (struct perf_user_data_field){
		.base = PERF_USER_DATA_BASE_REG,
		.reg = REG_JOB,
		.offset = offsetof(struct job, name),
		.nr_loads = 1,
		.format = PERF_USER_DATA_STRING,
		.size = 13,
	};

	fd = perf_event_open(&attr, 0, -1, -1, 0);
	if (fd < 0)
		die(errno == E2BIG || errno == EACCES ? 2 : 1, "perf_event_open", strerror(errno));
	return fd;
}

static void check_sample(const struct sample *got, const char *pages, int i)
{
	const struct sample want = {
		.header = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(want) },
		.addr = (uintptr_t)(pages + i * page_size),
		.abi = PERF_SAMPLE_REGS_ABI_64,
		.count = FIRST_COUNT + i,
		.job = (uintptr_t)&job,
		.id = FIRST_ID + i,
		.id_result = { .addr = (uintptr_t)&request_id, .copied = sizeof(request_id) },
		.name = NAME,
		.name_result = { .addr = (uintptr_t)name, .copied = strlen(NAME), .loads = 1 },
	};

	if (!memcmp(got, &want, sizeof(want)))
		return;

	for (size_t pos = 0; pos < sizeof(want); pos += sizeof(uint64_t)) {
		uint64_t is, should;

		memcpy(&is, (const char *)got + pos, sizeof(is));
		memcpy(&should, (const char *)&want + pos, sizeof(should));
		fprintf(stderr, "sample %d, byte %2zu: %016" PRIx64 ", expected %016" PRIx64 "\n",
			i, pos, is, should);
	}
	exit(1);
}

int main(int argc, char **argv)
{
	struct perf_event_mmap_page *ring;
	const char *pages, *pos, *end;
	int fd, seen = 0;

	page_size = sysconf(_SC_PAGESIZE);
	if (argc > 1 && !strcmp(argv[1], "faults"))
		return !take_faults();

	fd = open_event();
	ring = mmap(NULL, (1 + RING_PAGES) * page_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED)
		die(1, "mmap", strerror(errno));
	pages = take_faults();
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);

	/* The tail stays at 0, so the ring does not wrap. */
	pos = (char *)ring + ring->data_offset;
	end = pos + __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	for (; pos < end; pos += sizeof(struct sample)) {
		const struct sample *sample = (const void *)pos;

		if (sample->header.size != sizeof(*sample))
			die(1, "ring", "a record has the wrong size");
		if (sample->addr - (uintptr_t)pages < (uint64_t)NR_FAULTS * page_size)
			check_sample(sample, pages, seen++);
	}
	printf("%d of %d samples have the planted values\n", seen, NR_FAULTS);
	return seen != NR_FAULTS;
}

#else /* REG_COUNT */

int main(void)
{
	fputs("no registers are planted on this architecture\n", stderr);
	return 2;
}

#endif /* REG_COUNT */
