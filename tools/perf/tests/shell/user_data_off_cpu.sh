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
	exec 3>"$tmp/w.in" 5<>"$tmp/ctl" 6<>"$tmp/ack"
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

	# It can leave the CPU again between waking up and changing its word. That is a real wait.
	tell woken
	sleep 0.5
	woken=$(ms)
	control enable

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
	within "nor for a wait that has begun in it" "$(waited tag=woken)" 0 $((woken + 20))
	within "a wait counts to the end" "$(waited tag=unfinished)" 500 $((unfinished + 20))
	rm -rf "$data" "$data.old"
}

overflow() {
	if [ "$(nproc)" -lt 2 ]; then
		skip "an overflow on another CPU takes two"
		return
	fi

	start_waiter overflow
	start_recording -m 4
	kill -STOP "$recorder"
	tell
	kill -CONT "$recorder"
	control ping
	control ping
	tell
	sleep 0.5
	echo >&3
	wait "$recorder"

	within "lost records make up no wait" "$(waited tag=brief tag=unseen)" 0 1000
	within "waits count again after the loss" "$(waited tag=later)" 490 5000
	same "the loss is reported" 1 "$(perf report -i "$data" --stdio -s tag 2>&1 |
		grep -c 'waits are cut short or left out')"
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
python_stacks
sched_timehist

off_cpu=(--off-cpu --user-data tag)
refused 'leave out -C' "${off_cpu[@]}" -C 0 -- "$waiter" split
refused 'with --overwrite' "${off_cpu[@]}" --overwrite -- "$waiter" split
refused 'leave out --per-thread' "${off_cpu[@]}" --per-thread -- "$waiter" split
refused "'offcpu' is a value of --off-cpu" --off-cpu --user-data offcpu=tag -- "$waiter" split

if ! perf check feature -q bpf_skeletons; then
	record --off-cpu true
	same "without user data, it still takes BPF" "1 0" \
		"$(grep -c 'being ignored because no BUILD_BPF_SKEL' "$tmp/err") $(
			perf evlist -i "$data" | grep -c offcpu)"
fi

finish
