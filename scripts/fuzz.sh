#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make fuzz [SEED=N] [RUNS=N]
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"
source "$top/scripts/results.sh"

[[ -z $cross ]] || die "the fuzzers run on the host: leave out ARCH=$arch"
PERF_FUZZ_SEED=$(number SEED 1)
export PERF_FUZZ_SEED
if [[ -n ${RUNS:-} ]]; then
	PERF_FUZZ_RUNS=$(number RUNS 0)
	export PERF_FUZZ_RUNS
fi

prepare
step "Building perf with AddressSanitizer$(first_time "$out/perf-asan/perf" 3)" perf-asan \
	compile_perf "$tree" "$out/perf-asan" "${small_perf_options[@]}" DEBUG=1 \
	EXTRA_CFLAGS='-g1 -fsanitize=address'
step "Building the library's tests with AddressSanitizer" library-asan \
	compile_library "$tree" "$out/library-asan" DEBUG=1 EXTRA_CFLAGS=-fsanitize=address tests
unlock

new_results fuzz
say "Fuzzing with seed $PERF_FUZZ_SEED"
cd "$tree/tools/perf" || exit
PATH=$out/perf-asan:$PATH "$top/scripts/suites.sh" "$results" "$out" fuzzers "$tree" "$out/library-asan"
report
