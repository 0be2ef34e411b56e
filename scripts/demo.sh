#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make demo
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"

prepare
build_all
unlock

say "Booting the patched kernel"
# On one CPU: emulated ones take turns, and miss their timers while they wait.
guest --name demo --timeout 900 -- "taskset 1 $(printf %q "$top/scripts/demo-guest.sh")"
