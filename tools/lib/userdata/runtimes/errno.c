// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * The preset errno. In glibc, errno is a thread-local variable. In musl it is a member of
 * the thread's control block, whose offset is only in the code of __errno_location().
 */
#include "runtimes/runtime.h"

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

/* Does @function only add a constant to the thread pointer? If so, set *@offset to it. */
static bool decode(const struct program *program, const struct elf_symbol *function, s64 *offset)
{
	u8 code[32] = { };

	if (function->size > sizeof(code) ||
	    module__read(function->module, function->value, code, function->size))
		return false;

	if (program->machine == EM_X86_64 || program->machine == EM_386)
		return decode_x86(code, program->machine == EM_X86_64, offset);
	return program->machine == EM_AARCH64 && decode_arm64(code, offset);
}

static bool find_variable(struct module *module, struct elf_symbol *variable)
{
	return !module__find(module, "errno", variable) && variable->type == STT_TLS;
}

static int locate(struct program *program, struct chain *chain)
{
	struct elf_symbol function, variable;
	s64 offset;
	int err;

	/* A static glibc has the variable, but the function only if it is called. */
	if (find_variable(program->modules[0], &variable))
		return chain__to_symbol(chain, program, &variable);

	err = program__find(program, "__errno_location", &function);
	if (err)
		return err;

	if (find_variable(function.module, &variable))
		return chain__to_symbol(chain, program, &variable);

	if (!decode(program, &function, &offset))
		return program__refuse(program,
				       "%s keeps errno neither as glibc nor as musl does",
				       function.module->path);

	chain->path.base = PERF_USER_DATA_BASE_TLS;
	chain__add(chain, offset);
	return 0;
}

static int errno_from_file(struct preset *preset)
{
	return locate(preset->tree.program, &preset->value.chain) ?: preset__add_value(preset);
}

const struct runtime runtime__errno = {
	.name		= "errno",
	.value		= "errno",
	.value_type	= USERDATA_TYPE_SIGNED,
	.value_size	= sizeof(int),
	.everywhere	= true,
	.from_file	= errno_from_file,
};
