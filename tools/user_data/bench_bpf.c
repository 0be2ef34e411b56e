// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <linux/bpf.h>
#include <linux/bpf_perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../include/linux/filter.h"
#include "bench_bpf.h"

#ifdef __x86_64__
#define CTX_IP	offsetof(struct bpf_perf_event_data, regs.rip)
#else
#define CTX_IP	offsetof(struct bpf_perf_event_data, regs.pc)
#endif

/* How much of a task_struct is searched for the thread pointer. */
#define TASK_BYTES	16384

struct record {
	__u64	ip, pid_tgid, time;
	char	bytes[];
};

#define CALL(helper)	BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##helper)
#define STACK(reg, off)	BPF_MOV64_REG(reg, BPF_REG_10), BPF_ALU64_IMM(BPF_ADD, reg, off)
/* load_insns() points it at the last two instructions. */
#define EXIT_IF_NULL	BPF_JMP_IMM(BPF_JEQ, BPF_REG_0, 0, 0)

static int bpf(int cmd, union bpf_attr *attr, const char *what)
{
	int ret = syscall(__NR_bpf, cmd, attr, sizeof(*attr));

	if (ret < 0)
		err(1, "BPF: cannot %s", what);

	return ret;
}

static int create_map(int type, __u32 key_size, __u32 value_size, __u32 entries)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = type;
	attr.key_size = key_size;
	attr.value_size = value_size;
	attr.max_entries = entries;

	return bpf(BPF_MAP_CREATE, &attr, "create a map");
}

static void access_map(int cmd, int map, __u32 key, void *value)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = map;
	attr.key = (unsigned long)&key;
	attr.value = (unsigned long)value;

	bpf(cmd, &attr, "access a map");
}

static int load_insns(int type, struct bpf_insn *insns, int count)
{
	const struct bpf_insn exit_if_null = EXIT_IF_NULL;
	union bpf_attr attr;

	for (int i = 0; i < count; i++) {
		if (!memcmp(&insns[i], &exit_if_null, sizeof(exit_if_null)))
			insns[i].off = count - 3 - i;
	}

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = type;
	attr.insns = (unsigned long)insns;
	attr.insn_cnt = count;
	attr.license = (unsigned long)"GPL";

	return bpf(BPF_PROG_LOAD, &attr, "load a program");
}

/* What CO-RE would tell us: where in the task the thread pointer is kept. */
static int thread_pointer_offset(void)
{
	static void *task[TASK_BYTES / sizeof(void *)];
	int map = create_map(BPF_MAP_TYPE_ARRAY, sizeof(__u32), sizeof(task), 1);
	struct bpf_insn insns[] = {
		CALL(get_current_task),
		BPF_MOV64_REG(BPF_REG_3, BPF_REG_0),
		BPF_LD_IMM64_RAW_FULL(BPF_REG_1, BPF_PSEUDO_MAP_VALUE, 0, 0, map, 0),
		BPF_MOV64_IMM(BPF_REG_2, sizeof(task)),
		CALL(probe_read_kernel),
		BPF_EXIT_INSN(),
	};
	union bpf_attr run;

	/* On arm64 it is saved there when the task is switched out. */
	usleep(1000);

	memset(&run, 0, sizeof(run));
	run.test.prog_fd = load_insns(BPF_PROG_TYPE_RAW_TRACEPOINT, insns,
				      sizeof(insns) / sizeof(*insns));
	bpf(BPF_PROG_TEST_RUN, &run, "copy the task");
	access_map(BPF_MAP_LOOKUP_ELEM, map, 0, task);
	close(run.test.prog_fd);
	close(map);

	for (size_t i = 0; i < sizeof(task) / sizeof(*task); i++) {
		if (task[i] == __builtin_thread_pointer())
			return i * sizeof(*task);
	}

	errx(1, "BPF: the thread pointer is not in the task");
}

