// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>

#include "debug.h"
#include "tests.h"

#ifdef HAVE_LIBDW_SUPPORT

#include <dwarf.h>

#include "value-profile/dwarf-expr.h"

#define MEM_START	0x1000
#define LOAD_BIAS	0x500000
#define MAX_OPS		8

static const u64 regs[] = { 10, -3ULL, MEM_START, 0xaabbccdd11223344 };
static const u8 memory[] = { 1, 2, 3, 4, 5, 6, 7, 8, 0x04, 0x10, 0, 0, 0, 0, 0, 0 };

#define OP(name, ...)	OP_WITH(DW_OP_##name, ##__VA_ARGS__, 0, 0, 0)
#define OP_WITH(op, a, b, ...) { .atom = (op), .number = (a), .number2 = (b) }
#define VALUE		OP(stack_value)
/* The test gives each operation 3 bytes, so this goes past @n of them. */
#define OVER(n)		(3 * (n))

static const struct expr_case {
	const char *name;
	unsigned int addr_size, size;
	int err;
	u64 val;
	Dwarf_Op ops[MAX_OPS];
} cases[] = {
	{ "narrow register", 8, 2, 0, 0x3344, { OP(reg3) } },
	{ "regx", 8, 8, 0, 10, { OP(regx, 0) } },
	{ "memory", 8, 2, 0, 0x0403, { OP(breg2, 2) } },
	{ "frame base", 8, 1, 0, 6, { OP(fbreg, -3) } },
	{ "through a pointer", 8, 1, 0, 5, { OP(breg2, 8), OP(deref) } },
	{ "deref_size", 8, 8, 0, 0x201, { OP(breg2), OP(deref_size, 2), VALUE } },
	{ "address", 8, 8, 0, LOAD_BIAS + 16, { OP(addr, 16), VALUE } },
	{ "minus", 8, 8, 0, 13, { OP(breg0), OP(breg1), OP(minus), VALUE } },
	{ "signed div", 8, 8, 0, -3ULL, { OP(breg0), OP(breg1), OP(div), VALUE } },
	{ "32-bit shra", 4, 4, 0, 0xfffffffe, { OP(breg1), OP(lit1), OP(shra), VALUE } },
	{ "32-bit shr", 4, 4, 0, 0x7ffffffe, { OP(breg1), OP(lit1), OP(shr), VALUE } },
	{ "signed lt", 4, 1, 0, 1, { OP(breg1), OP(lit0), OP(lt), VALUE } },
	{ "rot", 8, 8, 0, 3, { OP(lit1), OP(lit2), OP(lit3), OP(rot), OP(drop), OP(drop), VALUE } },
	{ "over", 8, 8, 0, 4, { OP(lit1), OP(lit5), OP(over), OP(minus), VALUE } },
	{ "bra taken", 8, 8, 0, 7, { OP(lit7), OP(lit1), OP(bra, OVER(1)), OP(neg), VALUE } },
	{ "bra falls", 8, 1, 0, 0xf9, { OP(lit7), OP(lit0), OP(bra, OVER(1)), OP(neg), VALUE } },
	{ "pieces", 4, 8, 0, 0x040302010000000a,
	  { OP(reg0), OP(piece, 4), OP(breg2), OP(piece, 4) } },

	{ "empty", 8, 8, -ENOENT, 0, {} },
	{ "entry value", 8, 8, -ENOENT, 0, { OP(entry_value), VALUE } },
	{ "entry value in a sum", 8, 8, -ENOENT, 0,
	  { OP(lit1), OP(lit1), OP(GNU_entry_value), OP(plus), VALUE } },
	{ "lost piece", 4, 8, -ENOENT, 0, { OP(piece, 4), OP(reg0), OP(piece, 4) } },
	{ "too few pieces", 4, 8, -ENOENT, 0, { OP(reg0), OP(piece, 4) } },
	{ "bit piece", 8, 1, -ENOENT, 0, { OP(reg0), OP(bit_piece, 4, 4) } },
	{ "wider than its register", 4, 8, -ENOENT, 0, { OP(reg0) } },
	{ "division by 0", 8, 8, -ENOENT, 0, { OP(lit1), OP(lit0), OP(div), VALUE } },
	{ "stack underflow", 8, 8, -ENOENT, 0, { OP(lit1), OP(swap), VALUE } },
	{ "stack overflow", 8, 8, -ENOENT, 0, { OP(lit1), OP(skip, OVER(-2)) } },
	{ "endless loop", 8, 8, -ENOENT, 0, { OP(skip, OVER(-1)) } },
	{ "unsampled register", 8, 8, -ENODATA, 0, { OP(reg9) } },
	{ "unsampled memory", 8, 8, -ENODATA, 0, { OP(breg2, 9) } },
};

static int read_reg(struct dwarf_expr_ctx *ctx __maybe_unused, unsigned int regno, u64 *val)
{
	if (regno >= ARRAY_SIZE(regs))
		return -ENODATA;
	*val = regs[regno];
	return 0;
}

static int read_mem(struct dwarf_expr_ctx *ctx __maybe_unused, u64 addr, void *buf, size_t size)
{
	if (addr - MEM_START > sizeof(memory) - size)
		return -ENODATA;
	memcpy(buf, &memory[addr - MEM_START], size);
	return 0;
}

static bool passes(const struct expr_case *c)
{
	Dwarf_Op cfa_op = OP(bregx, 2, 8), base_op = OP(call_frame_cfa), ops[MAX_OPS];
	struct dwarf_expr cfa = { .ops = &cfa_op, .nr = 1 }, base = { .ops = &base_op, .nr = 1 };
	struct dwarf_expr expr = { .ops = ops };
	struct dwarf_expr_ctx ctx = {
		.reg = read_reg,
		.mem = read_mem,
		.cfa = &cfa,
		.frame_base = &base,
		.load_bias = LOAD_BIAS,
		.addr_size = c->addr_size,
	};
	u64 val;
	int err;

	for (; expr.nr < MAX_OPS && c->ops[expr.nr].atom; expr.nr++) {
		ops[expr.nr] = c->ops[expr.nr];
		ops[expr.nr].offset = OVER(expr.nr);
	}

	err = dwarf_expr__read(&expr, &ctx, c->size, &val);
	if (err == c->err && (err || val == c->val))
		return true;
	pr_debug("%s: error %d, value %#" PRIx64 "\n", c->name, err, val);
	return false;
}

static int test__dwarf_expr(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	int ret = TEST_OK;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		if (!passes(&cases[i]))
			ret = TEST_FAIL;
	}
	return ret;
}

#else /* HAVE_LIBDW_SUPPORT */

static int test__dwarf_expr(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	pr_debug("perf is built without libdw\n");
	return TEST_SKIP;
}

#endif /* HAVE_LIBDW_SUPPORT */

DEFINE_SUITE("user data: DWARF location expressions", dwarf_expr);
