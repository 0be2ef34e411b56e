#!/bin/bash
# perf record user data preset: postgres (exclusive)
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
# shellcheck source=lib/user_data_wait.sh
. "$(dirname "$0")/lib/user_data_wait.sh"
needs_kernel

event=user_data_test_$$:tick
uprobes=/sys/kernel/tracing/uprobe_events
owner=()
[ "$(id -u)" != 0 ] || owner=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
trap 'remove_probe; cleanup' EXIT

# perf probe gives up on a function that a program's DWARF leaves out.
add_probe() {
	local address offset

	address=0x$(nm -D "$1" | awk '$3 == "clock_timestamp" { print $1 }')
	offset=$(objdump -F -s --start-address="$address" --stop-address=$((address + 1)) \
		 -j .text "$1" | sed -n 's/.*file offset: \(0x[0-9a-f]*\).*/\1/p')
	echo "p:${event/://} $1:$offset" >>$uprobes
}

remove_probe() {
	{ echo "-:${event/://}" >>$uprobes; } 2>/dev/null
}

# Each row is one sample. The long statement leaves its end in the backend's buffer.
long="select count(clock_timestamp()) from generate_series(1, 30) as secret_password"
short="select clock_timestamp() from generate_series(1, 10)"
expected="10 sql=\"$short\""$'\n'"30 sql=\"$long\""

statements() {
	perf script -i "$1" -F udata | sed 's/^ *//; s/ query=.*//' | tally
}

# The queries of the samples that have any, with how many each has
queries() {
	values | sed -n 's/.* query="\(.*\)" query_id=\([^ ]*\) .*/\2 \1/p' | tally
}

# Next to the running server of check(). Two statements in many variants, and then
# one that does its work in its commit.
with_pgbench() {
	local mode bench=("$bin/pgbench" -n -h "$dir" -U test) a b

	"${psql[@]}" <<-'SQL'
		create extension pg_stat_statements;
		create table orders(id int, note text);
		create function verify() returns trigger language plpgsql as $$ begin
			perform count(*) from generate_series(1, 20000); return null; end $$;
		create constraint trigger verify after insert on orders initially deferred
			for each row execute function verify();
	SQL

	cat >"$tmp/two.sql" <<-'SQL'
		\set n random(-100000, 100000)
		SELECT count(*) FROM generate_series(1, 45000) i WHERE i + 200000 > :n;
		SELECT sum(i + :n) FROM generate_series(1, 15000) i;
	SQL
	printf '%s\n' '\set n random(1, 100000)' "INSERT INTO orders VALUES (:n, 'new');" \
		>"$tmp/insert.sql"

	for mode in simple extended prepared; do
		"${psql[@]}" -c 'select pg_stat_statements_reset()' >/dev/null
		record_time --user-data postgres -p "$server" -- \
			"${bench[@]}" -M $mode -T 3 -f "$tmp/two.sql" postgres
		"${psql[@]}" -At -F ' ' -c "select total_exec_time, queryid, query
			from pg_stat_statements where query ~ '^SELECT (count|sum)' and calls > 9
			order by query" >"$tmp/truth"

		queries | grep ' SELECT \(count\|sum\)' | grep -v '^[0-9]* \[null\]' |
			sort -k 3 >"$tmp/queries"
		same "$1, $mode: one row for each statement, with its id" \
			"$(cut -d ' ' -f 2- "$tmp/truth" | sed 's/\$[0-9]*/$/g')" \
			"$(cut -d ' ' -f 2- "$tmp/queries" | sed 's/\$[0-9]*/$/g')"
		# shellcheck disable=SC2046
		near "$1, $mode" $(cut -d ' ' -f 1 "$tmp/truth" "$tmp/queries")

		record_time --user-data postgres -p "$server" -- \
			"${bench[@]}" -M $mode -T 2 -f "$tmp/insert.sql" postgres
		a=$(values | grep -c 'sql="INSERT.* query="INSERT INTO orders VALUES ($1, $2)"')
		b=$(values | grep -c 'user="test" database="postgres"')
		same "$1, $mode: a commit is of its statement" 1 $((b > 200 && 4 * a > 3 * b))
	done
}

