#!/bin/bash
# user data: contended lines by request, with perf c2c (exclusive)
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
# shellcheck source=lib/user_data_memory.sh
. "$(dirname "$0")/lib/user_data_memory.sh"
needs_load_latency

if [ -z "$has_addresses" ] || [ "$(nproc)" -lt 2 ]; then
	skip "perf c2c takes two CPUs, and a PMU that records the addresses of loads"
	finish
fi

# The names of two columns of perf c2c: one that --coalesce takes, and one that it does not.
record_with c2c --all-user -c 13 "${route[@]}" --user-data 'offset=request->size' \
	--user-data 'node=request->slow_loads' -- "$progs/memory" share
line=$(tail -n 1 "$tmp/out")

c2c() {
	perf c2c report -i "$data" --stdio --no-source "$@" 2>"$tmp/err"
}

# offsets OPTIONS...: for each row of the shared total, its share of the line's HITMs in
# hundredths of a percent, and the columns from the first value on
offsets() {
	c2c "$@" | sed -n '/Pareto/,$p' | awk -v line="$line" '
		NF == 7 && $7 ~ /^0x/ { inside = $7 == line; remote = $2; local = $3 }
		inside && $1 ~ /%$/ {
			printf "%d", 100 * ($1 * remote + $2 * local) / (remote + local)
			for (i = 9; i <= NF; i++)
				printf " %s", $i
			print ""
		}'
}

# hitms OPTIONS...: print the HITMs of the shared total
hitms() {
	c2c "$@" | awk -v line="$line" '$2 == line { n = $6 } END { print n + 0 }'
}

# Count the same HITMs from the samples.
sampled_hitms() {
	perf script -i "$data" -F addr,data_src,udata |
		grep -c "^ *${line#0x} .*SNP HitM.*route=\"$1"
}

search=$(sampled_hitms /search)
cart=$(sampled_hitms /cart)
if [ $((search + cart)) = 0 ] &&
   [ "$(lscpu -p=CPU,CORE | grep -v '^#' | head -n 2 | cut -d, -f2 | uniq | wc -l)" = 1 ]; then
	skip "the first two CPUs share a core, and so their caches"
	finish
fi
printf '%d /search\n%d /cart\n' "$search" "$cart" >"$tmp/counts"
by_route "HITMs" "$tmp/counts"

same "--coalesce" "$(awk -v a="$search" -v b="$cart" 'BEGIN {
	printf "%.0f /search\n%.0f /cart", 100 * a / (a + b), 100 * b / (a + b) }')" \
	"$(offsets --coalesce route | awk '{ printf "%.0f %s\n", $1 / 100, $2 }')"
same "with a code address, and a blank" $'/cart add_to\n/search add_to' \
	"$(offsets --coalesce 'route, iaddr' | awk '{ print $2, $(NF - 2) }' | sort -u)"
same "names that perf c2c has too" $'16384 6000\n8192 3000' \
	"$(offsets --coalesce udata:offset,node | cut -d ' ' -f 2,3)"

same "no filter" $((search + cart)) "$(hitms)"
same "the filter" "$cart" "$(hitms --user-data-filter route=/cart)"
same "a request that keeps to its own line" 0 "$(hitms --user-data-filter route=/health)"

c2c --coalesce rout >/dev/null && fail "an unknown key is accepted"
same "an unknown key" 2 "$(grep -c "Unknown --coalesce key: .rout'\|named: .*route" "$tmp/err")"

nulls=$(values | grep -c 'route=.null')
c2c --coalesce route --user-data-filter 'route=[null]' >/dev/null
same "each sample counts once" 1 "$(grep -c "missing in $nulls of $nulls samples" "$tmp/err")"

finish
