#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make soak [CONTAINERS=N]
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"

[[ -z $cross ]] || die "the soak runs the host's Python in its containers: leave out ARCH=$arch"
PERF_SOAK_CONTAINERS=$(number CONTAINERS 2000)
((PERF_SOAK_CONTAINERS >= 400)) || die "CONTAINERS must be at least 400, to show any trend"
export PERF_SOAK_CONTAINERS PERF_USER_DATA_PROGS=$out/perf-programs

prepare
build_kernel
build_perf
build_perf_test_programs
unlock

guest --name soak --timeout $((600 + 3 * PERF_SOAK_CONTAINERS)) -- \
	"$(printf '%q ' /usr/bin/python3 -B "$tree/tools/perf/tests/shell/lib/user_data_soak.py" Soak)"
