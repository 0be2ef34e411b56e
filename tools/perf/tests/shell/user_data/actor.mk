# SPDX-License-Identifier: GPL-2.0
# For user_data_bind_*.sh.

actor_flags := -O1 -g -Wall -pthread
actor_link := -Wl,--no-as-needed,-rpath,'$$ORIGIN'
MUSL_CC ?= $(if $(filter $(MACHINE),$(shell uname -m)),musl-gcc,false)

# $(1): output, $(2): sources and libraries, $(3): compiler and options
define actor
PROGS += $(O)/$(1)
$(O)/$(1): $(2) mark.h
	$(3) $(actor_flags) $$(actor_link) -o $$@ $(2) -ldl
endef

actor_lib = $(call actor,libactor$(1).so,actor-lib.c,$(2) -fPIC -shared -Xlinker -soname=$$(@F))

$(eval $(call actor_lib,,$(CC)))
$(eval $(call actor_lib,-odd,$(CC) -DOTHER))
# It is loaded where it was linked for, so its load bias is 0.
$(eval $(call actor_lib,-fixed,$(CC) -Xlinker -Ttext-segment=0x30000000))

$(eval $(call actor,actor,actor.c,$(CC)))
$(eval $(call actor,actor-other,actor.c,$(CC) -DOTHER))
$(eval $(call actor,actor-linked,actor.c $(O)/libactor.so,$(CC)))
$(eval $(call actor,actor-fixed,actor.c $(O)/libactor-fixed.so,$(CC) -fno-PIE -no-pie))
$(eval $(call actor,actor-first,actor-first.c $(O)/libactor.so,$(CC)))
$(eval $(call actor,actor-unpack,actor-unpack.c,$(CC)))

ifneq ($(call can-link,$(MUSL_CC)),)
$(eval $(call actor_lib,-musl,$(MUSL_CC)))
$(eval $(call actor,actor-musl,actor.c $(O)/libactor-musl.so,$(MUSL_CC)))
$(eval $(call actor,actor-first-musl,actor-first.c $(O)/libactor-musl.so,$(MUSL_CC)))
endif
