#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Run in the guest, this measures the whole cost of a sample that a timer takes.
# shellcheck source=scripts/bench-guest.sh
source "$(dirname "$0")/bench-guest.sh"

# row TITLE RECORD_ARGS...
row() {
	local few many good=-

	few=$(measure -e cpu-clock -c 10000000 "${@:2}" -- ./spin)
	many=$(measure -e cpu-clock -c 20000 "${@:2}" -- ./spin)
	[[ $# == 1 ]] || good=$(perf script -i data -F udata | grep -c "$id")
	printf '%-26s %8d %8d %8s\n' "$1" "$(per_sample "$few" "$many")" "${many#* }" "$good"
}

# This first run only brings perf's own files into memory.
measure -e cpu-clock -c 10000000 --user-data 'request->id' -- ./spin >/dev/null

printf '%-26s %8s %8s %8s\n' "# per timer sample" instr. samples "right"
row plain
row "a field, 32 bytes" --user-data "id=+0($(./spin offset)(%tls)):bytes[32]"
row "a binding, 32 bytes" --user-data 'request->id:bytes[32]'
