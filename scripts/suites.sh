#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# suites.sh RESULTS OUT SUITE ARGS...: run tests, mostly in the guest, and leave
# a file for each in RESULTS. A failed test does not make this script fail.
set -euo pipefail
shopt -s extglob

results=$1
out=$2
shift 2

# record FILE COMMAND...
record() {
	local file=$1 status=0 start=$SECONDS

	shift
	# Several guests can work through one list: the first to make this directory runs the test.
	mkdir "$results/expected/$file" 2>/dev/null || return 0
	"$@" >"$results/$file" 2>&1 </dev/null || status=$?
	echo "# exit status $status" >>"$results/$file"
	echo "  ${file%.*} ($((SECONDS - start)) s)"
}

# skip PROGRAM REASON: skip one of the kernel's own tests, which would fail here rather than skip.
skip() {
	record "$1.tap" printf 'TAP version 13\n1..1\nok 1 all # SKIP %s\n' "$2"
}

kunit_suite() {
	echo 1 >"$1/run"
	cat "$1/results"
}

kunit() {
	for suite in /sys/kernel/debug/kunit/perf_*; do
		record "kunit-${suite##*/}.tap" kunit_suite "$suite"
	done
}

selftests() {
	for name in $1; do
		record "$name.tap" "$out/selftests/$name"
	done
}

# Run this last in its guest, since the setting cannot be undone.
selftests_of_lsms() {
	echo 3 >/proc/sys/kernel/yama/ptrace_scope
	selftests "user_data_lsm user_data_bind_lsm"
}

selftests_nofsgsbase() {
	if grep -qw fsgsbase /proc/cpuinfo; then
		echo "FSGSBASE is still on" >&2
		return 1
	fi
	record user_data_base-nofsgsbase.tap "$out/selftests/user_data_base" -V wrfsbase
	record user_data_nmi-nofsgsbase.tap "$out/selftests/user_data_nmi" -v threads
	selftests_of_lsms
}

selftests_without_nmis() {
	record sample_regs-irq.tap "$out/selftests/sample_regs"
	record user_data_nmi-irq.tap "$out/selftests/user_data_nmi"
	record user_data_regs-irq.tap "$out/selftests/user_data_regs"
	selftests user_data_mte
	selftests_of_lsms
}

# pebs_selftests SUFFIX: the suffix keeps the results of guests with different skids apart.
pebs_selftests() {
	local source name

	for source in "$(dirname "$0")"/../selftests/pebs_*.c; do
		name=$(basename "$source" .c)
		record "$name$1.tap" "$out/selftests/$name"
	done
}

# Run the selftests of PEBS, and the other selftests that take samples in NMIs.
selftests_with_pebs() {
	pebs_selftests ''
	selftests "sample_regs user_data_bind user_data_nmi user_data_regs user_data_stall"
}

# Run two of the kernel's own selftests in a guest whose clock counts instructions.
# There, their timeouts do not depend on how busy the host is.
selftests_with_instruction_clock() {
	if [[ $(uname -m) == aarch64 ]]; then
		skip sigtrap_threads "arm64 does not step over a breakpoint that raises a signal; it runs on x86-64"
	else
		selftests sigtrap_threads
	fi

	if compgen -G '/sys/bus/event_source/devices/@(cpu|cpu_core|armv8_*)' >/dev/null; then
		selftests remove_on_exec
	else
		skip remove_on_exec "needs a PMU to count instructions; it runs with PMU=icelake or ARCH=arm64"
	fi
}

# perf_suite FILE: run the suite of 'perf test' that this file of tools/perf/tests defines.
perf_suite() {
	local description number

	if [[ $1 == *.sh ]]; then
		description=$(sed -n '2{s/^# *//; s/ (exclusive)$//; p}' "tests/shell/$1")
	else
		description=$(sed -nE 's/^(DEFINE_SUITE\(|\s*\.desc = )"([^"]*)".*/\2/p' "tests/$1")
	fi

	# 6.12 does not know what "(exclusive)" means, and shows it.
	number=$(perf test list 2>&1 | sed 's/ (exclusive)$//' | description=$description \
		awk '/^ *[0-9]+: / && substr($0, index($0, ": ") + 2) == ENVIRON["description"] { print $1 + 0 }')
	if [[ $number != +([0-9]) ]]; then
		echo "'perf test list' does not have '$description' just once"
		return 1
	fi
	perf test -vv "$number"
}

