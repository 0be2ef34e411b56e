#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench-programs.sh GOFMT: on a patched kernel, measure how many samples of real programs
# have no value, and how large the samples are on average.
set -euo pipefail

gofmt=$1
cd "$(mktemp -d)"
chmod a+rwx .

# [title=TITLE] row PRESET RECORD_ARGS...
row() {
	local size

	perf record -q -o data -e cpu-clock -F 499 --no-buildid --no-bpf-event --user-data "$@" >/dev/null
	size=$(perf report -i data -D 2>/dev/null | sed -n 's/.*\[\(0x[0-9a-f]*\)\]: PERF_RECORD_SAMPLE.*/\1/p' | paste -sd+)
	perf script -i data -F udata | awk -v name="${title:-$1}" -v size=$((size)) '
		{ missing[substr($1, index($1, "=") + 1)]++ }
		END {
			printf "%-10s %8d %8d %7.2f%% %7.2f%%\n", name, NR, size / NR,
				100 * missing["[fault]"] / NR, 100 * missing["[null]"] / NR
		}'
}

printf '%-10s %8s %8s %8s %8s\n' "# preset" samples bytes FAULT NULL

postgres=$(compgen -G '/usr/lib/postgresql/*/bin/postgres' | tail -n1)
nobody=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
"${nobody[@]}" "${postgres%/*}/initdb" -D db --no-sync --locale=C -A trust >/dev/null
row postgres --user-data-exe "$postgres" -- "${nobody[@]}" "$postgres" --single -D db -F \
	-c log_checkpoints=off postgres <<-'SQL'
	create table t as select i, md5(i::text) note from generate_series(1, 100000) i
	select count(*) from t where note ~ '[a-f]{6}'
	select i from t order by note limit 10
SQL

row python -- /usr/bin/python3 -m tokenize "$(compgen -G '/usr/lib/python3*/argparse.py' | tail -n1)"

# This program has two threads, since NUMA balancing leaves a single thread's local pages alone.
cat >threads.py <<-'PYTHON'
	import threading, time
	def work(end):
	    while time.monotonic() < end:
	        sum(range(1000))
	for _ in range(2):
	    threading.Thread(target=work, args=[time.monotonic() + 15]).start()
PYTHON
title=python-mt row python -- /usr/bin/python3 threads.py
row go -- "$gofmt" -l "$(go env GOROOT)/src/go/types/"*.go

# The worst case is a value that is written once, on a page that has nothing else.
title=untouched row value=@0x30000000:u64 -- /usr/bin/python3 - <<-'PYTHON'
	import ctypes, mmap
	ctypes.CDLL(None).mmap(0x30000000, 4096, mmap.PROT_READ | mmap.PROT_WRITE,
	                       mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, 0)
	ctypes.c_uint64.from_address(0x30000000).value = 1
	import threads
PYTHON
