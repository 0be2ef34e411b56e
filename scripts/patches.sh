#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make patches [KERNEL_SRC=DIR SINCE=COMMIT]
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"

lock
need_packages git python3 universal-ctags

if [[ -n ${SINCE:-} ]]; then
	[[ -n $kernel_src ]] || die "SINCE needs KERNEL_SRC, the git tree that holds the series"
	series export "$kernel_src" "$SINCE"
else
	need_stocks
	series refresh "${stocks[@]}"
fi
