#!/bin/bash
# perf record user data: waits of 10 us, 1 ms and 1 s (exclusive)
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_wait.sh
. "$(dirname "$0")/lib/user_data_wait.sh"
needs_kernel

# An emulator makes waits this short only if its clock counts instructions.
faults=(--off-cpu)

each() {
	"$1" tag=brief
	"$1" tag=middle
	"$1" tag=lengthy
}

record -e dummy --off-cpu-thresh 0 -m 1024 --user-data tag -- "$progs/waiter" mix
exact=$(each waited | xargs)

record --user-data tag -- "$progs/waiter" mix
read -r brief middle lengthy <"$tmp/out"
elapsed=$((brief + middle + lengthy))

# shellcheck disable=SC2046,SC2086
points=3 shares "beside a recording of every wait" $exact -- $(each waited)
# shellcheck disable=SC2046
points=3 shares "beside the program's own times" "$brief" "$middle" "$lengthy" -- $(each spent)
within "the parts add up to the elapsed time" "$(spent tag=brief tag=middle tag=lengthy)" \
	$((elapsed * 98 / 100000000)) $((elapsed * 102 / 100000000))

nr=$(perf script -i "$data" -F event --user-data-filter tag=brief | grep -c offcpu-time)
same "the 40,000 short waits have at most a sample for each ms" 1 $((nr <= brief / 1000000))

finish
