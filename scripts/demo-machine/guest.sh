#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest.sh PROGRAMS PYTHON: the second part of 'make demo'. PROGRAMS has what demo.sh
# has built from this folder, and PYTHON is the interpreter for the container.
set -euo pipefail
source "$(dirname "$0")/../guest-lib.sh"

here=$(dirname "$(realpath "$0")")
programs=$1
python=$(realpath "$2")
postgres=$(compgen -G '/usr/lib/postgresql/*/bin/postgres' | tail -n1)
statements=("select count(md5(i::text)) from generate_series(1, 60000) i"
	    "select sum(i) from generate_series(1, 150000) i")

# contained COMMAND...: run it in new namespaces, under a root with its own copy of each library.
contained() {
	unshare --mount --pid --fork --root root "$@"
}

make_container() {
	local file stdlib

	stdlib=$("$python" -I -S -c 'import os; print(os.path.dirname(os.__file__))')
	for file in "$python" $(ldd "$python" | grep -o '/[^ ]*') /lib/ld-musl-*.so.1; do
		install -D "$file" "root$file"
	done
	mkdir -p "root$stdlib"
	mount --bind "$stdlib" "root$stdlib"
	cp "$programs/writer" "$here/work.py" root
}

start_postgres() {
	local nobody=(setpriv --reuid=nobody --regid=nogroup --clear-groups)

	"${nobody[@]}" "${postgres%/*}/initdb" -D db -U demo --no-sync --locale=C -A trust >/dev/null
	"${nobody[@]}" "${postgres%/*}/pg_ctl" -s -w -t 600 -D db -l log start \
		-o "-k $PWD -c listen_addresses= -c jit=off -c fsync=off -c work_mem=64MB"
}

# The server itself says how much CPU time each statement takes. perf shows a statement
# without its literals, so print that shape of it.
query() {
	local shape="${1/(1, *)/(\$1, \$2)}"

	PGOPTIONS='-c log_statement_stats=on -c client_min_messages=log' \
		"${postgres%/*}/psql" -X -q -h "$PWD" -U demo postgres -c "$1" -c "$1" 2>&1 |
		awk -v sql="$shape" '/ s user, .* s elapsed/ { spent += $2 + $5 }
				 END { printf "PostgreSQL\t%s\t%f\n", sql, spent }'
}

load() {
	/usr/bin/python3 -I -S "$here/work.py" web &
	"$programs/service" &
	contained /writer &
	"$programs/bystander" >/dev/null &
	for statement in "${statements[@]}"; do
		query "$statement" &
	done

	sleep 3
	LD_LIBRARY_PATH=${python%/bin/*}/lib contained "$python" -I -S /work.py images &
	wait
}

# Print each sample's value and period. The period varies if the event is a cycle counter.
values() {
	perf script -F period,udata | sed -nE \
		's/^ *([0-9]+).* (query|function|goroutine|http.route)=("([^"]*)"|([0-9]+)).*/\4\5\t\1/p'
}

cd "$(mktemp -d)"
chmod a+rwx .
echo
echo "Now a whole machine: PostgreSQL, Python, Go, and in a container an OpenTelemetry writer"
echo "on musl and a second Python, which starts later. A bystander has a password in memory."
make_container
start_postgres

mkfifo control ack
echo
echo '$ perf record -a --user-data auto'
perf record -a --user-data auto -F 499 --control fifo:control,ack -o perf.data >&2 &
recorder=$!
echo ping >control
read -r <ack
(load) >truth
echo stop >control
wait $recorder

for key in query function goroutine http.route; do
	show perf report --stdio -q --sort "comm,$key" --percent-limit 1 --user-data-filter "$key~*" |
		sed 's/ *$//' | grep .
done

printf '\nShares of the time of each program:\n%-23s %8s %11s  %s\n' program profile 'true split' value
values | awk -F '\t' '
	NR == FNR { program[++rows] = $1; value[rows] = $2; truth[rows] = $3; spent[$1] += $3; next }
	{ events[$1] += $2 }
	END {
		for (i = 1; i <= rows; i++)
			total[program[i]] += events[value[i]]
		for (i = 1; i <= rows; i++) {
			if (!events[value[i]]) { print "error: no sample has " value[i]; exit 1 }
			printf "%-23s %7.1f%% %10.1f%%  %s\n", program[i],
				100 * events[value[i]] / total[program[i]],
				100 * truth[i] / spent[program[i]], value[i]
		}
		if (rows != 10) { print "error: a program has failed"; exit 1 }
	}
' <(sort truth) -

samples=$(perf script -F comm | grep -c bystander)
if grep -qa hunter2 perf.data; then
	echo "error: the bystander's password is in perf.data"
	exit 1
fi
if grep -qa '1, 150000' perf.data; then
	echo "error: a literal of a statement is in perf.data"
	exit 1
fi
printf '\nperf.data has %d samples of the bystander, but neither its password nor an SQL literal.\n' "$samples"
