# SPDX-License-Identifier: GPL-2.0
# For user_data_record_*.sh, which skip what there were no tools to build.

record_flags := -O1 -g -Wall -pthread
record_m32 := $(CC) -m32 -idirafter /usr/include/$(shell $(CC) -dumpmachine)
record_clang := clang --target=$(shell $(CC) -dumpmachine)
MUSL_CC ?= $(if $(filter $(MACHINE),$(shell uname -m)),musl-gcc,false)

ifeq ($(MACHINE),aarch64)
record_gd := -mtls-dialect=trad
record_desc := -mtls-dialect=desc
else
record_gd := -mtls-dialect=gnu
record_desc := -mtls-dialect=gnu2
endif

# $(1): name, $(2): compiler and options
define record_library
PROGS += $(O)/liblayout-$(1).so
$(O)/liblayout-$(1).so: layout-lib.c layout.h
	$(2) $(record_flags) -fPIC -shared -Wl,-soname,$$(@F) -o $$@ $$<
endef

# $(3): what to link with
define record_program
PROGS += $(O)/layout-$(1)
$(O)/layout-$(1): layout.c $(3) layout.h mark.h
	$(2) $(record_flags) -o $$@ layout.c $(3) \
		$(if $(filter %.so,$(3)),-Xlinker -rpath -Xlinker '$$$$ORIGIN',-ldl)
endef

define record_linked
$(call record_library,$(1),$(2))
$(call record_program,$(1),$(2) $(3),$(O)/liblayout-$(1).so)
endef

$(eval $(call record_linked,gd,$(CC) $(record_gd),-fPIE -pie))
$(eval $(call record_linked,desc,$(CC) $(record_desc),-fno-PIE -no-pie))
$(eval $(call record_linked,aligned,$(CC) -DALIGN=1024 -ftls-model=initial-exec))
$(eval $(call record_program,static,$(CC) -static -DALIGN=128,layout-lib.c))
$(eval $(call record_program,static-pie,$(CC) -fPIE -static-pie,layout-lib.c))
$(eval $(call record_program,dlopen,$(CC) -DDLOPEN))
# Too large for the static space that glibc keeps for TLSDESC.
$(eval $(call record_library,large,$(CC) $(record_desc) -DPADDING=65536))

ifneq ($(call can-link,$(record_clang) -fuse-ld=lld),)
$(eval $(call record_linked,lld,$(record_clang) -fuse-ld=lld -DALIGN=256))
endif

ifneq ($(call can-link,$(MUSL_CC)),)
$(eval $(call record_linked,musl,$(MUSL_CC)))
$(eval $(call record_program,musl-static,$(MUSL_CC) -static -DALIGN=64,layout-lib.c))
$(eval $(call record_program,musl-dlopen,$(MUSL_CC) -DDLOPEN))
endif

ifneq ($(call can-link,$(record_m32)),)
$(eval $(call record_linked,i386,$(record_m32)))
$(eval $(call record_program,i386-dlopen,$(record_m32) -DDLOPEN))
endif

PROGS += $(addprefix $(O)/,layout-preload.so layout-far record-types record-types-dwarf4 \
	   record-types-nodwarf record-types-stripped record-types-split record-types-split.debug)

$(O)/layout-preload.so: layout-preload.c
	$(CC) -fPIC -shared -o $@ $<

# So many libraries come first that the kernel cannot walk the list to the last.
$(O)/layout-far: layout.c $(O)/liblayout-gd.so layout.h mark.h
	$(CC) $(record_flags) -o $@ $< -Wl,--no-as-needed,-rpath,'$$ORIGIN' \
		-lm -lresolv -lgcc_s -lc $(O)/liblayout-gd.so

record_types := record-types.c record-twin.c
record_objcopy := $(shell $(CC) -print-prog-name=objcopy)

$(O)/record-types: $(record_types) mark.h
	$(CC) $(record_flags) -Wl,--build-id -o $@ $(record_types)
$(O)/record-types-dwarf4: $(record_types) mark.h
	$(CC) $(record_flags) -gdwarf-4 -o $@ $(record_types)
$(O)/record-types-nodwarf: $(record_types) mark.h
	$(CC) -O1 -o $@ $(record_types)
$(O)/record-types-stripped: $(record_types) mark.h
	$(CC) -O1 -s -Wl,--build-id=none -o $@ $(record_types)
$(O)/record-types-split.debug: $(O)/record-types
	$(record_objcopy) --only-keep-debug $< $@
$(O)/record-types-split: $(O)/record-types $(O)/record-types-split.debug
	$(record_objcopy) --strip-all --add-gnu-debuglink=$@.debug $< $@

ifneq ($(call can-link,$(record_clang)),)
PROGS += $(O)/record-classes
$(O)/record-classes: record-classes.cpp mark.h
	$(record_clang) $(record_flags) -fno-exceptions -nostdinc++ -o $@ $<
endif
