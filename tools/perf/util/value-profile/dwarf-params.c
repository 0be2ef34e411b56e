// SPDX-License-Identifier: GPL-2.0
/* Work out the names, types and places of the parameters at an instruction. */
#include "value-profile/dwarf-params.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "util/dwarf-aux.h"
#include "util/intel-pt-decoder/intel-pt-insn-decoder.h"
#include "value-profile/dwarf-image.h"

/**
 * struct effect - what an instruction that has already run did
 * @known: The instruction could be decoded.
 * @next: The frame after it. A jump changes no variable and counts as staying.
 * @moves_frame: It changed the stack or frame pointer.
 */
struct effect {
	bool known;
	struct dwarf_frame next;
	bool moves_frame;
};

static void effect__init(struct effect *effect, const struct dwarf_frame *frame)
{
	struct intel_pt_insn insn;
	u64 next = frame->pc;
	const u8 *code;
	size_t size;

	code = dwarf_image__code(frame->image, frame->pc, &size);
	if (!code || intel_pt_get_insn(code, size < sizeof(insn.buf) ? size : sizeof(insn.buf),
				       frame->image->e_machine == EM_X86_64, &insn))
		return;

	if (insn.op != INTEL_PT_OP_JCC && insn.op != INTEL_PT_OP_JMP &&
	    insn.op != INTEL_PT_OP_CALL && insn.op != INTEL_PT_OP_RET)
		next += insn.length;
	dwarf_frame__init(&effect->next, frame->image, frame->func, next);
	effect->moves_frame = insn.op == INTEL_PT_OP_CALL || insn.op == INTEL_PT_OP_RET ||
			      !dwarf_frame__same_cfa(frame, &effect->next);
	effect->known = true;
}

/* An interrupt can come between the rounds of "rep movs", with its registers half used. */
static bool is_repeated(struct dwarf_image *image, u64 pc)
{
	const u8 *code;
	size_t size;

	if (image->e_machine != EM_X86_64 && image->e_machine != EM_386)
		return false;

	code = dwarf_image__code(image, pc, &size);
	if (!code || size < 3)
		return false;
	code += *code == 0x66;
	if ((*code++ & 0xfe) != 0xf2)
		return false;
	code += (*code & 0xf0) == 0x40 && size > 3;
	return *code >= 0xa4 && *code <= 0xaf;
}

static bool find_location(const struct dwarf_frame *frame, Dwarf_Die *die, struct dwarf_expr *loc)
{
	return dwarf_attr(die, DW_AT_location, &loc->attr) &&
	       dwarf_getlocation_addr(&loc->attr, frame->pc, &loc->ops, &loc->nr, 1) == 1 &&
	       loc->nr && dwarf_frame__holds(frame, loc);
}

static bool outlasts(const struct effect *effect, Dwarf_Die *scope, Dwarf_Die *die,
		     const struct dwarf_expr *loc)
{
	struct dwarf_expr after;

	/* libdw decodes each entry of a location list once, so it is enough to compare pointers. */
	return effect->known && dwarf_haspc(scope, effect->next.pc) > 0 &&
	       find_location(&effect->next, die, &after) && after.ops == loc->ops &&
	       !(effect->moves_frame && dwarf_frame__is_used_by(&effect->next, loc));
}

static bool find_const(Dwarf_Die *die, u64 *val)
{
	Dwarf_Attribute attr;
	Dwarf_Block block;
	Dwarf_Word word;

	if (!dwarf_attr(die, DW_AT_const_value, &attr))
		return false;
	if (!dwarf_formudata(&attr, &word))
		*val = word;
	else if (!dwarf_formblock(&attr, &block) && block.length <= sizeof(*val))
		*val = dwarf_expr__load(block.data, block.length);
	else
		return false;
	return true;
}

static bool peeled_type(Dwarf_Die *die, Dwarf_Die *type)
{
	return die_get_type(die, type) && !dwarf_peel_type(type, type);
}

static enum dwarf_param_type base_type(Dwarf_Die *type, int size)
{
	Dwarf_Attribute attr;
	Dwarf_Word encoding;

	if (dwarf_formudata(dwarf_attr(type, DW_AT_encoding, &attr), &encoding))
		return DWARF_PARAM_UNSUPPORTED;

	switch (encoding) {
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		return DWARF_PARAM_SIGNED;
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
	case DW_ATE_UTF:
		return DWARF_PARAM_UNSIGNED;
	case DW_ATE_boolean:
		return DWARF_PARAM_BOOL;
	case DW_ATE_float:
		return size == 4 || size == 8 ? DWARF_PARAM_FLOAT : DWARF_PARAM_UNSUPPORTED;
	default:
		return DWARF_PARAM_UNSUPPORTED;
	}
}

