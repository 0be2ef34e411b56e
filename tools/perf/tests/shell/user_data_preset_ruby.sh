#!/bin/bash
# perf record user data preset: ruby
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
needs_kernel
needs_marks

script=$(dirname "$0")/user_data/preset-ruby.rb

check() {
	local run=("$1" --disable-gems "$script")

	record_marks --user-data ruby:stack -- "${run[@]}" places
	same "$1, the interpreter's own stacks" "$(cat "$tmp/out")" "$(names)"
	same "$1, files" "<main>@$script;places@$script;mark@$script;mkdir@[builtin]" \
		"$(stacks | head -n 1)"
	same "$1, a long file" 1 "$(stacks | grep -c '@/\(long\)\{50\}\.rb;mark@')"

	record_marks --user-data ruby:stack -- "${run[@]}" depths
	check_deep "$1"

	start_waiting a "${run[@]}" extension
	record_marks --user-data ruby:stack -p "$pid" -- "${resume[@]}" a "$pid"
	same "$1, a method of an extension" "$(cat "$tmp/a.out")" "$(names)"

	record_time --user-data ruby -- "${run[@]}" split
	splits "$1" "function=\"heavy\" file=\"$script\"" 'function="arrange"'
}

mapfile -t rubies < <(newer ruby)
if [ -x /usr/bin/ruby ]; then
	rubies+=(/usr/bin/ruby)
else
	skip "no /usr/bin/ruby"
fi

for ruby in "${rubies[@]}"; do
	check "$ruby"
done

finish
