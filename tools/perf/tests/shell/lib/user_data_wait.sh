# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# For the tests of --off-cpu. After user_data_record.sh.

# record_waits ARGS...: like record
record_waits() {
	# shellcheck disable=SC2034
	local faults=(-e cpu-clock -F 99 --off-cpu)

	record "$@"
}

# await_sleep PID: until that child is off the CPU, which is later than anything it can say
await_sleep() {
	local call

	while read -r call _ <"/proc/$1/syscall" && [ "$call" = running ]; do
		sleep 0.01
	done
}

# waited FILTER...: the nanoseconds of the waits that pass
waited() {
	perf script --kallsyms /dev/null -i "$data" -F event,period "${@/#/--user-data-filter=}" \
		2>/dev/null | awk '/offcpu-time/ { sum += $1 } END { printf "%.0f\n", sum }'
}

# spent FILTER...: the nanoseconds of wall-clock time that pass
spent() {
	perf script --kallsyms /dev/null -i "$data" --wall-clock -F period \
		"${@/#/--user-data-filter=}" 2>/dev/null |
		awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

# [points=5] shares WHAT TRUE... -- MEASURED...: are the shares that close, and the sum within 10%?
shares() {
	local result

	if result=$(awk -v all="${*:2}" -v points="${points:-5}" 'BEGIN {
		n = (split(all, a) - 1) / 2
		for (i = 1; i <= n; i++) { want += a[i]; got += a[n + 1 + i] }
		if (!want || !got || a[n + 1] != "--") { print all; exit 1 }
		for (i = 1; i <= n; i++) {
			p = 100 * a[i] / want; q = 100 * a[n + 1 + i] / got
			printf "%.1f%%, truly %.1f%%; ", q, p
			bad += p - q > points || q - p > points
		}
		printf "of %.3f s, truly %.3f s", got / 1e9, want / 1e9
		exit bad || got > 1.1 * want || got < 0.9 * want }'); then
		echo "ok: $1: $result"
	else
		fail "$1: $result"
	fi
}

# within WHAT NANOSECONDS LEAST MOST: those two are in ms
within() {
	if (($2 >= $3 * 1000000 && $2 <= $4 * 1000000)); then
		echo "ok: $1: $(($2 / 1000000)) ms"
	else
		fail "$1: $(($2 / 1000000)) ms, not $3 to $4"
	fi
}
