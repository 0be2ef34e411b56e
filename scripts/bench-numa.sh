#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make bench-numa [PROFILE=distro]: measure the share of samples that have no value, in a guest
# with two nodes.
export ARCH=x86_64
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"

prepare
build_kernel
build_bench_programs
unlock

for state in disable enable; do
	printf '\nWith numa_balancing=%s:\n' $state
	guest --name bench-numa --numa --append numa_balancing=$state --timeout 1800 -- \
		"$(printf '%q ' "$top/scripts/bench-programs.sh" "$out/gofmt") &&
		grep -E '^numa_(pte_updates|hint_faults|pages_migrated) ' /proc/vmstat"
done
