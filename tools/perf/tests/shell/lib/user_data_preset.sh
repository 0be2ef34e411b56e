# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# newer COMMAND: each bin/COMMAND under the prefixes in $PERF_USER_DATA_NEWER, A:B:...
newer() {
	local prefix prefixes

	IFS=: read -ra prefixes <<<"$PERF_USER_DATA_NEWER"
	for prefix in "${prefixes[@]}"; do
		[ ! -x "$prefix/bin/$1" ] || echo "$prefix/bin/$1"
	done
}
