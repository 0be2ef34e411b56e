#!/bin/bash
# perf record user data preset: go
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
needs_kernel

check() {
	local busy idle allocating label=

	record --user-data go "$progs/$1"
	read -r busy idle allocating <"$tmp/out"

	if grep -qa 'go1\.\(2[4-9]\|[3-9][0-9]\)\b' "$progs/$1"; then
		label=' handler="checkout"'
		same "$1 states its limit" 1 "$(grep -c 'one pprof label is recorded' "$tmp/err")"
	else
		same "$1 states its limit" 1 "$(grep -c 'labels are left out' "$tmp/err")"
	fi

	same "$1" "30 goroutine=$busy$label"$'\n'"10 goroutine=$idle" "$(marks | tally | sort -rn)"

	# These only ever run on the system stack.
	same "$1 on the system stack" "goroutine=$allocating" \
		"$(perf script -i "$data" -F ip,sym,udata |
		   grep 'runtime\.(\*\(fixalloc).alloc\|mheap).allocSpan\|mspan).init\)\b' |
		   grep -o 'goroutine=[^ ]*' | tally | sort -rn | awk 'NR == 1 { print $2 }')"
}

for program in preset-go preset-go-external; do
	have $program && check $program
done

for go in $(newer go); do
	check "preset-go${go//\//_}"
done

finish
