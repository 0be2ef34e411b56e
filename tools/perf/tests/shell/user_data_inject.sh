#!/bin/bash
# Stacks of interpreters as call chains for an older perf (host)
# SPDX-License-Identifier: GPL-2.0

shelldir=$(dirname "$0")
# shellcheck source=lib/setup_python.sh
. "${shelldir}"/lib/setup_python.sh

exec "$PYTHON" -B "${shelldir}"/lib/user_data_inject.py
