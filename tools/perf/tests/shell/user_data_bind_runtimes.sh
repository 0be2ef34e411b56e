#!/bin/bash
# perf record gives each runtime of a machine its own user data (exclusive)
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_bind.sh
. "$(dirname "$0")/lib/user_data_bind.sh"
needs_kernel

# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"

here=$(dirname "$(realpath "$0")")/user_data
script=(-I -S "$here/preset-python.py" "$progs/preset-mark.so")
functions=$'10 function="Job.held" gil=1\n30 function="released" gil=0'

# The values that each mark has, without those that it lacks
present() {
	marks | sed 's/[a-z_]*=\[other program\] *//g; s/ file=[^ ]*//; s/ *$//; s/^$/nothing/' |
		tally
}

if ! /usr/bin/python3 -I -S -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
	skip "/usr/bin/python3 is not 3.11 or later"
	finish
fi

libpython=$(/usr/bin/python3 -c 'from sysconfig import get_config_var as v; print(v("INSTSONAME"))')
record --user-data python "$progs/actor-unpack" "$libpython" "${script[@]}"
same "an interpreter that a child loads" "$functions" "$(present)"

record --user-data auto -- sh -c 'env true && "$@"; true' - /usr/bin/python3 "${script[@]}"
same "auto, behind a wrapper" "$functions" "$(present)"

if command -v gunicorn >/dev/null; then
	MARK_LIBRARY=$progs/preset-mark.so gunicorn --workers 2 --bind "unix:$tmp/socket" \
		--chdir "$here" --timeout 600 preset-wsgi 2>"$tmp/log" &
	background+=($!)
	await "$tmp/log" 'Booting worker' 2
	start_perf --user-data python -p $!
	/usr/bin/python3 -I -S - "$tmp/socket" <<-'PYTHON'
		import socket, sys
		for _ in range(6):
		    with socket.socket(socket.AF_UNIX) as server:
		        server.connect(sys.argv[1])
		        server.sendall(b"GET / HTTP/1.0\r\n\r\n")
		        server.recv(100)
	PYTHON
	stop_perf
	same "-p of gunicorn" '6 function="application" gil=1' "$(present)"
else
	skip "no gunicorn"
fi

# finish_actor NAME PID
finish_actor() {
	echo >"$tmp/$1.in"
	wait "$2"
}

# Two that number their attributes differently, two that cannot be read, and one of no runtime.
start_waiting otel1 "$progs/preset-otel-dlopen" tls_v1 "$progs/libotel-gd.so"
otel1=$pid
OTEL_FIRST_KEY=peer start_waiting otel2 "$progs/preset-otel-dlopen" tls_v1 "$progs/libotel-desc.so"
otel2=$pid
start_waiting future1 "$progs/preset-future" wait
start_waiting future2 "$progs/preset-future" wait
begin c "$progs/actor" wait mark 1 wait
start_perf --user-data auto -a

step c
finish_actor otel1 "$otel1"
finish_actor otel2 "$otel2"

mapfile -t pythons < <(newer python3)
for python in /usr/bin/python3 "${pythons[@]}"; do
	binding function start_waiting python "$python" "${script[@]}" wait
	finish_actor python "$pid"
done

# The first run makes the file known, and the second has its values however short it is.
if have preset-go; then
	tell_perf disable
	binding goroutine "$progs/preset-go" >/dev/null
	tell_perf enable
	"$progs/preset-go" >"$tmp/go"
	read -r busy _ <"$tmp/go"
fi
stop_perf

runs=$((1 + ${#pythons[@]}))
same "auto: Python" "$((10 * runs)) function=\"Job.held\" gil=1
$((30 * runs)) function=\"released\" gil=0" "$(present | grep function=)"
[ -z "$busy" ] || same "auto: Go" 1 "$(present | grep -c "^30 goroutine=$busy ")"
same "auto: OpenTelemetry" $'3 http.route="/cart"\n3 peer="/cart"' \
	"$(marks | grep -v 'goroutine=[0-9]' | grep -o '[a-z.]*="/cart"' | tally)"
same "auto: no runtime" "1 nothing" "$(present | grep nothing)"
same "auto: one line for a program that is refused" 1 \
	"$(grep -c '^--user-data: .*preset-future: .*is not a known version' "$tmp/err")"

"${perf_record[@]}" -o "$data" --user-data postgres --user-data python -a \
	/usr/bin/python3 -I -S -c '' 2>"$tmp/err" || fail "two presets with -a: $(cat "$tmp/err")"
same "a preset that no process has" 1 "$(grep -c "had a value for 'postgres'" "$tmp/err")"

# The first line of a script has its name, and perf has gone by the time that it asks.
first='
def first(): posix.mkdir("/dev/null/mark")
import posix
try: first()
except OSError: print([line for line in open("/proc/self/status") if "Tracer" in line])'
needs_marks
for wrapper in "" "env taskset 1"; do
	# shellcheck disable=SC2086
	record_marks --user-data python:stack -- $wrapper /usr/bin/python3 -I -S -c "$first"
	same "a short script${wrapper:+ behind $wrapper}" "<module>;first ['TracerPid:\t0\n']" \
		"$(names | grep -o '<module>;first') $(cat "$tmp/out")"
done

finish
