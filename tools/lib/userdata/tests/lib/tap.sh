# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
# shellcheck shell=bash
# A test script sources this file. It then has a private directory, and prints TAP.

tmp=$(mktemp -d) || exit 1
trap 'rm -rf "$tmp"' EXIT
tap_count=0 tap_failures=0
echo "TAP version 13"

# These are the install prefixes of the runtimes to test.
# shellcheck disable=SC2034
IFS=: read -ra prefixes <<<"/usr:${PERF_USER_DATA_NEWER:-}"

# check NAME COMMAND...: the check passes if COMMAND does, and otherwise shows its output.
check() {
	tap_count=$((tap_count + 1))
	if "${@:2}" >"$tmp/output" 2>&1; then
		echo "ok $tap_count $1"
	else
		echo "not ok $tap_count $1"
		sed 's/^/# /' "$tmp/output"
		tap_failures=$((tap_failures + 1))
		return 1
	fi
}

# skip NAME REASON
skip() {
	check "$1 # SKIP $2" true
}

finish() {
	echo "1..$tap_count"
	exit $((tap_failures > 0))
}
