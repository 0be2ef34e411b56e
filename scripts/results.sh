# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Collecting test results in a directory, for report.py. Sourced after lib.sh.

# new_results NAME
new_results() {
	results=$share/results/$1-${work##*/}-$arch-$profile
	rm -rf "$results"
	mkdir -p "$results"
}

# expect FILE: its absence is a failure
expect() {
	echo "$1" >>"$results/expected"
}

# in_guest TITLE [GUEST_OPTION...] -- SUITE ARGS...: see suites.sh
in_guest() {
	local title=$1 options=() verdict=ok

	shift
	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	shift

	say "Running $title in the guest${options:+ (${options[*]})}"
	guest --name "$1" --timeout "${guest_timeout:-2400}" "${options[@]}" -- \
		"$(printf '%q ' "$top/scripts/suites.sh" "$results" "$out" "$@")" || verdict="not ok"

	expect "guest-$1.tap"
	printf 'TAP version 13\n1..1\n%s 1 finished without a kernel warning\n' "$verdict" \
		>"$results/guest-$1.tap"
}

report() {
	python3 "$top/scripts/report.py" --kunit "$tree/tools/testing/kunit/kunit.py" "$@" "$results"
}
