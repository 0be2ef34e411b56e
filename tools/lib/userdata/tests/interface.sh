#!/bin/bash
# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
# shellcheck disable=SC2317 # check() calls the functions.
# The built library offers exactly what its header declares, and uses nothing that it should not.

# shellcheck source=lib/tap.sh
source "$(dirname "$0")/lib/tap.sh"
library=$(realpath "$(dirname "$0")/..")
built=$(dirname "${1:?usage: interface.sh DIR/tests}")

declared() {
	grep -vE '^(static|typedef|#|.?\*|/\*|\s)' "$library/include/userdata.h" |
		grep -oE '\buserdata_\w+\(' | tr -d '(' | sort
}

# offers FILE NM_OPTION: its global symbols are the header's functions.
offers() {
	nm --defined-only --without-symbol-versions "$2" "$1" |
		awk 'NF == 3 && $2 != "A" { print $3 }' | sort | diff <(declared) -
}

is_quiet() {
	local printing='stdout|stderr|(__)?v?printf(_chk)?|puts|putchar|perror'
	local others='syslog|v?(warn|err)x?|signal|sigaction|exit|abort|setlocale'

	nm -D --undefined-only --without-symbol-versions "$built/libuserdata.so" >"$tmp/needed" &&
		grep -qw malloc "$tmp/needed" &&
		! grep -wE "U ($printing|$others)$" "$tmp/needed"
}

# compiles COMPILER OPTIONS...
compiles() {
	mkdir -p "$tmp/linux"
	cp "$library/../../include/uapi/linux/perf_event.h" "$tmp/linux"
	"$@" -Wall -Wextra -Werror -fsyntax-only -I"$tmp" "$library/include/userdata.h"
}

needs_only_libc() {
	env -u MAKEFLAGS make -s -C "$library" O="$tmp" OUTPUT="$tmp/" NO_LIBELF=1 DEBUG=1 &&
		offers "$tmp/libuserdata.so" -D &&
		! readelf -d "$tmp/libuserdata.so" | grep NEEDED |
		grep -vE 'lib(c|asan)\.so|ld-linux'
}

check "the shared library offers the header's functions" offers "$built/libuserdata.so" -D
check "the static library offers the header's functions" offers "$built/libuserdata.a" -g
check "the library cannot print, exit or install a signal handler" is_quiet
check "the header compiles alone as C" compiles cc -x c -std=c11
check "the header compiles alone as C++" compiles c++ -x c++
check "without libelf, the library needs only libc" needs_only_libc
finish
