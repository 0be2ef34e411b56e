#!/bin/bash
# perf record agrees with gdb on the variables of large programs
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
needs_kernel

export PERF_GDB_UNITS=${PERF_GDB_UNITS:-8}

if [ "$(uname -m)" != x86_64 ] || ! gdb -nx -batch -ex 'python pass' 2>/dev/null; then
	skip "this takes x86-64, and gdb with Python"
	finish
fi

# compare PROGRAM NAME ARGS...: once that has read all of $tmp/input, and waits for more.
# Its own DWARF, as against that of a library linked into it, has NAME.
compare() {
	local path fifo=$tmp/${1##*/}.in

	path=$(command -v "$1")
	if ! readelf -p .debug_str "$path" 2>/dev/null | grep -q "$2"; then
		skip "no $1 with DWARF"
		return
	fi

	mkfifo "$fifo"
	"$1" "${@:3}" <>"$fifo" >/dev/null 2>&1 &
	pid=$!
	background+=("$pid")
	cat "$tmp/input" >"$fifo"
	# read() from descriptor 0
	await "/proc/$pid/syscall" '^0 0x0 ' || return

	gdb -nx -batch -iex 'set debuginfod enabled off' -iex 'set auto-solib-add off' -p "$pid" \
		-ex 'sharedlibrary /libc.so' -x "$(dirname "$0")/lib/user_data_gdb.py" 2>&1 |
		tee "$tmp/out"
	same "${1##*/}" 'all agree' "$(tail -n1 "$tmp/out")"
	# After a refusal, it is still stopped.
	kill "$pid"
	kill -CONT "$pid" 2>/dev/null
}

"${perf_record[@]}" -q "${faults[@]}" -o - true >"$tmp/input"
compare "${PERF_WITH_DWARF:-perf}" cmd_report report --stdio -i -

echo >"$tmp/input"
compare python3-dbg Py_Main -IS -c 'import json, os; os.read(0, 9); os.read(0, 9)'

finish
