#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make shell
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"

prepare
build_all
unlock
say "Only files in $share outlive the guest. Leave with 'exit'."
guest --interactive -- 'PS1="guest:\w# " bash --norc -i'
