#!/bin/bash
# user data: slow loads by request, with libpfm4's event (exclusive)
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
# shellcheck source=lib/user_data_memory.sh
. "$(dirname "$0")/lib/user_data_memory.sh"
needs_load_latency

event=MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=$threshold:u:precise=2

have libpfm-loads || finish

"$progs/libpfm-loads" "$event:period=503" "$("$progs/memory" --offset)" "$progs/memory" loads \
	>"$tmp/out"
case $? in
0)	;;
2)	skip "libpfm4 does not know this CPU"; finish ;;
*)	fail "the libpfm4 client" ;;
esac

sed -n 's/^sample //p' "$tmp/out" >"$tmp/loads"
check_loads "a client of libpfm4"

if ! perf check feature -q libpfm4; then
	skip "perf is built without libpfm4"
	finish
fi

# with_leader EVENT: put EVENT in a group with a leader, if the CPU needs one
with_leader() {
	if compgen -G '/sys/bus/event_source/devices/cpu*/events/mem-loads-aux' >/dev/null; then
		echo "{r8203:u,$1}"
	else
		echo "$1"
	fi
}

# Such records have no registers either, which a binding can need.
if [ -z "$has_addresses" ]; then
	"${perf_record[@]}" -o "$data" --pfm-events "$(with_leader "$event")" "${route[@]}" \
		-- "$progs/memory" --offset >/dev/null 2>"$tmp/err" && fail "a binding is accepted"
	same "the refusal" 1 "$(grep -c -m1 'no precise samples with registers' "$tmp/err")"
	event=${event%:precise=2}
fi

faults=(--pfm-events "$(with_leader "$event")" -c 503 -d -W)
record "${route[@]}" -- "$progs/memory" loads
loads >"$tmp/loads"
check_loads "--pfm-events"

perf report -i "$data" --stdio -n --sort sym,route >"$tmp/report"
same "its report" "$(loads_by_route)" \
	"$(awk '/ look_up / { print $(NF - 3), $NF }' "$tmp/report" | LC_ALL=C sort -k2)"
same "its heading" 1 "$(grep -c '^# User data: route: [1-9][0-9]* ok' "$tmp/report")"

finish
