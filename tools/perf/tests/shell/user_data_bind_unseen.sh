#!/bin/bash
# perf record binds a workload's user data without changing what it does
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
needs_kernel

witness=$progs/witness
ours=$(command -v perf)
stock=${PERF_STOCK:-$ours}
as=()
# A library's variable, so that perf traces the workload until it has found this program.
request=(--user-data lib_global --user-data-exe "$witness")

# observe PERF ARGS...: what the workload prints, and the status that perf ends with
observe() {
	rm -f "$data"
	"${as[@]}" "$1" record -q -N -B --no-bpf-event -e page-faults:u -o "$data" "${@:2}" \
		</dev/null 2>"$tmp/err" | cat
	echo "status ${PIPESTATUS[0]}"
}

# alike WHAT PATTERN COMMAND...: the pattern shows that the command has worked at all
alike() {
	local expected

	expected=$(observe "$stock" -- "${@:3}")
	if grep -q -e "$2" <<<"$expected"; then
		same "$1" "$expected" "$(observe "$ours" "${request[@]}" -- "${@:3}")"
	else
		fail "$1: no '$2' without user data, in: $expected $(cat "$tmp/err")"
	fi
}

# needs COMMAND
needs() {
	command -v "$1" >/dev/null || ! skip "no $1"
}

# A shell that starts the command as a child, after another.
wrapper=(sh -c 'env true; "$@"; exit' -)
untraced='TracerPid:.0$'

tracers() {
	alike "the tracer, in a constructor and in main()" "$untraced" "$witness" tracer
	alike "the tracer of a wrapper" "$untraced" "${wrapper[@]}" "$witness" parent
	alike "a shell's own tracer" "$untraced" sh -c 'while read -r line; do
		case $line in Tracer*) echo "$line"; esac; done </proc/$$/status'
	alike "PTRACE_TRACEME" 'traceme: 0$' "$progs/witness-alone" traceme
	alike "PTRACE_SEIZE" 'attach: 0$' "${wrapper[@]}" "$progs/witness-alone" attach
	! have witness-i386 || alike "a 32-bit program" 'traceme: 0$' "$progs/witness-i386" traceme

	if have witness-asan; then
		alike "LeakSanitizer, with no leak" 'status 0' "$progs/witness-asan" exit 0
		ASAN_OPTIONS=symbolize=0 alike "LeakSanitizer, with a leak" 'leaked in' \
			sh -c '"$0" leak 2>&1 | grep -o "leaked in"' "$progs/witness-asan"
	fi

	! needs strace || alike "strace" 'exit_group(3)' \
		strace -qq -o /dev/stdout -e exit_group "$witness" exit 3
	! needs gdb || alike "gdb behind a wrapper" 'status 3' "${wrapper[@]}" \
		gdb -nx -batch-silent --readnever -return-child-result -ex run \
		--args "$witness" exit 3
}

signals() {
	alike "an ignored signal in epoll_wait()" 'epoll: 1$' "$witness" epoll
	alike "an ignored signal in sigwaitinfo()" 'sigwait: 10$' "$witness" sigwait
	alike "an ignored signal in a long write()" 'write: 1048576$' "$witness" write
	alike "job control" 'status: 0xffff$' "${wrapper[@]}" "$witness" stops
	alike "the end by a signal" 'status 134' "${wrapper[@]}" "$witness" abort

	# shellcheck disable=SC2016
	record sh -c '(until grep -q "^State:.T" /proc/$$/status; do sleep 0.1; done
		sleep 0.5; kill -CONT $$) & kill -STOP $$; exec "$0"' "$progs/layout-gd"
	same "a stop of the workload does not end the recording" 3 \
		"$(perf script -i "$data" -F addr | grep -cw 20000000)"
}

inheritance() {
	local request=(--user-data lib_global --user-data witness_global)

	# libdw opens the file of dwz itself, before perf starts the workload.
	needs dwz || return
	cp "$witness" "$progs"/{witness-alone,libactor.so} "$tmp"
	dwz -m "$tmp/common.debug" "$tmp"/witness{,-alone} || fail "dwz"
	alike "signals, limits, files and environment" ignored: "$tmp/witness" inherited
}

# perf tries the program out beforehand, to see whether it has the variable.
trial() {
	local request=(--user-data lib_global) variable

	WITNESS_LOG=$tmp/log observe "$ours" "${request[@]}" "$witness" >/dev/null
	same "a constructor runs once" constructor "$(cat "$tmp/log")"

	# perf itself has the library too.
	for variable in "LD_AUDIT=$progs/witness-audit.so" "LD_PRELOAD=$progs/witness-ifunc.so"; do
		local as=(env "$variable")

		same "${variable##*/} runs once in the workload" \
			"$(observe "$ours" "$witness" 9>&1)" \
			"$(observe "$ours" "${request[@]}" "$witness" 9>&1)"
	done
}

privileges() {
	local ours=$tmp/perf stock=$tmp/stock request=("${request[@]/$progs/$tmp}")
	# Such an exec ends the events, and perf then sends SIGTERM to the workload.
	local as=(env --block-signal=TERM
		  setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)

	if [ "$(id -u)" != 0 ] || ! command -v setpriv >/dev/null; then
		skip "the tests of privileges take root and setpriv"
		return
	fi

	# Only nobody's group gets to the programs.
	chgrp "$(id -g nobody)" "$tmp"
	chmod 770 "$tmp"
	cp "$(command -v perf)" "$witness" "$progs/libactor.so" "$tmp"
	cp "${PERF_STOCK:-$ours}" "$stock"
	install -m 4755 "$progs/witness-alone" "$tmp/setuid"
	install -m 2755 "$progs/witness-alone" "$tmp/setgid"
	install "$progs/witness-alone" "$tmp/capable"
	echo "#!$tmp/setuid ids" >"$tmp/script"
	chmod 755 "$tmp/script"

	alike "a set-user-ID workload" 'user 0,' "$tmp/setuid" ids
	alike "set-group-ID, by a relative path" 'group 0,' \
		sh -c 'cd "$0"; ./setgid ids; exit' "$tmp"
	alike "a set-user-ID interpreter" 'user 0,' env "$tmp/script"
	if needs setcap; then
		setcap cap_chown=ep "$tmp/capable"
		alike "file capabilities" 'CapEff:.0*1$' "${wrapper[@]}" "$tmp/capable" ids
	fi
}

# from_main WHAT WRAPPER...: actor-first has a page fault in main() before any system call
from_main() {
	record --user-data lib_global --user-data-exe "$progs/actor-first" -- \
		"${@:2}" "$progs/actor-first"
	same "values from main() on, behind $1" lib_global=5 \
		"$(perf script -i "$data" -F ip,sym,udata --comms actor-first |
			sed -n 's/.* main  *//p' | sort -u)"
}

wrappers() {
	cat >"$tmp/shim" <<-'SHIM'
		#!/usr/bin/env bash
		set -e
		dir=$(cd "$(dirname "$(readlink -f "$1")")" && pwd)
		name=$(echo "$1" | sed 's,.*/,,' | head -n 1)
		PATH=$dir:$PATH exec "$name"
	SHIM
	chmod +x "$tmp/shim"

	from_main "env, nice and taskset" env nice taskset 1
	from_main "a shell" "${wrapper[@]}"
	from_main "a program with threads" sh -c '"$0" thread mark 1 && "$1"; exit' "$progs/actor"
	from_main "a script with pipes" "$tmp/shim"
}

tracers
signals
inheritance
trial
wrappers
privileges
finish
