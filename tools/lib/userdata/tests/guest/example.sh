#!/bin/bash
# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
# shellcheck disable=SC2317 # check() calls the functions.
#
# example.sh DIR
#
# Builds examples/profile.c outside the tree against the library that is installed under DIR,
# and profiles two programs with it. DIR is the prefix of the library, with any DESTDIR before
# it. This needs a kernel with user data, and the right to read another process. It prints TAP.

here=$(dirname "$(realpath "$0")")
root=$(realpath "${1:?usage: example.sh DIR}") || exit
cc=${CC:-cc}

# shellcheck source=../lib/tap.sh
source "$here/../lib/tap.sh"
cp "$here"/../../examples/profile.c "$here"/{command.c,threads.c,functions.py} "$tmp"
cd "$tmp" || exit

pc=$(find "$root"/lib* -maxdepth 3 -path '*/pkgconfig/libuserdata.pc' | head -n 1)
check "libuserdata.pc is installed" test -f "$pc" || finish

# config OPTIONS...
config() {
	PKG_CONFIG_PATH=${pc%/*} pkg-config --define-variable=prefix="$root" "$@" libuserdata
}

# build PROGRAM SOURCE shared|static: only libuserdata itself is static
build() {
	local libs

	libs=$(config --libs)
	if [ "$3" = static ]; then
		libs=$(config --static --libs)
		libs=${libs/-luserdata/-l:libuserdata.a}
	fi

	# shellcheck disable=SC2046,SC2086
	"$cc" -Wall -Werror $(config --cflags) "$2" $libs -o "$1" || return
	[ "$(readelf -d "$1" | grep -c libuserdata)" = "$([ "$3" = shared ] && echo 1 || echo 0)" ]
}

# ask: print what the program that is being profiled has counted
ask() {
	local line

	echo >&"${target[1]}"
	read -r -t 300 -u "${target[0]}" line && echo "$line"
}

# sampling PID: wait until the process has a ring for samples, which is larger than the others
sampling() {
	until awk '/perf_event/ { ring = 1 } /^Size:/ { found += ring && $2 > 256; ring = 0 }
		   END { exit !found }' "/proc/$1/smaps"; do
		[ -e "/proc/$1/exe" ] || return
		sleep 0.05
	done
}

# profile PROGRAM EXPRESSION COMMAND...: leaves the files out, err, signals and truth
profile() {
	local profiler status

	coproc target { exec "${@:3}"; }
	read -r -t 300 -u "${target[0]}" || return

	# shellcheck disable=SC2154
	env --default-signal "./$1" "$target_PID" 4 "$2" >out 2>err &
	profiler=$!
	sampling "$profiler"
	ask >truth
	grep -E '^Sig(Blk|Ign|Cgt)' "/proc/$profiler/status" >signals

	wait "$profiler"
	status=$?
	ask >>truth
	kill "$target_PID"
	wait
	cat out err
	return "$status"
}

# Is the share of each value within 10 points of the program's own figure, and above 0?
shares_agree() {
	cat truth out
	awk 'NR == FNR {
		for (i = 1; i < NF; i += 2) {
			nsecs = $(i + 1) * (FNR == 1 ? -1 : 1)
			truth[$i] += nsecs
			total += nsecs
		}
		next
	}
	FNR == 1 { samples = $1; next }
	{ seen[$2] += $1 }
	END {
		for (name in truth)
			bad += !seen[name] || (seen[name] - 100 * truth[name] / total) ^ 2 > 100
		exit bad || samples < 100 || total <= 0
	}' truth out
}

# The output has only the example's own lines.
is_silent() {
	cat err out
	[ ! -s err ] && ! grep -qvE '^([0-9]+ samples, 0 lost| *[0-9.]+% .*)$' out
}

# Signals 32 and 33 are libc's, which handles them for any program that has threads.
signals_untouched() {
	local mask

	cat signals
	[ "$(wc -l <signals)" = 3 ] || return
	while read -r _ mask; do
		((0x$mask & ~0x180000000)) && return 1
	done <signals
	return 0
}

# prints PATTERN COMMAND...: that is all of the output
prints() {
	local output

	output=$("${@:2}" 2>&1)
	echo "$output"
	[[ $output =~ ^$1$ ]]
}

LD_LIBRARY_PATH=$(config --variable=libdir)
export LD_LIBRARY_PATH

check "the C program builds" "$cc" -g -O2 -pthread threads.c -o threads
for link in shared static; do
	check "$link: the example builds" build "$link" profile.c $link || continue

	for language in C Python; do
		case $language in
		C) arguments=(task ./threads) ;;
		Python) arguments=(python "${PYTHON:-/usr/bin/python3}" -I -S functions.py) ;;
		esac

		check "$link, $language: it runs" profile $link "${arguments[@]}" || continue
		check "$link, $language: the shares are the program's own" shares_agree
		check "$link, $language: the library prints nothing" is_silent
		check "$link, $language: no signal is handled, ignored or blocked" signals_untouched
	done
done

check "a mistyped name is explained" prints "profile: .*no symbol 'tsak'.*" ./shared $$ 1 tsak
check "a program that traces a command builds" build "command" command.c shared
# This variable is in libc, so only a trial run finds it, and the command has to be held.
check "a trial run and holding a command change no signal" \
	prints 'held, status 3, no child left' ./command optopt:s32 sh -c 'env true; exit 3'
finish
