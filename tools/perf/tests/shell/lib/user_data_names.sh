# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034
# For the tests that run user_data/names.py. After user_data_record.sh and user_data_preset.sh.

script=$(realpath "$(dirname "$0")/user_data/names.py")
stack=(--user-data python:stack)
names_py=(/usr/bin/python3 -I -S "$script")

if ! /usr/bin/python3 -I -S -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
	skip "/usr/bin/python3 is not 3.11 or later"
	finish
fi

# How many of the stacks in the input have a frame that only says why it has no name
count_unnamed() {
	grep -cE '(^|;)\[(fault|cut|not recorded|unbound|skipped)\](;|$)'
}
