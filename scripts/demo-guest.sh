#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# This is the first part of 'make demo'. It needs a patched kernel, and perf and demo-server in PATH.
set -euo pipefail
source "$(dirname "$0")/guest-lib.sh"

# In a package, perf and demo-server are next to this script.
PATH=$(dirname "$(realpath "$0")"):$PATH
cd "$(mktemp -d)"
cp "$(command -v demo-server)" server

echo "Linux $(uname -r). Four threads serve four kinds of request with the same code."
# The output goes to a file, because perf would record into a pipe if it had one.
show perf record --user-data request_id -- ./server >truth 2>&1 || { cat truth; exit 1; }
cat truth
show perf report --sort request_id,sym --stdio --percent-limit 1 | grep -vE '^(#|# (\(|To ).*)?$'

printf '\nShares of the time in requests:\nrequest_id   profile   true split\n'
perf report --sort request_id --stdio -q 2>/dev/null | awk '
	NR == FNR { if ($1 == "request") truth[$2] = $4; next }
	$2 in truth { id[++rows] = $2; share[rows] = $1 + 0; total += $1 }
	END {
		for (i = 1; i <= rows; i++)
			printf "%10s  %7.2f%%  %11s\n", id[i], 100 * share[i] / total, truth[id[i]]
		if (!rows || rows != length(truth)) { print "error: a request is missing"; exit 1 }
	}
' truth -
