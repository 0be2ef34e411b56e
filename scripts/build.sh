#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make build [ONLY=kernel]
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"

prepare
build_all
