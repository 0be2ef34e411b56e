#!/bin/bash
# Recorded stacks of Python in the exports and in perf inject
# SPDX-License-Identifier: GPL-2.0

shelldir=$(dirname "$0")
# shellcheck source=lib/setup_python.sh
. "${shelldir}"/lib/setup_python.sh
# shellcheck source=lib/user_data_record.sh
. "${shelldir}"/lib/user_data_record.sh
needs_kernel

"$PYTHON" -B "${shelldir}"/lib/user_data_stack_exports.py