static void find_type(struct dwarf_param *param, Dwarf_Die *die, unsigned int addr_size)
{
	Dwarf_Die type, underlying;
	int size;

	if (!peeled_type(die, &type))
		return;
	size = dwarf_bytesize(&type);

	switch (dwarf_tag(&type)) {
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		param->type = DWARF_PARAM_POINTER;
		size = addr_size;
		break;
	case DW_TAG_enumeration_type:
		param->is_enum = true;
		param->enum_die = type;
		param->type = peeled_type(&type, &underlying) ? base_type(&underlying, size) :
								DWARF_PARAM_SIGNED;
		break;
	case DW_TAG_base_type:
		param->type = base_type(&type, size);
		break;
	default:
		break;
	}

	if (size < 1 || size > (int)sizeof(u64))
		param->type = DWARF_PARAM_UNSUPPORTED;
	else
		param->size = size;
}

static const char *param_name(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_formal_parameter ? dwarf_diename(die) : NULL;
}

static void locate(struct dwarf_param *param, const struct dwarf_frame *frame,
		   const struct effect *effect, Dwarf_Die *scope)
{
	Dwarf_Die die;

	for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
		const char *name = param_name(&die);
		struct dwarf_expr loc;

		if (!name || strcmp(name, param->name))
			continue;

		param->is_const = find_const(&die, &param->const_value);
		if (find_location(frame, &die, &loc) &&
		    (!effect || outlasts(effect, scope, &die, &loc)))
			param->loc = loc;
		return;
	}
}

static int add_function(struct dwarf_params *params, const struct effect *effect, Dwarf_Die *scope)
{
	Dwarf_Die origin, die;
	Dwarf_Attribute attr;

	/* An inlined or cloned copy may leave out the parameters that it has lost. */
	if (!dwarf_formref_die(dwarf_attr(scope, DW_AT_abstract_origin, &attr), &origin))
		origin = *scope;

	for (int end = dwarf_child(&origin, &die); !end; end = dwarf_siblingof(&die, &die)) {
		const char *name = param_name(&die);
		struct dwarf_param *param;

		if (!name)
			continue;

		param = reallocarray(params->param, params->nr + 1, sizeof(*param));
		if (!param)
			return -ENOMEM;
		params->param = param;

		for (; param < params->param + params->nr; param++)
			param->hidden |= !strcmp(param->name, name);
		params->nr++;

		*param = (struct dwarf_param){
			.name = name,
			.function = dwarf_diename(scope) ?: "",
		};
		find_type(param, &die, params->frame.image->addr_size);
		locate(param, &params->frame, effect, scope);
	}
	return 0;
}

struct dwarf_params *dwarf_params__new(struct dwarf_image *image, u64 pc, bool retired)
{
	struct dwarf_function *func = dwarf_image__function(image, pc);
	struct effect effect = {};
	struct dwarf_params *params;
	Dwarf_Die *scopes;
	int nr, err;

	params = func ? zalloc(sizeof(*params)) : NULL;
	if (!params)
		return NULL;

	dwarf_frame__init(&params->frame, image, func, pc);
	retired |= is_repeated(image, pc);
	if (retired)
		effect__init(&effect, &params->frame);

	err = add_function(params, retired ? &effect : NULL, &func->die);
	nr = die_get_scopes(&func->die, pc, &scopes);
	for (int i = 0; !err && i < nr; i++) {
		if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine)
			err = add_function(params, retired ? &effect : NULL, &scopes[i]);
	}
	free(scopes);
	dwarf_frame__exit(&effect.next);

	if (err) {
		dwarf_params__delete(params);
		return NULL;
	}
	return params;
}

void dwarf_params__delete(struct dwarf_params *params)
{
	if (!params)
		return;
	dwarf_frame__exit(&params->frame);
	free(params->param);
	free(params);
}

static u64 extend(const struct dwarf_param *param, u64 val)
{
	return dwarf_expr__extend(val, param->size, param->type == DWARF_PARAM_SIGNED);
}

int dwarf_param__read(const struct dwarf_param *param, struct dwarf_expr_ctx *ctx, u64 *val)
{
	int err = 0;

	if (param->is_const)
		*val = param->const_value;
	else
		err = dwarf_expr__read(&param->loc, ctx, param->size, val);
	*val = extend(param, *val);
	return err;
}

const char *dwarf_param__enumerator(const struct dwarf_param *param, u64 val)
{
	Dwarf_Die type = param->enum_die, die;
	u64 known;

	if (!param->is_enum)
		return NULL;

	for (int end = dwarf_child(&type, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (find_const(&die, &known) && extend(param, known) == val)
			return dwarf_diename(&die);
	}
	return NULL;
}
