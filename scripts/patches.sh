#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make patches [KERNEL_SRC=DIR SINCE=COMMIT]
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"

if [[ -n ${SINCE:-} ]]; then
	[[ -n $kernel_src ]] || die "SINCE needs KERNEL_SRC, the git tree that holds the series"
	series export "$kernel_src" "$SINCE"
elif [[ -z $kernel_src && $# == 0 ]]; then
	# The plain files are the same for every base. The shared patches go first.
	for each in 7.3 6.12; do
		BASE=$each "$0" one
	done
else
	lock
	need_packages git python3
	need_stock
	series refresh "$stock"
fi
