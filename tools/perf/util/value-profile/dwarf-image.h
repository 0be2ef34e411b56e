/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_VALUE_PROFILE_DWARF_IMAGE_H
#define __PERF_VALUE_PROFILE_DWARF_IMAGE_H

#include <stdbool.h>
#include <elfutils/libdw.h>
#include <linux/types.h>

#include "util/symsrc.h"
#include "value-profile/reg-map.h"

struct debuginfo;
struct dso;
struct dwarf_range;

struct dwarf_range_table {
	struct dwarf_range *ranges;
	size_t nr, alloc;
	bool filled;
};

/**
 * struct dwarf_image - a DSO's DWARF, call frame information and code
 * @dinfo: The DWARF, which may come from a separate file.
 * @code: The file that ran, if its elf is set. A separate file has no code and no .eh_frame.
 * @eh_frame: Call frame information from @code, or NULL.
 * @units: The compile units, by address.
 * @e_machine: The ELF machine.
 * @reg_map: Its registers.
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
 * @priv: For the caller; freed with the image.
 */
struct dwarf_function {
	Dwarf_Die die;
	Dwarf_Die unit;
	void *priv;
};

/* NULL unless there is DWARF for the very build of @dso that was recorded. */
struct dwarf_image *dwarf_image__new(struct dso *dso);
void dwarf_image__delete(struct dwarf_image *image);

/* Addresses are link-time ones, as from map__rip_2objdump(). */
struct dwarf_function *dwarf_image__function(struct dwarf_image *image, u64 pc);
/* The call frame row at @pc, for the caller to free(), or NULL. */
Dwarf_Frame *dwarf_image__frame(struct dwarf_image *image, u64 pc);
/* The code at @pc, with the number of bytes that follow in @size, or NULL. */
const u8 *dwarf_image__code(struct dwarf_image *image, u64 pc, size_t *size);

#endif /* __PERF_VALUE_PROFILE_DWARF_IMAGE_H */
