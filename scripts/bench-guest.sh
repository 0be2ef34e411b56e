# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The benchmarks that find the whole cost of a sample source this file in the guest. They
# record the same work at two rates, and divide the extra CPU time of perf and its workload
# by the extra samples. The result includes the interrupt, reading the ring and writing the file.
set -euo pipefail
shopt -s inherit_errexit

# Nothing may be throttled, not even after the long interrupts of large PEBS. The kernel
# accepts a new rate only while perf_cpu_time_max_percent sets a limit.
echo 25 >/proc/sys/kernel/perf_cpu_time_max_percent
echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent

cd "$(mktemp -d)"
cp "$(command -v user-data-bench-spin)" spin
# That program's request ID begins with these bytes, as perf script shows them.
id=3061663736353139

# measure RECORD_ARGS...: record into ./data, and print nanoseconds and samples
measure() {
	perf stat -x, -o stat -e task-clock -- perf record -q -o data --no-buildid --no-bpf-event "$@"
	awk -F, '/task-clock/ { printf "%s ", $4 }' stat
	perf report -i data --stats | awk '/ SAMPLE events/ { print $3; exit }'
}

# per_sample FEW MANY: given two results of measure, print the nanoseconds for each extra sample.
per_sample() {
	awk '{ printf "%.0f", ($3 - $1) / ($4 - $2) }' <<<"$1 $2"
}
