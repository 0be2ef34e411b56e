# SPDX-License-Identifier: GPL-2.0

BASE		?= 7.3
ARCH		?= x86_64
PROFILE		?= fast
BUILD_DIR	?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/perf-user-data
export BASE ARCH PROFILE BUILD_DIR KERNEL_SRC SINCE ONLY TESTS NEWER ACCEL CONFIG
export PMU SKID STOCK SEED RUNS SAMPLES ATTRS CONTAINERS TIME_LIMIT

# CMD is for the guest's shell, so make must not expand its dollar signs.
unexport CMD
MAKEOVERRIDES :=
export GUEST_CMD := $(value CMD)

TARGETS := demo test apply deb build paths run shell bench bench-numa stress soak fuzz test-stock
TARGETS += test-deb test-gdb test-pythons test-viewers lint lint-series lint-configs patches

.NOTPARALLEL:
.PHONY: help $(TARGETS)

help:
	@echo 'make demo                  profile a server by request ID, and a machine by each runtime'
	@echo 'make test [TESTS=GROUPS]   run the tests; groups: rig kunit selftests library perf pmu'
	@echo 'make apply KERNEL_SRC=DIR  apply the series to your kernel tree; ONLY=kernel leaves out perf'
	@echo 'make deb [CONFIG=FILE]     package the kernel, libuserdata and a complete perf'
	@echo
	@echo 'make build                 build the kernel, perf and the selftests'
	@echo 'make -s paths              print where the kernel, perf and the source are'
	@echo "make run CMD='...'         run a command in the guest"
	@echo 'make shell                 open a shell in the guest'
	@echo
	@echo 'make bench [STOCK=1]       count the instructions per sample, next to BPF'
	@echo 'make bench-numa            count the values that NUMA balancing hides'
	@echo 'make stress [SEED=N]       sample changing tasks on a debug kernel, and print the coverage'
	@echo 'make soak [CONTAINERS=N]   leave perf running while 2,000 containers come and go'
	@echo "make fuzz [SEED=N RUNS=N]  run the fuzzers of libuserdata and perf under AddressSanitizer"
	@echo 'make test-stock            show that the tests of the fixes fail without them'
	@echo 'make test-gdb [SEED=N]     compare all variables of perf and CPython with gdb'
	@echo 'make test-pythons          test the library with each version of CPython, from conda-forge'
	@echo 'make test-viewers          load the exports into speedscope and the Firefox Profiler'
	@echo 'make test-deb              boot the packages, and test with what is in them'
	@echo
	@echo 'make lint                  check style, types, includes, and the contents and order of the patches'
	@echo 'make lint-series           build the tree after each patch'
	@echo 'make lint-configs          build for i386, with clang, and with options off'
	@echo 'make patches               put your edits of added files into the patches that own them'
	@echo
	@echo 'Variables: BASE=7.3|6.12 ARCH=x86_64|arm64 PROFILE=fast|debug|distro|distro-rt'
	@echo '           PMU=skylake|icelake|icelake-nobaseline|sapphirerapids [SKID=MIN-MAX SEED=N]'
	@echo '           ONLY=kernel, for apply, build and test'
	@echo '           BUILD_DIR=$(BUILD_DIR)'
	@echo 'More in Documentation/development.md'

$(TARGETS):
	@scripts/$@.sh
