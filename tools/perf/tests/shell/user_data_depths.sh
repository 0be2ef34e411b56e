#!/bin/bash
# perf record user data: a deep stack gets no more samples than a shallow one
# SPDX-License-Identifier: GPL-2.0

# Both functions run the same instructions. Their times are equal too if nothing else runs, or
# if the clock counts instructions, as it does with QEMU's -icount.

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
# shellcheck source=lib/user_data_names.sh
. "$(dirname "$0")/lib/user_data_names.sh"
needs_kernel

faults=(-e cpu-clock)
for depth in 100 990 3000; do
	record "${stack[@]}" -- "${names_py[@]}" even $depth
	read -r percent all < <(values | awk '
		/function="deep"/ { deep++ }
		/function="shallow"/ { other++ }
		END { printf "%.0f %d\n", 100 * deep / (deep + other), deep + other }')
	same "at depth $depth, $percent% of $all samples" 1 \
		$((all > 500 && percent >= 47 && percent <= 53))
done

finish
