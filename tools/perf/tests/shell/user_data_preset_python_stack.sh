#!/bin/bash
# perf record user data preset: python:stack
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
needs_kernel
needs_marks

script=$(realpath "$(dirname "$0")/user_data/preset-stack.py")

record_at() {
	local faults=(-e "mem:$1/8:w:u" -c 1)

	record "${@:2}"
}

check() {
	local run=("$1" -I -S "$script") secret

	record_marks --user-data python:stack -- "${run[@]}" places
	same "$1, the interpreter's own stacks" "$(cat "$tmp/out")" "$(stacks)"

	record_marks --user-data python:stack -- "${run[@]}" depths
	check_deep "$1" 1000

	record_marks --user-data python:stack -- "${run[@]}" lines
	same "$1, lines" "$(cat "$tmp/out")" "$(values | sed 's/.* line=//')"
	same "$1, source lines" "$(cat "$tmp/out")" \
		"$(lines | sed 's/.*;//')"

	record_marks --user-data python:stack -- "${run[@]}" secrets
	same "$1, wide names" "$(cat "$tmp/out")" "$(stacks)"
	secret=$(LC_ALL=C tr -d '\0' <"$data" | grep -ac SECR)
	same "$1, nothing after a name is copied" 0 "$secret"

	# Most of these are taken in C, between two frames.
	record_time --user-data python -- "${run[@]}" reenter
	values | sed -n '/"reenter"/,$p' | tac | sed -n '/"reenter"/,$p' >"$tmp/values"
	same "$1, only real functions" "Box.__init__ ones reenter tiny" \
		"$(sed -n "s|^function=\"\(.*\)\" file=\"$script\" gil=1\$|\1|p" "$tmp/values" |
		   LC_ALL=C sort -u | xargs)"
	same "$1, in 99% of the samples" 1 \
		"$(awk '/^function="/ { ok++ } END { print (ok >= 0.99 * NR) }' "$tmp/values")"

	# A sample comes just after each store that makes a frame the current one.
	start_waiting a "${run[@]}" publish
	record_at "$(cat "$tmp/a.out")" --user-data python:stack -p "$pid" -- \
		"${resume[@]}" a "$pid"
	same "$1, half-built frames" "1 0" "$(names | awk '/publish;(mapped|resumed)/ { seen++ }
		/mapped;ones|resumed;tiny|publish;(ones|tiny)|^(ones|tiny)/ { wrong++ }
		END { print (seen >= 100), wrong + 0 }')"

	start_waiting a "${run[@]}" subinterpreter
	record --user-data python -p "$pid" -- "${resume[@]}" a "$pid"
	same "$1, a subinterpreter" "inner outer" \
		"$(values | tally |
		   awk -F '"' '$1 + 0 >= 200 && /inner|outer/ { print $2 }' | xargs)"

	# The ring holds all samples, whenever perf gets to read it.
	record_time -m 16M --user-data python:stack --call-graph dwarf,4096 -- "${run[@]}" split
	splits "$1" 'function="heavy"' 'function="checksum"'
	names >"$tmp/names"
	same "$1, native frames follow" 1 \
		"$(grep -c ';handle;checksum;.' "$tmp/names" | awk '{ print ($1 > 100) }')"
	same "$1, the interpreter's own are left out" 0 \
		"$(grep ';handle;' "$tmp/names" | grep -c '_PyEval_EvalFrame\|Py_RunMain')"
}

# What the last recording of check() looks like in each output
check_outputs() {
	local python=(--user-data-filter function=heavy)

	same "children, for each event" $((${#timed[@]} / 2)) \
		"$(perf report -i "$data" --stdio --no-inline --children -g none --sort dso,sym |
		awk '$1 + 0 > 10 && $3 ~ /preset-stack.py$/ && $5 == "handle"' | wc -l)"
	same "callers" "<module> split handle heavy" \
		"$(perf report -i "$data" --stdio --no-inline --no-children -g folded,0,caller \
		   --sort comm "${python[@]}" | grep -m 1 -o '<module>;.*;heavy' |
		   sed 's/split[^;]*listcomp>;//' | tr ';' ' ')"
	same "--max-stack" '[cut];handle;heavy' \
		"$(names --max-stack 2 "${python[@]}" | tally | sort -rn | sed -n '1s/^[0-9]* //p')"

	perf script -i "$data" --no-inline \
		-s "$(dirname "$0")/../../scripts/python/stackcollapse.py" >"$tmp/folded"
	same "folded" 1 \
		"$(grep -c '^python[0-9.]*;<module>;split;.*handle;heavy [0-9]*$' "$tmp/folded")"
}

find_pythons

for python in "${pythons[@]}"; do
	check "$python"
done
[ ${#pythons[@]} = 0 ] || check_outputs

finish
