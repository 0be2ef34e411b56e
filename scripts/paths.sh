#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make paths
source "$(dirname "$0")/lib.sh"

echo "kernel=$kernel_image"
echo "perf=$out/perf/perf"
echo "tree=$tree"