# perf_suites FILE...: a file that is missing or defines no suite counts as a failure.
perf_suites() {
	local file

	for file; do
		PYTHONPATH=$out/perf/python record "perf-${file%.*}.perf" perf_suite "$file"
	done
}

host_suites=(
	api-io.c dwarf-expr.c sample-parsing.c
	user_data_{args_every_insn,convert,decoders,export,filter,flamegraph,forms,fuzz,gecko,labels}.sh
	user_data_{inject,layouts,module,partial,pprof,{preset,record,types}_errors,read,regs,sharing,sort}.sh
	user_data_{stackcollapse,statements,strip,tools,versions,waits}.sh
)
unpatched_suites=(user_data_record_unpatched.sh)
# These need a guest with two nodes, or one whose clock counts instructions.
special_suites=(user_data_names_numa.sh user_data_depths.sh user_data_wait_mix.sh)

# Run every added test that is not listed above and is not for PEBS, so that none is forgotten.
perf_guest() {
	local file

	for file in "$(dirname "$0")"/../tools/perf/tests/{*.c,shell/*.sh}; do
		file=${file##*/}
		[[ " ${host_suites[*]} ${unpatched_suites[*]} ${special_suites[*]} " == *" $file "* ||
			$file == user_data_pebs_* ]] || perf_suites "$file"
	done
}

# Run the tests of PEBS, and those of a binding and two presets with samples taken in NMIs.
perf_with_pebs() {
	local file

	for file in tests/shell/user_data_{preset_{python_stack,java},bind_time,pebs_*}.sh; do
		perf_suites "${file##*/}"
	done
}

# A guest of another architecture has no Python, PostgreSQL or compiler.
perf_foreign() {
	perf_suites sample-parsing.c \
		user_data_{args_every_insn,bind_libraries,libpfm,off_cpu,preset_{errno,go,otel},record_{layouts,values}}.sh \
		user_data_types_{c,cxx,rust}.sh
}

# The packaged units, under systemd.
service() {
	record service.tap /usr/bin/python3 -B "$(dirname "$0")/tests/run.py" service.py
}

perf_host() {
	perf_suites "${host_suites[@]}"
}

perf_unpatched_kernel() {
	perf_suites "${unpatched_suites[@]}"
}

# library_programs TREE BUILD: run the library's tests that are C programs, which include its fuzzers.
library_programs() {
	local file name

	for file in "$1"/tools/lib/userdata/tests/*.c; do
		name=$(basename "$file" .c)
		record "library-$name.tap" "$2/tests/$name"
	done
}

# library_host TREE BUILD
library_host() {
	local file

	library_programs "$@"
	for file in "$1"/tools/lib/userdata/tests/*.sh; do
		record "library-$(basename "$file" .sh).tap" bash "$file" "$2/tests"
	done
}

# library_example TREE PREFIX: build the example against the library that is installed there.
library_example() {
	record library-example.tap "$1/tools/lib/userdata/tests/guest/example.sh" "$2"
}

# fuzzers TREE BUILD
fuzzers() {
	library_programs "$@"
	perf_suites user_data_fuzz.sh
}

packages() {
	record packages.tap "$(dirname "$0")/tests/packages.sh" "$1" "$out/deb"
}

no_leaks() {
	# An object is reported only if it is unreferenced in two scans.
	for _ in 1 2; do
		sleep 6
		echo scan >/sys/kernel/debug/kmemleak
	done
	printf 'TAP version 13\n1..1\n'
	if grep . /sys/kernel/debug/kmemleak; then
		echo "not ok 1 kmemleak"
	else
		echo "ok 1 kmemleak"
	fi
}

stress() {
	local data

	touch "$results/expected/user_data_stress.tap"
	"$out/selftests/user_data_stress" | tee "$results/user_data_stress.tap" || true

	# These selftests cover what the stress test does not: the kinds of memory, and the refusals.
	selftests "$(echo user_data_{access,attr,base,bind,bind_access,context,memory,mmap,quota,stall,tree})"
	record kmemleak.tap no_leaks
	# KUnit comes after the search for leaks, because kunit_vm_mmap()
	# never frees the mm that it makes.
	kunit

	mkdir "$results/gcov"
	find /sys/kernel/debug/gcov -name 'user_data*.gcda' ! -name '*_test.*' | while read -r data; do
		cat "$data" >"$results/gcov/${data##*/}"
	done
}

"$@"
