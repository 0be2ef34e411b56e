// SPDX-License-Identifier: GPL-2.0
/* From DWARF's register numbers to perf's, by inverting perf's own table. */
#include <elf.h>
#include <dwarf-regs.h>

#include "util/perf_regs.h"
#include "value-profile/reg-map.h"

static int dwarf_regno(int perf_id, u16 e_machine)
{
	return get_dwarf_regnum_for_perf_regnum(perf_id, e_machine, /*flags=*/0,
						/*only_libdw_supported=*/false);
}

void reg_map__init(struct reg_map *map, u16 e_machine)
{
	*map = (struct reg_map){ };

	if (e_machine == EM_X86_64 || e_machine == EM_386) {
		map->ip = __perf_reg_ip_x86();
		map->sp = __perf_reg_sp_x86();
	} else if (e_machine == EM_AARCH64) {
		map->ip = __perf_reg_ip_arm64();
		map->sp = __perf_reg_sp_arm64();
	} else {
		return;
	}

	/* On each of these, the instruction pointer follows the general registers. */
	map->nr = dwarf_regno(map->ip, e_machine) + 1;
	map->dwarf_sp = dwarf_regno(map->sp, e_machine);

	for (int id = 0; id < REG_MAP_SIZE; id++) {
		int regno = dwarf_regno(id, e_machine);

		if (regno >= 0 && regno < (int)map->nr)
			map->perf_id[regno] = id;
	}
}
