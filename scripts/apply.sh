#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make apply KERNEL_SRC=DIR [ONLY=kernel]
source "$(dirname "$0")/lib.sh"
source "$top/scripts/packages.sh"

[[ -n $kernel_src ]] || die "name the tree: make apply KERNEL_SRC=DIR"

mkdir -p "$logs"
need_packages git python3
series apply "$kernel_src"
