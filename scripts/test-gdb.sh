#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test-gdb [SEED=N]: compare all variables with gdb. 'make test' compares only a few.
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"
source "$top/scripts/results.sh"

[[ -z $cross ]] || die "the arm64 guest has no gdb: leave out ARCH=$arch"
PERF_FUZZ_SEED=$(number SEED 1)
export PERF_FUZZ_SEED PERF_GDB_UNITS=0 PERF_WITH_DWARF=$out/perf-dwarf/perf
export PERF_USER_DATA_PROGS=$out/perf-programs

prepare
need_packages gdb libc6-dbg python3-dbg
build_all
step "Building perf with DWARF$(first_time "$PERF_WITH_DWARF" 3)" perf-dwarf \
	compile_perf "$tree" "$out/perf-dwarf" EXTRA_CFLAGS=-g
unlock

new_results gdb
cd "$tree/tools/perf" || exit
guest_timeout=14400 in_guest gdb -- perf_suites user_data_gdb.sh
grep -hE 'expressions, |^ +[0-9]+ [a-z]' "$results"/*.perf || true
report
