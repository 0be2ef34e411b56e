# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034
# For tests that direct user_data/actor.c while perf records. After user_data_record.sh.

declare -A waits
mkfifo "$tmp"/{ctl,ack}
exec {ctl}<>"$tmp/ctl" {ack}<>"$tmp/ack"

own=(--user-data own_global --user-data own_tls)
lib=(--user-data lib_global --user-data lib_tls)

# begin NAME COMMAND...: start an actor, and return when it first waits. Sets $pid.
begin() {
	rm -f "$tmp/$1".{in,log}
	mkfifo "$tmp/$1.in"
	"${@:2}" <>"$tmp/$1.in" >"$tmp/$1.out" 2>"$tmp/$1.log" &
	pid=$!
	background+=("$pid")
	waits[$1]=1
	await "$tmp/$1.log" ^waiting
}

# step NAME: let it go on until it waits again
step() {
	echo >"$tmp/$1.in"
	await "$tmp/$1.log" ^waiting $((++waits[$1]))
}

tell_perf() {
	echo "$1" >&"$ctl"
	read -r -t 300 -u "$ack" || fail "perf does not answer: $(tail "$tmp/err")"
}

# start_perf ARGS...: returns once that is recording into $data. Sets $recorder.
start_perf() {
	rm -f "$data"*
	"${perf_record[@]}" -v "${faults[@]}" -o "$data" --control "fd:$ctl,$ack" "$@" \
		2>"$tmp/err" &
	recorder=$!
	background+=("$recorder")
	tell_perf ping
}

# Also ends all actors.
stop_perf() {
	tell_perf stop
	wait "$recorder" || fail "perf has failed: $(tail "$tmp/err")"
	kill "${background[@]}" 2>/dev/null
	wait
	background=()
}

# binding NAME COMMAND...: run that, and wait until perf has next bound the value NAME
binding() {
	local before

	before=$(grep -c "^user data: $1 = " "$tmp/err")
	"${@:2}"
	await "$tmp/err" "^user data: $1 = " $((before + 1))
}

# pairs PREFIX VALUE...: what marks shows for $own or $lib
pairs() {
	local value

	for value in "${@:2}"; do
		echo "$1_global=$value $1_tls=$value"
	done
}

# own_root DIR PROGRAM...: a root with copies of those, and of the libraries that they need
own_root() {
	local program file

	for program in "${@:2}"; do
		for file in "$program" $(ldd "$program" | grep -o '/[^ ]*'); do
			install -D "$file" "$1$file"
		done
	done
}
