#!/bin/bash
# perf record user data: running, preempted and blocked time in one view (exclusive)
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_wait.sh
. "$(dirname "$0")/lib/user_data_wait.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
needs_kernel
find_pythons

script=$(dirname "$0")/user_data/wall-clock.py
faults=(--off-cpu)

# The nanoseconds under FUNCTION in $tmp/folded, in STATE if that is given
under() {
	awk -v pattern="^offcpu=${2:-[a-z]*};.*;timed;.*;$1[; ]" '$0 ~ pattern { sum += $NF }
		END { printf "%.0f\n", sum }' "$tmp/folded"
}

fold() {
	perf script -i "$data" report stackcollapse -- -e wall-clock --root offcpu >"$tmp/folded"
}

check_sums() {
	while read -r name elapsed; do
		within "$1: the parts of $name add up" "$(under "$name")" \
			$((elapsed * 98 / 100000000)) $((elapsed * 102 / 100000000))
	done <"$tmp/out"
}

gil() {
	record -F 299 --user-data python:stack -- "$1" -I -S "$script" spin spin_too locked
	fold
	check_sums "$1"

	within "one of two threads waits for the GIL" \
		$(($(under spin gil) + $(under spin_too gil))) 1500 60000
	within "and for nothing else" $(($(under spin blocked) + $(under spin_too blocked))) 0 30
	within "another lock is not the GIL" "$(under locked blocked)" 1500 60000
}

views() {
	local total

	total=$(spent)
	same "the report has one event, and all the time" "wall-clock $total" "$(
		perf report -i "$data" --stdio --wall-clock -g none -s offcpu |
			sed -n "s/^# Samples.* event '\(.*\)'/\1/p; s/^# Event count.*: //p" |
			xargs)"
	same "so have the folded stacks" "$total" \
		"$(awk '{ sum += $NF } END { printf "%.0f", sum }' "$tmp/folded")"

	perf script -i "$data" report flamegraph -- -e wall-clock --root offcpu -o "$tmp/page" \
		>/dev/null
	same "the flame graph has each state" 3 \
		"$(grep -o 'offcpu=\(running\|blocked\|gil\)' "$tmp/page" | sort -u | wc -l)"

	same "gecko cannot show it" 1 "$(perf script -i "$data" --wall-clock report gecko \
		--save-only "$tmp/gecko" 2>&1 | grep -c 'cannot weigh samples')"

	perf script -i "$data" report pprof -- -e wall-clock -o "$tmp/profile" >/dev/null
	same "pprof has all the time" "$total" "$(HOME=$tmp go tool pprof -symbolize=none -top \
		-unit=ns "$tmp/profile" 2>/dev/null | sed -n 's/.* of \([0-9]*\)ns total$/\1/p')"
}

# Each switch of these threads has 60 frames.
deep_switches() {
	# shellcheck disable=SC2016
	record --user-data python:stack -- sh -c 'for each in 1 2 3; do
		"$0" -I -S "$1" ping pong locked & done; wait' "${pythons[0]}" "$script"
	fold
	awk '{ sum[$1] += $2 } END { for (name in sum) printf "%s %.0f\n", name, sum[name] }' \
		"$tmp/out" >"$tmp/sums"
	mv "$tmp/sums" "$tmp/out"
	check_sums "three processes"
	same "no record is lost" 0 "$(perf report -i "$data" --stats | grep -c LOST)"
}

# says_parked WHAT: both when recording and when reporting
says_parked() {
	perf report -i "$data" --stdio -s comm >"$tmp/report" 2>/dev/null
	same "perf says that it cannot see parked $1" "1 1" \
		"$(grep -ch "parked $1 are not counted" "$tmp"/{err,report} | xargs)"
}

parked() {
	if have parked; then
		record -F 99 --user-data go -- "$progs/parked"
		says_parked goroutines
		within "a system call counts" "$(waited how=call)" 950 60000
		within "idle threads get no label" "$(waited how=parked offcpu=blocked)" 0 500
	fi

	for java in $(newer java); do
		"$java" -XshowSettings:properties -version 2>&1 |
			grep -q 'java.specification.version = 2' || continue
		record -F 99 --user-data java -- "$java" -cp "$progs" Preset
		says_parked "virtual threads"
	done
}

for python in "${pythons[@]}"; do
	gil "$python"
done
views
deep_switches
parked

record -e page-faults --user-data tag -- "$progs/waiter" obey </dev/null
same "a recording without a clock is refused" 1 \
	"$(perf report -i "$data" --stdio --wall-clock 2>&1 | grep -c 'record with -e cpu-clock')"

finish