# Next to the running server of check(). One session holds a row that another wants.
with_waits() {
	local update="update locked set n = n + 1"

	"${psql[@]}" -c 'create table locked as select 0 as n'
	printf '%s\n' '\timing on' "$update;" 'select pg_sleep(0.6);' >"$tmp/second.sql"
	printf '%s\n' 'begin;' 'select from locked for update;' \
		"\\! ${psql[*]} -f $tmp/second.sql >$tmp/times &" \
		"do \$\$ begin while not exists (select from pg_locks where not granted) loop" \
		'perform pg_sleep(0.05); end loop; perform pg_sleep(1.8); end $$;' 'commit;' \
		>"$tmp/first.sql"

	# shellcheck disable=SC2016
	record_waits --user-data postgres -p "$server" -- bash -c '"$@"
		until [ "$(grep -c Time "$0")" = 2 ]; do sleep 0.2; done' "$tmp/times" \
		"${psql[@]}" -f "$tmp/first.sql"
	# shellcheck disable=SC2046
	shares "$1, a row lock and a sleep" \
		$(awk '/^Time/ { printf "%.0f ", $2 * 1e6 }' "$tmp/times") -- \
		"$(waited "sql=$update;")" "$(waited 'query=select pg_sleep($1)')"
}

# Next to the running server of check(), a copy of it in single-user mode.
two_installations() {
	local copy=$tmp/copy/bin/postgres probe=${event}2

	rm -rf "$tmp/copy" "$tmp/db2"
	install -D "$1" "$copy"
	cp -a "$dir" "$tmp/db2"
	rm "$tmp/db2/postmaster.pid"
	ln -s "$("$bin/pg_config" --sharedir)" "$tmp/copy/share"
	ln -s "$("$bin/pg_config" --pkglibdir)" "$tmp/copy/lib"
	event=$probe add_probe "$copy"

	# shellcheck disable=SC2016
	"${perf_record[@]}" -q -o "$data" -e "$event" -e "$probe" -c 1 --user-data postgres -a -- \
		bash -c '"${@:1:11}" >/dev/null && "${@:13}" <<<"${12}" >/dev/null 2>&1' - \
		"${psql[@]}" -c "$short" "$long" \
		"${owner[@]}" "$copy" --single -F -D "$tmp/db2" postgres
	same "$1, two installations" "${expected%\"}\\n\"" "$(statements "$data")"
	event=$probe remove_probe
}

check() {
	local bin=${1%/*} dir=$tmp/db recorder server session
	local psql=("$bin/psql" -X -q -h "$dir" -U test -d postgres)
	local options=(-e "$event" -c 1 --user-data postgres)

	if ! add_probe "$1"; then
		skip "cannot add a uprobe"
		return
	fi

	rm -rf "$dir"
	chmod a+rwx,+t "$tmp"
	(cd / && "${owner[@]}" "$bin/initdb" -D "$dir" -U test -A trust --no-sync --locale=C \
		--wal-segsize=1 >/dev/null) || fail initdb

	"${perf_record[@]}" -q -o "$tmp/launched" "${options[@]}" --user-data-exe "$1" -- \
		"${owner[@]}" "$1" -D "$dir" -k "$dir" -c listen_addresses= -c fsync=off \
		-c shared_preload_libraries=pg_stat_statements -c autovacuum=off -c jit=off \
		2>"$tmp/log" &
	recorder=$!
	background+=("$recorder")
	until grep -q '^ready' "$dir/postmaster.pid" 2>/dev/null; do
		kill -0 $recorder || { fail "the server did not start: $(cat "$tmp/log")"; return; }
		sleep 0.2
	done
	server=$(head -n 1 "$dir/postmaster.pid")

	# One backend is older than the recording, and one is forked during it.
	start_waiting a "${psql[@]}" -c '\! echo >&2; read x' -c "$long"
	session=$pid
	# shellcheck disable=SC2016
	"${perf_record[@]}" -q -o "$data" "${options[@]}" -p "$server" -- \
		bash -c '"${@:1:6}" && "${@:7}"' - "${resume[@]}" a $session \
		"${psql[@]}" -c "select 1 -- $long" -c "$short" >/dev/null
	same "$1, attached" "$expected" "$(statements "$data")"

	"${perf_record[@]}" -q -o "$data" "${options[@]}" -a -- "${psql[@]}" -c "$short" >/dev/null
	same "$1, with -a" "10 sql=\"$short\"" "$(statements "$data")"

	two_installations "$1"
	with_pgbench "$1"
	with_waits "$1"

	kill -INT "$server"
	wait $recorder
	same "$1, launched" "3${expected#1}" "$(statements "$tmp/launched")"
	remove_probe
}

servers=(/usr/lib/postgresql/1[5-8]/bin/postgres)
if [ -x "${servers[0]}" ]; then
	check "${servers[0]}"
else
	skip "no PostgreSQL 15 to 18 in /usr/lib/postgresql"
fi

for server in $(newer postgres); do
	check "$server"
done

finish
