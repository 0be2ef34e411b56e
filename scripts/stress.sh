#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make stress [SEED=N] [SAMPLES=N] [ATTRS=N] [TIME_LIMIT=SECONDS]
export PROFILE=debug
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"
source "$top/scripts/results.sh"

PERF_SEED=$(number SEED 1)
PERF_STRESS_SAMPLES=$(number SAMPLES 3000000)
PERF_STRESS_ATTRS=$(number ATTRS 100000)
PERF_STRESS_SECONDS=$(number TIME_LIMIT 10800)
export PERF_SEED PERF_STRESS_SAMPLES PERF_STRESS_ATTRS PERF_STRESS_SECONDS

prepare
build_kernel
unlock

new_results stress
guest_timeout=$((PERF_STRESS_SECONDS + 900))
in_guest stress --numa -- stress

echo "Coverage by the stress test, the selftests and KUnit:"
cd "$results" || exit
for data in gcov/*.gcda; do
	name=$(basename "$data" .gcda)
	cp "$kernel_out/kernel/events/$name.gcno" gcov
	"${cross}gcov" -b -o gcov "$data" | grep -A3 -E "^File '.*events/$name\.c'" |
		grep -v '^Branches executed' | sed "s|^File '.*/\(.*\)'|\1|" | paste -s
done
echo "The annotated sources are in $results"
report
