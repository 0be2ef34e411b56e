#!/bin/bash
# perf record user data preset: go
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
needs_kernel

labels='a="1" b="" c="3" d="4" handler="checkout" route="/cart" tenant="acme" user="naïve"'

# Before Go 1.24, the labels of a sample are in any order.
sorted() {
	local id rest

	while read -r id rest; do
		# shellcheck disable=SC2046,SC2086
		echo "$id" $(printf '%s\n' $rest | LC_ALL=C sort)
	done
}

check() {
	local busy idle many allocating

	record --user-data go "$progs/$1"
	read -r busy idle many allocating <"$tmp/out"
	marks >"$tmp/marks"

	same "$1" "30 goroutine=$busy $labels"$'\n'"10 goroutine=$idle" \
		"$(set -f; grep -v "^goroutine=\($many\b\|\[null\]$\)" "$tmp/marks" | sorted |
		   tally | sort -rn)"
	same "$1, too many labels" "5 0" "$(grep -c "^goroutine=$many\b" "$tmp/marks") $(
		grep -o 'key[^ ]*' "$tmp/marks" | grep -vc '^key\(..\)="\1"$')"

	case $1 in
	*shared* | *archive*)
		same "$1, back in C" 'goroutine=[null]' "$(tail -n 1 "$tmp/marks")" ;;
	preset-go | preset-go_*)
		same "$1, a label that was not read" 5 "$(fields=addr values \
			--user-data-filter 'nothing=[cut]' 2>/dev/null | grep -c ^20000000)"

		# These only ever run on the system stack.
		same "$1 on the system stack" "goroutine=$allocating" \
			"$(perf script -i "$data" -F ip,sym,udata |
			   grep 'runtime\.(\*\(fixalloc).alloc\|mheap).allocSpan\|mspan).init\)\b' |
			   grep -o 'goroutine=[^ ]*' | tally | sort -rn |
			   awk 'NR == 1 { print $2 }')" ;;
	esac
}

for go in '' $(newer go); do
	for kind in '' -stripped -external -pie -shared -archive; do
		have "preset-go$kind${go//\//_}" && check "preset-go$kind${go//\//_}"
	done

	if have "preset-go-stripped${go//\//_}"; then
		record_time --user-data go "$progs/preset-go-stripped${go//\//_}" split
		splits "${go:-go}" 'route="/search"' 'route="/cart"'
	fi
done

# One that is newer than perf describes itself all the same.
if have preset-go-stripped; then
	LC_ALL=C sed 's/go1\.[12][0-9]/go1.99/g' "$progs/preset-go-stripped" >"$tmp/go"
	chmod +x "$tmp/go"
	record --user-data go "$tmp/go"
	same "a later version" 30 "$(marks | grep -c "^goroutine=$(cut -d ' ' -f 1 "$tmp/out")\b")"
fi

finish
