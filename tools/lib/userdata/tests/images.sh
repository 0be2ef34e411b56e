#!/bin/bash
# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
# This test checks each preset on a saved image of a real process. Usage: images.sh TESTS_DIR
#
# A thread of a program in programs/ writes a line with its id and the values that it has to a
# FIFO, followed by more padding than the FIFO can hold. Once that line has arrived, the thread
# is certain to be waiting in that write, however busy the machine is. We then save an image,
# kill the process, and compare the line with what the preset finds in the image.

# Most functions are called by way of check, or by their names.
# shellcheck disable=SC2317

here=$(dirname "$(realpath "$0")")
# shellcheck source=lib/tap.sh
. "$here/lib/tap.sh"
out=$(realpath "$1")
programs=$here/programs
cd "$tmp" || exit 1

# Send $signal, or else SIGKILL, to the process in the file "pid". Wait until it has gone.
end_process() {
	local pid

	[ -f pid ] && pid=$(<pid) && rm pid || return 0
	kill "-${signal:-KILL}" "$pid" 2>/dev/null || return 0
	for _ in {1..1000}; do
		grep -qs '^State:.[^Z]' "/proc/$pid/status" || break
		sleep 0.01
	done
}
trap 'end_process; rm -rf "$tmp"' EXIT

# until_done COMMAND...: repeat COMMAND until it succeeds, while the last background job lives.
until_done() {
	local deadline=$((SECONDS + 120))

	until "$@"; do
		kill -0 $! && [ "$SECONDS" -lt "$deadline" ] || return
		sleep 0.05
	done
}

# save THREADS COMMAND...: run COMMAND until so many threads wait, and save its image.
# The tool takes the place of the subshell, because Yama lets only an ancestor attach.
save() (
	local fds=() fd line

	for fifo in $(seq "$1"); do
		rm -f "$fifo" && mkfifo "$fifo" && exec {fd}<>"$fifo" && fds+=("$fd")
	done

	"${@:2}" </dev/null &
	echo $! >pid
	for fd in "${fds[@]}"; do
		until_done read -r -t 0 -u "$fd" && read -r -u "$fd" line || exit
		echo "$line" >>expected
	done
	exec "$out/image" save $! image
)

# matches EXPR SOURCE: does EXPR give each expected line, and is it found from SOURCE?
# An expected line that ends in a star stands for any line that starts with the rest.
matches() {
	local line found

	"$out/image" read image "$1" >actual && [ -s expected ] || return
	grep -qx "# found from the $2" actual || { head -n 1 actual; return 1; }

	while read -r line; do
		[[ $1 = *:stack ]] || line=$(sed 's/ line=[0-9]*//; s/ stack:.*//' <<<"$line")
		found=$(grep "^${line%% *} " actual)
		[[ $found = "$line" || ($line = *\* && $found = "${line%\*}"*) ]] && continue
		printf 'expected: %s\nfound:    %s\n' "$line" "$found"
		return 1
	done <expected
}

# refuses EXPR MESSAGE
refuses() {
	! "$out/image" read image "$1" 2>actual && cat actual && grep -q "$2" actual
}

# try NAME EXPRS SOURCE SAVE...: make an image with the command SAVE, and check each of EXPRS.
# SOURCE is "file" or "process", or else the message with which EXPRS have to be refused.
try() {
	local saved expr

	rm -rf image expected
	check "$1: save an image" "${@:4}"
	saved=$?
	end_process
	[ $saved = 0 ] || return

	for expr in $2; do
		case $3 in
		file | process)	check "$1: $expr" matches "$expr" "$3" ;;
		*)		check "$1: $expr is refused" refuses "$expr" "$3" ;;
		esac
	done
}

# try_c PRESET SOURCE COMPILER...
try_c() {
	if "${@:3}" -pthread -x c -o empty - <<<'int main(void) { }' 2>/dev/null && ./empty; then
		check "${*:3}: build $1.c" "${@:3}" -O1 -pthread -o "$1" "$programs/$1.c" &&
			try "${*:3}" "$1" "$2" save 2 "./$1"
	else
		skip "$1" "'${*:3}' cannot make a program that runs here"
	fi
}

test_c() {
	try_c errno process cc
	try_c errno file cc -static
	try_c errno process cc -m32 -idirafter "/usr/include/$(cc -dumpmachine)"
	try_c errno process musl-gcc
	try_c errno file musl-gcc -static
	try_c otel file cc

	check "build otel.c as a library" \
		cc -O1 -pthread -fPIC -shared -o libotel.so "$programs/otel.c" &&
		cc -o otel "$tmp/libotel.so" && try "a library" otel process save 2 ./otel
}

