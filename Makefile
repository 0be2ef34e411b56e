# SPDX-License-Identifier: GPL-2.0

BASE		?= 7.3
ARCH		?= x86_64
PROFILE		?= fast
BUILD_DIR	?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/perf-user-data
export BASE ARCH PROFILE BUILD_DIR KERNEL_SRC SINCE TESTS ACCEL

# CMD is for the guest's shell: keep make away from its dollar signs.
unexport CMD
MAKEOVERRIDES :=
export GUEST_CMD := $(value CMD)

.NOTPARALLEL:
.PHONY: help demo test test-stock fuzz build paths run shell apply patches lint lint-series

help:
	@echo 'make demo                  profile a server by request ID on the patched kernel'
	@echo 'make test [TESTS=GROUPS]   run the tests; groups: rig kunit selftests perf'
	@echo 'make apply KERNEL_SRC=DIR  apply the series to your kernel tree'
	@echo 'make build                 build the kernel, perf and the selftests'
	@echo 'make -s paths              print where the kernel, perf and the source are'
	@echo "make run CMD='...'         run a command in the guest"
	@echo 'make shell                 open a shell in the guest'
	@echo 'make test-stock            show that the tests of the fixes fail without them'
	@echo "make fuzz                  run perf's fuzzers under ASan and UBSan"
	@echo 'make lint                  check style, types, and the patches against the files'
	@echo 'make lint-series           check that each patch builds'
	@echo 'make patches               refresh the patches after editing a file that they add'
	@echo
	@echo 'Variables: BASE=$(BASE) ARCH=$(ARCH) PROFILE=$(PROFILE) (or debug) BUILD_DIR=$(BUILD_DIR)'
	@echo 'More in Documentation/development.md'

build:
	@scripts/build.sh

demo test test-stock fuzz paths run shell apply patches lint lint-series:
	@scripts/$@.sh
