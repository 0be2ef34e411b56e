/* SPDX-License-Identifier: GPL-2.0 */
/* Loading the BPF programs that the benchmarks compare with. A failure ends the program. */
#ifndef _USER_DATA_BENCH_LOAD_H
#define _USER_DATA_BENCH_LOAD_H

#include <err.h>
#include <linux/bpf.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../include/linux/filter.h"

#define CALL(helper)	BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##helper)
#define STACK(reg, off)	BPF_MOV64_REG(reg, BPF_REG_10), BPF_ALU64_IMM(BPF_ADD, reg, off)

static inline int bpf(int cmd, union bpf_attr *attr, const char *what)
{
	int ret = syscall(__NR_bpf, cmd, attr, sizeof(*attr));

	if (ret < 0)
		err(1, "BPF: cannot %s", what);

	return ret;
}

static inline int create_map(int type, __u32 key_size, __u32 value_size, __u32 entries)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = type;
	attr.key_size = key_size;
	attr.value_size = value_size;
	attr.max_entries = entries;

	return bpf(BPF_MAP_CREATE, &attr, "create a map");
}

static inline int load_insns(int type, struct bpf_insn *insns, int count)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = type;
	attr.insns = (unsigned long)insns;
	attr.insn_cnt = count;
	attr.license = (unsigned long)"GPL";

	return bpf(BPF_PROG_LOAD, &attr, "load a program");
}

#endif /* _USER_DATA_BENCH_LOAD_H */
