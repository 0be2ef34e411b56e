// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <linux/bpf.h>
#include <linux/bpf_perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench_bpf.h"
#include "bench_load.h"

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

/* What a jump goes to. Its offset holds this until load_peer() has placed them all. */
enum label { SUBMIT, EXIT, NR_LABELS };

struct program {
	struct bpf_insn	insns[4096];
	int		count;
};

#define EMIT(prog, ...) do {						\
	const struct bpf_insn more[] = { __VA_ARGS__ };			\
									\
	memcpy((prog)->insns + (prog)->count, more, sizeof(more));	\
	(prog)->count += sizeof(more) / sizeof(*more);			\
} while (0)

static void access_map(int cmd, int map, __u32 key, void *value)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = map;
	attr.key = (unsigned long)&key;
	attr.value = (unsigned long)value;

	bpf(cmd, &attr, "access a map");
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

/* One for each frame that there can be, or just one. */
static unsigned int nr_slots(const struct shape *shape)
{
	return shape->frames ? MAX_FRAMES : 1;
}

static size_t record_bytes(const struct shape *shape)
{
	return sizeof(struct record) + nr_slots(shape) * shape->size;
}

/* r3 = the address of the thread-local pointer. r0 has the PID and TID. */
static void emit_start(struct program *prog, const struct peer *peer, enum peer_start start)
{
	if (start == PEER_FIXED) {
		EMIT(prog, BPF_LD_IMM64(BPF_REG_3, (unsigned long)&pointer));
		return;
	}

	EMIT(prog,
	     BPF_ALU64_IMM(BPF_RSH, BPF_REG_0, 32),
	     BPF_STX_MEM(BPF_W, BPF_REG_10, BPF_REG_0, -8),
	     BPF_LD_MAP_FD(BPF_REG_1, peer->processes),
	     STACK(BPF_REG_2, -8),
	     CALL(map_lookup_elem),
	     BPF_JMP_IMM(BPF_JEQ, BPF_REG_0, 0, EXIT));

	if (start == PEER_KNOWN_TP) {
		EMIT(prog, BPF_LDX_MEM(BPF_DW, BPF_REG_3, BPF_REG_0, 0));
		return;
	}

	EMIT(prog,
	     BPF_LDX_MEM(BPF_DW, BPF_REG_8, BPF_REG_0, 0),
	     CALL(get_current_task),
	     BPF_MOV64_REG(BPF_REG_3, BPF_REG_0),
	     BPF_ALU64_IMM(BPF_ADD, BPF_REG_3, thread_pointer_offset()),
	     STACK(BPF_REG_1, -8),
	     BPF_MOV64_IMM(BPF_REG_2, 8),
	     CALL(probe_read_kernel),
	     BPF_LDX_MEM(BPF_DW, BPF_REG_3, BPF_REG_10, -8),
	     BPF_ALU64_REG(BPF_ADD, BPF_REG_3, BPF_REG_8));
}

/* Read @size bytes at r3 onto the stack, and the last word of them into r3. */
static void emit_load(struct program *prog, int size)
{
	EMIT(prog,
	     STACK(BPF_REG_1, -size),
	     BPF_MOV64_IMM(BPF_REG_2, size),
	     CALL(probe_read_user),
	     BPF_LDX_MEM(BPF_DW, BPF_REG_3, BPF_REG_10, -8));
}

/* Follow the rest of the chain that starts at r3, and copy into the record at r8. */
static void emit_copy(struct program *prog, const struct shape *shape, unsigned int slot)
{
	for (unsigned int i = 1; i < shape->loads; i++)
		emit_load(prog, sizeof(pointer));

	EMIT(prog,
	     BPF_MOV64_REG(BPF_REG_1, BPF_REG_8),
	     BPF_ALU64_IMM(BPF_ADD, BPF_REG_1, offsetof(struct record, bytes) + slot * shape->size),
	     BPF_MOV64_IMM(BPF_REG_2, shape->size));
	if (shape->text)
		EMIT(prog, CALL(probe_read_user_str));
	else
		EMIT(prog, CALL(probe_read_user));
}

/* Unrolled, with one read for both words of a frame. r3 has the first. */
static void emit_frames(struct program *prog, const struct shape *shape)
{
	for (unsigned int slot = 0; slot < nr_slots(shape); slot++) {
		EMIT(prog, BPF_JMP_IMM(BPF_JEQ, BPF_REG_3, 0, SUBMIT));
		emit_load(prog, sizeof(struct frame));
		emit_copy(prog, shape, slot);
		EMIT(prog, BPF_LDX_MEM(BPF_DW, BPF_REG_3, BPF_REG_10, -(int)sizeof(struct frame)));
	}
}

