#!/bin/bash
# perf record explains user data on an unpatched kernel
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"

if "${perf_record[@]}" -o /dev/null --user-data '+0(%sp)' true >/dev/null 2>&1; then
	skip "this kernel supports user data"
	finish
fi

message='kernel does not support PERF_SAMPLE_USER_DATA'
refused "$message" --user-data exe_tls "$progs/layout-gd"
refused "$message" -q --user-data exe_tls "$progs/layout-gd"
refused "$message" --user-data lib_tls --user-data-exe "$progs/layout-gd" touch "$tmp/ran"

record "$progs/layout-gd"
same "recording without it" 3 "$(perf script -i "$data" -F addr | grep -cw 20000000)"

record --user-data %sp "$progs/layout-gd"
same "a register, which needs no field" 3 "$(marks | grep -c '^sp=0x')"

finish
