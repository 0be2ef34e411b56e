/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_VALUE_PROFILE_DWARF_IMAGE_H
#define __PERF_VALUE_PROFILE_DWARF_IMAGE_H

#include <stdbool.h>
#include <elfutils/libdw.h>
#include <linux/types.h>

#include "util/symsrc.h"

struct debuginfo;
struct dso;
struct dwarf_range;

/* arm64 has the most registers: x0 to x30, sp and pc. */
#define REG_MAP_SIZE	33

/**
 * struct reg_map - an architecture's general registers
 * @nr: DWARF numbers below this can be sampled. It is 0 if the architecture is not supported.
 * @perf_id: The perf number for each of those DWARF numbers.
 * @ip: The perf number of the instruction pointer.
 * @sp: The perf number of the stack pointer.
 * @dwarf_sp: The DWARF number of the stack pointer.
 */
struct reg_map {
	unsigned int nr;
	u8 perf_id[REG_MAP_SIZE];
	int ip, sp, dwarf_sp;
};

struct dwarf_range_table {
	struct dwarf_range *ranges;
	size_t nr, alloc;
	bool filled;
};

/**
 * struct dwarf_image - a DSO's DWARF, call frame information and code
 * @dinfo: The DWARF, which may come from a separate file.
 * @code: The file that ran, if its member elf is set. It is needed since a separate file of
 *	DWARF has no code and no .eh_frame.
 * @eh_frame: Call frame information from @code, or NULL.
 * @units: The compile units, by address.
 * @e_machine: The ELF machine.
 * @reg_map: The registers of that machine.
 * @addr_size: Bytes in an address.
 */
struct dwarf_image {
	struct debuginfo *dinfo;
	struct symsrc code;
	Dwarf_CFI *eh_frame;
	struct dwarf_range_table units;
	u16 e_machine;
	struct reg_map reg_map;
	u8 addr_size;
};

/**
 * struct dwarf_function - a function that is not inlined
 * @die: Its DW_TAG_subprogram.
 * @unit: The compile unit that has its line table.
 * @priv: Memory that the caller may attach, and that is freed with the image.
 */
struct dwarf_function {
	Dwarf_Die die;
	Dwarf_Die unit;
	void *priv;
};

/* Returns NULL unless there is DWARF for the very build of @dso that was recorded. */
struct dwarf_image *dwarf_image__new(struct dso *dso);
void dwarf_image__delete(struct dwarf_image *image);

/* In these functions, @pc is a link-time address, such as map__rip_2objdump() returns. */
struct dwarf_function *dwarf_image__function(struct dwarf_image *image, u64 pc);
/* Returns the row of call frame information at @pc, for the caller to free(), or NULL. */
Dwarf_Frame *dwarf_image__frame(struct dwarf_image *image, u64 pc);
/* Returns the code at @pc, or NULL. *@size gets the number of bytes that can be read there. */
const u8 *dwarf_image__code(struct dwarf_image *image, u64 pc, size_t *size);

#endif /* __PERF_VALUE_PROFILE_DWARF_IMAGE_H */
