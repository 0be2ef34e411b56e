#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# suites.sh RESULTS OUT SUITE ARGS...: run tests, mostly in the guest, and leave
# a file for each in RESULTS. Fails only if it cannot do that.
set -euo pipefail

results=$1
out=$2
shift 2

# record FILE COMMAND...
record() {
	local file=$1 status=0 start=$SECONDS

	shift
	# Several guests can work through one list.
	mkdir "$results/expected/$file" 2>/dev/null || return 0
	"$@" >"$results/$file" 2>&1 </dev/null || status=$?
	echo "# exit status $status" >>"$results/$file"
	echo "  ${file%.*} ($((SECONDS - start)) s)"
}

# skip PROGRAM REASON: for the kernel's own tests, which would fail instead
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
		if [[ $name == sigtrap_threads && $(uname -m) == aarch64 ]]; then
			skip "$name" "arm64 does not step over a breakpoint that raises a signal; it runs on x86-64"
		else
			record "$name.tap" "$out/selftests/$name"
		fi
	done
}

selftests_nofsgsbase() {
	if grep -qw fsgsbase /proc/cpuinfo; then
		echo "FSGSBASE is still on" >&2
		return 1
	fi
	record user_data_base-nofsgsbase.tap "$out/selftests/user_data_base" -V wrfsbase
	record user_data_nmi-nofsgsbase.tap "$out/selftests/user_data_nmi" -v threads
}

selftests_without_nmis() {
	record sample_regs-irq.tap "$out/selftests/sample_regs"
	record user_data_nmi-irq.tap "$out/selftests/user_data_nmi"
}

selftest_with_instruction_counter() {
	if compgen -G '/sys/bus/event_source/devices/@(cpu|cpu_core|armv8_*)' >/dev/null; then
		selftests "$1"
	else
		skip "$1" "needs a PMU to count instructions; it runs with ARCH=arm64"
	fi
}

# perf_suites PATTERN [EXCEPT]: those of 'perf test' whose description matches
perf_suites() {
	local number description found=

	while IFS=: read -r number description; do
		found=yes
		description=${description//[^[:alnum:]]/_}
		record "perf$description.perf" perf test -vv "${number// /}"
	done < <(perf test list 2>&1 | grep -E '^ *[0-9]+: ' | grep -iE "$1" | grep -viE "${2:-^$}")
	[[ -n $found ]]
}

perf_guest() {
	perf_suites 'user data|Sample parsing' 'unpatched kernel|\(host\)'
}

# A guest of another architecture has no Python, PostgreSQL or compiler.
perf_foreign() {
	perf_suites 'user data.*(layout|by type|preset: (errno|otel|go)|libpfm4|every instr)|Sample parsing'
}

perf_host() {
	perf_suites 'user data.*\(host\)'
}

perf_unpatched_kernel() {
	perf_suites 'user data.*unpatched kernel'
}

perf_fuzzers() {
	perf_suites 'user data.*fuzz|fuzz.*user data'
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

	# These reach the rest of the code: the kinds of memory, and the refusals.
	kunit
	selftests "user_data_access user_data_attr user_data_base user_data_context user_data_memory"
	record kmemleak.tap no_leaks

	mkdir "$results/gcov"
	find /sys/kernel/debug/gcov -name 'user_data*.gcda' ! -name '*_test.*' | while read -r data; do
		cat "$data" >"$results/gcov/${data##*/}"
	done
}

shopt -s extglob
"$@"
