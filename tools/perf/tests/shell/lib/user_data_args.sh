# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the value profiling tests. Sets $tmp, $progs and $err.

err=0
tmp=$(mktemp -d /tmp/__perf_test.args.XXXXX)
trap 'rm -rf "$tmp"' EXIT
trap 'exit 1' TERM INT

skip() {
	echo "Skipped: $*"
	exit 2
}

fail() {
	echo "FAIL: $*"
	# shellcheck disable=SC2034
	err=1
}

# same WHAT EXPECTED ACTUAL
same() {
	[ "$2" = "$3" ] || fail "$1: expected '$2', got '$3'"
}

# says TEXT PERF-ARGS...
says() {
	perf "${@:2}" > "$tmp/out" 2>&1
	local status=$?

	grep -qF -e "$1" "$tmp/out" || fail "perf ${*:2} does not say '$1': $(head "$tmp/out")"
	return $status
}

refuses() {
	says "$@" && fail "perf ${*:2} succeeds"
}

# record FILE ARGS...
record() {
	perf record -q --no-buildid-cache --no-bpf-event -o "$tmp/$1" "${@:2}" ||
		fail "perf record ${*:2}"
}

progs=$PERF_USER_DATA_PROGS
if [ -z "$progs" ]; then
	progs=$tmp/progs
	make -s -C "$(dirname "$0")/user_data" O="$progs" || skip "cannot build the workloads"
fi