test_go() {
	check "$1: build" env GOCACHE="$out/go-cache" GOTOOLCHAIN=local CGO_ENABLED=0 \
		"$1" build -ldflags='-s -w' -o goroutines "$programs/goroutines.go" &&
		try "$1" go file save 2 ./goroutines
}

test_java() {
	for pointers in + -; do
		try "$1 -XX:${pointers}UseCompressedOops" java process save 3 "$1" -Xmx64m \
			-XX:-UsePerfData -XX:TieredStopAtLevel=1 \
			"-XX:${pointers}UseCompressedOops" \
			"$programs/Threads.java"
	done
}

test_node() {
	local modules=${1%/bin/node}/lib/node_modules version options=()

	version=$("$1" -p 'parseInt(process.versions.node)')
	if [ "$version" -lt 22 ] || [ ! -d "$modules/dd-trace" ]; then
		skip "$1" "it takes Node.js 22 or later, with dd-trace in $modules"
		return
	fi

	[ "$version" != 22 ] || options=(--experimental-async-context-frame)
	try "$1" otel process save 1 env NODE_PATH="$modules" DD_TRACE_OTEL_CTX_ENABLED=true \
		DD_INSTRUMENTATION_TELEMETRY_ENABLED=false DD_REMOTE_CONFIGURATION_ENABLED=false \
		DD_CRASHTRACKING_ENABLED=false DD_TRACE_AGENT_URL="unix://$tmp/no-agent" \
		"$1" "${options[@]}" "$programs/spans.js"
}

test_php() {
	local source=file

	[ "$("$1" -n -r 'echo (int)PHP_ZTS;')" = 0 ] || source='thread-safe PHP'
	try "$1" "php php:stack" "$source" save 1 "$1" -n "$programs/frames.php"
}

test_python3() {
	local source=process

	"$1" -VV | grep -q free-threading && source='free-threaded Python'
	try "$1" "python python:stack" "$source" save 3 "$1" -I -S "$programs/frames.py"
}

test_ruby() {
	try "$1" "ruby ruby:stack" process save 3 "$1" --disable-gems "$programs/frames.rb"
}

# PostgreSQL refuses to run as root.
as_user=()
[ $UID != 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)

# save_backend BIN_DIR: here the server says what a backend has, in pg_stat_activity.
save_backend() (
	local psql=("$1/psql" -XAtq -h "$tmp/db" -p 5432 -U ada -d template1 -c) backend

	describe() {
		"${psql[@]}" "select format('%s sql=%s query=%s query_id=%s user=%s database=%s',
			pid, query, 'select pg_sleep(\$1), \$2', query_id, usename, datname) ||
			' application_name=' || application_name
			from pg_stat_activity where wait_event = 'PgSleep'" >expected &&
			[ -s expected ]
	}

	rm -rf db && mkdir -m 700 db && chmod 711 . || exit
	[ "$UID" != 0 ] || chown 65534 db
	"${as_user[@]}" "$1/initdb" -N -A trust -U ada --no-locale -D "$tmp/db" || exit
	"${as_user[@]}" "$1/postgres" -D "$tmp/db" -k "$tmp/db" -p 5432 -h '' -B 128 -F \
		-c compute_query_id=on </dev/null &
	echo $! >pid

	until_done "${psql[@]}" '' || exit
	"${psql[@]}" "select pg_sleep(600), 'secret'" &
	until_done describe && read -r backend _ <expected || exit
	exec "$out/image" save "$backend" image
)

test_postgres() {
	if "${as_user[@]}" "$1" --version >/dev/null 2>&1; then
		signal=QUIT try "$1" postgres file save_backend "$(dirname "$1")"
	else
		skip "$1" "a user other than root cannot run it"
	fi
}

case $(uname -m) in
x86_64 | aarch64) ;;
*) skip images "the tool cannot read registers on $(uname -m)"; finish ;;
esac

test_c
for runtime in go java node php postgres python3 ruby; do
	tested=
	for prefix in "${prefixes[@]}" /usr/lib/postgresql/*; do
		[ -x "$prefix/bin/$runtime" ] || continue
		"test_$runtime" "$prefix/bin/$runtime"
		tested=yes
	done
	[ "$tested" ] || skip $runtime "it is neither installed nor in PERF_USER_DATA_NEWER"
done
finish
