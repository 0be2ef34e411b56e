#!/bin/bash
# perf record user data preset: python, in servers
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
needs_kernel

here=$(dirname "$(realpath "$0")")/user_data

# shellcheck disable=SC2016
get=(/usr/bin/python3 -I -S -c 'if True:
	import socket, sys
	for path in sys.argv[2:]:
		with socket.socket(socket.AF_UNIX) as server:
			server.connect(sys.argv[1])
			server.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
			print(server.makefile().read())' "$tmp/socket")

# serve PATTERN COUNT COMMAND...: until its log has that. Sets $pid.
serve() {
	rm -f "$tmp/socket"
	"${@:3}" 2>"$tmp/log" &
	pid=$!
	background+=("$pid")
	await "$tmp/log" "$1" "$2"
}

stop() {
	kill -INT "$pid"
	wait "$pid"
}

if command -v gunicorn >/dev/null && [ -d /usr/lib/python3/dist-packages/uvicorn ]; then
	serve 'startup complete' 1 gunicorn -k uvicorn.workers.UvicornWorker --timeout 600 \
		--bind "unix:$tmp/socket" --chdir "$here" preset-asgi:application
	record_time --user-data python:stack -p "$pid" -- "${get[@]}" /
	stop
	splits "gunicorn with asyncio" 'function="search"' 'function="cart"'
	same "a task's stack" 1 "$(names | sort -u |
		grep -c ';Arbiter.spawn_worker;.*_run_once;Handle._run;repeat;search$')"
else
	skip "no gunicorn with uvicorn"
fi

if uwsgi --plugin python3 --plugins-list 2>&1 | grep -q '^0: python'; then
	export MARK_LIBRARY=$progs/preset-mark.so
	uwsgi=(uwsgi --plugin python3 --master --http-socket "$tmp/socket" --processes 2)

	serve 'spawned uWSGI worker' 2 "${uwsgi[@]}" --threads 2 --wsgi-file "$here/preset-wsgi.py"
	record --user-data python -p "$pid" -- "${get[@]}" / / / / / /
	stop
	same "uWSGI with threads" "6 function=\"application\" file=\"$here/preset-wsgi.py\" gil=1" \
		"$(marks | tally)"

	# The second has an interpreter of its own.
	echo 'def application(environ, start_response): pass' >"$tmp/first.py"
	serve 'spawned uWSGI worker' 2 "${uwsgi[@]}" --manage-script-name \
		--mount "/a=$tmp/first.py" --mount "/b=$here/preset-wsgi.py"
	record --user-data python -p "$pid" -- "${get[@]}" /b /b /b
	stop
	same "uWSGI with two applications" \
		"3 function=\"application\" file=\"$here/preset-wsgi.py\" gil=1" \
		"$(marks | tally)"
else
	skip "no uWSGI for Python"
fi

finish
