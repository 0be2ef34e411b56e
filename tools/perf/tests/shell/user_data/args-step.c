// SPDX-License-Identifier: GPL-2.0
/*
 * args-step MODE PROGRAM...: write a perf.data stream with a sample for each
 * instruction that the programs run between their two SIGUSR1s.
 *
 * registers:	interrupt registers only
 * memory:	user registers, a stack dump, and the red zone as user data
 * precise:	the same as PEBS gives it, with the state after the instruction
 * next:	the same for one 'p', which gives the address of the next instruction
 * ibs, basic:	interrupt registers under an earlier address, as some kernels give
 *		them for AMD's IBS and for PEBS records that have no registers
 */
#define _GNU_SOURCE
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <asm/perf_regs.h>
#include <linux/perf_event.h>

#define STACK_SIZE		384
#define RED_ZONE		128
#define RECORD_HEADER_ATTR	64
#define RECORD_HEADER_FEATURE	80
#define HEADER_CPUID		9
#define HEADER_CPU_PMU_CAPS	28

#if defined(__x86_64__)
#define NR_REGS	PERF_REG_X86_64_MAX
#define ID_IP	PERF_REG_X86_IP
#define ID_SP	PERF_REG_X86_SP
/* These are all registers but ds, es, fs and gs, which is what -I selects. */
#define INTR_REGS	0xff0fffULL

/* Unlike PTRACE_GETREGSET, this has one layout for 32-bit and 64-bit programs. */
static void get_regs(pid_t pid, uint64_t *regs)
{
	struct user_regs_struct r;

	if (ptrace(PTRACE_GETREGS, pid, NULL, &r))
		err(1, "PTRACE_GETREGS");
	memcpy(regs, (uint64_t[NR_REGS]) {
		r.rax, r.rbx, r.rcx, r.rdx, r.rsi, r.rdi, r.rbp, r.rsp, r.rip,
		[PERF_REG_X86_R8] = r.r8, r.r9, r.r10, r.r11, r.r12, r.r13, r.r14, r.r15,
	}, NR_REGS * sizeof(*regs));
}
#else
#define NR_REGS	PERF_REG_ARM64_MAX
#define ID_IP	PERF_REG_ARM64_PC
#define ID_SP	PERF_REG_ARM64_SP
#define INTR_REGS	((1ULL << NR_REGS) - 1)

static void get_regs(pid_t pid, uint64_t *regs)
{
	struct iovec iov = { regs, NR_REGS * sizeof(*regs) };

	if (ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS, &iov))
		err(1, "PTRACE_GETREGSET");
}
#endif

struct sample {
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t abi, regs[NR_REGS];
	/* Only with memory. */
	uint64_t stack_size;
	char stack[STACK_SIZE];
	uint64_t stack_copied;
	char red_zone[RED_ZONE];
	struct perf_user_data_result red_zone_result;
};

enum mode { REGISTERS, MEMORY, PRECISE, NEXT, IBS, BASIC, NR_MODES };

static enum mode mode;
static bool with_memory, exact;

static void emit(uint32_t type, const void *body, size_t size)
{
	struct perf_event_header header = { type, PERF_RECORD_MISC_USER, sizeof(header) + size };

	if (type == PERF_RECORD_SAMPLE && exact)
		header.misc |= PERF_RECORD_MISC_EXACT_IP;
	fwrite(&header, sizeof(header), 1, stdout);
	fwrite(body, size, 1, stdout);
}

static void emit_machine(void)
{
	struct string { uint32_t size; char text[28]; };
	static const struct {
		uint64_t id;
		struct string cpuid;
	} amd = { HEADER_CPUID, { 28, "AuthenticAMD,25,1,1" } },
	  intel = { HEADER_CPUID, { 28, "GenuineIntel,6,126,5" } };
	static const struct {
		uint64_t id;
		uint32_t nr;
		struct string name, value;
	} icelake = { HEADER_CPU_PMU_CAPS, 1, { 28, "pmu_name" }, { 28, "icelake" } };

	if (mode >= PRECISE)
		emit(RECORD_HEADER_FEATURE, mode == IBS ? &amd : &intel, sizeof(amd));
	if (mode == BASIC)
		emit(RECORD_HEADER_FEATURE, &icelake, sizeof(icelake));
}

