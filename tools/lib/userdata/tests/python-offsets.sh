#!/bin/bash
# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
# This test compares runtimes/python/offsets.h with the headers of each CPython that is
# installed, or is under a prefix in PERF_USER_DATA_NEWER.

here=$(dirname "$(realpath "$0")")
# shellcheck source=lib/tap.sh
. "$here/lib/tap.sh"
python=$here/../runtimes/python

# agrees INCLUDE_DIR: the entry that these headers give has to be in the table.
# shellcheck disable=SC2317
agrees() {
	cc -I"$1" -o "$tmp/generate" "$python/generate.c" && "$tmp/generate" >"$tmp/entry" &&
		grep -xF -A $(($(wc -l <"$tmp/entry") - 1)) "$(head -n 1 "$tmp/entry")" \
			"$python/offsets.h" | diff -u --label offsets.h --label "$1" - "$tmp/entry"
}

for prefix in "${prefixes[@]}"; do
	for headers in "$prefix"/include/python3.*; do
		[ -f "$headers/Python.h" ] || continue
		case $headers in
		*/python3.[0-9] | */python3.[0-9][a-z] | */python3.10*)
			skip "$headers" "the preset needs Python 3.11 or later" ;;
		*)
			check "$headers" agrees "$headers" ;;
		esac
	done
done

[ "$tap_count" != 0 ] || skip offsets "no Python has its headers installed"
finish
