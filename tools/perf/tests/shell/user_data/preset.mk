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
$(eval $(call preset_program,preset-variables,preset-variables.c,$(CC) -g))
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

# $(1): output, $(2): the go command, $(3): CGO_ENABLED, $(4): options, $(5): more sources
define preset_go
PROGS += $(O)/$(1)
$(O)/$(1): preset-go.go $(5)
	GOARCH=$(if $(filter aarch64,$(MACHINE)),arm64,amd64) GOCACHE=$(O)/.go CGO_ENABLED=$(3) \
		CC='$(CC)' $(2) build $(4) -o $$@ $$^
endef

# $(1): what the names of the outputs end with, $(2): the go command
define preset_go_all
$(call preset_go,preset-go$(1),$(2),0)
$(call preset_go,preset-go-stripped$(1),$(2),0,-ldflags='-s -w')
$(call preset_go,preset-go-external$(1),$(2),1,-ldflags='-s -w -linkmode=external')
$(call preset_go,preset-go-pie$(1),$(2),1,-buildmode=pie -ldflags='-s -w')
$(call preset_go,libgo$(1).so,$(2),1,-buildmode=c-shared -ldflags='-s -w',preset-go-export.go)
$(call preset_go,libgo$(1).a,$(2),1,-buildmode=c-archive,preset-go-export.go)
$(call preset_program,preset-go-shared$(1),preset-go-host.c $(O)/libgo$(1).so,$(CC))
$(call preset_program,preset-go-archive$(1),preset-go-host.c $(O)/libgo$(1).a,$(CC) -s)
endef

ifneq ($(shell command -v go),)
$(eval $(call preset_go_all,,go))
endif

$(foreach go,$(wildcard $(addsuffix /bin/go,$(subst :, ,$(PERF_USER_DATA_NEWER)))),\
	$(eval $(call preset_go_all,$(subst /,_,$(go)),$(go))))

ifneq ($(shell command -v javac),)
PROGS += $(O)/Preset.class
$(O)/Preset.class: Preset.java
	javac --release 17 -d $(O) $<
endif
