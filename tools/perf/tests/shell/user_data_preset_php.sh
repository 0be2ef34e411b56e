#!/bin/bash
# perf record user data preset: php
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
needs_kernel
needs_marks

script=$(realpath "$(dirname "$0")/user_data/preset-php.php")

check() {
	local run=("$1" -n "$script")

	record_marks --user-data php:stack -- "${run[@]}" places
	same "$1, the interpreter's own stacks" "$(cat "$tmp/out")" "$(names)"
	same "$1, files" "{main}@$script;Shop\\places@$script;Shop\\mark@$script;mkdir@[builtin]" \
		"$(stacks | head -n 1)"

	record_marks --user-data php:stack -- "${run[@]}" depths
	check_deep "$1"

	record_time --user-data php -- "${run[@]}" split
	splits "$1" "function=\"Shop\\\\Report::heavy\" file=\"$script\"" \
		'function="Shop\\checksum"'
}

# request MODE: a command that has the server run the script
request() {
	client=(env SCRIPT_FILENAME="$script" REQUEST_METHOD=GET MODE="$1"
		cgi-fcgi -bind -connect "$tmp/socket")
}

check_fpm() {
	local server

	printf '%s\n' '[global]' "error_log = $tmp/log" '[www]' "listen = $tmp/socket" \
		'pm = static' 'pm.max_children = 2' >"$tmp/fpm.conf"
	"$1" -n -d zend_extension=opcache -F -R -y "$tmp/fpm.conf" &
	server=$!
	background+=("$server")
	await "$tmp/log" 'ready to handle'

	request places
	record_marks --user-data php:stack -p "$server" -- "${client[@]}" </dev/null
	same "$1, the interpreter's own stacks" "$(grep '^{main}' "$tmp/out")" "$(names)"

	request split
	record_time --user-data php -p "$server" -- "${client[@]}" </dev/null
	splits "$1" '::heavy"' 'checksum"'
}

mapfile -t phps < <(newer php)
if [ -x /usr/bin/php ]; then
	phps+=(/usr/bin/php)
else
	skip "no /usr/bin/php"
fi

for php in "${phps[@]}"; do
	check "$php"
done

servers=(/usr/sbin/php-fpm8*)
if [ -x "${servers[0]}" ] && command -v cgi-fcgi >/dev/null; then
	check_fpm "${servers[0]}"
else
	skip "no php-fpm, or no cgi-fcgi"
fi

finish
