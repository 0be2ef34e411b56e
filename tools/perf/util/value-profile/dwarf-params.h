/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_VALUE_PROFILE_DWARF_PARAMS_H
#define __PERF_VALUE_PROFILE_DWARF_PARAMS_H

#include "value-profile/dwarf-frame.h"

enum dwarf_param_type {
	DWARF_PARAM_UNSUPPORTED,
	DWARF_PARAM_UNSIGNED,
	DWARF_PARAM_SIGNED,
	DWARF_PARAM_BOOL,
	DWARF_PARAM_POINTER,
	DWARF_PARAM_FLOAT,
};

/**
 * struct dwarf_param - a parameter at one instruction
 * @name: Its name.
 * @function: The name of its function, which may be an inlined one.
 * @hidden: A function that is inlined into that one has a parameter of the same name.
 * @type: How to read its bytes.
 * @size: The number of its bytes, at most 8.
 * @is_enum: @enum_die has names for its values.
 * @enum_die: The enumeration.
 * @is_const: The compiler knew its value, @const_value.
 * @const_value: That value.
 * @loc: Where it is, unless @is_const. This is empty if the location is not known.
 */
struct dwarf_param {
	const char *name;
	const char *function;
	bool hidden;
	enum dwarf_param_type type;
	unsigned int size;
	bool is_enum;
	Dwarf_Die enum_die;
	bool is_const;
	u64 const_value;
	struct dwarf_expr loc;
};

/**
 * struct dwarf_params - the parameters in scope at one instruction
 * @frame: The frame that their locations refer to.
 * @nr: How many there are.
 * @param: The parameters of the function, and then those of each function inlined there.
 */
struct dwarf_params {
	struct dwarf_frame frame;
	unsigned int nr;
	struct dwarf_param *param;
};

/*
 * Returns the parameters at @pc, or NULL if the DWARF has no function there. With @retired,
 * the registers will be those after the instruction at @pc has run, so only the locations
 * that outlast the instruction are kept.
 */
struct dwarf_params *dwarf_params__new(struct dwarf_image *image, u64 pc, bool retired);
void dwarf_params__delete(struct dwarf_params *params);

/* Read @param, with the errors of dwarf_expr__read(). A signed value is sign-extended. */
int dwarf_param__read(const struct dwarf_param *param, struct dwarf_expr_ctx *ctx, u64 *val);
/* Returns the name of @val in the parameter's enumeration, or NULL. */
const char *dwarf_param__enumerator(const struct dwarf_param *param, u64 val);

#endif /* __PERF_VALUE_PROFILE_DWARF_PARAMS_H */
