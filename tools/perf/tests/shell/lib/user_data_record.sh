# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the tests of perf record --user-data, which end with "finish".

tmp=$(mktemp -d /tmp/__perf_test.user_data.XXXXX)
data=$tmp/perf.data
failed=
skipped=
background=()

cleanup() {
	[ ${#background[@]} = 0 ] || kill "${background[@]}" 2>/dev/null
	wait
	rm -rf "$tmp"
}
trap cleanup EXIT
trap 'exit 1' TERM INT

fail() {
	echo "FAIL: $*"
	failed=1
}

skip() {
	echo "Skipped: $*"
	skipped=1
}

finish() {
	[ -z "$failed" ] || exit 1
	[ -z "$skipped" ] || exit 2
	exit 0
}

# same WHAT EXPECTED ACTUAL
same() {
	if [ -n "$2" ] && [ "$2" = "$3" ]; then
		echo "ok: $1"
	else
		fail "$1"$'\nexpected:\n'"$2"$'\ngot:\n'"$3"
	fi
}

# have PROGRAM: was it built? Other machines are not expected to have all toolchains.
have() {
	[ ! -e "$progs/$1" ] || return 0
	[ "$(uname -m)" != x86_64 ] || skip "no tools to build $1"
	return 1
}

perf_record=(perf record --no-buildid-cache --no-bpf-event --proc-map-timeout 60000)
# Every page fault; see user_data/mark.h.
faults=(-e page-faults:u -c 1 -d)

# record ARGS...: into $data, with the program's output in $tmp/out
record() {
	rm -f "$data"
	"${perf_record[@]}" "${faults[@]}" -o "$data" "$@" >"$tmp/out" 2>"$tmp/err" && return
	cat "$tmp/err"
	fail "perf record $*"
}

# marks_in FILE: the values at each mark
marks_in() {
	perf script --kallsyms /dev/null -i "$1" -F addr,udata | sed -n 's/^ *20000000 \+//p'
}

marks() {
	marks_in "$data"
}

# How often each line of the input is there
tally() {
	LC_ALL=C sort | uniq -c | sed 's/^ *//'
}

# refused PATTERN ARGS...: with that message, and without harm to an earlier recording
refused() {
	echo earlier >"$data"
	rm -f "$data.old" "$tmp/ran"

	if "${perf_record[@]}" -o "$data" "${@:2}" </dev/null >"$tmp/out" 2>"$tmp/err"; then
		fail "accepted: ${*:2}"
	elif ! grep -q -e "$1" "$tmp/err"; then
		fail "no '$1' for ${*:2} in: $(cat "$tmp/err")"
	elif [ "$(cat "$data")" != earlier ] || [ -e "$data.old" ]; then
		fail "the earlier recording is lost: ${*:2}"
	elif [ -s "$tmp/out" ] || [ -e "$tmp/ran" ]; then
		fail "the workload ran: ${*:2}"
	else
		echo "ok: $1"
	fi
}

# await FILE PATTERN [COUNT]: until that many lines match
await() {
	for _ in $(seq 1200); do
		[ "$(grep -sc -e "$2" "$1")" -ge "${3:-1}" ] 2>/dev/null && return
		sleep 0.1
	done
	fail "no '$2' in: $(tail -n 20 "$1")"
	return 1
}

# start_waiting NAME COMMAND...: a program that writes a line to standard error
# when it is ready, and then waits for one from $tmp/NAME.in. Sets $pid.
start_waiting() {
	rm -f "$tmp/$1".{in,err}
	mkfifo "$tmp/$1".{in,err}
	"${@:2}" <>"$tmp/$1.in" >"$tmp/$1.out" 2>"$tmp/$1.err" &
	pid=$!
	background+=("$pid")
	read -r <"$tmp/$1.err" || fail "$2 did not start"
}

# A command that lets the programs NAME PID [NAME PID...] go on, and waits for their end.
# perf sends it SIGTERM when the processes of -p have ended.
# shellcheck disable=SC2016,SC2034
resume=(sh -c 'trap "" TERM; while [ "$1" ]; do
	echo >"$0/$1.in"
	while grep -qs . "/proc/$2/cmdline"; do sleep 0.1; done
	shift 2
done' "$tmp")

needs_kernel() {
	"${perf_record[@]}" -o /dev/null --user-data '+0(%sp)' true >"$tmp/err" 2>&1 && return
	skip "$(head -n 2 "$tmp/err")"
	finish
}

progs=$PERF_USER_DATA_PROGS
if [ -z "$progs" ]; then
	progs=$tmp/progs
	if ! make -s -C "$(dirname "$0")/user_data" O="$progs"; then
		skip "cannot build the programs"
		finish
	fi
fi
