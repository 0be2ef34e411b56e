#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make run CMD='...', or scripts/run.sh '...' to get the command's exit status
source "$(dirname "$0")/lib.sh"

command=${*:-${GUEST_CMD:-}}
[[ $command == *[![:space:]]* ]] || die "give a command: make run CMD='uname -r'"

source "$top/scripts/compile.sh"
prepare
build_all
unlock
guest -- "$command"
