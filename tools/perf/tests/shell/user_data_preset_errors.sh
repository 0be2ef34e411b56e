#!/bin/bash
# perf record refuses user data presets that it cannot be sure of (host)
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"

refused 'Python 3.99 is not a known version' --user-data python "$progs/preset-future"
refused 'PostgreSQL 99 is not a known version' --user-data postgres "$progs/preset-future"
refused 'is not CPython' --user-data python "$progs/layout-gd"
refused 'is not a PostgreSQL server' --user-data postgres "$progs/layout-gd"
refused 'is not a Go program' --user-data go "$progs/layout-gd"
refused "no symbol 'otel_thread_ctx_v1'" --user-data otel "$progs/layout-gd"
refused "no symbol 'go'" --user-data @go "$progs/layout-gd"
refused "'errno' cannot have this type" --user-data errno:string "$progs/layout-gd"

refused 'is not PHP' --user-data php "$progs/layout-gd"
# A bare name is the preset, even in a program that has a variable of that name.
refused 'is not PHP' --user-data php "$progs/preset-variables"
refused 'is not Ruby' --user-data ruby:stack "$progs/layout-gd"
refused 'has no HotSpot JVM' --user-data java "$progs/layout-gd"
refused 'PHP 9.9 is not a known version' --user-data php "$progs/preset-future"
refused 'Ruby 9.9 is not a known version' --user-data ruby "$progs/preset-future"
refused 'HotSpot .* is not a known version' --user-data java "$progs/preset-future"
refused 'only these have a stack: python, php, ruby, auto' --user-data go:stack "$progs/layout-gd"
refused 'only these have a stack' --user-data '@errno:stack' "$progs/layout-gd"
refused 'a stack takes no' --user-data 'python : STACK [9]' "$progs/layout-gd"
refused "two values are called 'function'" --user-data php --user-data php "$progs/layout-gd"

# One that is newer than perf, and does not describe itself.
if have preset-go; then
	LC_ALL=C sed 's/go1\.[12][0-9]/go1.99/g; s/goid/gold/g' "$progs/preset-go" >"$tmp/go"
	chmod +x "$tmp/go"
	refused "'go1.99.*' is not a known version" --user-data go "$tmp/go"
fi

finish
