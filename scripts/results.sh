# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Collect test results in a directory for report.py. Source this file after lib.sh.

# new_results NAME
new_results() {
	results=$share/results/$1-${work##*/}-$arch-$profile${pmu:+-$pmu}
	rm -rf "$results"
	mkdir -p "$results/expected"
}

# expect FILE: the report counts a failure if no test writes this file.
expect() {
	touch "$results/expected/$1"
}

# in_guest NAME [GUEST_OPTION...] -- SUITE ARGS...: run a function of suites.sh in a guest.
in_guest() {
	local name=$1 options=() verdict=ok

	shift
	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	shift

	expect "guest-$name.tap"
	say "Starting a guest for $name"
	guest --name "$name" --timeout "${guest_timeout:-2400}" "${options[@]}" -- \
		"$(printf '%q ' "$top/scripts/suites.sh" "$results" "$out" "$@")" || verdict="not ok"

	printf 'TAP version 13\n1..1\n%s 1 finished without a kernel warning\n' "$verdict" \
		>"$results/guest-$name.tap"
}

# alongside COMMAND...: run it in the background once a core is free. An emulated guest uses one core.
alongside() {
	while (($(jobs -pr | wc -l) >= jobs)); do
		wait -n || true
	done
	# Without the trap, a background job would ignore Ctrl-C.
	(
		trap - INT
		"$@"
	) </dev/null &
}

report() {
	wait
	python3 "$top/scripts/report.py" --kunit "$tree/tools/testing/kunit/kunit.py" "$results"
}
