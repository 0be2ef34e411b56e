// SPDX-License-Identifier: GPL-2.0
/*
 * --user-data errno. In glibc that is a thread-local variable. In musl it is a
 * member of the thread's control block, which only __errno_location() knows.
 */
#include <string.h>

#include "user-data/plan/plan.h"
#include "user-data/program/find.h"
#include "user-data/runtimes/runtime.h"

/* Step over @insns if *@code starts with them. */
static bool skip(const u8 **code, const char *insns, size_t size)
{
	if (memcmp(*code, insns, size))
		return false;

	*code += size;
	return true;
}

static bool decode_x86(const u8 *code, bool wide, s64 *offset)
{
	/* endbr64 or endbr32 */
	if (skip(&code, "\xf3\x0f\x1e", 3))
		code++;

	/* mov %fs:0,%rax; add $imm8,%rax  or  mov %gs:0,%eax; add $imm8,%eax */
	if (wide ? !skip(&code, "\x64\x48\x8b\x04\x25\0\0\0\0\x48\x83\xc0", 12) :
		   !skip(&code, "\x65\xa1\0\0\0\0\x83\xc0", 8))
		return false;

	/* ret */
	*offset = (s8)code[0];
	return code[1] == 0xc3;
}

static bool decode_arm64(const u8 *code, s64 *offset)
{
	u32 insn;

	/* bti c */
	skip(&code, "\x5f\x24\x03\xd5", 4);

	/* mrs x0, tpidr_el0; sub x0, x0, #imm12; ret */
	if (!skip(&code, "\x40\xd0\x3b\xd5", 4) || memcmp(code + 4, "\xc0\x03\x5f\xd6", 4))
		return false;

	insn = code[0] | code[1] << 8 | code[2] << 16 | (u32)code[3] << 24;
	*offset = -(s64)(insn >> 10 & 0xfff);
	return (insn & 0xffc003ff) == 0xd1000000;
}

/* Does @function only add a constant to the thread pointer? */
static bool decode(const struct user_data_target *target, const struct user_data_symbol *function,
		   s64 *offset)
{
	u8 code[32] = { };

	if (function->size > sizeof(code) ||
	    user_data_module__read(function->module, function->value, code, function->size))
		return false;

	if (target->machine == EM_X86_64 || target->machine == EM_386)
		return decode_x86(code, target->machine == EM_X86_64, offset);
	return target->machine == EM_AARCH64 && decode_arm64(code, offset);
}

static bool find_variable(struct user_data_module *module, struct user_data_symbol *variable)
{
	return !user_data_module__find(module, "errno", variable) && variable->type == STT_TLS;
}

static int locate(struct user_data_target *target, struct user_data_chain *chain)
{
	struct user_data_symbol function, variable;
	s64 offset;
	int err;

	/* A static glibc has the variable, but the function only if it is called. */
	if (find_variable(target->modules[0], &variable))
		return user_data_chain__to_symbol(chain, target, &variable);

	err = user_data_target__find(target, "__errno_location", &function);
	if (err)
		return err;

	if (find_variable(function.module, &variable))
		return user_data_chain__to_symbol(chain, target, &variable);

	if (!decode(target, &function, &offset))
		return user_data_target__refuse(target,
						"%s keeps errno neither as glibc nor as musl does",
						function.module->path);

	chain->path.base = PERF_USER_DATA_BASE_TLS;
	user_data_chain__add(chain, offset);
	return 0;
}

static int add(struct user_data_plan *plan, struct user_data_target *target,
	       const struct user_data_expr *expr)
{
	struct user_data_place place = { .type = USER_DATA_TYPE_SIGNED, .size = sizeof(int) };

	return locate(target, &place.chain) ?:
	       user_data_plan__add_preset(plan, target, &place, expr);
}

const struct user_data_runtime user_data_runtime__errno = {
	.name		= "errno",
	.value		= "errno",
	.everywhere	= true,
	.add		= add,
};
