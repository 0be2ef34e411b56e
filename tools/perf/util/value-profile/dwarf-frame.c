// SPDX-License-Identifier: GPL-2.0
/*
 * Compilers describe variables for debuggers, which stop between statements. A
 * sample stops anywhere, and there a location can be wrong in two ways:
 *
 * - One location for a whole function, as without optimization, also covers the
 *   prologue, where the argument has not been stored there yet.
 * - A location relative to the stack or frame pointer, as from clang, also
 *   covers the places where that register is somewhere else: prologue, epilogue
 *   and pushes for a call.
 */
#include "value-profile/dwarf-frame.h"

#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/dwarf-aux.h"
#include "value-profile/dwarf-image.h"

#define MAX_RULES		32
#define MIN_BODY_BYTES		4
#define ARM64_MAX_EPILOGUE	16

/* The canonical frame address (CFA) is @reg plus @offset. For any other rule, @reg is -1. */
struct cfa_rule {
	int reg;
	s64 offset;
};

/**
 * struct layout - what is worked out once per function
 * @entry: Start of the prologue.
 * @body: End of the prologue.
 * @marked: The compiler has marked @body in the line table, so it is not a guess.
 * @last_row: Start of the last row of the line table, which has the epilogue.
 * @settled: The CFA rule once the frame is set up.
 */
struct layout {
	u64 entry, body;
	bool marked;
	u64 last_row;
	struct cfa_rule settled;
};

static struct cfa_rule cfa_rule(Dwarf_Frame *row)
{
	Dwarf_Op *ops;
	size_t nr;

	if (dwarf_frame_cfa(row, &ops, &nr) || nr != 1 || ops->atom != DW_OP_bregx)
		return (struct cfa_rule){ .reg = -1 };
	return (struct cfa_rule){ .reg = ops->number, .offset = ops->number2 };
}

static bool same_rule(struct cfa_rule a, struct cfa_rule b)
{
	return a.reg == b.reg && a.offset == b.offset;
}

/*
 * Each step of a prologue, and each push, has a rule for only an instruction or two. So the
 * rule that covers the most code is that of the finished frame. The rule at the function's
 * entry can cover much code too, in early exits, so it is chosen only if no other rule covers
 * MIN_BODY_BYTES.
 */
static struct cfa_rule find_commonest_rule(const struct dwarf_frame *frame)
{
	struct cfa_rule rules[MAX_RULES] = { { .reg = -1 } };
	u64 bytes[MAX_RULES] = {};
	Dwarf_Addr base, pc, end, next;
	int nr = 0, best = 0;
	ptrdiff_t pos = 0;

	/* The range with the entry point comes first. */
	while ((pos = dwarf_ranges(&frame->func->die, pos, &base, &pc, &end)) > 0) {
		for (; pc < end; pc = next) {
			Dwarf_Frame *row = dwarf_image__frame(frame->image, pc);
			struct cfa_rule rule;
			int i = 0;

			if (!row)
				break;
			rule = cfa_rule(row);
			dwarf_frame_info(row, NULL, &next, NULL);
			free(row);
			if (next <= pc)
				break;

			while (i < nr && !same_rule(rules[i], rule))
				i++;
			if (i == MAX_RULES)
				continue;
			if (i == nr)
				rules[nr++] = rule;
			if (i)
				bytes[i] += next - pc;
			if (bytes[i] > bytes[best] && bytes[i] >= MIN_BODY_BYTES)
				best = i;
		}
	}
	return rules[best];
}

/*
 * clang marks the end of the prologue; with gcc it is where the second row
 * starts. die_skip_prologue() goes by row count, and so stops at the entry point
 * if several rows share that.
 */
