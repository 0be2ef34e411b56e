# SPDX-License-Identifier: GPL-2.0
#
# Programs for the user data tests to profile: make O=DIR [CC=...]
#
# Each *.mk appends to PROGS, with paths under $(O), and gives its rules.

ifeq ($(O),)
$(error Name the output directory with O=DIR)
endif
override O := $(abspath $(O))
$(shell mkdir -p $(O))

# x86_64, aarch64, ...
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

# Non-empty if the compiler and options in $(1) can link a program.
can-link = $(shell printf '\043include <errno.h>\nint main(void) { return errno; }' | \
		   $(1) -x c - -o $(O)/.probe$$$$ 2>/dev/null && echo y; rm -f $(O)/.probe$$$$)

all:

PROGS :=
include $(wildcard *.mk)

all: $(PROGS)

clean:
	rm -f $(PROGS)

.PHONY: all clean
.DELETE_ON_ERROR:
