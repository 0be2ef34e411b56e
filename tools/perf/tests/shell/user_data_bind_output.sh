#!/bin/bash
# perf record keeps user data whatever becomes of the other records
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_bind.sh
. "$(dirname "$0")/lib/user_data_bind.sh"
needs_kernel

other='[other program]'

# Each file after the first lacks the record of the fork.
begin a "$progs/actor-linked" wait fork put 1 wait put 2 wait put 3 wait
start_perf "${lib[@]}" --switch-output -p "$pid"
for n in 1 2; do
	step a
	kill -USR2 "$recorder"
	await "$tmp/err" 'perf record: Dump' $n
	tell_perf ping
done
step a
stop_perf
same "--switch-output" "$(pairs lib 1 2 3)" "$(for file in "$data".*; do marks_in "$file"; done)"

begin a "$progs/actor-linked" wait fork flood put 42 wait
start_perf "${lib[@]}" --overwrite -m 4 -p "$pid"
step a
stop_perf
same "--overwrite" "$(pairs lib 42)" "$(marks)"

# The processes are described at the end, when the first has gone.
begin a "$progs/actor" wait
first=$pid
begin b "$progs/actor-linked" wait put 1 wait
start_perf "${own[@]}" --overwrite -p "$first,$pid"
kill "$first"
wait "$first"
step b
stop_perf
same "--overwrite after an exit" actor-linked \
	"$(perf script -i "$data" -F comm | xargs -n1 | sort -u)"

begin a "$progs/actor-linked" wait put 1 wait
start_perf "${own[@]}" --synth=no -p "$pid"
step a
stop_perf
same "--synth=no" "$(pairs own 1)" "$(marks)"

# While perf is stopped, the records of the exec are lost, to the recording and to the watcher.
for next in other linked; do
	begin a taskset 1 "$progs/actor-linked" wait flood exec "$progs/actor-$next" wait put 7 wait
	start_perf "${own[@]}" --user-data lib_global -m 4 -p "$pid"
	kill -STOP "$recorder"
	step a
	if [ $next = other ]; then
		kill -CONT "$recorder"
		await "$tmp/err" 'looking at all processes' 2
		expected="$(pairs own "$other") lib_global=$other"
	else
		binding lib_global kill -CONT "$recorder"
		expected="$(pairs own 7) lib_global=7"
	fi
	tell_perf ping
	step a
	stop_perf
	same "lost records, then $next" "$expected" "$(marks 2>/dev/null)"
done

begin a "$progs/actor" wait mark 1111 wait
begin b "$progs/actor-other" wait mark 2222 wait
start_perf --user-data own_text:string --user-data-exe "$progs/actor" -a
step a
step b
stop_perf
same "-a" $'own_text="text-1111-end"\nown_text='"$other" "$(marks)"
same "no byte of another program" $'text-1111' "$(grep -ao 'text-[12]\{4\}' "$data" | sort -u)"

# The layouts are made after the start of the pipe has been written.
# shellcheck disable=SC2016
"${perf_record[@]}" -q "${faults[@]}" -o - "${lib[@]}" --user-data-exe "$progs/actor-linked" \
	--user-data-exe "$progs/actor-fixed" -- \
	sh -c '"$0" put 1 && "$1" put 2' "$progs/actor-linked" "$progs/actor-fixed" >"$tmp/pipe"
same "a pipe" "$(pairs lib 1 2)" "$(marks_in - <"$tmp/pipe")"
perf inject -i - -o "$data" <"$tmp/pipe"
same "a file from that pipe" "$(pairs lib 1 2)" "$(marks 2>/dev/null)"
same "--header" $'actor-linked\nactor-fixed' \
	"$(perf report --header-only -i "$data" | sed -n 's/.*lib_tls, type = s64.*\///p')"

# The library comes after perf top has started.
begin a "$progs/actor" wait open "$progs/libactor.so" wait repeat 9
mkfifo "$tmp/keys"
perf top --stdio -d 1 -e page-faults:u -c 1 -p "$pid" --user-data lib_global --sort lib_global \
	>"$tmp/top" 2>&1 <>"$tmp/keys" &
background+=($!)
await "$tmp/top" PerfTop
step a
echo >"$tmp/a.in"
await "$tmp/top" '%  *9 *$' && echo "ok: perf top"

finish
