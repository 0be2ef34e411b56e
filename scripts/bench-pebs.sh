#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Run in a guest with a PMU, this measures the whole cost of each way to sample an
# argument's register, and the cost of user data with perf's default event.
# shellcheck source=scripts/bench-guest.sh
source "$(dirname "$0")/bench-guest.sh"
source "$(dirname "$0")/guest-lib.sh"

cp "$(command -v user-data-bench-call)" call
register=(--intr-regs=di -- ./call)
argument=DI:0x5eed5eed

# row TITLE FIELD PATTERN FEW MANY RECORD_ARGS...: FEW and MANY are the options for the low and
# the high rate. A sample counts as right if perf script's FIELD matches PATTERN. This sets
# $cost to the instructions for each sample, and $batch to the samples for each NMI.
row() {
	local few many before taken samples good=-

	few=$(measure "$4" "${@:6}")
	before=$(nmis)
	many=$(measure "$5" "${@:6}")
	taken=$(($(nmis) - before))
	samples=${many#* }
	cost=$(per_sample "$few" "$many")
	batch=-
	((!taken)) || batch=$(((samples + taken / 2) / taken))
	[[ -z $2 ]] || good=$(perf script -i data -F "$2" | grep -c "$3" || true)
	printf '%-34s %8d %8d %8s %8s\n' "$1" "$cost" "$samples" "$good" "$batch"
}

# probe_row TITLE SYMBOL: a probe costs as much when it gives no sample, so a longer period
# would not save its cost. The run with few samples has a probe on main() instead.
probe_row() {
	perf probe -q -x ./call -a few=main -a "many=0x$(nm call | sed -n "s/ . $2\$//p")"
	row "$1" iregs $argument -eprobe_call:few -eprobe_call:many "${register[@]}"
	perf probe -q -d 'probe_call:*'
}

rates=(-c10000019 -c20011)
# This first run only brings perf's own files into memory.
measure -c10000019 --user-data 'request->id' -- ./spin >/dev/null

printf '%-34s %8s %8s %8s %8s\n' "# an argument's register" instr. samples right 'per NMI'
large=
if [[ $PERF_GUEST_PMU != *-nobaseline ]]; then
	row "large PEBS" iregs $argument "${rates[@]}" -e cycles:upp "${register[@]}"
	large=$cost
	((batch > 10)) || { echo "error: large PEBS was not in use"; exit 1; }
	# A PEBS record has the CPU's own time. With any other clock, each record takes an interrupt.
	row "PEBS, one record at a time" iregs $argument "${rates[@]}" -e cycles:upp -k monotonic \
		"${register[@]}"
fi
row "a counter's NMI, without PEBS" iregs $argument "${rates[@]}" -e cycles:u "${register[@]}"
row "a timer" iregs $argument "${rates[@]}" -e cpu-clock:u "${register[@]}"
best=$cost
probe_row "a uprobe" work
best=$((cost < best ? cost : best))
probe_row "a uprobe on a tracepoint's NOP" work_nop
best=$((cost < best ? cost : best))

echo "# perf's default event"
row plain '' '' -F100 -F50000 -- ./spin
row "a binding, 32 bytes" udata "$id" -F100 -F50000 --user-data 'request->id:bytes[32]' -- ./spin

echo
if [[ -n $large ]]; then
	echo "Large PEBS takes $((100 * large / best))% of the instructions of the cheapest timer or uprobe."
else
	echo "This model's PEBS records have no registers, so there are no rows for PEBS."
fi
echo "What it costs a CPU to write a PEBS record, or to take an interrupt, is not modelled."
