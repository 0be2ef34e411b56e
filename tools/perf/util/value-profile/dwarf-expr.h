/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_VALUE_PROFILE_DWARF_EXPR_H
#define __PERF_VALUE_PROFILE_DWARF_EXPR_H

#include <stdbool.h>
#include <elfutils/libdw.h>
#include <linux/types.h>

/**
 * struct dwarf_expr - a DWARF expression
 * @attr: The attribute that holds it. Some operands can only be found from there.
 * @ops: Its operations, owned by libdw.
 * @nr: How many there are; 0 for no expression.
 */
struct dwarf_expr {
	Dwarf_Attribute attr;
	Dwarf_Op *ops;
	size_t nr;
};

/**
 * struct dwarf_expr_ctx - the little-endian machine that an expression runs on
 * @reg: Reads a register, given its DWARF number.
 * @mem: Reads memory.
 * @cfa: The canonical frame address.
 * @frame_base: What DW_OP_fbreg is relative to.
 * @load_bias: Run-time address minus link-time address.
 * @addr_size: Bytes in an address.
 *
 * The callbacks return 0, or a negative error that ends the evaluation.
 */
struct dwarf_expr_ctx {
	int (*reg)(struct dwarf_expr_ctx *ctx, unsigned int regno, u64 *val);
	int (*mem)(struct dwarf_expr_ctx *ctx, u64 addr, void *buf, size_t size);
	const struct dwarf_expr *cfa;
	const struct dwarf_expr *frame_base;
	u64 load_bias;
	unsigned int addr_size;
};

/*
 * Read the object of @size bytes, at most 8, that the location @expr describes.
 * Returns 0, a callback's error, or -ENOENT if the present state of the machine
 * does not determine the object, as with DW_OP_entry_value.
 */
int dwarf_expr__read(const struct dwarf_expr *expr, struct dwarf_expr_ctx *ctx,
		     unsigned int size, u64 *val);

/* Returns the register that @op names or adds an offset to, or -1. */
int dwarf_op__reg(const Dwarf_Op *op);

/* Returns the low @size bytes of @val, extended to 64 bits. */
static inline u64 dwarf_expr__extend(u64 val, unsigned int size, bool is_signed)
{
	unsigned int shift = 64 - 8 * size;

	return is_signed ? (u64)((s64)(val << shift) >> shift) : val << shift >> shift;
}

/* Returns the little-endian number in the @size @bytes, of which there are at most 8. */
static inline u64 dwarf_expr__load(const u8 *bytes, unsigned int size)
{
	u64 val = 0;

	while (size--)
		val = val << 8 | bytes[size];
	return val;
}

#endif /* __PERF_VALUE_PROFILE_DWARF_EXPR_H */
