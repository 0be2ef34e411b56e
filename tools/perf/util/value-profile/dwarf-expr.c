// SPDX-License-Identifier: GPL-2.0
/*
 * Evaluate DWARF location expressions. libdw decodes them, but runs them only
 * inside its unwinder.
 */
#include "value-profile/dwarf-expr.h"

#include <errno.h>
#include <linux/kernel.h>

#include "util/dwarf-aux.h"

#define STACK_DEPTH	32
/* An expression can branch backwards. */
#define MAX_STEPS	1000
/* A location uses the frame base, which uses the CFA. */
#define MAX_NESTING	2

struct eval {
	const struct dwarf_expr *expr;
	struct dwarf_expr_ctx *ctx;
	int nesting;
	u64 stack[STACK_DEPTH];
	unsigned int depth;
	/* The top of the stack is the object itself, not its address. */
	bool is_value;
};

static int run(struct eval *e, size_t first, size_t end);

int dwarf_op__reg(const Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_reg0 ... DW_OP_reg31:
		return op->atom - DW_OP_reg0;
	case DW_OP_breg0 ... DW_OP_breg31:
		return op->atom - DW_OP_breg0;
	case DW_OP_regx:
	case DW_OP_bregx:
		return op->number;
	default:
		return -1;
	}
}

static int push_wide(struct eval *e, u64 val)
{
	if (e->depth == STACK_DEPTH)
		return -ENOENT;
	e->stack[e->depth++] = val;
	return 0;
}

/* Arithmetic wraps at the size of an address. */
static int push(struct eval *e, u64 val)
{
	return push_wide(e, dwarf_expr__extend(val, e->ctx->addr_size, false));
}

static int pop(struct eval *e, u64 *val)
{
	if (!e->depth)
		return -ENOENT;
	*val = e->stack[--e->depth];
	return 0;
}

static int pick(struct eval *e, u64 index)
{
	return index < e->depth ? push(e, e->stack[e->depth - 1 - index]) : -ENOENT;
}

/* Move the top of the stack below the @count entries under it. */
static int sink(struct eval *e, unsigned int count)
{
	if (e->depth <= count)
		return -ENOENT;
	for (u64 *p = &e->stack[e->depth - 1]; count--; p--) {
		u64 top = p[0];

		p[0] = p[-1];
		p[-1] = top;
	}
	return 0;
}

static int load(struct dwarf_expr_ctx *ctx, u64 addr, u64 size, u64 *val)
{
	u8 bytes[sizeof(*val)];
	int err;

	if (!size || size > sizeof(bytes))
		return -ENOENT;
	err = ctx->mem(ctx, addr, bytes, size);
	if (!err)
		*val = dwarf_expr__load(bytes, size);
	return err;
}

static int push_reg(struct eval *e, const Dwarf_Op *op, u64 offset)
{
	u64 val;

	return e->ctx->reg(e->ctx, dwarf_op__reg(op), &val) ?: push(e, val + offset);
}

static int push_result(struct eval *e, const struct dwarf_expr *expr, u64 offset)
{
	struct eval inner = { .expr = expr, .ctx = e->ctx, .nesting = e->nesting + 1 };
	u64 val = 0;

	if (inner.nesting > MAX_NESTING)
		return -ENOENT;
	return run(&inner, 0, expr->nr) ?: pop(&inner, &val) ?: push(e, val + offset);
}

static int push_indexed_addr(struct eval *e, const Dwarf_Op *op)
{
	Dwarf_Attribute attr = e->expr->attr, entry;
	Dwarf_Addr addr;

	if (dwarf_getlocation_attr(&attr, op, &entry) || dwarf_formaddr(&entry, &addr))
		return -ENOENT;
	return push(e, addr + e->ctx->load_bias);
}

static int push_implicit(struct eval *e, const Dwarf_Op *op)
{
	Dwarf_Attribute attr = e->expr->attr;
	Dwarf_Block block;

	if (dwarf_getlocation_implicit_value(&attr, op, &block) || block.length > sizeof(u64))
		return -ENOENT;
	return push_wide(e, dwarf_expr__load(block.data, block.length));
}

