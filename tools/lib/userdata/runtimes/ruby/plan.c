// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file finds out which Ruby a program has, and where its threads have their frames. */
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "resolve/link.h"
#include "runtimes/ruby/ruby.h"
#include "runtimes/runtime.h"

static const struct ruby_version versions[] = {
	{ 3, 1, 64, 16, 120, 1, 0x1000, RUBY_IN_TABLE },
	{ 3, 2, 64, 24, 112, 0, 0x1000, RUBY_IN_FIRST_VARIABLE },
	{ 3, 3, 56, 24, 112, 0, 0x1000, RUBY_IN_CLASS },
	{ 3, 4, 56, 24, 112, 0, 0x2000, RUBY_IN_CLASS },
	{ 4, 0, 56, 24, 112, 0, 0x2000, RUBY_IN_CLASS },
};

#define CONTEXT_FRAME	16

static int ruby_from_file(struct preset *preset)
{
	const struct ruby_version *newest = &versions[ARRAY_SIZE(versions) - 1];
	int err = preset__recognize(preset, "ruby_api_version", "Ruby", "is not Ruby");
	struct program *program = preset->tree.program;
	struct module *module = preset->symbol.module;
	u32 numbers[2];

	if (err)
		return err;

	if (module__read(module, preset->symbol.value, numbers, sizeof(numbers)))
		return program__refuse(program, "cannot read the version of Ruby in %s",
				       module->path);

	for (const struct ruby_version *version = versions; version <= newest; version++) {
		preset->version = version;
		if (version->major == numbers[0] && version->minor == numbers[1])
			return USERDATA_ERR_NEEDS_PROCESS;
	}

	return program__refuse(program, "Ruby %u.%u is not a known version (%u.%u to %u.%u are)",
			       numbers[0], numbers[1], versions->major, versions->minor,
			       newest->major, newest->minor);
}

/* Ruby defines its classes as it starts, and Complex is one of the last. */
static int find_complex(struct program *program, u64 *class)
{
	struct elf_symbol symbol;
	u64 addr = 0;
	int err = program__find_address(program, "rb_cComplex", &addr, &symbol) ?:
		  program__read_word(program, addr, class);

	return err || *class ? err : program__not_started(program, "a Ruby interpreter");
}

/*
 * From 3.3 on, a stripped Ruby has no symbol for ruby_current_ec. But rb_errinfo() reads only
 * that thread-local variable, and its argument for __tls_get_addr() ends with the offset.
 */
static bool decode_context(struct module *module, struct elf_symbol *context)
{
	/* data16 lea ARGUMENT(%rip),%rdi */
	static const char lea[] = "\x66\x48\x8d\x3d";
	const size_t len = strlen(lea) + sizeof(s32);
	struct elf_symbol function;
	const u8 *found;
	u8 code[128];

	if (module__find(module, "rb_errinfo", &function) || function.size > sizeof(code) ||
	    module__read(module, function.value, code, function.size))
		return false;

	found = memmem(code, function.size, lea, strlen(lea));
	if (!found || found + len > code + function.size)
		return false;

	function.value += found + len - code + (s32)get_unaligned_le32(found + strlen(lea));
	*context = (struct elf_symbol) { .module = module, .type = STT_TLS };
	return !module__read(module, function.value + WORD, &context->value,
			     sizeof(context->value));
}

static int find_context(struct program *program, struct module *module, struct chain *chain)
{
	struct elf_symbol context;

	if (module__find(module, "ruby_current_ec", &context) &&
	    (program->machine != EM_X86_64 || !decode_context(module, &context)))
		return program__stripped(program, module, "ruby_current_ec");

	if (context.type != STT_TLS)
		return program__refuse(program, "ruby_current_ec is not thread-local in %s",
				       module->path);
	return chain__to_symbol(chain, program, &context);
}

static int ruby_from_process(struct preset *preset)
{
	struct location *stack = preset->tree.plan->values[ROLE_STACK];
	struct program *program = preset->tree.program;
	struct module *module = preset->symbol.module;
	struct ruby ruby = { .version = preset->version };
	struct tree *tree = &preset->tree;
	u8 *slots = tree->reading.slots, node;
	u64 complex = 0, table = 0;

	tree->err = find_complex(program, &complex) ?:
		    find_context(program, module, &tree->chain) ?:
		    ruby__find_symbols(program, module, ruby.version, &table) ?:
		    ruby__learn_classes(program, &ruby, complex);
	tree->reading.decoder = DECODER_RUBY;
	tree->reading.params[RUBY_FRAME_SIZE] = ruby.version->frame_size;
	tree->reading.params[RUBY_LINE_SHIFT] = ruby.version->line_shift;

	node = tree__path(tree, &tree->chain.path, 0);
	tree__begin_keyed(tree);
	slots[RUBY_CONTEXT] = tree__add(tree, NODE_BEHIND(node, 0), NODE_BYTES(3 * WORD));
	ruby__add_frames(preset, &ruby, tree__beside(tree, slots[RUBY_CONTEXT], CONTEXT_FRAME));

	if (frames__give(preset) || !stack)
		return tree->err;

	return program__load_libraries(program) ?:
	       ruby__name_methods(program, module, ruby.version, table, &stack->names);
}

const struct runtime runtime__ruby = {
	.name		= "ruby",
	.value		= "function",
	.value_type	= USERDATA_TYPE_STRING,
	.value_size	= FRAMES_FUNCTION_SIZE,
	.extras		= { "file" },
	.has_stack	= true,
	.has_line	= true,
	.is_auto_extra	= true,
	.from_file	= ruby_from_file,
	.from_process	= ruby_from_process,
};