static void emit_header(void)
{
	static const uint64_t header[] = { 0x32454c4946524550 /* PERFILE2 */, 16 };
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID,
		.precise_ip = exact ? 2 : mode == NEXT,
	};

	if (with_memory) {
		attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
				    PERF_SAMPLE_USER_DATA;
		attr.sample_regs_user = (1ULL << NR_REGS) - 1;
		attr.sample_stack_user = STACK_SIZE;
		attr.sample_user_data[0] = (struct perf_user_data_field){
			.base = PERF_USER_DATA_BASE_REG,
			.reg = ID_SP,
			.offset = -RED_ZONE,
			.size = RED_ZONE,
		};
	} else {
		attr.sample_type |= PERF_SAMPLE_REGS_INTR;
		attr.sample_regs_intr = INTR_REGS;
	}
	fwrite(header, sizeof(header), 1, stdout);
	emit(RECORD_HEADER_ATTR, &attr, sizeof(attr));
	emit_machine();
}

/* Map only the program's own code, so that perf need not read the C library's DWARF. */
static void emit_map(pid_t pid)
{
	struct {
		uint32_t pid, tid;
		uint64_t start, len, offset;
		char path[512];
	} map = { pid, pid };
	char line[1024], perms[5];
	FILE *maps;

	snprintf(line, sizeof(line), "/proc/%d/maps", pid);
	maps = fopen(line, "r");
	while (maps && fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %511[^\n]",
			   &map.start, &map.len, perms, &map.offset, map.path) == 5 &&
		    perms[2] == 'x') {
			map.len -= map.start;
			emit(PERF_RECORD_MMAP, &map, sizeof(map));
			fclose(maps);
			return;
		}
	}
	errx(1, "no code in the program's maps");
}

static void read_memory(int mem, uint64_t addr, void *buf, size_t size)
{
	if (pread(mem, buf, size, addr) != (ssize_t)size)
		err(1, "reading the stack");
}

/* Returns the address of the next instruction. */
static uint64_t emit_sample(pid_t pid, int mem, uint64_t previous_ip)
{
	struct sample s = {
		.pid = pid,
		.tid = pid,
		.abi = PERF_SAMPLE_REGS_ABI_64,
		.stack_size = STACK_SIZE,
		.stack_copied = STACK_SIZE,
		.red_zone_result.copied = RED_ZONE,
	};
	uint64_t ip;
	int nr = 0;

	get_regs(pid, s.regs);
	ip = s.regs[ID_IP];
	s.ip = exact ? previous_ip : ip;
	s.regs[ID_IP] = s.ip;

	if (with_memory) {
		s.red_zone_result.addr = s.regs[ID_SP] - RED_ZONE;
		read_memory(mem, s.regs[ID_SP], s.stack, STACK_SIZE);
		read_memory(mem, s.red_zone_result.addr, s.red_zone, RED_ZONE);
		emit(PERF_RECORD_SAMPLE, &s, sizeof(s));
		return ip;
	}

	for (int id = 0; id < NR_REGS; id++) {
		if (INTR_REGS & (1ULL << id))
			s.regs[nr++] = s.regs[id];
	}
	emit(PERF_RECORD_SAMPLE, &s, offsetof(struct sample, regs) + nr * sizeof(*s.regs));
	return ip;
}

static int wait_for_stop(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, 0) != pid || !WIFSTOPPED(status))
		errx(1, "the program did not stop");
	return WSTOPSIG(status);
}

static void step_through(const char *program)
{
	pid_t pid = fork();
	uint64_t ip = 0;
	char path[32];
	int mem;

	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		/* Binding symbols at the start keeps the dynamic linker out of the steps. */
		setenv("LD_BIND_NOW", "1", 1);
		if (!ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			execl(program, program, "step", NULL);
		warn("%s", program);
		_exit(1);
	}

	while (wait_for_stop(pid) != SIGUSR1)
		ptrace(PTRACE_CONT, pid, NULL, NULL);
	emit_map(pid);
	snprintf(path, sizeof(path), "/proc/%d/mem", pid);
	mem = open(path, O_RDONLY);
	do {
		ip = emit_sample(pid, mem, ip);
		ptrace(PTRACE_SINGLESTEP, pid, NULL, NULL);
	} while (wait_for_stop(pid) == SIGTRAP);

	close(mem);
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

int main(int argc, char **argv)
{
	static const char * const modes[NR_MODES] = {
		"registers", "memory", "precise", "next", "ibs", "basic",
	};

	while (argc >= 3 && mode < NR_MODES && strcmp(argv[1], modes[mode]))
		mode++;
	if (argc < 3 || mode == NR_MODES)
		errx(1, "usage: args-step MODE PROGRAM...");
	with_memory = mode == MEMORY || mode == PRECISE || mode == NEXT;
	exact = mode == PRECISE || mode == IBS || mode == BASIC;

	emit_header();
	for (int i = 2; i < argc; i++)
		step_through(argv[i]);
	return 0;
}
