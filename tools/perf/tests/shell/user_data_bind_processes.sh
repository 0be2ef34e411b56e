#!/bin/bash
# perf record binds each process by its own program (exclusive)
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_bind.sh
. "$(dirname "$0")/lib/user_data_bind.sh"
needs_kernel

other='[other program]'
linker=$(ldd "$progs/actor" | grep -o '/[^ ]*/ld-[^ ]*')

begin a "$progs/actor-linked" fork mark 0 fork wait put 1 wait
start_perf "${lib[@]}" -p "$pid"
step a
stop_perf
same "-p of a master whose workers exist" "$(pairs lib 1)" "$(marks)"

begin a "$progs/actor-fixed" wait put 1 wait
first=$pid
begin b "$progs/actor-other" wait put 2 wait
start_perf --user-data own_global --user-data other_global -p "$first,$pid"
step a
step b
stop_perf
same "-p with two programs" "own_global=1 other_global=$other
own_global=$other other_global=2" "$(marks)"

begin a "$progs/actor-linked" thread wait put 1 wait
await "/proc/$pid/status" 'State:.Z'
start_perf "${own[@]}" "${lib[@]}" -p "$pid"
step a
stop_perf
same "the main thread has exited" "$(pairs own 1) $(pairs lib 1)" "$(marks)"

begin a "$progs/actor-linked" remap wait put 1 wait
start_perf "${own[@]}" "${lib[@]}" -p "$pid"
step a
stop_perf
same "the text is remapped" "$(pairs own 1) $(pairs lib 1)" "$(marks)"

record "${own[@]}" "${lib[@]}" -- "$linker" "$progs/actor-linked" put 1
same "by way of ld.so" "$(pairs own 1) $(pairs lib 1)" "$(marks)"

begin a "$linker" "$progs/actor" wait mark 1 wait
begin b "$linker" "$progs/actor-fixed" wait mark 2 wait
start_perf "${own[@]}" --user-data-exe "$progs/actor" -a
step a
step b
stop_perf
same "by way of ld.so, with -a" "$(pairs own 1 "$other")" "$(marks)"

mkfifo "$tmp/done"
# shellcheck disable=SC2016
record "${lib[@]}" --user-data-exe "$progs/actor-linked" -- \
	sh -c '(setsid "$0" put 1 >"$1" &); cat "$1"' "$progs/actor-linked" "$tmp/done"
same "in the background" "$(pairs lib 1)" "$(marks)"

record "${own[@]}" --user-data-exe "$progs/actor" --user-data-exe "$progs/actor-fixed" -- \
	"$progs/actor" mark 1 exec "$progs/actor-linked" mark 2 exec "$progs/actor-fixed" mark 3
same "--user-data-exe twice" "$(pairs own 1 "$other" 3)" "$(marks)"

# The old server still runs its deleted file. The new one has its variables elsewhere.
for upgrade in rename overwrite; do
	cp "$progs"/libactor{,-fixed}.so "$tmp"
	cp "$progs/actor-linked" "$tmp/server"
	begin a "$tmp/server" wait mark 1 wait
	if [ $upgrade = rename ]; then
		install "$progs/actor" "$tmp/server"
	fi

	start_perf "${own[@]}" --user-data-exe "$tmp/server" -a
	step a
	if [ $upgrade = rename ]; then
		install "$progs/actor-fixed" "$tmp/server"
	else
		kill "$pid"
		wait "$pid"
		cp "$progs/actor-fixed" "$tmp/server"
	fi

	binding own_tls begin b "$tmp/server" wait mark 2 wait
	step b
	stop_perf
	same "upgraded by $upgrade" "$(pairs own 1 2)" "$(marks)"
done

# However far it has got in starting the workload, that then runs to its end.
for delay in 0.0{0,1,2,4,7} 0.{1,2,3}; do
	rm -f "$tmp"/{began,ended}
	# shellcheck disable=SC2016
	"${perf_record[@]}" -q "${faults[@]}" -o "$data" "${lib[@]}" \
		--user-data-exe "$progs/actor-linked" -- sh -c 'echo >"$1/began"
		for i in 1 2 3 4 5 6; do "$0" put $i || exit; done; echo >"$1/ended"' \
		"$progs/actor-linked" "$tmp" &
	until [ -e "$tmp/began" ]; do sleep 0.01; done
	sleep $delay
	kill -KILL $! 2>/dev/null
	wait $! 2>/dev/null
	await "$tmp/ended" '^$' || break
done
echo "ok: perf is killed"

if [ "$(id -u)" != 0 ] || ! command -v setpriv unshare >/dev/null; then
	skip "the rest takes root, setpriv and unshare"
	finish
fi

own_root "$tmp/root" "$progs/actor-linked"
LD_LIBRARY_PATH=$progs begin a unshare --mount --pid --fork --kill-child --root "$tmp/root" \
	"$progs/actor-linked" wait put 1 wait
start_perf "${lib[@]}" --user-data-exe "$tmp/root$progs/actor-linked" -a
step a
kill -KILL "$pid"
wait "$pid" 2>/dev/null
stop_perf
same "in a container" "$(pairs lib 1)" "$(marks)"

# With CAP_PERFMON alone, it can bind its own processes one by one.
perfmon=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
chmod a+rwx "$tmp" "$tmp"/{ctl,ack}
cp "$progs"/{actor-linked,libactor.so} "$(command -v perf)" "$tmp"
begin a "${perfmon[@]}" "$tmp/actor-linked" wait put 1 wait
begin b "$tmp/actor-linked" wait put 2 wait
begin c "$tmp/actor-linked" wait
perf_record=("${perfmon[@]}" --inh-caps=+perfmon --ambient-caps=+perfmon "$tmp/perf"
	     "${perf_record[@]:1}")

scope=/proc/sys/kernel/yama/ptrace_scope
if [ -e $scope ]; then
	old_scope=$(cat $scope)
	trap 'echo "$old_scope" >$scope; cleanup' EXIT
	echo 0 >$scope
fi

start_perf --user-data own_global "${lib[@]}" --user-data-exe "$tmp/actor-linked" -a
step a
step b
stop_perf
chown root "$data"
same "-a without CAP_SYS_PTRACE" "own_global=1 $(pairs lib 1)
own_global=$other $(pairs lib "$other")" "$(marks)"
same "one line for the program" 1 "$(grep -c 'actor-linked: no permission to read' "$tmp/err")"

begin a "${perfmon[@]}" "$tmp/actor-linked" wait put 1 wait
first=$pid
begin b "$progs/actor-fixed" wait
start_perf "${lib[@]}" -p "$first,$pid"
step a
stop_perf
chown root "$data"
same "-p with a process that perf may not read" "$(pairs lib 1) 1" \
	"$(marks) $(grep -c '^--user-data: actor-fixed: no permission' "$tmp/err")"

begin b "$progs/actor-fixed" wait
start_perf --user-data auto -a
stop_perf
same "lines for programs, and not for kernel threads" "1 0" \
	"$(grep -c '^--user-data: actor-fixed: ' "$tmp/err") $(grep -c ': kthreadd: ' "$tmp/err")"

finish
