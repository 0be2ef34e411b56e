#!/bin/bash
# perf report, script and diff show the whole stacks of interpreters
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
needs_kernel
needs_marks

script=$(realpath "$(dirname "$0")/user_data/preset-report.py")

report() {
	perf report --kallsyms /dev/null -i "$data" --stdio -q -t , "$@" | tr -d ' ' | grep .
}

# folded [KEY]: each call chain of a report, without its share. They differ in that KEY.
folded() {
	perf report --kallsyms /dev/null -i "$data" --stdio -q --no-children -s pid \
		-g "folded,0,caller,${1:-function}" | sed -n 's/^[0-9.]*% //p'
}

# rows OPTIONS...: those of a report without call chains, in one line
rows() {
	report -g none "$@" | LC_ALL=C sort | paste -sd ' '
}

# paired KEYS: the shares that perf diff finds for $tmp/before, and how they have changed
paired() {
	perf diff --kallsyms /dev/null -q -t , -c ratio -s "$1" "$tmp/before" "$data" |
		tr -d ' ' | sed 's/1\.000000/=/' | grep . | LC_ALL=C sort | paste -sd ' '
}

check_depth() {
	record_marks --user-data python:stack -- "${run[@]}" deep
	same "$1, 1,000 frames in perf script" 1000 \
		"$(perf script -i "$data" -F ip,sym | grep -c ' \(<module>\|deep\|mark\)$')"
	same "$1, and in perf report" "<module> 1000" \
		"$(folded | awk -F ';' '{ print $1, NF }')"
	same "$1, --max-stack" "[cut];deep;mark" "$(names --max-stack 2)"
}

check_lines() {
	same "$1, a line for each frame" "same.py:2 same.py:4" \
		"$(perf script -i "$data" -F ip,srcline | grep -om 2 'same.py:.*' | xargs)"
	same "$1, the sample's line" "1,other.py:3 1,same.py:2 2,same.py:6 4,same.py:10" \
		"$(rows --no-children -F sample,srcline)"
	same "$1, the sample's file" "1,other.py 7,same.py" \
		"$(rows --no-children -F sample,srcfile)"
	same "$1, each line counts once" \
		"12.50%,0.00%,same.py:4 12.50%,12.50%,same.py:2 25.00%,0.00%,same.py:8" \
		"$(report -g none -s srcline | grep 'same.py:[248]$' | LC_ALL=C sort | xargs)"
	same "$1, and each file" "87.50%,87.50%,same.py" \
		"$(report -g none -s srcfile | grep same.py)"
	same "$1, a hierarchy" 4 \
		"$(report --no-children -g none -H -s srcline,srcfile |
		   grep -c '\(same\|other\).py$')"
	for key in srcline address; do
		same "$1, chains by $key" \
			"<module> same.py:12;g same.py:10 <module> same.py:4;f:1 same.py:2" \
			"$(folded "$key" | grep -o '<module> same.py:\(4\|12\);.*' |
			   LC_ALL=C sort | xargs)"
	done
}

check_twins() {
	same "$1, two functions of one name" "1,f:1 2,f:5 5,g" \
		"$(rows --no-children -F sample,function)"
	same "$1, with their files" "1,f:1,same.py 1,g,other.py 2,f:5,same.py 4,g,same.py" \
		"$(rows --no-children -F sample,function,file)"
	same "$1, a filter takes both" "1,f:1 2,f:5" \
		"$(rows --no-children -F sample,function --user-data-filter function=f)"
	same "$1, as symbols" "12.50%,0.00%,[.]f:1 25.00%,0.00%,[.]f:5" \
		"$(report -g none -s sym | grep '\]f' | LC_ALL=C sort | xargs)"
	same "$1, perf script keeps the name" 3 "$(names | grep -c ';f$')"

	mv "$data" "$tmp/before"
	record_marks --user-data python -- "${run[@]}" same 7 0
	same "$1, all have moved" "12.50,=,f:1 25.00,=,f:5 62.50,=,g" "$(paired function)"
	record_marks --user-data python -- "${run[@]}" same 4 3
	same "$1, one has taken the other's line" "37.50,=,f 62.50,=,g" "$(paired function)"
}

# Of each stack, the script's functions and those of the C library that call them back
landmarks() {
	names | awk -F ';' '{
		stack = last = ""
		for (i = 1; i <= NF; i++) {
			name = $i ~ /qsort|msort/ ? "qsort" : $i ~ /bsearch/ ? "bsearch" : $i
			if (name ~ /^(q?sort|b?search|outer|inner|tiny)$|<lambda>/ && name != last)
				stack = stack " " (last = name)
		}
		print substr(stack, 2)
	}' | sed 's/busy.*<lambda>/lambda/'
}

check_native() {
	local all="sort qsort outer search bsearch inner"
	local in_order='^search( bsearch)? lambda sort( qsort)?( tiny)?$'

	record_marks --user-data python:stack --call-graph dwarf,32768 -- "${run[@]}" callbacks
	same "$1, native frames in between" "2 $all" "$(landmarks | tally)"
	same "$1, and in a report" 2 \
		"$(folded | grep -c ';sort;.*qsort.*;outer;search;.*bsearch.*;inner;mark;')"

	record_marks --user-data python:stack --call-graph dwarf,2048 -- "${run[@]}" callbacks
	same "$1, a native chain that ends early" "2 sort outer search inner" "$(landmarks | tally)"

	# A sample may lack either of the native functions, but has none in the wrong place.
	for size in 4096 16384; do
		record_time -m 16M --user-data python:stack --call-graph dwarf,$size -- \
			"${run[@]}" busy
		landmarks | grep '^search.* sort' >"$tmp/landmarks"
		same "$1, in order with $size bytes of stack" 0 \
			"$(grep -Evc "$in_order" "$tmp/landmarks")"
	done
	same "$1, some of them whole" "search bsearch lambda sort qsort tiny" \
		"$(grep -m 1 'bsearch.*qsort tiny' "$tmp/landmarks")"
}

find_pythons

for python in "${pythons[@]}"; do
	run=("$python" -I -S "$script")
	check_depth "$python"
	record_marks --user-data python:stack -- "${run[@]}" same 0 0
	check_lines "$python"
	check_twins "$python"
	check_native "$python"
done

finish
