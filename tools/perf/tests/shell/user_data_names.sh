#!/bin/bash
# perf record user data: the names in stacks are exact and whole
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
# shellcheck source=lib/user_data_names.sh
. "$(dirname "$0")/lib/user_data_names.sh"
needs_kernel
needs_marks

# The function and the source line that have called mark(), for each sample
callers() {
	perf script -i "$data" -F ip,sym,srcline | awk '
		!NF { n = 0; next }
		++n == 3 { name = $2 }
		n == 4 { print name, $1 }'
}

check_python() {
	local run=("$1" -I -S "$script") depth=1000

	record_marks "${stack[@]}" -- "${run[@]}" reuse
	same "$1, addresses that are used again" "$(cat "$tmp/out")" "$(callers)"

	record_marks "${stack[@]}" -- "${run[@]}" forks
	same "$1, the same address in other processes" "$(cat "$tmp/out")" \
		"$(callers | cut -d ' ' -f 1)"

	# In 3.11, the key of a function that runs for the first time takes longer to make.
	"$1" -I -S -c 'import sys; sys.exit(sys.version_info < (3, 12))' || depth=400
	record_marks "${stack[@]}" -- "${run[@]}" distinct "$depth"
	same "$1, $depth new names in one sample" \
		"<module>;distinct;$(seq -f f%g -s ';' 0 $((depth - 1)));mark" "$(names)"

	record_marks -m 4M "${stack[@]}" -- "${run[@]}" long
	same "$1, the end of a long function" "f long.py:40002" "$(callers)"

	record_both -e page-faults:u --user-data python -- "${run[@]}" gil
	same "$1, the GIL" $'gil 1\nmark 0' "$(fields=event values | grep -v 'cpu-clock\|cycles' |
		sed -nE -e 's/.*function="(gil)".* gil=/\1 /p' \
			-e 's/^raw_sys.*function="(mark)".* gil=/\1 /p' |
		sort -u)"
}

# Each page fault is a sample, so a short process has hundreds, most of them in new code.
check_short() {
	record -m 4M "${stack[@]}" -- "${names_py[@]}" imports
	names >"$tmp/names"
	same "imports" "1 0" \
		"$(grep -c ';imports;.*_find_and_load' "$tmp/names" | awk '{ print ($1 > 300) }') $(
		   grep -c '\[not recorded\]' "$tmp/names")"
	same "imports, no fault but in a frame that is being built" 1 \
		"$(($(count_unnamed <"$tmp/names") * 100 < $(wc -l <"$tmp/names")))"

	record_marks "${stack[@]}" -- sh -c '"$@"; "$@"' sh "${names_py[@]}" forks
	same "processes that have ended before perf reads" "$(cat "$tmp/out")" \
		"$(callers | cut -d ' ' -f 1)"
}

# burst N: let the program take its marks for the Nth time
burst() {
	echo >"$tmp/a.in"
	await "$tmp/a.out" 'done' "$1"
}

# start_phases OPTIONS...: record "phases" in the background. Sets $recorder.
start_phases() {
	rm -f "$data"*
	start_waiting a "${names_py[@]}" phases
	"${perf_record[@]}" "${marked[@]}" "${stack[@]}" -p "$pid" -o "$data" \
		--control "fd:$control,$ack" "$@" 2>"$tmp/err" >"$tmp/pipe" &
	recorder=$!
	background+=("$recorder")
	ping
}

ping() {
	echo ping >&"$control"
	read -r -t 120 -u "$ack" || fail "perf record does not answer: $(cat "$tmp/err")"
}

end_phases() {
	echo end >"$tmp/a.in"
	wait "$recorder" || fail "perf record: $(cat "$tmp/err")"
}

# Prints how many stacks of the input are those of "phases", and how many are not.
count_whole() {
	awk '{ whole += /^<module>;phases;(g[0-9]+_[0-9]+;)+mark$/ && split($0, all, ";") == 23 }
		END { print whole + 0, NR - whole }'
}

check_lost() {
	start_phases -m 8
	kill -STOP "$recorder"
	burst 1
	kill -CONT "$recorder"
	for round in 2 3 4 5 6 7 8; do
		ping
		burst $round
	done
	end_phases

	same "records are lost" 1 \
		"$(perf report -i "$data" --stats 2>&1 | grep -c -m 1 ' LOST events')"
	same "after lost records" "1 0" "$(names 2>/dev/null | count_whole |
					   awk '{ print ($1 > 30), $2 }')"
}

check_switch() {
	local file

	start_phases --switch-output=signal "${@:2}"
	for round in 1 2 3; do
		burst $round
		kill -USR2 "$recorder"
		await "$tmp/err" Dump $round
		ping
	done
	burst 4
	end_phases
	same "$1" $'30 0\n30 0\n30 0\n30 0' \
		"$(for file in "$data".2*; do data=$file names | count_whole; done)"
}

# Here samples come while perf is switching.
check_busy_switch() {
	local file

	rm -f "$data"*
	record_time -m 16 --switch-output=24K "${stack[@]}" -- "${names_py[@]}" steady 2
	same "each file of a busy program" "1 0" "$(for file in "$data".2*; do
		data=$file names 2>/dev/null >"$tmp/names"
		echo "$(grep -c ';f19;spin$' "$tmp/names") $(grep -c 'not recorded' "$tmp/names")"
	done | awk '{ files += $1 > 0; bad += $2 } END { print (files >= 3), bad }')"
}

check_overwrite() {
	start_phases --overwrite -m 128
	for round in $(seq 40); do
		burst "$round"
	done
	end_phases
	same "a ring that has overwritten itself" "1 0" \
		"$(names | count_whole | awk '{ print ($1 >= 60 && $1 < 1200), $2 }')"
}

check_pipe() {
	local last

	start_phases -o -
	burst 1
	burst 2
	end_phases
	same "a pipe" "60 0" "$(data=- names <"$tmp/pipe" | count_whole)"

	perf inject -i - -o "$data" <"$tmp/pipe"
	last=$(perf script -i "$data" -F time --ns | sed -n '31s/[ :]//gp')
	same "--time" "30 0" "$(names --time "$last," | count_whole)"
}

check_top() {
	local top

	start_waiting a "${names_py[@]}" steady 600
	perf top --stdio -d 1 -e cpu-clock -F 500 -p "$pid" "${stack[@]}" --sort function "${@:2}" \
		--no-children >"$tmp/top" 2>&1 </dev/null &
	top=$!
	background+=("$top")
	await "$tmp/top" '[0-9]% \+spin' 2
	kill "$top" "$pid"
	same "$1" 0 "$(grep -c 'not recorded' "$tmp/top")"
}

mkfifo "$tmp"/{control,ack}
exec {control}<>"$tmp/control" {ack}<>"$tmp/ack"

for python in $(newer python3) /usr/bin/python3; do
	check_python "$python"
done
check_short
check_lost
check_switch "each file of --switch-output"
check_switch "each snapshot of --overwrite" --overwrite
check_busy_switch
check_overwrite
check_pipe
check_top "perf top"
check_top "perf top --overwrite" --overwrite -m 8

finish
