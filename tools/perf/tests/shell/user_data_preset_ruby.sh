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

# Only from 3.4 on does Ruby itself show classes.
as_ruby_shows() {
	if [[ $version = 3.[123]* ]]; then
		sed -E 's/[A-Za-z:]+[#.]//g'
	else
		cat
	fi
}

# For each sample, the part of the input that is for the caller of mark
caller_of_mark() {
	awk -F ';' '{ print $(NF - 2) }'
}

check_reuse() {
	local i

	record_marks --user-data ruby:stack -- "$@" reuse
	same "$1, code at the address of other code" "$(for i in {0..59}; do
		echo "block in Cart#m$((i % 10))@f$((i % 7)).rb:$((i % 9 + 1))"
		echo "@e$((i % 7)).rb:$((i % 9 + 1))"
	done)" "$(paste -d : <(stacks | caller_of_mark) <(lines | caller_of_mark) |
		  sed 's/^<[a-z]*>//')"
}

check() {
	local run=("$1" --disable-gems "$script") object=Object# version

	# In Ruby 3.2, perf finds only the name of a class that has no instance variables.
	version=$("$1" --disable-gems -e 'print RUBY_VERSION')
	[[ $version != 3.2.* ]] || object=

	rm -f "$tmp/lines"
	LINES_TO=$tmp/lines record_marks --user-data ruby:stack -- "${run[@]}" places
	same "$1, the interpreter's own stacks" "$(as_ruby_shows <"$tmp/out")" \
		"$(names | as_ruby_shows)"
	same "$1, the interpreter's own lines" "$(cat "$tmp/lines")" "$(lines | caller_of_mark)"
	same "$1, files" \
		"<main>@$script;${object}places@$script;${object}mark@$script;Dir.mkdir@[builtin]" \
		"$(stacks | head -n 1)"
	same "$1, a long file" 1 "$(stacks | grep -c "@/\(long\)\{50\}\.rb;${object}mark@")"

	record_marks --user-data ruby:stack -- "${run[@]}" classes
	same "$1, classes" \
		$'block (2 levels) in Cart.matches\nShop::Prices.total\nShop::Prices#total\nown' \
		"$(names | caller_of_mark)"

	record_marks --user-data ruby -- "${run[@]}" builtins
	same "$1, beyond methods of C" "function=\"${object}builtins\" file=\"$script\"" "$(values)"

	check_reuse "${run[@]}"

	record_marks --user-data ruby:stack -- "${run[@]}" depths
	check_deep "$1" 1000

	start_waiting a "${run[@]}" extension
	record_marks --user-data ruby:stack -p "$pid" -- "${resume[@]}" a "$pid"
	same "$1, a method of an extension" "$(as_ruby_shows <"$tmp/a.out")" \
		"$(names | as_ruby_shows)"

	record_time --user-data ruby -- "${run[@]}" split
	splits "$1" "function=\"${object}heavy\" file=\"$script\"" "function=\"${object}arrange\""

	# Compiled code does not say which line it runs, but it still has its name.
	[[ $("$1" --yjit -v 2>&1) = *+YJIT* ]] || return 0
	record_time --user-data ruby:stack -- "$1" --yjit --yjit-call-threshold=1 \
		"${run[@]:1}" split
	splits "$1 --yjit" "heavy\" file=\"$script\" line=[null]" 'arrange" file='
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
