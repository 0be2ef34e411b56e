# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#
# make [O=DIR]		build libuserdata.a, libuserdata.so and libuserdata.pc
# make install		install those and the header, under DESTDIR and prefix
# make install_doc	install the man pages and the example
# make tests		build the test programs
# make run_tests	run them; see tests/Makefile
#
# NO_LIBDW=1 leaves out members and types, which come from DWARF. NO_LIBELF=1 leaves
# only the reading of samples, which needs nothing but libc. NO_DEMANGLE=1 leaves out
# libstdc++, which reads the symbols of C++ that have templates or functions in them.

LIB_VERSION := 1.0.0
SONAME := libuserdata.so.$(firstword $(subst ., ,$(LIB_VERSION)))

srctree := $(abspath $(CURDIR)/../../..)
include $(srctree)/tools/scripts/Makefile.include
include $(srctree)/tools/scripts/Makefile.arch

MAKEFLAGS += --no-print-directory
OBJCOPY ?= $(if $(LLVM),$(LLVM_OBJCOPY),$(CROSS_COMPILE)objcopy)
INSTALL ?= install
ASCIIDOCTOR ?= asciidoctor

prefix ?= /usr/local
libdir ?= $(prefix)/$(if $(filter 1,$(LP64)),lib64,lib)
includedir ?= $(prefix)/include
mandir ?= $(prefix)/share/man
docdir ?= $(prefix)/share/doc/libuserdata

CFLAGS := -g $(if $(filter 1,$(DEBUG)),-Og,-O2) -std=gnu11 -Wall -Wextra $(EXTRA_WARNINGS)
CFLAGS += $(if $(filter 0,$(WERROR)),,-Werror) -fPIC -fvisibility=hidden -funsigned-char
CFLAGS += -fno-strict-aliasing -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64
CFLAGS += -I$(CURDIR) -I$(CURDIR)/include -I$(srctree)/tools/lib
CFLAGS += -I$(srctree)/tools/include -I$(srctree)/tools/include/uapi
CFLAGS += -I$(srctree)/tools/arch/$(SRCARCH)/include/uapi -I$(srctree)/tools/arch/$(SRCARCH)/include

export CONFIG_LIBELF := n
export CONFIG_LIBDW := n
ifneq ($(NO_LIBELF),1)
  CONFIG_LIBELF := y
  CFLAGS += -DHAVE_LIBELF_SUPPORT
  LIBS := -lelf -lpthread
  ifneq ($(NO_DEMANGLE),1)
    CFLAGS += -DHAVE_CXA_DEMANGLE_SUPPORT
    LIBS += -lstdc++
  endif
  ifneq ($(NO_LIBDW),1)
    CONFIG_LIBDW := y
    CFLAGS += -DHAVE_LIBDW_SUPPORT
    LIBS := -ldw $(LIBS)
  endif
endif

CFLAGS += $(EXTRA_CFLAGS)

all:

export srctree OUTPUT CC LD CFLAGS V
include $(srctree)/tools/build/Makefile.include

OBJECT := $(OUTPUT)libuserdata-in.o
STATIC := $(OUTPUT)libuserdata.a
SHARED := $(OUTPUT)libuserdata.so.$(LIB_VERSION)
PC := $(OUTPUT)libuserdata.pc

all: $(STATIC) $(SHARED) $(PC)

$(OBJECT): fixdep FORCE
	$(Q)$(MAKE) $(build)=libuserdata

# Only what the header declares stays global, so that no name can clash with a program's.
$(STATIC): $(OBJECT)
	$(Q)$(OBJCOPY) --localize-hidden $< $(OUTPUT)libuserdata.o
	$(QUIET_AR)$(RM) $@ && $(AR) rcs $@ $(OUTPUT)libuserdata.o

$(SHARED): $(OBJECT) libuserdata.map
	$(QUIET_LINK)$(CC) -shared -Wl,-soname,$(SONAME),--version-script=libuserdata.map \
		-Wl,--no-undefined $(EXTRA_CFLAGS) $(LDFLAGS) $< $(LIBS) -o $@
	$(Q)ln -sf $(@F) $(OUTPUT)$(SONAME)
	$(Q)ln -sf $(SONAME) $(OUTPUT)libuserdata.so

$(PC): libuserdata.pc.template FORCE
	$(Q)sed -e 's|@PREFIX@|$(prefix)|; s|@VERSION@|$(LIB_VERSION)|; s|@LIBS@|$(LIBS)|' \
		-e 's|@LIBDIR@|$(libdir:$(prefix)/%=$${prefix}/%)|' \
		-e 's|@INCLUDEDIR@|$(includedir:$(prefix)/%=$${prefix}/%)|' $< >$@

install: install_lib install_headers

install_lib: all
	$(call QUIET_INSTALL, libuserdata) \
		$(INSTALL) -D -m 644 -t '$(DESTDIR)$(libdir)' $(STATIC) $(SHARED) && \
		cp -fP $(OUTPUT)$(SONAME) $(OUTPUT)libuserdata.so '$(DESTDIR)$(libdir)' && \
		$(INSTALL) -D -m 644 -t '$(DESTDIR)$(libdir)/pkgconfig' $(PC)

# The system's linux/perf_event.h may be older than PERF_SAMPLE_USER_DATA.
install_headers:
	$(call QUIET_INSTALL, libuserdata_headers) \
		$(INSTALL) -D -m 644 -t '$(DESTDIR)$(includedir)' include/userdata.h && \
		$(INSTALL) -D -m 644 -t '$(DESTDIR)$(includedir)/userdata/linux' \
			$(srctree)/tools/include/uapi/linux/perf_event.h

# The name of each page's source ends in its section and ".txt".
install_doc:
	$(call QUIET_INSTALL, libuserdata_doc) for page in Documentation/*.txt; do \
		name=$$(basename $$page .txt); \
		$(ASCIIDOCTOR) -b manpage --failure-level=WARN -a mansource=libuserdata \
			-a manmanual='libuserdata Manual' \
			-o '$(DESTDIR)$(mandir)'/man$${name##*.}/$$name $$page || exit; \
	done
	$(Q)$(INSTALL) -D -m 644 -t '$(DESTDIR)$(docdir)/examples' examples/*.c

tests run_tests: $(OBJECT) all
	$(Q)$(MAKE) -C tests OBJECT=$(abspath $<) LIBS='$(LIBS)' $@

clean:
	$(call QUIET_CLEAN, libuserdata) $(RM) $(STATIC) $(PC) $(OUTPUT)libuserdata.so* && \
		find $(or $(OUTPUT),.) \( -name '*.o' -o -name '*.o.cmd' -o -name '*.o.d' \) -delete

.PHONY: all install install_lib install_headers install_doc tests run_tests clean FORCE