static int load_peer(const struct peer *peer, enum peer_start start)
{
	static struct program prog;
	int labels[NR_LABELS];

	prog.count = 0;
	EMIT(&prog,
	     BPF_LDX_MEM(BPF_DW, BPF_REG_6, BPF_REG_1, CTX_IP),
	     CALL(get_current_pid_tgid),
	     BPF_MOV64_REG(BPF_REG_7, BPF_REG_0));
	emit_start(&prog, peer, start);
	emit_load(&prog, sizeof(pointer));

	/* Fill the record in place, at its largest size, which saves a copy. */
	EMIT(&prog,
	     BPF_LD_MAP_FD(BPF_REG_1, peer->ring),
	     BPF_MOV64_IMM(BPF_REG_2, record_bytes(peer->shape)),
	     BPF_MOV64_IMM(BPF_REG_3, 0),
	     CALL(ringbuf_reserve),
	     BPF_JMP_IMM(BPF_JEQ, BPF_REG_0, 0, EXIT),
	     BPF_MOV64_REG(BPF_REG_8, BPF_REG_0),
	     BPF_STX_MEM(BPF_DW, BPF_REG_8, BPF_REG_6, offsetof(struct record, ip)),
	     BPF_STX_MEM(BPF_DW, BPF_REG_8, BPF_REG_7, offsetof(struct record, pid_tgid)),
	     CALL(ktime_get_ns),
	     BPF_STX_MEM(BPF_DW, BPF_REG_8, BPF_REG_0, offsetof(struct record, time)),
	     BPF_LDX_MEM(BPF_DW, BPF_REG_3, BPF_REG_10, -8));
	if (peer->shape->frames)
		emit_frames(&prog, peer->shape);
	else
		emit_copy(&prog, peer->shape, 0);

	labels[SUBMIT] = prog.count;
	EMIT(&prog,
	     BPF_MOV64_REG(BPF_REG_1, BPF_REG_8),
	     BPF_MOV64_IMM(BPF_REG_2, BPF_RB_NO_WAKEUP),
	     CALL(ringbuf_submit));

	/* 0 suppresses the ordinary sample. */
	labels[EXIT] = prog.count;
	EMIT(&prog, BPF_MOV64_IMM(BPF_REG_0, 0), BPF_EXIT_INSN());

	for (int i = 0; i < prog.count; i++) {
		if (prog.insns[i].code == (BPF_JMP | BPF_JEQ | BPF_K))
			prog.insns[i].off = labels[prog.insns[i].off] - i - 1;
	}

	return load_insns(BPF_PROG_TYPE_PERF_EVENT, prog.insns, prog.count);
}

void peer_open(struct peer *peer, const struct shape *shape, enum peer_start start,
	       size_t ring_bytes)
{
	long where = (long)&pointer - (start == PEER_HELPER ? (long)__builtin_thread_pointer() : 0);
	size_t page = getpagesize();

	peer->shape = shape;
	peer->ring_bytes = ring_bytes;
	peer->processes = create_map(BPF_MAP_TYPE_HASH, sizeof(__u32), sizeof(where), 1024);
	peer->ring = create_map(BPF_MAP_TYPE_RINGBUF, 0, 0, ring_bytes);
	access_map(BPF_MAP_UPDATE_ELEM, peer->processes, getpid(), &where);
	peer->prog = load_peer(peer, start);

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

static bool bytes_are_right(const struct shape *shape, const char *bytes)
{
	for (unsigned int i = 0; i < (shape->frames ?: 1); i++, bytes += shape->size) {
		if (!shape_matches(shape, i, bytes, shape->text ? strlen(bytes) : shape->size))
			return false;
	}

	return true;
}

unsigned long peer_drain(struct peer *peer, size_t *record_size)
{
	unsigned long head = __atomic_load_n(peer->producer, __ATOMIC_ACQUIRE), good = 0;
	__u64 pid_tgid = (__u64)getpid() << 32 | gettid();
	char *data = (char *)peer->producer + getpagesize();

	*record_size = BPF_RINGBUF_HDR_SZ + record_bytes(peer->shape);

	for (unsigned long tail = *peer->consumer; tail < head; tail += *record_size) {
		struct record *record = (void *)data + tail % peer->ring_bytes + BPF_RINGBUF_HDR_SZ;

		good += record->ip && record->time && record->pid_tgid == pid_tgid &&
			bytes_are_right(peer->shape, record->bytes);
	}

	__atomic_store_n(peer->consumer, head, __ATOMIC_RELEASE);
	return good;
}
