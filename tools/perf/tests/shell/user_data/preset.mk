# SPDX-License-Identifier: GPL-2.0
# For user_data_preset_*.sh. PERF_USER_DATA_NEWER lists prefixes that may have a bin/go.

preset_flags := -O1 -Wall -pthread
preset_m32 := $(CC) -m32 -idirafter /usr/include/$(shell $(CC) -dumpmachine)
MUSL_CC ?= $(if $(filter $(MACHINE),$(shell uname -m)),musl-gcc,false)

# $(1): output, $(2): sources and libraries, $(3): compiler and options
define preset_program
PROGS += $(O)/$(1)
$(O)/$(1): $(2) mark.h
	$(3) $(preset_flags) -o $$@ $(2) -Xlinker -rpath -Xlinker '$$$$ORIGIN' -ldl
endef

$(eval $(call preset_program,preset-future,preset-future.c,$(CC)))
$(eval $(call preset_program,preset-mark.so,preset-mark.c,$(CC) -fPIC -shared))

$(eval $(call preset_program,preset-errno-glibc,preset-errno.c,$(CC)))
$(eval $(call preset_program,preset-errno-static,preset-errno.c,$(CC) -static))
ifneq ($(call can-link,$(preset_m32)),)
$(eval $(call preset_program,preset-errno-i386,preset-errno.c,$(preset_m32)))
endif
ifneq ($(call can-link,$(MUSL_CC)),)
$(eval $(call preset_program,preset-errno-musl,preset-errno.c,$(MUSL_CC)))
$(eval $(call preset_program,preset-errno-musl-static,preset-errno.c,$(MUSL_CC) -static))
endif

preset_gd := -mtls-dialect=$(if $(filter aarch64,$(MACHINE)),trad,gnu)
preset_desc := -mtls-dialect=$(if $(filter aarch64,$(MACHINE)),desc,gnu2)
preset_ie := -ftls-model=initial-exec

define preset_otel
$(call preset_program,libotel-$(1).so,preset-otel-lib.c,\
	$(CC) -fPIC -shared -Xlinker -soname=libotel-$(1).so $(preset_$(1)))
$(call preset_program,preset-otel-$(1),preset-otel.c $(O)/libotel-$(1).so,\
	$(CC) -Xlinker --no-as-needed)
endef

$(foreach model,gd desc ie,$(eval $(call preset_otel,$(model))))
$(eval $(call preset_program,preset-otel-dlopen,preset-otel.c,$(CC)))
$(eval $(call preset_program,preset-otel-le,preset-otel.c preset-otel-lib.c,$(CC) -rdynamic -s))

# $(1): output, $(2): the go command, $(3): CGO_ENABLED, $(4): options
define preset_go
PROGS += $(O)/$(1)
$(O)/$(1): preset-go.go
	GOARCH=$(if $(filter aarch64,$(MACHINE)),arm64,amd64) GOCACHE=$(O)/.go CGO_ENABLED=$(3) \
		CC='$(CC)' $(2) build $(4) -o $$@ $$<
endef

ifneq ($(shell command -v go),)
$(eval $(call preset_go,preset-go,go,0))
$(eval $(call preset_go,preset-go-external,go,1,-ldflags=-linkmode=external))
endif

$(foreach go,$(wildcard $(addsuffix /bin/go,$(subst :, ,$(PERF_USER_DATA_NEWER)))),\
	$(eval $(call preset_go,preset-go$(subst /,_,$(go)),$(go),0)))
