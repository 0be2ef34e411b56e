#!/bin/bash
# perf record user data by container and unit (exclusive)
# SPDX-License-Identifier: GPL-2.0

shelldir=$(dirname "$0")
# shellcheck source=lib/setup_python.sh
. "${shelldir}"/lib/setup_python.sh

# The Python inside perf finds its packages by PATH, which a launcher such as
# pyenv's changes for whatever it starts.
PYTHON=$("$PYTHON" -c 'import sys; print(sys.executable)')

exec "$PYTHON" -B "${shelldir}"/lib/user_data_origin.py
