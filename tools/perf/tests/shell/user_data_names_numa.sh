#!/bin/bash
# perf record user data: names on pages that NUMA balancing has hidden
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
# shellcheck source=lib/user_data_names.sh
. "$(dirname "$0")/lib/user_data_names.sh"
needs_kernel

if [ "$(cat /proc/sys/kernel/numa_balancing 2>/dev/null)" != 1 ]; then
	skip "NUMA balancing is off, or the machine has one node"
	finish
fi

record_time -m 4M "${stack[@]}" -- "${names_py[@]}" hidden
names >"$tmp/names"
whole=$(grep -cE '^Thread._bootstrap;.*;[ab]0;.*;[ab]29;spin$' "$tmp/names")
unnamed=$(count_unnamed <"$tmp/names")

same "samples have met hidden pages" 1 \
	"$(perf report -i "$data" -D | grep -c -m 1 'USER_DATA: key .* of node 0$')"
same "$unnamed samples lack a name, and $whole are whole" 1 \
	$((whole > 300 && unnamed * 100 < whole))

finish