static bool is_convert(const Dwarf_Op *op)
{
	return op->atom == DW_OP_convert || op->atom == DW_OP_GNU_convert;
}

/* The stack has no types, so only a final change of an integer's width is exact. */
static int convert(struct eval *e, const Dwarf_Op *op)
{
	Dwarf_Attribute attr = e->expr->attr, encoding_attr;
	const Dwarf_Op *next = op + 1;
	Dwarf_Word encoding;
	Dwarf_Die type;
	u64 val;
	int size;

	if (next == e->expr->ops + e->expr->nr ||
	    (!is_convert(next) && next->atom != DW_OP_stack_value) || pop(e, &val))
		return -ENOENT;
	if (!op->number)
		return push(e, val);

	if (dwarf_getlocation_die(&attr, op, &type) ||
	    dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &encoding_attr), &encoding) ||
	    encoding < DW_ATE_signed || encoding > DW_ATE_unsigned_char)
		return -ENOENT;
	size = dwarf_bytesize(&type);
	if (size < 1 || size > (int)sizeof(val))
		return -ENOENT;
	return push_wide(e, dwarf_expr__extend(val, size, die_is_signed_type(&type)));
}

static int unary(struct eval *e, const Dwarf_Op *op)
{
	unsigned int addr_size = e->ctx->addr_size;
	u64 a;

	if (pop(e, &a))
		return -ENOENT;

	switch (op->atom) {
	case DW_OP_abs:
		return push(e, (s64)dwarf_expr__extend(a, addr_size, true) < 0 ? -a : a);
	case DW_OP_neg:
		return push(e, -a);
	case DW_OP_not:
		return push(e, ~a);
	case DW_OP_plus_uconst:
		return push(e, a + op->number);
	case DW_OP_deref:
		return load(e->ctx, a, addr_size, &a) ?: push(e, a);
	case DW_OP_deref_size:
		return load(e->ctx, a, op->number, &a) ?: push(e, a);
	default: /* DW_OP_drop */
		return 0;
	}
}

static int binary(struct eval *e, const Dwarf_Op *op)
{
	s64 sa, sb;
	u64 a, b;

	if (pop(e, &b) || pop(e, &a))
		return -ENOENT;
	sa = dwarf_expr__extend(a, e->ctx->addr_size, true);
	sb = dwarf_expr__extend(b, e->ctx->addr_size, true);

	switch (op->atom) {
	case DW_OP_plus:
		return push(e, a + b);
	case DW_OP_minus:
		return push(e, a - b);
	case DW_OP_mul:
		return push(e, a * b);
	case DW_OP_div:
		return b ? push(e, sb == -1 ? -a : (u64)(sa / sb)) : -ENOENT;
	case DW_OP_mod:
		return b ? push(e, a % b) : -ENOENT;
	case DW_OP_and:
		return push(e, a & b);
	case DW_OP_or:
		return push(e, a | b);
	case DW_OP_xor:
		return push(e, a ^ b);
	case DW_OP_shl:
		return push(e, b < 64 ? a << b : 0);
	case DW_OP_shr:
		return push(e, b < 64 ? a >> b : 0);
	case DW_OP_shra:
		return push(e, sa >> min_t(u64, b, 63));
	case DW_OP_eq:
		return push(e, sa == sb);
	case DW_OP_ne:
		return push(e, sa != sb);
	case DW_OP_lt:
		return push(e, sa < sb);
	case DW_OP_le:
		return push(e, sa <= sb);
	case DW_OP_gt:
		return push(e, sa > sb);
	case DW_OP_ge:
		return push(e, sa >= sb);
	default:
		return -ENOENT;
	}
}

