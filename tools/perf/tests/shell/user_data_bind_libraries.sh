#!/bin/bash
# perf record follows the user data of libraries as they come and go
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_bind.sh
. "$(dirname "$0")/lib/user_data_bind.sh"
needs_kernel

unbound='[not bound]'

# launched WHAT EXPECTED COMMAND...
launched() {
	record "${lib[@]}" -- "${@:3}"
	same "$1" "$2" "$(marks)"
}

for first in actor-first actor-first-musl; do
	have $first || continue
	record "${lib[@]}" "$progs/$first"
	same "$first, before any system call" "$(pairs lib 5)" \
		"$(perf script -i "$data" -F ip,sym,udata | sed -n 's/.* main  *//p' | sort -u)"
	same "$first, while it is being linked" "$(pairs lib 5 "$unbound")" \
		"$(perf script -i "$data" -F udata | sed 's/^ *//; /no user/d' | LC_ALL=C sort -u)"
done

launched "load bias 0" "$(pairs lib 1)" "$progs/actor-fixed" put 1
launched "LD_PRELOAD by itself" "$(pairs lib 1 2)" \
	"$progs/actor-linked" put 1 preload "$progs/layout-preload.so" put 2
launched "the variable in a preloaded library" "$(pairs lib 2)" \
	"$progs/actor" preload "$progs/libactor.so" put 2
launched "dlopen at start-up" "$(pairs lib "$unbound" 2)" \
	"$progs/actor" mark 1 open "$progs/libactor.so" put 2
launched "dlmopen" "$(pairs lib 3)" "$progs/actor" isolate "$progs/libactor.so" put 3

echo data >"$tmp/données"
begin a "$progs/actor-linked" map "$tmp/données" wait put 1 wait
start_perf "${lib[@]}" -p "$pid"
step a
stop_perf
same "a data file with a name that is not ASCII" "$(pairs lib 1)" "$(marks)"

for how in open isolate; do
	begin a "$progs/actor" wait mark 1 $how "$progs/libactor.so" wait put 2 wait
	start_perf "${lib[@]}" -p "$pid"
	binding lib_tls step a
	step a
	stop_perf
	same "$how during the recording" "$(pairs lib "$unbound" 2)" "$(marks)"

	# perf looks when the library has been mapped, and is not yet in the linker's list.
	begin a "$progs/actor" slow wait $how "$progs/libactor.so" wait put 2 wait
	start_perf "${lib[@]}" -p "$pid"
	binding lib_tls step a
	step a
	stop_perf
	same "$how, slowly" "$(pairs lib 2)" "$(marks)"
done

# perf is stopped, so nothing but the samples themselves can show what has happened.
# after_close WHAT EXPECTED ACTION...
after_close() {
	begin a "$progs/actor" open "$progs/libactor.so" wait put 1 wait close "${@:3}" wait
	start_perf "${lib[@]}" -p "$pid"
	step a
	kill -STOP "$recorder"
	step a
	kill -CONT "$recorder"
	stop_perf
	same "dlclose, $1" "$(pairs lib 1)"$'\n'"$2" "$(marks)"
}

after_close "and nothing" "$(pairs lib "$unbound")" mark 2
after_close "and other memory" "$(pairs lib "$unbound")" reuse mark 2
after_close "and a library like it" "$(pairs lib "$unbound")" open "$progs/libactor-odd.so" put 7777

# The thread still has the block of the library that had this one's id.
begin a "$progs/actor" open "$progs/libactor-odd.so" put 7777 close open "$progs/libactor.so" \
	wait mark 1 put 2 wait
start_perf "${lib[@]}" -p "$pid"
step a
stop_perf
# With TLSDESC, as on arm64, the block gets a fixed place and has its first value at once.
expected=$(pairs lib 5 2)
[ "$(uname -m)" = aarch64 ] || expected=${expected/lib_tls=5/lib_tls=[null]}
same "a stale DTV" "$expected" "$(marks)"

begin a "$progs/actor" open "$progs/libactor.so" wait \
	close open "$progs/libactor-odd.so" open "$progs/libactor.so" wait put 3 wait
start_perf "${lib[@]}" -p "$pid"
kill -STOP "$recorder"
step a
binding lib_tls kill -CONT "$recorder"
step a
stop_perf
same "loaded again elsewhere" "$(pairs lib 3)" "$(marks)"

if "${perf_record[@]}" -o "$data" --user-data nope "$progs/actor" mark 1 2>"$tmp/err"; then
	fail "a name that never turns up is no error"
fi
same "a name that never turns up" 2 "$(grep -c "no symbol 'nope'" "$tmp/err")"

finish
