#!/bin/bash
# perf record finds user data in every layout of a program
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
needs_kernel

in_lib=(--user-data lib_tls --user-data lib_static_tls --user-data lib_global)
launch=(--user-data exe_tls "${in_lib[@]}")

# What layout.c has printed for them. A thread that has not used a library either
# has its initial values, or with $1 = null, no storage for them yet.
printed() {
	local unused=0x0 initial=0x1

	[ "$1" != null ] || unused='[null]' initial='[null]'
	sed "s/ static_tls=[^ ]* exe_global=[^ ]*//; s/UNUSED/$unused/; s/INITIAL/$initial/"
}

for layout in gd desc aligned lld static static-pie musl musl-static i386 far; do
	have "layout-$layout" || continue
	record "${launch[@]}" "$progs/layout-$layout"
	same "$layout" "$(printed <"$tmp/out")" "$(marks)"
done

record -v --user-data static_tls --user-data exe_global "$progs/layout-gd"
same "static and global" "$(cut -d' ' -f2,3 "$tmp/out")" "$(marks)"
same "-v" 2 "$(grep -c 'user data: \(static_tls = TLS\|exe_global = EXE\)[-+]0x' "$tmp/err")"

LD_PRELOAD=$progs/layout-preload.so record "${launch[@]}" "$progs/layout-gd"
same "preload" "$(printed <"$tmp/out")" "$(marks)"

# Only the real run shows the preload, and its second process has other addresses.
# shellcheck disable=SC2016
record "${launch[@]}" --user-data-exe "$progs/layout-gd" \
	sh -c 'export LD_PRELOAD=$1; "$0" && "$0"' "$progs/layout-gd" "$progs/layout-preload.so"
same "wrapper" "$(printed <"$tmp/out")" "$(marks)"

# shellcheck disable=SC2016
record --user-data exe_tls --user-data-exe "$progs/layout-gd" \
	sh -c '"$0" && "$1" >/dev/null' "$progs/layout-gd" "$progs/layout-desc"
same "other program" "$(cut -d' ' -f1 "$tmp/out"; printf 'exe_tls=[other program]\n%.0s' 1 2 3)" \
	"$(marks)"

# attach PROGRAM LIBRARY [null]
attach() {
	have "layout-$1" || return
	start_waiting a "$progs/layout-$1" "$progs/liblayout-$2.so"
	record "${launch[@]}" -p "$pid" -- "${resume[@]}" a "$pid"
	same "dlopen of $2" "$(printed "$3" <"$tmp/a.out")" "$(marks)"
}

attach dlopen gd null
attach dlopen desc
attach dlopen large null
attach musl-dlopen musl
attach i386-dlopen i386 null

start_waiting a "$progs/layout-gd" wait
first=$pid
start_waiting b "$progs/layout-gd" wait
record "${launch[@]}" -a --user-data-exe "$progs/layout-gd" -- "${resume[@]}" a "$first" b "$pid"
same "-a" "$(cat "$tmp"/[ab].out | printed)" "$(marks)"

start_waiting a "$progs/layout-gd" wait
first=$pid
LD_PRELOAD=$progs/layout-preload.so start_waiting b "$progs/layout-gd" wait
record --user-data lib_tls -p "$first,$pid" -- "${resume[@]}" a "$first" b "$pid"
same "-p with unlike processes" "$(cat "$tmp"/[ab].out | printed | cut -d' ' -f2)" "$(marks)"

# perf answers the ping once it is recording.
mkfifo "$tmp"/{in,ctl,ack}
exec {in}<>"$tmp/in" {ctl}<>"$tmp/ctl" {ack}<>"$tmp/ack"
"${perf_record[@]}" -v "${faults[@]}" -o "$data" "${launch[@]}" --delay 500 \
	--control "fd:$ctl,$ack" "$progs/layout-dlopen" "$progs/liblayout-gd.so" \
	<&"$in" >"$tmp/out" 2>"$tmp/err" &
background+=($!)
echo ping >&"$ctl"
read -r -t 120 -u "$ack"
await "$tmp/err" 'user data: lib_global ='
echo >&"$in"
wait $!
same "dlopen before --delay" "$(printed null <"$tmp/out")" "$(marks)"

finish