static int step(struct eval *e, const Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(e, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(e, op->number);
	case DW_OP_addr:
		return push(e, op->number + e->ctx->load_bias);
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return push_indexed_addr(e, op);
	case DW_OP_reg0 ... DW_OP_reg31:
	case DW_OP_regx:
		e->is_value = true;
		return push_reg(e, op, 0);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_reg(e, op, op->number);
	case DW_OP_bregx:
		return push_reg(e, op, op->number2);
	case DW_OP_fbreg:
		return push_result(e, e->ctx->frame_base, op->number);
	case DW_OP_call_frame_cfa:
		return push_result(e, e->ctx->cfa, 0);
	case DW_OP_implicit_value:
		e->is_value = true;
		return push_implicit(e, op);
	case DW_OP_stack_value:
		e->is_value = true;
		return 0;
	case DW_OP_convert:
	case DW_OP_GNU_convert:
		return convert(e, op);
	case DW_OP_dup:
		return pick(e, 0);
	case DW_OP_over:
		return pick(e, 1);
	case DW_OP_pick:
		return pick(e, op->number);
	case DW_OP_swap:
		return sink(e, 1);
	case DW_OP_rot:
		return sink(e, 2);
	case DW_OP_nop:
		return 0;
	case DW_OP_abs:
	case DW_OP_neg:
	case DW_OP_not:
	case DW_OP_plus_uconst:
	case DW_OP_deref:
	case DW_OP_deref_size:
	case DW_OP_drop:
		return unary(e, op);
	default:
		return binary(e, op);
	}
}

/* Set *@next to the operation that the branch @op goes to, which must be from @first to @end. */
static int branch(struct eval *e, const Dwarf_Op *op, size_t first, size_t end, size_t *next)
{
	/* The distance counts from the end of the branch, which takes 3 bytes. */
	Dwarf_Word target = op->offset + 3 + (s16)op->number;

	for (*next = first; *next < end; ++*next) {
		if (e->expr->ops[*next].offset == target)
			return 0;
	}
	return target > e->expr->ops[end - 1].offset ? 0 : -ENOENT;
}

static int run(struct eval *e, size_t first, size_t end)
{
	size_t next = first;
	int err = 0;

	for (int steps = 0; !err && next < end; steps++) {
		const Dwarf_Op *op = &e->expr->ops[next++];
		u64 taken = 1;

		/* An operation that makes the result a value, not an address, must be last. */
		if (e->is_value || steps == MAX_STEPS)
			return -ENOENT;

		if (op->atom != DW_OP_bra && op->atom != DW_OP_skip)
			err = step(e, op);
		else if (op->atom == DW_OP_bra && pop(e, &taken))
			err = -ENOENT;
		else if (taken)
			err = branch(e, op, first, end, &next);
	}
	return err;
}

static int read_piece(const struct dwarf_expr *expr, struct dwarf_expr_ctx *ctx,
		      size_t first, size_t end, unsigned int size, u64 *val)
{
	struct eval e = { .expr = expr, .ctx = ctx };
	int err = run(&e, first, end) ?: pop(&e, val);

	if (err)
		return err;
	if (!e.is_value)
		return load(ctx, *val, size, val);

	/* A 32-bit register or sum says nothing about the top half of a 64-bit object. */
	if (size > ctx->addr_size && expr->ops[end - 1].atom != DW_OP_implicit_value &&
	    !(end - first > 1 && is_convert(&expr->ops[end - 2])))
		return -ENOENT;
	*val = dwarf_expr__extend(*val, size, false);
	return 0;
}

int dwarf_expr__read(const struct dwarf_expr *expr, struct dwarf_expr_ctx *ctx,
		     unsigned int size, u64 *val)
{
	unsigned int done = 0;
	size_t first = 0;

	*val = 0;
	for (size_t i = 0; i < expr->nr && done < size; i++) {
		unsigned int len;
		u64 piece = 0;
		int err;

		if (expr->ops[i].atom != DW_OP_piece)
			continue;

		len = min_t(u64, expr->ops[i].number, size - done);
		err = len ? read_piece(expr, ctx, first, i, len, &piece) : -ENOENT;
		if (err)
			return err;
		*val |= piece << (8 * done);
		done += len;
		first = i + 1;
	}
	if (!first)
		return read_piece(expr, ctx, 0, expr->nr, size, val);
	return done == size ? 0 : -ENOENT;
}
