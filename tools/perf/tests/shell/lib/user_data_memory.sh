# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034
# For the tests of the load latency event, which profile tools/user_data/demo_memory.c.
# Source this after user_data_record.sh and user_data_preset.sh.

route=(--user-data 'request->route')
# This latency is in cycles. A hit in a core's own caches takes fewer.
threshold=40

# record_with TOOL ARGS...: like record, for perf mem or perf c2c
record_with() {
	local perf_record=(perf "$1" "${perf_record[@]:1}") faults=()

	record "${@:2}"
}

needs_load_latency() {
	if ! compgen -G '/sys/bus/event_source/devices/cpu*/format/ldlat' >/dev/null ||
	   ! perf mem "${perf_record[@]:1}" -t load -U -c 3 -o "$data" true 2>/dev/null; then
		skip "no PMU that samples the latency of loads"
		finish
	fi
	needs_kernel

	# Under some hypervisors, a record has only the instruction's address and the time.
	has_addresses=1
	if [ "$(perf script --kallsyms /dev/null -i "$data" -F addr | sort -u | xargs)" = 0 ]; then
		has_addresses=
	fi
}

# by_route WHAT FILE: do its lines "SAMPLES ROUTE" split as the program has counted?
by_route() {
	local name

	for name in /search /cart /health; do
		# shellcheck disable=SC2046
		near "$1, $name" $(awk -v name=$name '
			FNR == 1 { file++ }
			file == 1 && /^\// { truth[$1 == name] += $2 }
			file == 2 && $2 ~ /^\// { got[$2 == name] += $1 }
			END { print truth[1] + 0, truth[0] + 0, got[1] + 0, got[0] + 0 }
		' "$tmp/out" "$2")
	done
}

# check_loads WHAT: $tmp/loads has a line "ADDRESS LATENCY ROUTE" for each sample.
check_loads() {
	local start end

	if [ -z "$has_addresses" ]; then
		loads_by_route >"$tmp/counts"
		by_route "$1, without addresses" "$tmp/counts"
		return
	fi

	read -r start end < <(grep ^0x "$tmp/out")
	LC_ALL=C awk -v start="$start" -v end="$end" '{ at = "0x" $1 }
		length(at) == length(start) && at "" >= start "" && at "" < end ""
	' "$tmp/loads" >"$tmp/table"

	same "$1, loads that are fast, or have another request's value" 0 "$(awk '
		BEGIN { word["/search"] = "[048c]0$"; word["/cart"] = "[048c]8$"
			word["/health"] = "[159d]0$" }
		$2 < '$threshold' || !($3 in word) || $1 !~ word[$3] { wrong++ }
		END { print wrong + 0 }' "$tmp/table")"
	cut -d ' ' -f 3 "$tmp/table" | tally >"$tmp/counts"
	by_route "$1" "$tmp/counts"
}

# Print such lines for the samples of look_up() in $data
loads() {
	perf script --kallsyms /dev/null -i "$data" -F addr,weight,udata --symbols look_up |
		awk '{ gsub(/route=|"/, "", $3); print $1, $2, $3 }'
}

# "SAMPLES ROUTE" for each route in $tmp/loads
loads_by_route() {
	cut -d ' ' -f 3 "$tmp/loads" | tally
}
