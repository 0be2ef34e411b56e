# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# For the tests of names and types, after user_data_record.sh. A PROGRAM is one of
# user_data/types.mk, or a path.

program_path() {
	[[ $1 == /* ]] && echo "$1" || echo "$progs/types-$1"
}

# values PROGRAM [EXPRESSION VALUES]...: the values of each at the marks, with ' | ' between them
values() {
	local program=$1 options=() cases=("${@:2}") i

	[[ $program == /* ]] || have "types-$program" || return
	for ((i = 0; i < ${#cases[@]}; i += 2)); do
		options+=(--user-data "v$i=${cases[i]}")
	done

	record "${options[@]}" "$(program_path "$program")" || return
	marks | sed -E 's/ ?v([0-9]+)=/\n\1 /g' >"$tmp/values"
	for ((i = 0; i < ${#cases[@]}; i += 2)); do
		same "${program##*/}: ${cases[i]}" "${cases[i + 1]}" \
			"$(sed -n "s/^$i //p" "$tmp/values" | sed ':a; N; s/\n/ | /; ba')"
	done
}

# What the last recording has told the user
told() {
	grep -q -e "$1" "$tmp/err" && echo "ok: $1" || fail "no '$1' in: $(cat "$tmp/err")"
}

# The programs have this word after the end of their texts.
no_secret() {
	same "nothing after the end of a text" 0 "$(grep -ac 'SECR\|ECRET' "$data")"
}

# bad PROGRAM [EXPRESSION PATTERN]...
bad() {
	local program=$1

	[[ $program == /* ]] || have "types-$program" || return
	shift
	while [ $# != 0 ]; do
		refused "$2" --user-data "v=$1" "$(program_path "$program")"
		shift 2
	done
}
