# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#
# The tests of libuserdata, which need no support from the kernel. The library's Makefile
# runs this one, with its own compiler, flags and output directory:
#
# make -C tools/lib/userdata [O=DIR] [EXTRA_CFLAGS=-fsanitize=address] tests
# make -C tools/lib/userdata [O=DIR] [EXTRA_CFLAGS=-fsanitize=address] [TESTS=NAME] run_tests
#
# Each NAME.c here becomes the program DIR/tests/NAME, which can call the library's internal
# functions. Each NAME.sh is run with DIR/tests as its argument. Both kinds of test print TAP,
# and their exit status is 0 unless a check has failed.

ifndef OBJECT
$(error Run "make tests" or "make run_tests" in tools/lib/userdata)
endif

out := $(abspath $(or $(OUTPUT),..))/tests
programs := $(basename $(wildcard *.c))
TESTS ?= $(programs) $(basename $(wildcard *.sh))

tests: $(addprefix $(out)/,$(programs))

link = mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) $(filter-out %.h,$^) $(LIBS) -o $@

$(out)/%: %.c $(wildcard lib/*.h) $(OBJECT)
	$(link)

# This program saves the image of a process, and runs a preset on it; see tools/main.c.
tests: $(out)/image
$(out)/image: $(wildcard tools/*.[ch]) $(OBJECT)
	$(link)

run_tests: tests
	@failed=; for test in $(TESTS); do \
		echo "# $$test"; \
		if [ -f $$test.sh ]; then bash $$test.sh $(out); else $(out)/$$test; fi || \
			failed="$$failed $$test"; \
	done; [ -z "$$failed" ] || { echo "# failed:$$failed"; exit 1; }

.PHONY: tests run_tests
