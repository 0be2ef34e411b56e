#!/bin/bash
# user data: parameters and call chains with PEBS
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_args.sh
. "$(dirname "$0")/lib/user_data_args.sh"

# opens EVENT OPTIONS...
opens() {
	perf record -q -B --no-bpf-event -o "$tmp/probe" -e "$@" -- true > /dev/null 2>&1
}

perf check feature -q dwarf || skip "perf is built without libdw"
[ -e /sys/bus/event_source/devices/cpu/caps/pmu_name ] || skip "there is no Intel PMU of one kind"
for event in cycles instructions mem-loads ""; do
	[ -n "$event" ] || skip "there is no precise event"
	opens "$event:upp" && break
done

period=(-c 10007 -m 512 -B)
stack=(--call-graph "dwarf,512")
red_zone=(--user-data 'redzone=-128(%sp):bytes[128]')
short=(short 80000)

# at_least WHAT MINIMUM ACTUAL
at_least() {
	(($3 >= $2)) || fail "$1: expected at least $2, got $3"
}

# count_values FILE: sets $right, $wrong and $all for the parameters of north() and south().
count_values() {
	read -r right wrong all < <(perf script -i "$tmp/$1" -G -F ip,sym,args 2> "$tmp/err" | awk '
		$2 == "north" || $2 == "south" {
			for (i = 1; i <= 7; i++) {
				all++
				if (index($0 " ", " p" i "=" ($2 == "north" ? 1 : 2) i " "))
					right++
				else if (!index($0, " p" i "=["))
					wrong++
			}
		}
		END { print right + 0, wrong + 0, all + 0 }')
	echo "$1: of $all values, $right right and $wrong wrong"
	at_least "$1: values" 350 "$all"
	same "$1: wrong values" 0 "$wrong"
}

# count_chains FILE: sets $right, $wrong and $all. A chain that ends early is neither.
count_chains() {
	read -r right wrong all < <(perf script -i "$tmp/$1" --no-inline -F ip,sym | awk -v RS= '
		BEGIN { paths = " count north to_north main count south to_south main" \
				" dwell to_dwell main dwell main " }
		$2 ~ /^(count|dwell|(to_)?(north|south))$/ {
			chain = " "
			for (i = 2; i <= NF && chain !~ / main $/; i += 2)
				chain = chain $i " "
			all++
			if (!index(paths, chain))
				wrong++
			else if (chain ~ / main $/)
				right++
		}
		END { print right + 0, wrong + 0, all + 0 }')
	echo "$1: of $all chains, $right right and $wrong wrong"
	at_least "$1: chains" 100 "$all"
}

# precision FILE: "precise" if the first event is.
precision() {
	perf evlist -v -i "$tmp/$1" | head -1 | grep -q precise_ip && echo precise
}

test_default_event() {
	local prog name

	for prog in "$progs"/skid-*; do
		name=${prog##*/}
		record "$name" "${period[@]}" -I "${stack[@]}" -- "$prog" "${short[@]}"
		count_values "$name"
		at_least "$name: right values" $((all / 3)) "$right"
		count_chains "$name"
		at_least "$name: right chains" $((all * 98 / 100)) "$right"
	done

	record tenant "${period[@]}" --user-data tenant "${stack[@]}" -- \
		"$progs/skid-cc-O2" "${short[@]}"
	count_chains tenant
	at_least "user data: right chains" $((all * 98 / 100)) "$right"

	record registers "${period[@]}" -I -- "$progs/skid-cc-O2" "${short[@]}"
	count_values registers
	at_least "-I: right values" $((all / 3)) "$right"
}

test_default_precision() {
	local options usual

	record plain -B -- true
	usual=$(precision plain)
	opens cycles:upp && same "no options" precise "$usual"

	for options in -I --user-regs=gpr -g; do
		record choice -B $options -- true
		same "$options" "$usual" "$(precision choice)"
	done
	for options in '-I -g' '--call-graph dwarf' '--user-data 8(%sp)'; do
		# shellcheck disable=SC2086
		record choice -B $options -- true
		same "$options" "" "$(precision choice)"
	done
}

# start_top OPTIONS...: start perf top, and wait until it has opened its events
start_top() {
	local pid

	: > "$tmp/out"
	perf top --stdio -vv -d 1 -p $$ "$@" < /dev/null >> "$tmp/out" 2>&1 &
	pid=$!
	while kill -0 $pid 2> /dev/null && ! grep -aq 'mmap size\|PerfTop' "$tmp/out"; do
		sleep 0.1
	done
	kill -KILL $pid || fail "perf top $*: $(tail -3 "$tmp/out")"
	wait $pid 2> /dev/null
}

test_top() {
	start_top "${stack[@]}"
	same "perf top" sample_stack_user "$(awk -v RS='perf_event_attr:' '/sample_stack_user/' \
		"$tmp/out" | grep -ao 'precise_ip\|sample_stack_user' | sort -u)"

	opens "$event:upp" -I || return
	start_top -e "$event:upp" "${stack[@]}"
	same "perf top: warnings" 1 "$(grep -ac 'a precise event' "$tmp/out")"
}

test_precise_event() {
	local build level name

	for build in cc-O0:p cc-O0:pp cc-O2:p cc-O2:pp cc-O2:P clang-O0:P clang-O2:pp; do
		name=skid-${build%:*} level=${build#*:}
		[ -x "$progs/$name" ] || continue
		record "$build" -e "$event:u$level" "${period[@]}" -I "${stack[@]}" \
			"${red_zone[@]}" -- "$progs/$name" "${short[@]}"
		count_values "$build"
		grep -q 'not precise' "$tmp/err" || fail "$build: no advice"
		[[ $name == *-O0 ]] || at_least "$build: right values" $((all / 3)) "$right"

		# Data that has taken the place of a return address can look like one.
		count_chains "$build"
		at_least "$build: chains that are not wrong" $((all * 98 / 100)) $((all - wrong))
	done

	record tail -e "$event:upp" "${period[@]}" "${stack[@]}" -- "$progs/skid-cc-O2" long 40000
	count_chains tail
	at_least "through a tail call: right chains" $((all * 98 / 100)) "$right"
}

# warnings OPTIONS...: how often perf record warns of a precise event
warnings() {
	perf record -B --no-bpf-event -o "$tmp/probe" "$@" -- true 2>&1 | grep -c 'a precise event'
}

test_warning() {
	same "two events" 1 "$(warnings -e "$event:upp,$event:up" "${stack[@]}")"
	same "register base" 1 "$(warnings -e "$event:upp" "${red_zone[@]}")"
	same "registers" 0 "$(warnings -e "$event:upp" -I)"
	same "default event" 0 "$(warnings "${stack[@]}" "${red_zone[@]}")"
}

# has_xmm FILE: for each event that has registers, whether XMM registers are among them.
has_xmm() {
	perf evlist -v -i "$tmp/$1" | grep -o 'sample_regs_intr: [0-9a-fx]*' |
		sed 's/.*0xffffffff.\{8\}$/yes/; s/^sample.*/no/' | paste -sd,
}

test_all_registers() {
	local xmm=no

	perf record -I? 2>&1 | grep -q XMM0 && xmm=yes
	record mix -B -I -e cpu-clock,cpu-clock:P,page-faults,mem:0x1000:w \
		-e cycles:u,cycles:uP -- true
	same "-I" "no,no,no,no,no,$xmm" "$(has_xmm mix)"
	if opens sched:sched_switch; then
		record mix -B -I -e sched:sched_switch,cycles:uP -- true
		same "-I with a tracepoint" "no,$xmm" "$(has_xmm mix)"
	fi
	[ $xmm = yes ] || return

	record named -B --intr-regs=ax,xmm0 "${stack[@]}" -- true
	same "XMM0 with the default event" precise "$(precision named)"
	refuses 'can sample XMM' record -o "$tmp/probe" --intr-regs=xmm0 -e cpu-clock -- true
	refuses 'can sample XMM' record -o "$tmp/probe" --intr-regs=xmm0 -e cycles:u -- true
}

nmis() {
	awk '$1 == "NMI:" { for (i = 2; i <= NF; i++) sum += $i; print sum }' /proc/interrupts
}

test_large_pebs() {
	local before interrupts samples

	before=$(nmis)
	record large "${period[@]}" --intr-regs=gpr -- "$progs/skid-cc-O2" short 400000
	interrupts=$(($(nmis) - before))
	samples=$(perf script -i "$tmp/large" -F ip | wc -l)
	echo "large PEBS: $samples samples in $interrupts interrupts"
	at_least "samples" $((10 * interrupts)) "$samples"
	count_values large
	at_least "large PEBS: right values" $((all / 3)) "$right"
}

test_default_event
test_default_precision
test_top
test_all_registers
if opens "$event:upp" -I; then
	test_precise_event
	test_warning
	test_large_pebs
else
	refuses 'no precise samples with registers' \
		record -o "$tmp/probe" -e "$event:upp" -I -- true
fi
exit $err