static void find_body(struct dwarf_function *func, struct layout *layout)
{
	Dwarf_Addr base, start, end, addr;
	size_t nr, low = 0, high;
	Dwarf_Lines *lines;

	/* Without a line table, everything may be prologue. */
	layout->body = UINT64_MAX;
	if (dwarf_ranges(&func->die, 0, &base, &start, &end) <= 0 ||
	    dwarf_getsrclines(&func->unit, &lines, &nr))
		return;
	layout->entry = start;

	for (high = nr; low < high;) {
		size_t mid = low + (high - low) / 2;

		if (!dwarf_lineaddr(dwarf_onesrcline(lines, mid), &addr) && addr < start)
			low = mid + 1;
		else
			high = mid;
	}

	for (; low < nr; low++) {
		Dwarf_Line *line = dwarf_onesrcline(lines, low);
		int lineno;

		if (dwarf_lineaddr(line, &addr) || addr >= end)
			break;
		if (!layout->marked) {
			dwarf_lineprologueend(line, &layout->marked);
			if (layout->marked || (addr > start && addr < layout->body))
				layout->body = addr;
		}
		/* Line 0 is the compiler's own code, which may follow the epilogue. */
		if (!dwarf_lineno(line, &lineno) && lineno)
			layout->last_row = addr;
	}
}

static struct cfa_rule rule_at(struct dwarf_image *image, u64 pc)
{
	Dwarf_Frame *row = dwarf_image__frame(image, pc);
	struct cfa_rule rule = cfa_rule(row);

	free(row);
	return rule;
}

static struct cfa_rule find_settled_rule(const struct dwarf_frame *frame,
					 const struct layout *layout)
{
	/*
	 * The mark comes before the frame is finished if that is put off until it
	 * is needed, or, on arm64, if other instructions are scheduled in between.
	 */
	if (layout->marked && frame->image->e_machine != EM_AARCH64) {
		struct cfa_rule rule = rule_at(frame->image, layout->body);

		if (!same_rule(rule, rule_at(frame->image, layout->entry)))
			return rule;
	}
	return find_commonest_rule(frame);
}

static const struct layout *get_layout(const struct dwarf_frame *frame)
{
	struct layout *layout = frame->func->priv;

	if (layout)
		return layout;

	layout = zalloc(sizeof(*layout));
	if (layout) {
		find_body(frame->func, layout);
		layout->settled = find_settled_rule(frame, layout);
	}
	frame->func->priv = layout;
	return layout;
}

/* Before version 15, clang's call frame information for arm64 ignores epilogues. */
static bool in_arm64_epilogue(const struct dwarf_frame *frame, const struct layout *layout)
{
	static const struct { u32 mask, bits; } teardown[] = {
		{ 0xfe407fff, 0xa8407bfd },	/* ldp x29, x30, [sp...] */
		{ 0xff80001f, 0x9100001f },	/* add sp, xN, #imm */
		{ 0xff8003ff, 0xd10003bf },	/* sub sp, x29, #imm */
		{ 0x3bc003e0, 0x28c003e0 },	/* ldp ..., [sp], #imm */
		{ 0x3be00fe0, 0x384007e0 },	/* ldr ..., [sp], #imm */
	};

	for (u64 back = 4; back <= 4 * ARM64_MAX_EPILOGUE; back += 4) {
		const u8 *code;
		size_t size;
		u32 insn;

		if (frame->pc - back < layout->entry && frame->pc >= layout->entry)
			break;
		code = dwarf_image__code(frame->image, frame->pc - back, &size);
		if (!code || size < sizeof(insn))
			return true;
		insn = dwarf_expr__load(code, sizeof(insn));

		/* Stop at a branch, but not at a hint such as autiasp. */
		if ((insn & 0x1c000000) == 0x14000000 && (insn >> 24) != 0xd5)
			break;
		for (size_t i = 0; i < ARRAY_SIZE(teardown); i++) {
			if ((insn & teardown[i].mask) == teardown[i].bits)
				return true;
		}
	}
	return false;
}

/* gcc notes its options in the name of the producer. */
static bool is_gcc_unoptimized(struct dwarf_function *func)
{
	const char *producer, *level = NULL;
	Dwarf_Attribute attr;
	Dwarf_Die unit;

	producer = dwarf_formstring(dwarf_attr(dwarf_diecu(&func->die, &unit, NULL, NULL),
					       DW_AT_producer, &attr));
	if (!producer || !strstarts(producer, "GNU ") || !strstr(producer, " -"))
		return false;
	for (const char *p = producer; (p = strstr(p, " -O")); p++)
		level = p;
	return !level || level[3] == '0';
}

static bool is_single_location(const struct dwarf_expr *loc)
{
	switch (loc->attr.form) {
	case DW_FORM_exprloc:
	case DW_FORM_block:
	case DW_FORM_block1:
	case DW_FORM_block2:
	case DW_FORM_block4:
		return true;
	default:
		return false;
	}
}

