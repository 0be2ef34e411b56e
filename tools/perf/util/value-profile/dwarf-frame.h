/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_VALUE_PROFILE_DWARF_FRAME_H
#define __PERF_VALUE_PROFILE_DWARF_FRAME_H

#include "value-profile/dwarf-expr.h"

struct dwarf_function;
struct dwarf_image;

/**
 * struct dwarf_frame - a function's frame at one instruction
 * @image: The DSO that has the function.
 * @func: The function.
 * @pc: The instruction.
 * @row: The call frame information at @pc, which owns the operations of @cfa.
 * @cfa: The canonical frame address.
 * @base: The function's DW_AT_frame_base.
 */
struct dwarf_frame {
	struct dwarf_image *image;
	struct dwarf_function *func;
	u64 pc;
	Dwarf_Frame *row;
	struct dwarf_expr cfa;
	struct dwarf_expr base;
};

void dwarf_frame__init(struct dwarf_frame *frame, struct dwarf_image *image,
		       struct dwarf_function *func, u64 pc);
void dwarf_frame__exit(struct dwarf_frame *frame);

/* Does @loc, which the compiler gives for this instruction, really hold there? */
bool dwarf_frame__holds(const struct dwarf_frame *frame, const struct dwarf_expr *loc);

/* Does @loc depend on the stack pointer or the frame base? */
bool dwarf_frame__is_used_by(const struct dwarf_frame *frame, const struct dwarf_expr *loc);

/* Is the canonical frame address found by the same rule in both frames? */
bool dwarf_frame__same_cfa(const struct dwarf_frame *a, const struct dwarf_frame *b);

#endif /* __PERF_VALUE_PROFILE_DWARF_FRAME_H */
