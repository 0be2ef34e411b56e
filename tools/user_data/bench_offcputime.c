// SPDX-License-Identifier: GPL-2.0
/*
 * user-data-bench-offcputime COMMAND...: run a command while a BPF program adds up waits.
 *
 * The program works as the tool offcputime does. When a task leaves the CPU, it notes the time
 * and the ids of the task's two stacks. When the task is back, it adds the time to the sum for
 * those stacks. It does less than that tool: it reads no name, and filters nothing.
 */
#include <stddef.h>
#include <stdio.h>
#include <sys/wait.h>

#include "bench_load.h"

#define MAX_FRAMES	127
#define MAX_ENTRIES	10240

struct key {
	__u64	pid_tgid;
	__u32	user_stack, kernel_stack;
};

struct start {
	struct key	key;
	__u64		time;
};

/* Where the program keeps these on its stack. */
#define TASK		(-8)
#define SUM		(-16)
#define START		(SUM - (int)sizeof(struct start))

/* The arguments of the tracepoint sched_switch. */
#define PREV		8
#define NEXT		16

#define STORE_STACK_ID(stacks, flags, member)						\
	BPF_MOV64_REG(BPF_REG_1, BPF_REG_6), BPF_LD_MAP_FD(BPF_REG_2, stacks),		\
	BPF_MOV64_IMM(BPF_REG_3, flags), CALL(get_stackid),				\
	BPF_STX_MEM(BPF_W, BPF_REG_10, BPF_REG_0, START + (int)offsetof(struct key, member))

static void start_program(int sums)
{
	int stacks = create_map(BPF_MAP_TYPE_STACK_TRACE, sizeof(__u32), MAX_FRAMES * sizeof(__u64),
				MAX_ENTRIES);
	int starts = create_map(BPF_MAP_TYPE_HASH, sizeof(__u64), sizeof(struct start),
				MAX_ENTRIES);
	struct bpf_insn insns[] = {
		BPF_MOV64_REG(BPF_REG_6, BPF_REG_1),
		CALL(ktime_get_ns),
		BPF_MOV64_REG(BPF_REG_7, BPF_REG_0),

		/* starts[prev] = the stacks and the time */
		BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_7, START + (int)sizeof(struct key)),
		CALL(get_current_pid_tgid),
		BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_0, START),
		STORE_STACK_ID(stacks, BPF_F_USER_STACK, user_stack),
		STORE_STACK_ID(stacks, 0, kernel_stack),
		BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_6, PREV),
		BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_0, TASK),
		BPF_LD_MAP_FD(BPF_REG_1, starts), STACK(BPF_REG_2, TASK), STACK(BPF_REG_3, START),
		BPF_MOV64_IMM(BPF_REG_4, BPF_ANY),
		CALL(map_update_elem),

		/* r8 = starts[next], and r7 = the length of that wait */
		BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_6, NEXT),
		BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_0, TASK),
		BPF_LD_MAP_FD(BPF_REG_1, starts), STACK(BPF_REG_2, TASK),
		CALL(map_lookup_elem),
		BPF_JMP_IMM(BPF_JNE, BPF_REG_0, 0, 1),
		BPF_EXIT_INSN(),
		BPF_MOV64_REG(BPF_REG_8, BPF_REG_0),
		BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_8, sizeof(struct key)),
		BPF_ALU64_REG(BPF_SUB, BPF_REG_7, BPF_REG_0),

		/* sums[r8->key] += r7; the second jump is over the making of a new sum */
		BPF_LD_MAP_FD(BPF_REG_1, sums), BPF_MOV64_REG(BPF_REG_2, BPF_REG_8),
		CALL(map_lookup_elem),
		BPF_JMP_IMM(BPF_JEQ, BPF_REG_0, 0, 2),
		BPF_STX_XADD(BPF_DW, BPF_REG_0, BPF_REG_7, 0),
		BPF_JMP_IMM(BPF_JA, 0, 0, 8),
		BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_7, SUM),
		BPF_LD_MAP_FD(BPF_REG_1, sums), BPF_MOV64_REG(BPF_REG_2, BPF_REG_8),
		STACK(BPF_REG_3, SUM), BPF_MOV64_IMM(BPF_REG_4, BPF_NOEXIST),
		CALL(map_update_elem),

		BPF_LD_MAP_FD(BPF_REG_1, starts), STACK(BPF_REG_2, TASK),
		CALL(map_delete_elem),
		BPF_EXIT_INSN(),
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.raw_tracepoint.name = (unsigned long)"sched_switch";
	attr.raw_tracepoint.prog_fd = load_insns(BPF_PROG_TYPE_RAW_TRACEPOINT, insns,
						 sizeof(insns) / sizeof(*insns));
	bpf(BPF_RAW_TRACEPOINT_OPEN, &attr, "attach to sched_switch");
}

/* Returns the nanoseconds that @pid has waited with both of its stacks known. */
static __u64 total_of(int sums, pid_t pid)
{
	__u64 total = 0, sum;
	union bpf_attr attr;
	struct key key;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = sums;
	attr.next_key = (unsigned long)&key;
	while (!syscall(__NR_bpf, BPF_MAP_GET_NEXT_KEY, &attr, sizeof(attr))) {
		attr.key = (unsigned long)&key;
		attr.value = (unsigned long)&sum;
		bpf(BPF_MAP_LOOKUP_ELEM, &attr, "read a sum");
		attr.next_key = (unsigned long)&key;
		if ((pid_t)key.pid_tgid == pid && (int)(key.user_stack | key.kernel_stack) >= 0)
			total += sum;
	}
	return total;
}

int main(int argc, char **argv)
{
	int sums = create_map(BPF_MAP_TYPE_HASH, sizeof(struct key), sizeof(__u64), MAX_ENTRIES);
	int status;
	pid_t pid;

	if (argc < 2)
		errx(1, "give a command");

	start_program(sums);
	pid = fork();
	if (!pid) {
		execvp(argv[1], argv + 1);
		err(1, "%s", argv[1]);
	}

	if (pid < 0 || wait(&status) < 0 || status)
		errx(1, "the command has failed");
	if (!total_of(sums, pid))
		errx(1, "BPF has seen no wait of the command");
	return 0;
}