static bool base_is_cfa(const struct dwarf_frame *frame)
{
	return frame->base.nr == 1 && frame->base.ops->atom == DW_OP_call_frame_cfa;
}

static int base_reg(const struct dwarf_frame *frame)
{
	return frame->base.nr == 1 ? dwarf_op__reg(frame->base.ops) : -1;
}

static bool uses_reg(const struct dwarf_frame *frame, const struct dwarf_expr *loc, int reg)
{
	for (size_t i = 0; reg >= 0 && i < loc->nr; i++) {
		const Dwarf_Op *op = &loc->ops[i];

		if ((op->atom == DW_OP_fbreg ? base_reg(frame) : dwarf_op__reg(op)) == reg)
			return true;
	}
	return false;
}

bool dwarf_frame__is_used_by(const struct dwarf_frame *frame, const struct dwarf_expr *loc)
{
	for (size_t i = 0; i < loc->nr; i++) {
		if (loc->ops[i].atom == DW_OP_fbreg || loc->ops[i].atom == DW_OP_call_frame_cfa)
			return true;
	}
	return uses_reg(frame, loc, frame->image->reg_map.dwarf_sp) ||
	       uses_reg(frame, loc, base_reg(frame));
}

static bool is_settled(const struct dwarf_frame *frame, const struct layout *layout,
		       const struct dwarf_expr *loc)
{
	int sp = frame->image->reg_map.dwarf_sp;

	if (!frame->row || !same_rule(cfa_rule(frame->row), layout->settled))
		return false;
	if (frame->image->e_machine == EM_AARCH64)
		return !in_arm64_epilogue(frame, layout);
	/* A rule that follows the frame pointer does not show the stack pointer moving. */
	return layout->settled.reg == sp || !uses_reg(frame, loc, sp) ||
	       frame->pc < layout->last_row;
}

bool dwarf_frame__holds(const struct dwarf_frame *frame, const struct dwarf_expr *loc)
{
	const Dwarf_Op *op = loc->ops;
	bool single = is_single_location(loc);
	bool in_slot = op->atom == DW_OP_fbreg ||
		       (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31 &&
			op[loc->nr - 1].atom != DW_OP_stack_value);
	bool on_frame = dwarf_frame__is_used_by(frame, loc);
	const struct layout *layout;
	bool in_prologue;

	if (base_is_cfa(frame)) {
		/* gcc's location lists follow each instruction. */
		if (!single)
			return true;
		/* The caller has stored this parameter, before the prologue. */
		if (op->atom == DW_OP_fbreg && (s64)op->number >= 0)
			return true;
	}
	if (!on_frame && !(single && (in_slot || is_gcc_unoptimized(frame->func))))
		return true;

	layout = get_layout(frame);
	if (!layout)
		return false;
	in_prologue = frame->pc >= layout->entry && frame->pc < layout->body;
	if (single && in_prologue)
		return false;

	/* This is a "register" variable, which the epilogue overwrites with the caller's value. */
	if (!on_frame && !in_slot)
		return frame->pc < layout->last_row;
	if (base_is_cfa(frame) && op->atom == DW_OP_fbreg)
		return true;
	return is_settled(frame, layout, loc);
}

bool dwarf_frame__same_cfa(const struct dwarf_frame *a, const struct dwarf_frame *b)
{
	return a->row && b->row && same_rule(cfa_rule(a->row), cfa_rule(b->row));
}

void dwarf_frame__init(struct dwarf_frame *frame, struct dwarf_image *image,
		       struct dwarf_function *func, u64 pc)
{
	struct dwarf_expr *base = &frame->base;

	*frame = (struct dwarf_frame){
		.image = image,
		.func = func,
		.pc = pc,
		.row = dwarf_image__frame(image, pc),
	};
	if (dwarf_frame_cfa(frame->row, &frame->cfa.ops, &frame->cfa.nr))
		frame->cfa.nr = 0;
	if (!dwarf_attr(&func->die, DW_AT_frame_base, &base->attr) ||
	    dwarf_getlocation_addr(&base->attr, pc, &base->ops, &base->nr, 1) != 1)
		base->nr = 0;
}

void dwarf_frame__exit(struct dwarf_frame *frame)
{
	zfree(&frame->row);
}
