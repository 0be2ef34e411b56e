#!/bin/bash
# perf record user data presets next to variables and each other (exclusive)
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
needs_kernel

here=$(dirname "$(realpath "$0")")/user_data

record --user-data ::java --user-data ::php:u8 --user-data ::ruby "$progs/preset-variables"
same "with ::, a preset's name is a variable" 'java=1 php=2 ruby=3' "$(marks)"

record --user-data auto --user-data file "$progs/preset-variables"
same "a variable keeps its name next to auto" 'file=4' \
	"$(marks | sed 's/[a-z_]*=\[other program\] *//g')"

# names_of EXPRESSION...: the names of the values in a recording
names_of() {
	record "${@/#/--user-data=}" "$progs/preset-variables"
	perf report --header-only -i "$data" | sed -n 's/^# user data : name = \([^,]*\),.*/\1/p' |
		xargs
}

same "each preset of auto gives way to a name that is written" \
	'go.goroutine python.function otel goroutine function thread_name' \
	"$(names_of auto {goroutine,function,thread_name}=%ax | cut -d ' ' -f 1-6)"

needs_marks
for program in python3 php ruby; do
	[ -x /usr/bin/$program ] || { skip "no /usr/bin/$program"; finish; }
done

record_marks --user-data python --user-data 'file=%ax:u8' -- \
	/usr/bin/python3 -I -S "$here/preset-stack.py" depths
same "a preset's value gives way" 'function="mark" file=236 python.file="mark.py" gil=0' \
	"$(values | sort -u)"

"${perf_record[@]}" -o "$data" --user-data python --user-data php -- /usr/bin/python3 -I -S -c '' \
	2>"$tmp/err" && fail "a preset that the program lacks is accepted"
same "a shared name is not the reason" 1 "$(grep -c 'is not PHP' "$tmp/err")"

# record_three OPTIONS...: they are running first, since a program that starts late is bound late.
record_three() {
	local python php

	start_waiting python /usr/bin/python3 -I -S "$here/preset-stack.py" depths wait
	python=$pid
	start_waiting php /usr/bin/php -n "$here/preset-php.php" depths wait
	php=$pid
	start_waiting ruby /usr/bin/ruby --disable-gems "$here/preset-ruby.rb" depths wait
	record_marks "$@" -p "$python,$php,$pid" -- \
		"${resume[@]}" python "$python" php "$php" ruby "$pid"
}

functions="2 function=\"Object#mark\" file=\"$here/preset-ruby.rb\"
2 function=\"Shop\\\\mark\" file=\"$here/preset-php.php\"
2 function=\"mark\" file=\"mark.py\" gil=0"

present() {
	values | sed 's/[a-z_]*=\[other program\] *//g; s/ line=.*//' | tally
}

record_three --user-data auto
same "auto: one column for three runtimes" "$functions" "$(present)"
same "auto: no call chains" 0 "$(perf evlist -v -i "$data" | grep -c CALLCHAIN)"

for options in '--user-data auto:stack' '--user-data auto -g' \
	"$(echo --user-data={python,python:stack,php:stack,ruby:stack})"; do
	# shellcheck disable=SC2086
	record_three $options
	same "$options" "$functions 3" "$(present) $(names | grep -c '^\[cut\];')"
done

"${perf_record[@]}" -q "${marked[@]}" -o - --user-data ruby:stack -- \
	/usr/bin/ruby --disable-gems "$here/preset-ruby.rb" depths >"$tmp/pipe" 2>"$tmp/err"
same "C methods in a pipe" 2 "$(data=- names <"$tmp/pipe" | grep -c ';Object#mark;Dir.mkdir$')"

finish
