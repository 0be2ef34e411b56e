#!/bin/bash
# perf record user data: waits that outlast a recording or a file (exclusive)
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_wait.sh
. "$(dirname "$0")/lib/user_data_wait.sh"
needs_kernel

waiter=$progs/waiter

switches() {
	cat "/proc/$pid/task/"*/status | awk '/ctxt_switches/ { sum += $2 } END { print sum }'
}

# hung: how many threads in $data have the value, the name and the stack of a hung one
hung() {
	perf script -i "$data" report stackcollapse -- --root tag --include-tid 2>/dev/null |
		sed -n 's/^tag=hung;\(waiter-[0-9]*\).*;[a-z_]*pause;.*;schedule.*/\1/p' |
		sort -u | wc -l
}

attach() {
	local before start

	start_waiting hang "$waiter" hang
	for task in "/proc/$pid/task/"*; do
		await_sleep "${task##*/}"
	done
	before=$(switches)

	# The samples of all threads do not fit into such a ring at once.
	for options in "-p $pid -m 16" "-p $pid -m 16 --threads" "-a --user-data-exe $waiter"; do
		rm -rf "$data"
		start=$(date +%s%N)
		# shellcheck disable=SC2086
		record_waits --user-data tag --call-graph dwarf,1024 $options -- sleep 1
		same "$options has each thread" 100 "$(hung)"
		within "for the time of the recording" $(($(waited tag=hung) / 100)) 950 \
			$((($(date +%s%N) - start) / 1000000))
	done

	same "none has been woken" "$before" "$(switches)"
	rm -rf "$data"
	echo >"$tmp/hang.in"
}

# The hung process is a child of the workload, so perf has not been told of it.
files() {
	local data recorder start sum=0

	mkfifo "$tmp/in"
	start=$(date +%s%N)
	# shellcheck disable=SC2016
	"${perf_record[@]}" -o "$tmp/files" --off-cpu -F 99 -g --user-data tag --switch-output \
		--user-data-exe "$waiter" -- sh -c '"$0" hang <>"$1"; :' "$waiter" "$tmp/in" \
		2>"$tmp/err" &
	recorder=$!
	background+=("$recorder")
	await "$tmp/err" ready

	for nr in 1 2 3; do
		sleep 0.7
		kill -USR2 "$recorder"
		await "$tmp/err" 'perf record: Dump' "$nr"
	done
	sleep 0.7
	echo >"$tmp/in"
	wait "$recorder"

	same "four files" 4 "$(find "$tmp" -name 'files.*' | wc -l)"
	for data in "$tmp"/files.*; do
		same "a file has each thread" 100 "$(hung)"
		within "with its part of the wait" $(($(waited tag=hung) / 100)) 500 60000
		sum=$((sum + $(waited tag=hung) / 100))
	done
	within "the parts add up" "$sum" 2700 $((($(date +%s%N) - start) / 1000000))
}

attach
files
finish
