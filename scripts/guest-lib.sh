# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The demos and the benchmarks share these functions.

# show COMMAND...: print the command as if it were typed, and run it.
show() {
	printf '\n$ %s\n' "$*"
	"$@"
}

# Print how many NMIs all CPUs together have taken.
nmis() {
	awk '$1 == "NMI:" { for (i = 2; i <= NF; i++) sum += $i; print sum }' /proc/interrupts
}
