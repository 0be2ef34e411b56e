#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# This is the part of 'make demo PMU=MODEL' that needs Intel's precise events (PEBS).
set -euo pipefail
source "$(dirname "$0")/guest-lib.sh"

# record COMMAND...: keep the program's output in ./truth. That has to be a file,
# because perf would record into a pipe if it had one.
record() {
	printf '\n$ %s\n' "${*/#request->route/\'request->route\'}"
	"$@" >truth 2>log || { cat log; exit 1; }
}

# split KEY REPORT...: show the report sorted by the key, and compare each value's share with ./truth.
split() {
	show "${@:2}" --stdio -q --sort "sym,$1" --percent-limit 1 | tee report | sed 's/ *$//' | grep .
	printf '\n%-10s %8s %11s\n' "$1" profile 'true split'
	awk '
		NR == FNR && /^0x/ { next }
		NR == FNR { value[++rows] = $1; truth[$1] = $2; counted += $2; next }
		$1 ~ /%$/ && $NF in truth { share[$NF] += $1; sampled += $1 }
		END {
			for (i = 1; i <= rows; i++) {
				if (!share[value[i]]) { print "error: no sample has " value[i]; exit 1 }
				got = 100 * share[value[i]] / sampled
				want = 100 * truth[value[i]] / counted
				printf "%-10s %7.1f%% %10.1f%%\n", value[i], got, want
				if (got - want > 3 || want - got > 3) { print "error: that is far off"; exit 1 }
			}
			if (!rows) { print "error: the program has counted nothing"; exit 1 }
		}
	' truth report
}

cd "$(mktemp -d)"
cp "$(command -v demo-memory)" server

echo
echo "Now precise events, on a model of an Intel PMU ($PERF_GUEST_PMU), not on silicon."
echo "First, the time in a function by its argument."
if [[ $PERF_GUEST_PMU == *-nobaseline ]]; then
	echo "This model's records have no registers, so an ordinary event has to read them."
	event=cycles:u least=0
else
	echo "The CPU stores the registers by itself, and one interrupt serves many records."
	event=cycles:upp least=10
fi
before=$(nmis)
record perf record -e $event -c 20011 --intr-regs=di -- ./server hash
interrupts=$(($(nmis) - before))
samples=$(perf script -F ip | wc -l)
split arg:size perf report

echo
echo "$samples samples took $interrupts interrupts: $(((samples + interrupts / 2) / interrupts)) for each."
if ((samples < least * interrupts)); then
	echo "error: large PEBS was not in use"
	exit 1
fi

echo
echo "Then the loads that take over 50 cycles, by request. /health makes the most loads,"
echo "but finds nearly all of its data in the cache."
[[ $PERF_GUEST_PMU != *-nobaseline ]] ||
	echo "This model's records have no address or latency, so those loads are only counted."
record perf mem record -t load --ldlat 50 -c 503 --all-user --user-data 'request->route' -- ./server loads
split route perf mem report
