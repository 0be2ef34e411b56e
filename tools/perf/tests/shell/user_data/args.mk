# SPDX-License-Identifier: GPL-2.0
# The value profiling workload, as args-COMPILER-OPTIMIZATION-DWARF[-m32]

args_target := $(shell $(CC) -dumpmachine)
args_cc = $(CC)
args_clang = clang --target=$(args_target)
# Debian has <asm/...> for both widths in the 64-bit directory.
args_m32 := -m32 -idirafter /usr/include/$(args_target)

args_compilers := cc $(if $(call can-link,$(args_clang)),clang)
args_builds := $(foreach c,$(args_compilers),$(c)-O0-4 $(c)-O0-5 $(c)-O2-4 $(c)-O2-5 \
		 $(if $(call can-link,$(args_$(c)) $(args_m32)),$(c)-O0-5-m32 $(c)-O2-5-m32))
args_progs := $(args_builds:%=$(O)/args-%)

ifneq ($(filter x86_64 aarch64,$(MACHINE)),)
PROGS += $(args_progs) $(O)/args-nodebug $(O)/args-step
endif

args_word = $(word $(1),$(subst -, ,$*))
# The stack protector lengthens the prologue and puts code after the epilogue.
args_guard = $(if $(filter %-O0-4,$*),-fstack-protector-all,-fno-stack-protector)

$(args_progs): $(O)/args-%: args.c
	$(args_$(call args_word,1)) -Wall -$(call args_word,2) -gdwarf-$(call args_word,3) \
		$(if $(call args_word,4),$(args_m32)) $(args_guard) -o $@ $<

$(O)/args-nodebug: args.c
	$(CC) -O2 -g0 -o $@ $<

$(O)/args-step: args-step.c
	$(CC) -O2 -Wall -I../../../../include/uapi -o $@ $<
