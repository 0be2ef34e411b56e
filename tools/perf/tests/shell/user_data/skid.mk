# SPDX-License-Identifier: GPL-2.0
# The workload for precise samples, as skid-COMPILER-OPTIMIZATION

skid_cc = $(CC)
skid_clang = clang --target=$(shell $(CC) -dumpmachine)
skid_compilers := cc $(if $(call can-link,$(skid_clang)),clang)
skid_progs := $(foreach c,$(skid_compilers),$(O)/skid-$(c)-O0 $(O)/skid-$(c)-O2)
skid_words = $(subst -, ,$*)

ifeq ($(MACHINE),x86_64)
PROGS += $(skid_progs)
endif

$(skid_progs): $(O)/skid-%: skid.c
	$(skid_$(word 1,$(skid_words))) -Wall -g -$(word 2,$(skid_words)) -fno-stack-protector -o $@ $<
