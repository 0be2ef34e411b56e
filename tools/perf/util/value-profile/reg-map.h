/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_VALUE_PROFILE_REG_MAP_H
#define __PERF_VALUE_PROFILE_REG_MAP_H

#include <linux/types.h>

/* arm64 has the most: x0 to x30, sp and pc. */
#define REG_MAP_SIZE	33

/**
 * struct reg_map - an architecture's general registers
 * @nr: DWARF numbers below this are sampled. 0 if the architecture is not supported.
 * @perf_id: Their perf numbers.
 * @ip: The perf number of the instruction pointer.
 * @sp: That of the stack pointer.
 * @dwarf_sp: The DWARF number of the stack pointer.
 */
struct reg_map {
	unsigned int nr;
	u8 perf_id[REG_MAP_SIZE];
	int ip, sp, dwarf_sp;
};

void reg_map__init(struct reg_map *map, u16 e_machine);

#endif /* __PERF_VALUE_PROFILE_REG_MAP_H */
