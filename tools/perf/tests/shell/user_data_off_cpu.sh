#!/bin/bash
# perf record user data: time off the CPU (exclusive)
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_wait.sh
. "$(dirname "$0")/lib/user_data_wait.sh"
needs_kernel

waiter=$progs/waiter

ms() {
	local uptime

	read -r uptime _ </proc/uptime
	echo $((10#${uptime/./}0))
}

check_split() {
	# shellcheck disable=SC2046
	shares "$1" $(cat "$tmp/out") -- "$(waited tag=few offcpu=blocked)" \
		"$(waited tag=many offcpu=blocked)" "$(waited tag=busy offcpu=preempted)"
}

splits() {
	local day

	record_waits --user-data tag -g -- "$waiter" split
	check_split "a workload"
	within "a thread that never sleeps is not blocked" "$(waited tag=busy offcpu=blocked)" 0 20
	same "the program's own code" libc.so.6 "$(perf report -i "$data" --stdio -q -g none \
		--no-children --kallsyms /dev/null -F dso --user-data-filter tag=few \
		--user-data-filter offcpu=blocked | xargs)"
	day=$(perf script -i "$data" -F tod | tail -n 1)
	within "the last sample's age" $(($(date +%s%N) - $(date -d "$day" +%s%N))) 0 600000

	# Kernel threads and the workload's ghost never come back.
	record_waits --user-data tag --user-data-exe "$waiter" -a --switch-events \
		-- "$waiter" split
	check_split "the machine"
	within "tasks without a program" "$(waited 'tag=[no user]')" 0 500

	record_waits --user-data tag --per-thread -- "$waiter" split
	check_split "a ring for the thread"

	"${perf_record[@]}" -e dummy --off-cpu --user-data tag --all-user --no-period -k mono -z \
		--user-data-exe "$waiter" -q -o - -- \
		sh -c '"$0" split >"$1"' "$waiter" "$tmp/out" >"$data"
	check_split "a pipe"
}

# tell WORD: to the waiter, which is asleep with it when this returns
tell() {
	echo "$1" >&3
	read -r _ <&4
	await_sleep "$pid"
}

# control COMMAND: to perf record
control() {
	echo "$1" >&5
	read -r _ <&6
}

# start_recording ARGS...: of $pid, with the events disabled
start_recording() {
	rm -f "$tmp"/{ctl,ack}
	mkfifo "$tmp"/{ctl,ack}
	exec 5<>"$tmp/ctl" 6<>"$tmp/ack"
	"${perf_record[@]}" -q -o "$data" -e dummy --off-cpu --user-data tag -p "$pid" -D -1 \
		--control "fifo:$tmp/ctl,$tmp/ack" "$@" 3>&- &
	recorder=$!
	background+=("$recorder")
	control enable
}

start_waiter() {
	rm -f "$tmp"/w.{in,err}
	mkfifo "$tmp"/w.{in,err}
	exec 4<>"$tmp/w.err"
	"$waiter" "$1" <>"$tmp/w.in" 2>&4 &
	pid=$!
	background+=("$pid")
	read -r _ <&4
	await_sleep "$pid"
	exec 3>"$tmp/w.in"
}

ends() {
	local start paused woken unfinished

	start_waiter obey
	start_recording "$@"

	start=$(ms)
	tell paused
	sleep 0.5
	control disable
	paused=$(($(ms) - start))
	tell hidden
	sleep 0.5

	tell woken
	sleep 0.5
	woken=$(ms)
	control enable
	sleep 0.3

	start=$(ms)
	tell unfinished
	woken=$(($(ms) - woken))
	sleep 1
	control stop
	wait "$recorder"
	unfinished=$(($(ms) - start))
	kill "$pid"

	within "a wait ends at 'disable'" "$(waited tag=paused)" 250 $((paused + 20))
	within "nothing is made up for that time" "$(waited tag=hidden)" 0 0
	within "a wait counts from 'enable'" "$(waited tag=woken)" 250 $((woken + 20))
	within "a wait counts to the end" "$(waited tag=unfinished)" 500 $((unfinished + 20))
	rm -rf "$data" "$data.old"
}

overflow() {
	local lost

	start_waiting flood "$waiter" flood
	start_recording -m 4
	kill -STOP "$recorder"
	echo >"$tmp/flood.in"
	await "$tmp/flood.out" .
	kill -CONT "$recorder"
	echo >"$tmp/flood.in"
	wait "$recorder"

	perf report -i "$data" --stdio -s tag >"$tmp/report" 2>/dev/null
	lost=$(sed -n 's/^# Records were lost, so \([0-9]*\)\.\([0-9]*\) s of waiting.*/\1\2/p' \
		"$tmp/report")
	within "the report says how much time is lost" $((10#${lost:-0} * 1000000)) 500 60000
	lost=$((10#${lost:-0} * 1000000 + $(waited tag=flood)))
	within "that time was missing" "$lost" $(($(cat "$tmp/flood.out") * 9 / 10000000)) 60000

	perf script -i "$data" report flamegraph -- -o "$tmp/page" >/dev/null 2>"$tmp/err"
	perf script -i "$data" report pprof -- -o - 2>>"$tmp/err" | gunzip >"$tmp/profile"
	same "so do the exports" "2 1 1" \
		"$(grep -ach 'unaccounted for' "$tmp"/{err,page,profile} | xargs)"
}

on_some_cpus() {
	if [ "$(nproc)" -lt 2 ]; then
		skip "-C takes two CPUs"
		return
	fi

	record_waits --user-data tag --user-data-exe "$waiter" -C 0 -- "$waiter" wander
	within "-C has the wait that began there" "$(waited tag=from0 offcpu=blocked)" 950 5000
	within "and not the one that ended there" "$(waited tag=from1 offcpu=blocked)" 0 0
}

threshold() {
	local many

	record_waits --off-cpu-thresh 0 -F 1 --user-data tag -- "$waiter" split
	same "a threshold of 0 keeps each wait" 40 "$(perf script -i "$data" -F event \
		--user-data-filter tag=many --user-data-filter offcpu=blocked | wc -l)"

	record_waits -F 1 --user-data tag -- "$waiter" split
	same "shorter waits than the threshold are sampled" 1 "$(perf script -i "$data" -F event \
		--user-data-filter tag=many | awk 'END { print NR < 40 }')"
	many=$(($(cut -d' ' -f2 "$tmp/out") / 1000000))
	within "and keep their time" "$(waited tag=many)" $((many - 220)) $((many + 220))
}

python_stacks() {
	if ! /usr/bin/python3 -S -c pass 2>/dev/null; then
		[ "$(uname -m)" != x86_64 ] || skip "no /usr/bin/python3"
		return
	fi

	record_waits --user-data python:stack -- /usr/bin/python3 -S -c '
import time
def wait(seconds, times):
    start = time.monotonic_ns() - time.thread_time_ns()
    for _ in range(times):
        time.sleep(seconds)
    return time.monotonic_ns() - time.thread_time_ns() - start
def few(): return wait(0.3, 3)
def many(): return wait(0.01, 30)
print(few(), many())'

	perf script -i "$data" report stackcollapse -- --no-comm >"$tmp/folded" 2>/dev/null
	# shellcheck disable=SC2046
	shares "Python's stacks" $(cat "$tmp/out") -- \
		$(sed -n 's/^<module>;\(few\|many\);wait //p' "$tmp/folded")

	# perf stops a workload at each system call until it has found its interpreter.
	record_waits -g --user-data python -- /usr/bin/python3 -S -c 'import time; time.sleep(0.1)'
	perf script -i "$data" -F ip,sym --user-data-filter offcpu=blocked >"$tmp/stacks"
	same "perf's own stops of the workload are left out" "1 0" \
		"$(grep -cm1 hrtimer_nanosleep "$tmp/stacks") $(grep -c ptrace_stop "$tmp/stacks")"
}

ordinary_user() {
	local paranoid=/proc/sys/kernel/perf_event_paranoid before

	before=$(cat $paranoid)
	mkdir -m 777 "$tmp/nobody"
	chmod a+x "$tmp"
	cp "$(command -v perf)" "$waiter" "$tmp/nobody"

	echo 2 >$paranoid
	setpriv --reuid=65534 --regid=65534 --clear-groups env -C "$tmp/nobody" \
		./perf "${perf_record[@]:1}" -q -o data --off-cpu -F 99 -g --user-data tag \
		-- ./waiter split >"$tmp/out"
	echo "$before" >$paranoid

	cat "$tmp/nobody/data" >"$data"
	check_split "an ordinary user"
}

timehist() {
	perf sched timehist -i "$data" "$@" 2>/dev/null | grep ' waiter\[' | grep -v awakened
}

# A row is a switch, and has the wait before the run that it ends.
sched_timehist() {
	if ! perf list sched:sched_switch 2>/dev/null | grep -q sched_switch; then
		skip "no sched_switch tracepoint"
		return
	fi

	perf sched record -q -m 64 --no-buildid-cache --no-bpf-event -o "$data" --user-data tag \
		--user-data-exe "$waiter" -- "$waiter" split >/dev/null
	timehist --state >"$tmp/all"
	timehist --state --user-data-filter tag=few >"$tmp/few"
	same "perf sched timehist, the sleeps with a value" 4 "$(grep -c ' S *$' "$tmp/few")"
	same "its rows are as without the filter" 0 "$(grep -cvxFf "$tmp/all" "$tmp/few")"
}

splits
ends
ends --threads
overflow
on_some_cpus
threshold
ordinary_user
python_stacks
sched_timehist

off_cpu=(--off-cpu --user-data tag)
refused 'with --overwrite' "${off_cpu[@]}" --overwrite -- "$waiter" split
refused "'offcpu' is a value of --off-cpu" --off-cpu --user-data offcpu=tag -- "$waiter" split

if ! perf check feature -q bpf_skeletons; then
	record --off-cpu true
	same "without user data, it still takes BPF" "1 0" \
		"$(grep -c 'being ignored because no BUILD_BPF_SKEL' "$tmp/err") $(
			perf evlist -i "$data" | grep -c offcpu)"
fi

finish
