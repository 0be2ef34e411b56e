# SPDX-License-Identifier: GPL-2.0
# For user_data_types_*.sh, which skip what there were no tools to build.

types_flags := -O2 -g -Wall -Wno-unused-but-set-variable -Wl,--build-id
types_clang := clang --target=$(shell $(CC) -dumpmachine) $(filter --sysroot=%,$(CC))
types_cxx := $(patsubst %gcc,%g++,$(patsubst cc,c++,$(CC)))
types_native := $(filter $(MACHINE),$(shell uname -m))

can-link-cxx = $(shell printf '\043include <span>\n\043include <string>\nint main() { return std::string("").size(); }' | \
		       $(1) -std=c++20 -x c++ - -o $(O)/.probe$$$$ 2>/dev/null && echo y; rm -f $(O)/.probe$$$$)

# $(1): name, $(2): sources, $(3): compiler, $(4): options
define types_program
PROGS += $(O)/types-$(1)
$(O)/types-$(1): $(2) mark.h types.h
	$(3) $(types_flags) -o $$@ $(2) $(4)
endef

types_c := types-c.c types-c-other.c
$(eval $(call types_program,c,$(types_c),$(CC)))
$(eval $(call types_program,c-lto,$(types_c),$(CC),-flto -rdynamic))
$(eval $(call types_program,c-split,$(types_c),$(CC),-gsplit-dwarf -gdwarf-4))
$(eval $(call types_program,c-noid,$(types_c),$(CC),-Xlinker --build-id=none))
# Another build, in which the names are at the same places with other types.
$(eval $(call types_program,c-other,$(types_c),$(CC),-DSIGN=unsigned))

PROGS += $(addprefix $(O)/,libtypes-one.so libtypes-two.so)
$(O)/libtypes-one.so: types-lib.c types-lib.map types.h
	$(CC) $(types_flags) -DNUMBER=1 -fPIC -shared -Wl,-soname,$(@F) \
		-Wl,--version-script=types-lib.map -o $@ $<
$(O)/libtypes-two.so: types-lib.c types.h
	$(CC) $(types_flags) -DNUMBER=2 -fPIC -shared -Wl,-soname,$(@F) -o $@ $<

PROGS += $(O)/types-libs
$(O)/types-libs: types-libs.c $(O)/libtypes-one.so $(O)/libtypes-two.so mark.h types.h
	$(CC) $(types_flags) -o $@ $(filter-out %.h,$^) -Wl,-rpath,'$$ORIGIN'

ifneq ($(call can-link,$(types_clang)),)
$(eval $(call types_program,optimized,types-optimized.c,$(types_clang)))
$(eval $(call types_program,optimized-nodwarf,types-optimized.c,$(types_clang),-g0))
endif

types_cpp := types-cxx.cpp types-cxx-other.cpp
ifneq ($(call can-link-cxx,$(types_cxx)),)
$(eval $(call types_program,cxx-gcc,$(types_cpp),$(types_cxx),-std=c++20))
$(eval $(call types_program,cxx-units,$(types_cpp),$(types_cxx),-std=c++20 -O0 -gdwarf-4 \
	-fdebug-types-section))
$(eval $(call types_program,cxx-nodwarf,$(types_cpp),$(types_cxx),-std=c++20 -g0))
endif

ifneq ($(call can-link-cxx,$(types_clang) --driver-mode=g++),)
$(eval $(call types_program,cxx-clang,$(types_cpp),$(types_clang) --driver-mode=g++,-std=c++20))
endif

types_libcxx := $(types_clang) --driver-mode=g++ -stdlib=libc++
ifneq ($(call can-link-cxx,$(types_libcxx)),)
$(eval $(call types_program,cxx-libcxx,$(types_cpp),$(types_libcxx),-std=c++20))
endif

# $(1): name, $(2): options
define types_rust
PROGS += $(O)/types-rust$(1)
$(O)/types-rust$(1): types-rust.rs
	MAKEFLAGS= $(RUSTC) --edition 2021 --crate-name shop $(2) -o $$@ $$<
endef

RUSTC ?= rustc
ifneq ($(and $(types_native),$(shell $(RUSTC) --version 2>/dev/null)),)
$(eval $(call types_rust,,-g))
$(eval $(call types_rust,-optimized,-g -O))
$(eval $(call types_rust,-v0,-g -O -C symbol-mangling-version=v0))
$(eval $(call types_rust,-nodwarf,-O))
endif

ifneq ($(shell command -v go),)
PROGS += $(O)/types-go
$(O)/types-go: $(wildcard types-go/*.* types-go/*/*.go)
	cd types-go && CGO_ENABLED=0 GOARCH=$(subst x86_64,amd64,$(subst aarch64,arm64,$(MACHINE))) \
		GOCACHE=$(O)/.go GOFLAGS=-buildvcs=false go build -o $@ .
endif
