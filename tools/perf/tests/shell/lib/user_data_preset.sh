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

# Set $pythons to those that the preset supports.
find_pythons() {
	mapfile -t pythons < <(newer python3)
	if /usr/bin/python3 -I -S -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
		pythons+=(/usr/bin/python3)
	else
		skip "/usr/bin/python3 is not 3.11 or later"
	fi
}

# A program in any language can take a sample by making the directory /dev/null/mark.
marked=(-e raw_syscalls:sys_exit --filter 'id == 83 && ret == -20' -c 1)
# The programs measure time, so a timer gives their splits. Where there is a cycle counter,
# it takes samples too, which come in NMIs.
timed=(-e cpu-clock/period=2000000/)
cycles=$(compgen -G '/sys/bus/event_source/devices/*/events/cpu[-_]cycles')
[ -z "$cycles" ] || timed+=(-e cycles/freq=499/P)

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
	local faults=("${marked[@]}" "${timed[@]}")

	record "$@"
}

# values [OPTIONS...]: those of each sample, after any other $fields
values() {
	perf script --kallsyms /dev/null -i "$data" -F "${fields:+$fields,}udata" "$@" |
		sed 's/^ *//'
}

# names [OPTIONS...]: FUNCTION;... for each sample, from the outermost frame
names() {
	perf script --kallsyms /dev/null -i "$data" -F "ip,sym${fields:+,$fields}" --no-inline \
		"$@" | awk '
		/^\t/ { sub(/^[ \t]*[0-9a-f]+ /, ""); stack = $0 (stack == "" ? "" : ";") stack }
		!NF && stack != "" { print stack; stack = "" }'
}

# The same with FUNCTION@FILE
stacks() {
	fields=dso names | sed 's/ (\([^;]*\))/@\1/g'
}

# LINE;... for each sample, from the outermost frame
lines() {
	perf script --kallsyms /dev/null -i "$data" -F ip,sym,srcline | awk -F : '
		/^  [^ ]/ { stack = $NF (stack == "" ? "" : ";") stack }
		!NF && stack != "" { print stack; stack = "" }'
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

# agrees WHAT A B: between two samples of the timer that have one of these texts, do the
# thread's samples of cycles have that text too? The program can change it and back in that
# time, but seldom does.
agrees() {
	local result

	if result=$(a=$2 b=$3 awk '
		{ text = index($0, ENVIRON["a"]) ? 1 : index($0, ENVIRON["b"]) ? 2 : 0 }
		$2 ~ /cycles/ { since[$1, text]++ }
		$2 ~ /cpu-clock/ {
			if (text && text == last[$1]) {
				same += since[$1, text]
				other += since[$1, 3 - text]
			}
			since[$1, 1] = since[$1, 2] = 0
			last[$1] = text
		}
		END {
			printf "%d samples of cycles agree with the timer, %d do not", same, other
			exit same < 100 || other > same / 50
		}' "$tmp/values"); then
		echo "ok: $1: $result"
	else
		fail "$1: $result"
	fi
}

timer_samples_with() {
	grep cpu-clock "$tmp/values" | grep -cF "$1"
}

# splits WHAT A B: do the samples with these two texts split as the program's last line says?
splits() {
	local a b

	read -r a b < <(tail -n 1 "$tmp/out")
	fields=tid,event values >"$tmp/values"
	near "$1" "$a" "$b" "$(timer_samples_with "$2")" "$(timer_samples_with "$3")"
	[ -z "$cycles" ] || agrees "$@"
}

# check_deep WHAT CALLS: the last mark is 3000 calls of deep(), and the one before it CALLS.
check_deep() {
	names | tail -n 2 |
		awk -F ';' -v calls="$2" '{ print ($1 == "[cut]"), (gsub(/deep;/, "") >= calls) }' \
		>"$tmp/deep"
	same "$1, $2 calls, and too many" $'0 1\n1 1' "$(cat "$tmp/deep")"
}
