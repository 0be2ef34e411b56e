#!/bin/bash
# perf record user data: a text that is cut has a mark
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
needs_kernel

# check EXPRESSION VALUE...
check() {
	local options=() expected=()

	while [ $# != 0 ]; do
		options+=(--user-data "v$#=$1")
		expected+=("v$#=$2")
		shift 2
	done

	# The ring holds all samples, whenever perf gets to read it.
	record -m 4M "${options[@]}" "$progs/sift" texts
	same "${options[*]}" "${expected[*]}" "$(marks)"
}

# repeat TEXT COUNT
repeat() {
	printf "$1%.0s" $(seq "$2")
}

whole='"12345678"' cut='"12345678...[cut]"'

check 'exact:string[8]' "$whole" 'longer:string[8]' "$cut" \
	'exact_slice:slice[8]' "$whole" 'longer_slice:slice[8]' "$cut" \
	arrays.full "$whole" 'arrays.full:string[7]' '"1234567...[cut]"' \
	'accent:string[8]' '"123456...[cut]"' 'accent:string[9]' '"123456€"' \
	'at_edge:string[8]' "$cut" \
	'@0x30000000:string[8]' "$whole" '@0x30000010:string[8]' "$cut"

for filter in v22=12345678 'v20=12345678...[cut]' 'v20!=12345678'; do
	same "$filter" 1 "$(fields=addr values --user-data-filter "$filter" | grep -c ^20000000)"
done
same "the start of a text is not the text" 0 \
	"$(fields=addr values --user-data-filter v20=12345678 2>/dev/null | grep -c ^20000000)"

# With its mark, a text has no more bytes than the longest whole one.
cut="\"$(repeat x 8184)...[cut]\""
check 'huge:string[8192]' "$cut" '+1(huge):string[8192]' "\"$(repeat x 8192)\"" \
	'@0x30001000:string[8192]' "$cut"

needs_marks

# Each marks in a function whose name just fits a stack, and then in one with a longer name
# and a long file.
fits=$(repeat f 256) file=/$(repeat d 520)

# The records alone: the header can have the command line, and so the program's text.
records() {
	local offset size

	read -r offset size < <(od -An -tu8 -j40 -N16 "$data")
	tail -c "+$((offset + 1))" "$data" | head -c "$size"
}

# interpreter PRESET COMMAND...
interpreter() {
	if [ ! -x "$2" ]; then
		skip "no $2"
		return
	fi

	record_marks --user-data "$1:stack" -- "${@:2}"
	same "$1, functions" "function=\"$fits\""$'\n'"function=\"$fits...[cut]\"" \
		"$(values | grep -o '^function="[^"]*"')"
	same "$1, files" "file=\"${file:0:512}...[cut]\"" \
		"$(values | tail -n 1 | grep -o 'file="[^"]*"')"
	same "$1, frames" "$fits"$'\n'"$fits...[cut]" "$(names | grep -o "${fits}[^;]*")"
	same "$1, files of frames" 1 "$(stacks | grep -cF "[cut]@${file:0:512}...[cut]")"
	same "$1, in the records" 1 "$(records | grep -acm1 "$fits")"
	same "$1, not the rest" 0 "$(records | grep -ac "${fits}H\|${file:0:513}")"
}

interpreter python /usr/bin/python3 -I -S -c "
import os
for name in '$fits', '${fits}HIDDEN':
    exec(compile(f'def {name}():\n try: os.mkdir(\"/dev/null/mark\")\n except OSError: pass\n'
                 f'{name}()', '$file', 'exec'))"

# The methods of an anonymous class have no class in their names.
interpreter ruby /usr/bin/ruby --disable-gems -e "
%w[$fits ${fits}HIDDEN].each do |name|
  code = \"def #{name} = (Dir.mkdir('/dev/null/mark') rescue nil)\"
  Class.new { class_eval(code, '$file') }.new.send(name)
end"

if [ -x /usr/bin/ruby ]; then
	record_marks --user-data 'ruby:string[6]' -- /usr/bin/ruby --disable-gems -e "
%w[abcdef abcdefg].each do |name|
  code = \"def #{name} = (Dir.mkdir('/dev/null/mark') rescue nil)\"
  Class.new { class_eval(code) }.new.send(name)
end"
	same "ruby, short strings" $'function="abcdef"\nfunction="abcdef...[cut]"' \
		"$(values | grep -o '^function="[^"]*"')"
fi

# The name of a file is its real one there.
file=$tmp$(repeat "/$(repeat d 200)" 3)/a.php
mkdir -p "${file%/*}"
echo '<?php' >"$file"
for name in "$fits" "${fits}HIDDEN"; do
	echo "function $name() { @mkdir('/dev/null/mark'); } $name();" >>"$file"
done
interpreter php /usr/bin/php -n "$file"

if [ -x /usr/bin/python3 ]; then
	record_marks --user-data 'python:string[8]' -- /usr/bin/python3 -I -S -X utf8 -c "
import os
for name in 'сумм', 'сумма', 'naïveté', 'abcdefgé':
    exec(f'def {name}():\n try: os.mkdir(\"/dev/null/mark\")\n except OSError: pass\n{name}()')"
	same "python, names that are not ASCII" \
		"$(printf 'function="%s"\n' сумм {сумм,naïvet,abcdefg}'...[cut]')" \
		"$(values | grep -o '^function="[^"]*"')"
fi

finish