static int load_peer(const struct peer *peer, bool known_tp)
{
	struct bpf_insn insns[] = {
		BPF_LDX_MEM(BPF_DW, BPF_REG_6, BPF_REG_1, CTX_IP),
		CALL(get_current_pid_tgid),
		BPF_MOV64_REG(BPF_REG_7, BPF_REG_0),

		/* r8 = processes[tgid] */
		BPF_ALU64_IMM(BPF_RSH, BPF_REG_0, 32),
		BPF_STX_MEM(BPF_W, BPF_REG_10, BPF_REG_0, -8),
		BPF_LD_MAP_FD(BPF_REG_1, peer->processes),
		STACK(BPF_REG_2, -8),
		CALL(map_lookup_elem),
		EXIT_IF_NULL,
		BPF_LDX_MEM(BPF_DW, BPF_REG_8, BPF_REG_0, 0),

		/* r8 += the thread pointer. The verifier removes the constant branch. */
		BPF_MOV64_IMM(BPF_REG_0, known_tp),
		BPF_JMP_IMM(BPF_JNE, BPF_REG_0, 0, 9),
		CALL(get_current_task),
		BPF_MOV64_REG(BPF_REG_3, BPF_REG_0),
		BPF_ALU64_IMM(BPF_ADD, BPF_REG_3, thread_pointer_offset()),
		STACK(BPF_REG_1, -8),
		BPF_MOV64_IMM(BPF_REG_2, 8),
		CALL(probe_read_kernel),
		BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_10, -8),
		BPF_ALU64_REG(BPF_ADD, BPF_REG_8, BPF_REG_0),

		/* The pointer that is there. */
		STACK(BPF_REG_1, -8),
		BPF_MOV64_IMM(BPF_REG_2, 8),
		BPF_MOV64_REG(BPF_REG_3, BPF_REG_8),
		CALL(probe_read_user),

		/* Fill the record in place, and wake nobody. */
		BPF_LD_MAP_FD(BPF_REG_1, peer->ring),
		BPF_MOV64_IMM(BPF_REG_2, sizeof(struct record) + peer->size),
		BPF_MOV64_IMM(BPF_REG_3, 0),
		CALL(ringbuf_reserve),
		EXIT_IF_NULL,
		BPF_MOV64_REG(BPF_REG_8, BPF_REG_0),
		BPF_STX_MEM(BPF_DW, BPF_REG_8, BPF_REG_6, offsetof(struct record, ip)),
		BPF_STX_MEM(BPF_DW, BPF_REG_8, BPF_REG_7, offsetof(struct record, pid_tgid)),
		CALL(ktime_get_ns),
		BPF_STX_MEM(BPF_DW, BPF_REG_8, BPF_REG_0, offsetof(struct record, time)),
		BPF_MOV64_REG(BPF_REG_1, BPF_REG_8),
		BPF_ALU64_IMM(BPF_ADD, BPF_REG_1, offsetof(struct record, bytes)),
		BPF_MOV64_IMM(BPF_REG_2, peer->size),
		BPF_LDX_MEM(BPF_DW, BPF_REG_3, BPF_REG_10, -8),
		CALL(probe_read_user),
		BPF_MOV64_REG(BPF_REG_1, BPF_REG_8),
		BPF_MOV64_IMM(BPF_REG_2, BPF_RB_NO_WAKEUP),
		CALL(ringbuf_submit),

		/* 0 suppresses the ordinary sample. */
		BPF_MOV64_IMM(BPF_REG_0, 0),
		BPF_EXIT_INSN(),
	};

	return load_insns(BPF_PROG_TYPE_PERF_EVENT, insns, sizeof(insns) / sizeof(*insns));
}

void peer_open(struct peer *peer, void *const *pointer, size_t size, bool known_tp,
	       size_t ring_bytes)
{
	long where = (long)pointer - (known_tp ? 0 : (long)__builtin_thread_pointer());
	size_t page = getpagesize();

	peer->size = size;
	peer->ring_bytes = ring_bytes;
	peer->processes = create_map(BPF_MAP_TYPE_HASH, sizeof(__u32), sizeof(where), 1024);
	peer->ring = create_map(BPF_MAP_TYPE_RINGBUF, 0, 0, ring_bytes);
	access_map(BPF_MAP_UPDATE_ELEM, peer->processes, getpid(), &where);
	peer->prog = load_peer(peer, known_tp);

	/* The data is mapped twice over, so that no record wraps. */
	peer->consumer = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, peer->ring, 0);
	peer->producer = mmap(NULL, page + 2 * ring_bytes, PROT_READ, MAP_SHARED, peer->ring, page);
	if (peer->consumer == MAP_FAILED || peer->producer == MAP_FAILED)
		err(1, "BPF: cannot map the ring");
}

void peer_close(struct peer *peer)
{
	munmap(peer->consumer, getpagesize());
	munmap(peer->producer, getpagesize() + 2 * peer->ring_bytes);
	close(peer->prog);
	close(peer->ring);
	close(peer->processes);
}

unsigned long peer_drain(struct peer *peer, const void *bytes, size_t *record_size)
{
	unsigned long head = __atomic_load_n(peer->producer, __ATOMIC_ACQUIRE), good = 0;
	__u64 pid_tgid = (__u64)getpid() << 32 | gettid();
	char *data = (char *)peer->producer + getpagesize();

	*record_size = BPF_RINGBUF_HDR_SZ + sizeof(struct record) + peer->size;

	for (unsigned long tail = *peer->consumer; tail < head; tail += *record_size) {
		struct record *record = (void *)data + tail % peer->ring_bytes + BPF_RINGBUF_HDR_SZ;

		good += record->ip && record->time && record->pid_tgid == pid_tgid &&
			!memcmp(record->bytes, bytes, peer->size);
	}

	__atomic_store_n(peer->consumer, head, __ATOMIC_RELEASE);
	return good;
}
