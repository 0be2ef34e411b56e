# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034,SC2120
# For the tests of presets. After user_data_record.sh.

# newer COMMAND: each bin/COMMAND under the prefixes in $PERF_USER_DATA_NEWER, A:B:...
newer() {
	local prefix prefixes

	IFS=: read -ra prefixes <<<"$PERF_USER_DATA_NEWER"
	for prefix in "${prefixes[@]}"; do
		[ ! -x "$prefix/bin/$1" ] || echo "$prefix/bin/$1"
	done
}

# A program in any language can take a sample by making the directory /dev/null/mark.
marked=(-e raw_syscalls:sys_exit --filter 'id == 83 && ret == -20' -c 1)
timed=(-e cpu-clock -F 499)

needs_marks() {
	[ "$(uname -m)" != x86_64 ] || ! perf list raw_syscalls:sys_exit | grep -q raw_syscalls ||
		return 0
	skip "the marks need the tracepoints of system calls, on x86-64"
	finish
}

# These three are like record.
record_marks() {
	local faults=("${marked[@]}")

	record "$@"
}

record_time() {
	local faults=("${timed[@]}")

	record "$@"
}

record_both() {
	local faults=("${marked[@]}" -e cpu-clock/period=2000000/)

	record "$@"
}

# values [OPTIONS...]: those of each sample, after any other $fields
values() {
	perf script --kallsyms /dev/null -i "$data" -F "${fields:+$fields,}udata" "$@" |
		sed 's/^ *//'
}

# names [OPTIONS...]: FUNCTION;... for each sample, from the outermost frame
names() {
	perf script --kallsyms /dev/null -i "$data" -F "ip,sym${fields:+,$fields}" \
		--max-stack 200 --no-inline "$@" | awk '
		/^\t/ { sub(/^[ \t]*[0-9a-f]+ /, ""); stack = $0 (stack == "" ? "" : ";") stack }
		!NF && stack != "" { print stack; stack = "" }'
}

# The same with FUNCTION@FILE
stacks() {
	fields=dso names | sed 's/ (\([^;]*\))/@\1/g'
}

# near WHAT TRUE_A TRUE_B A B: are the two splits within 5 points, with enough samples?
near() {
	local result

	if result=$(awk -v p="$2" -v q="$3" -v a="$4" -v b="$5" 'BEGIN {
		if (a + b < 200 || p + q <= 0) { print a + b " samples"; exit 1 }
		got = 100 * a / (a + b); want = 100 * p / (p + q)
		printf "%.1f%% of %d samples, truly %.1f%%", got, a + b, want
		exit got - want > 5 || want - got > 5 }'); then
		echo "ok: $1: $result"
	else
		fail "$1: $result"
	fi
}

# splits WHAT A B: do the samples with these two texts split as the program's last line says?
splits() {
	local a b

	read -r a b < <(tail -n 1 "$tmp/out")
	values >"$tmp/values"
	near "$1" "$a" "$b" "$(grep -cF "$2" "$tmp/values")" "$(grep -cF "$3" "$tmp/values")"
}

# check_deep WHAT: the last mark is 300 calls of deep(), and the one before it 64.
check_deep() {
	names | tail -n 2 | awk -F ';' '{ print ($1 == "[cut]"), (gsub(/deep;/, "") >= 64) }' \
		>"$tmp/deep"
	same "$1, 64 calls, and too many" $'0 1\n1 1' "$(cat "$tmp/deep")"
}
