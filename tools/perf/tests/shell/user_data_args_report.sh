#!/bin/bash
# user data: perf report by register and parameter value
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_args.sh
. "$(dirname "$0")/lib/user_data_args.sh"

perf check feature -q dwarf || skip "perf is built without libdw"
case $(uname -m) in
x86_64)		reg=si alias=%RSI half=esi other=ax ;;
aarch64)	reg=x1 alias=%X1 half=w1 other=x0 ;;
*)		skip "parameters are not read on this architecture" ;;
esac

# rows FILE SYMBOL KEYS OPTIONS...: SAMPLES:VALUE for each row of the symbol
rows() {
	perf report -i "$tmp/$1" --stdio -g none --no-children -t '|' -F "sample,sym,$3" \
		--sort "sym,$3" "${@:4}" 2> "$tmp/err" |
		sed -n "s/ *|/|/g; s/ *\$//; s/^ *\([0-9]*\)|\[\.\] $2|/\1:/p" |
		sort -rn | paste -sd ' '
}

faults=(-e page-faults:u -c 1)
split='60:4099 30:-7 10:0'

test_exact_split() {
	record intr "${faults[@]}" -I -- "$progs/args-cc-O2-5" faults
	same "-I" "$split" "$(rows intr touch arg:type)"

	record stack "${faults[@]}" --call-graph dwarf,512 -- "$progs/args-cc-O0-5" faults
	same "stack dump" "$split" "$(rows stack touch arg:touch.type)"
	same "--children" "$split" "$(rows stack touch arg:type --children --max-stack 2)"

	perf record -q "${faults[@]}" --user-regs=$reg -o - -- "$progs/args-cc-O2-4" faults \
		> "$tmp/pipe"
	same "pipe" '60:4099|0x1003 30:-7|0xfffffffffffffff9 10:0|0x0' \
		"$(rows pipe touch arg:type,reg:$reg -i - < "$tmp/pipe")"
}

test_registers() {
	same "registers" '60:0x1003|0x1003|3 30:0xfffffffffffffff9|0xfffffff9|-7 10:0x0|0x0|0' \
		"$(rows intr touch "REG:$alias,reg:$half,reg:$reg:S8")"

	perf report -i "$tmp/intr" --stdio -q -n --hierarchy --sort sym,reg:$reg:u16 > "$tmp/out"
	grep -Eq ' 30 +65529 *$' "$tmp/out" || fail "--hierarchy: $(head "$tmp/out")"
}

test_time_split() {
	local share

	record time -e cpu-clock -F 1000 -I -- "$progs/args-cc-O2-5" spin
	share=$(rows time spin arg:factor | awk -F '[ :]' '
		NF == 4 && $2 == 4099 && $4 == 17 { print int(100 * $1 / ($1 + $3)) }')
	((${share:-0} >= 60 && share <= 90)) || fail "75% of the time reads as '$share'"
}

# The user registers of a sample in the kernel say nothing about the sampled code.
test_kernel_mode() {
	perf record -q -e page-faults:k -c 1 --user-regs=$reg -o "$tmp/kernel" -- true || return
	same "kernel mode" "[not recorded]" \
		"$(perf report -i "$tmp/kernel" --stdio -q -F reg:$reg | xargs)"
}

test_messages() {
	record plain "${faults[@]}" -- "$progs/args-cc-O2-5"
	refuses 'record with -I' report --stdio -i "$tmp/plain" --sort sym,arg:type
	refuses 'perf record -I' script -i "$tmp/plain" -F ip,args
	refuses '--intr-regs=' report --stdio -i - --sort reg:$other < "$tmp/pipe"

	record nodebug "${faults[@]}" -I -- "$progs/args-nodebug" faults
	same "no DWARF" '100:[no debug info]' "$(rows nodebug touch arg:type)"
	grep -A1 'args-nodebug has no DWARF' "$tmp/err" | grep -q ' -g' ||
		fail "no advice: $(cat "$tmp/err")"
}

# Another build at the same path describes other code.
test_rebuilt() {
	cp "$progs/args-cc-O2-5" "$tmp/prog"
	record rebuilt "${faults[@]}" -I -- "$tmp/prog" faults
	cp "$progs/args-cc-O0-5" "$tmp/prog"
	perf --buildid-dir "$tmp/empty" script -i "$tmp/rebuilt" -F ip,dso,args 2> /dev/null |
		grep -F "$tmp/prog" > "$tmp/out"
	same "rebuilt" "[no debug info]" "$(sed 's/.*) //' "$tmp/out" | sort -u)"
}

test_exact_split
test_registers
test_time_split
test_kernel_mode
test_messages
test_rebuilt
exit $err
