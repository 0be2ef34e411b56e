#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test [TESTS=GROUPS] [ONLY=kernel] [NEWER=PREFIXES] [PMU=MODEL]
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"
source "$top/scripts/results.sh"

all_groups="rig kunit selftests library perf${pmu:+ pmu}"
[[ -z $only ]] || all_groups="kunit selftests"
groups=${TESTS:-$all_groups}
groups=${groups//,/ }
groups=${groups,,}
[[ $groups == *[![:space:]]* ]] || groups=$all_groups
for group in $groups; do
	[[ -z $only || " $all_groups " == *" $group "* ]] ||
		die "TESTS: with ONLY=kernel there is no group '$group'; there are: $all_groups"
	[[ $group != pmu || -n $pmu ]] || die "TESTS=pmu needs a model of a PMU, such as PMU=icelake"
	[[ " $all_groups library-host perf-host " == *" $group "* ]] ||
		die "TESTS: there is no group '$group'; there are: $all_groups library-host perf-host"
done
# A group that ends in -host is the part of another group that needs no guest.
for group in library perf; do
	[[ " $groups " != *" $group "* ]] || groups=${groups//$group-host/}
done

read_newer
PERF_USER_DATA_NEWER=$(IFS=:; echo "${newer[*]}")
export PERF_USER_DATA_NEWER

rig_tests() {
	say "Testing the rig"
	RIG_BASE=$base RIG_ARCH=$arch RIG_PROFILE=$profile RIG_STOCK=$stock \
		python3 "$top/scripts/tests/run.py" 'test_*.py' >"$results/rig.tap" 2>&1
}

test_rig() {
	expect rig.tap
	alongside rig_tests
}

test_kunit() {
	alongside in_guest kunit -- kunit
}

test_selftests() {
	local programs lsms=lsm=yama,smack

	# Leave out the programs that run in a guest of their own.
	programs=$(make -s -C "$tree/tools/testing/selftests/perf_events" "${for_arch[@]}" emit_tests |
		sed 's/.*://' | grep -vxE 'pebs_.*|remove_on_exec|sigtrap_threads|user_data_(lsm|bind_lsm|mte)' | xargs)

	if [[ $arch == x86_64 ]]; then
		alongside in_guest selftests -- selftests "$programs"
		alongside in_guest nofsgsbase --append "nofsgsbase $lsms" -- selftests_nofsgsbase
	else
		PERF_NMI_SAMPLES=50000 in_guest selftests -- selftests "$programs"
		in_guest no-nmis --mte --append "irqchip.gicv3_pseudo_nmi=0 $lsms" -- selftests_without_nmis
	fi
	alongside in_guest icount --icount -- selftests_with_instruction_clock
}

library_on_host() {
	say "Running the library's tests that need no kernel support"
	"$top/scripts/suites.sh" "$results" "$out" library_host "$tree" "$out/library"
}

test_library_host() {
	alongside library_on_host
}

# A guest of another architecture has no compiler to build the example with.
test_library() {
	[[ -z $cross ]] || return 0
	test_library_host
	alongside in_guest library -- library_example "$tree" "$out/installed"
}

perf_on_host() {
	say "Running perf's tests that need no kernel support"
	export PATH=$out/perf:$PATH
	python3 "$top/scripts/tests/run.py" released.py >"$results/released.tap" 2>&1 || true
	"$top/scripts/suites.sh" "$results" "$out" perf_host
}

enter_perf() {
	export PERF_STOCK=$out/perf-stock/perf PERF_USER_DATA_PROGS=$out/perf-programs
	export PERF_WITH_DWARF=$PERF_STOCK
	cd "$tree/tools/perf" || return
}

test_perf_host() {
	enter_perf
	expect released.tap
	alongside perf_on_host
}

test_perf() {
	enter_perf
	if [[ -n $cross ]]; then
		alongside in_guest perf -- perf_foreign
		return
	fi

	alongside in_guest perf-1 -- perf_guest
	test_perf_host
	alongside in_guest perf-numa --numa -- perf_suites user_data_names_numa.sh
	alongside in_guest perf-icount --icount -- perf_suites user_data_depths.sh user_data_wait_mix.sh
	alongside in_guest service -- service
	alongside in_guest perf-2 -- perf_guest
}

model_tests() {
	say "Testing the model of the PMU"
	RIG_PMU=$pmu RIG_PMU_CPU=$(pmu_cpu) RIG_PMU_QEMU=$pmu_qemu RIG_PMU_GUEST=$out/pmu-monitor \
		python3 "$top/scripts/tests/run.py" pmu.py >"$results/model.tap" 2>&1
}

# If the group selftests or perf has already begun one of these tests, it is not run again.
test_pmu() {
	enter_perf
	alongside in_guest pebs-perf -- perf_with_pebs
	alongside in_guest pebs -- selftests_with_pebs
	skid=0-0 alongside in_guest no-skid -- pebs_selftests -no-skid
	skid=1000-20000 alongside in_guest long-skid -- pebs_selftests -long-skid
	alongside in_guest pebs-icount --icount -- selftests remove_on_exec
	expect model.tap
	alongside model_tests
}

[[ -z $cross || $groups != *-host* ]] || die "a group that ends in -host runs on the host: leave out ARCH=$arch"
prepare
[[ ! $groups =~ (rig|kunit|selftests|library|perf|pmu)([[:space:]]|$) ]] || build_kernel
[[ $groups != *library* ]] || build_library
if [[ $groups =~ perf|pmu ]]; then
	build_perf
	build_perf_test_programs
fi
[[ $groups != *pmu* ]] || build_pmu_monitor
unlock

new_results test
for group in $groups; do
	"test_${group//-/_}"
done
report
