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

check_reuse() {
	FILES=$(realpath "$tmp") record_marks --user-data php:stack -- "$1" -n "$script" reuse
	same "$1, code at the address of other code" "$(cat "$tmp/out")" \
		"$(paste -d : <(stacks | sed 's/;mkdir@.*//; s/.*;//') \
			<(lines | sed 's/;0$//; s/.*;//'))"

	record_marks --user-data php:stack -- "$1" -n "$script" rebind
	same "$1, a closure in several classes" "$(cat "$tmp/out")" "$(names)"
}

check_fork() {
	local run=("$1" -d opcache.enable_cli=1 -d opcache.file_update_protection=0)

	# Only some builds have both extensions.
	"${run[@]}" -r 'exit(function_exists("pcntl_fork") && opcache_get_status() ? 0 : 1);' \
		>/dev/null 2>&1 || return 0

	FILES=$tmp record_marks --user-data php:stack -- "${run[@]}" "$script" fork
	same "$1, a forked worker" "$(printf '{main};Shop\\fork;work;job%d;mkdir\n' {0..19})" \
		"$(names)"
}

check() {
	local run=("$1" -n "$script")

	rm -f "$tmp/lines"
	LINES_TO=$tmp/lines record_marks --user-data php:stack -- "${run[@]}" places
	same "$1, the interpreter's own stacks" "$(cat "$tmp/out")" "$(names)"
	same "$1, the interpreter's own lines" "$(cat "$tmp/lines")" "$(lines)"
	same "$1, files" "{main}@$script;Shop\\places@$script;Shop\\mark@$script;mkdir@[builtin]" \
		"$(stacks | head -n 1)"

	record_marks --user-data php:stack -- "${run[@]}" delegate
	same "$1, the line of yield from" "$(grep -n '^.yield from' "$script" | cut -d : -f 1)" \
		"$(lines | cut -d ';' -f 3)"

	record_marks --user-data php -- "${run[@]}" builtins
	same "$1, beyond builtin functions" "function=\"Shop\\\\builtins\" file=\"$script\"" \
		"$(values)"

	record_marks --user-data php:stack -- "${run[@]}" depths
	check_deep "$1" 700

	check_reuse "$1"
	check_fork "$1"

	# Only a frame that has called another has a line that can be trusted.
	record_time --user-data php:stack -- "${run[@]}" spin
	same "$1, the line of the innermost frame" 'line=[null]' \
		"$(values | grep -F 'Shop\\spin"' | grep -o 'line=.*' | sort -u)"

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
