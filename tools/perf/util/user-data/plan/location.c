// SPDX-License-Identifier: GPL-2.0
/*
 * Where DWARF says a static variable is. An optimizer that sees all its uses may
 * split it into its members, drop some or all of those, or keep only a flag for
 * which of two values it has. The symbol table shows none of that.
 */
#include <stdint.h>

#include "user-data/plan/die.h"
#include "user-data/plan/variable.h"
#include "user-data/program/debug.h"

static bool constant(Dwarf_Attribute *attr, Dwarf_Op *op, u64 *value)
{
	Dwarf_Attribute indexed;
	Dwarf_Word word;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		*value = op->atom - DW_OP_lit0;
		return true;
	case DW_OP_addr:
	case DW_OP_const1u ... DW_OP_consts:
		*value = op->number;
		return true;
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
	case DW_OP_constx:
	case DW_OP_GNU_const_index:
		if (dwarf_getlocation_attr(attr, op, &indexed) ||
		    (dwarf_formaddr(&indexed, &word) && dwarf_formudata(&indexed, &word)))
			return false;
		*value = word;
		return true;
	default:
		return false;
	}
}

/* What follows the load of the flag, as in "constu 39, mul, lit3, plus, stack_value". */
static bool read_choices(Dwarf_Attribute *attr, Dwarf_Op *op, Dwarf_Op *end, u64 choices[2])
{
	choices[0] = 0;
	choices[1] = 1;

	for (; op + 1 < end; op++) {
		u64 operand = op->number;
		bool multiply = false;

		if (op->atom != DW_OP_plus_uconst) {
			if (!constant(attr, op++, &operand) ||
			    (op->atom != DW_OP_mul && op->atom != DW_OP_plus))
				return false;
			multiply = op->atom == DW_OP_mul;
		}

		for (int i = 0; i < 2; i++)
			choices[i] = multiply ? choices[i] * operand : choices[i] + operand;
	}
	return op + 1 == end && op->atom == DW_OP_stack_value;
}

static bool read_piece(Dwarf_Attribute *attr, Dwarf_Op *op, Dwarf_Op *end,
		       struct user_data_piece *piece, bool *tls)
{
	bool is_address;

	if (op == end || !constant(attr, op, &piece->address))
		return false;

	is_address = op->atom == DW_OP_addr || op->atom == DW_OP_addrx ||
		     op->atom == DW_OP_GNU_addr_index;
	if (++op < end && (op->atom == DW_OP_form_tls_address ||
			   op->atom == DW_OP_GNU_push_tls_address)) {
		*tls = true;
		op++;
	} else if (!is_address) {
		return false;
	}

	for (; op < end && op->atom == DW_OP_plus_uconst; op++)
		piece->address += op->number;

	if (op == end)
		return true;

	piece->is_choice = true;
	return op->atom == DW_OP_deref_size && op->number == 1 &&
	       read_choices(attr, op + 1, end, piece->choices);
}

void user_data_location__read(struct user_data_location *location,
			      struct user_data_entry *variable)
{
	Dwarf_Op *ops, *start;
	Dwarf_Attribute attr;
	u64 offset = 0;
	size_t nr;

	*location = (struct user_data_location) { };
	if (!dwarf_attr(&variable->die, DW_AT_location, &attr)) {
		location->is_constant = dwarf_hasattr_integrate(&variable->die, DW_AT_const_value);
		return;
	}

	if (dwarf_getlocation(&attr, &ops, &nr) || !nr)
		return;

	start = ops;
	for (Dwarf_Op *op = ops; op <= ops + nr && location->nr < USER_DATA_MAX_PIECES; op++) {
		bool whole = op == ops + nr && start == ops;
		struct user_data_piece piece = { .offset = offset };

		if (op < ops + nr && op->atom == DW_OP_bit_piece)
			return;
		if (!whole && (op == ops + nr || op->atom != DW_OP_piece))
			continue;

		/* An open array at its end makes a variable larger than its type. */
		piece.size = whole ? UINT64_MAX : op->number;
		if (read_piece(&attr, start, op, &piece, &location->tls))
			location->pieces[location->nr++] = piece;

		offset += piece.size;
		start = op + 1;
	}
}
