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

if have preset-go; then
	LC_ALL=C sed 's/go1\.[12][0-9]/go1.99/g' "$progs/preset-go" >"$tmp/go"
	chmod +x "$tmp/go"
	refused "'go1.99.*' is not a known version" --user-data go "$tmp/go"

	if strip -o "$tmp/go-stripped" "$progs/preset-go"; then
		refused 'a Go program that was linked with -s' --user-data go "$tmp/go-stripped"
	fi
fi

finish
