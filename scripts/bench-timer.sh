#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench-timer.sh: in the guest, the whole cost of a timer's sample. The same
# work is recorded at two rates, and the CPU time of perf and its workload together
# is compared. That has the interrupt, perf's reading of the ring, and the file.
set -euo pipefail
shopt -s inherit_errexit

# The kernel's defaults, so that nothing is throttled. An arm64 guest starts with others.
echo 25 >/proc/sys/kernel/perf_cpu_time_max_percent
echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate

cd "$(mktemp -d)"
cp "$(command -v user-data-bench-spin)" spin

# measure PERIOD RECORD_ARGS...: print nanoseconds and samples
measure() {
	perf stat -x, -o stat -e task-clock -- \
		perf record -q -o data -e cpu-clock -c "$1" --no-buildid --no-bpf-event "${@:2}" -- ./spin
	awk -F, '/task-clock/ { printf "%s ", $4 }' stat
	perf report -i data --stats | awk '/ SAMPLE events/ { print $3; exit }'
}

# row TITLE RECORD_ARGS...
row() {
	local few many good=-

	few=$(measure 10000000 "${@:2}")
	many=$(measure 20000 "${@:2}")
	[[ $# == 1 ]] || good=$(perf script -i data -F udata | grep -c 3061663736353139)
	awk -v title="$1" -v good="$good" '{
		printf "%-26s %8.0f %8d %8s\n", title, ($3 - $1) / ($4 - $2), $4, good
	}' <<<"$few $many"
}

# Have perf's own files in memory first.
measure 10000000 --user-data 'request->id' >/dev/null

printf '%-26s %8s %8s %8s\n' "# per timer sample" instr. samples "right"
row plain
row "a field, 32 bytes" --user-data "id=+0($(./spin offset)(%tls)):bytes[32]"
row "a binding, 32 bytes" --user-data 'request->id:bytes[32]'
