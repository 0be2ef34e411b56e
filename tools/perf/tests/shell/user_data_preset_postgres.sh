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
commit_event=${event}_in_commit
trap 'remove_probe; event=$commit_event remove_probe; cleanup' EXIT

# add_probe PROGRAM [FUNCTION]
# perf probe gives up on a function that a program's DWARF leaves out.
add_probe() {
	local address offset

	address=0x$(nm -D "$1" | awk -v name="${2:-clock_timestamp}" '$3 == name { print $1 }')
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
	local mode bench=("$bin/pgbench" -n -h "$dir" -U test) rounds=8
	local client='user="test" database="postgres" application_name="pgbench"'

	"${psql[@]}" <<-'SQL'
		create extension pg_stat_statements;
		create table orders(id int, note text);
		create function verify() returns trigger language plpgsql as $$ begin
			perform timeofday() from generate_series(1, 4); return null; end $$;
		create constraint trigger verify after insert on orders initially deferred
			for each row execute function verify();
	SQL

	# Both do the same work, so their calls say how the samples must split. Their times do
	# not: those include any while for which a busy host has not run its guest.
	cat >"$tmp/two.sql" <<-'SQL'
		\set n random(-100000, 100000)
		SELECT count(*) FROM generate_series(1, 20000) i WHERE i + 200000 > :n;
		SELECT count(*) FROM generate_series(1, 20000) i WHERE i + 300000 > :n;
		SELECT count(*) FROM generate_series(1, 20000) i WHERE i + 400000 >= :n;
		SELECT count(*) FROM generate_series(1, 20000) i WHERE i + 500000 > :n;
	SQL
	printf '%s\n' '\set n random(1, 100000)' "INSERT INTO orders VALUES (:n, 'new');" \
		>"$tmp/insert.sql"

	for mode in simple extended prepared; do
		# The faster the machine is, the more rounds it takes to have enough samples.
		for ((; rounds <= 2048; rounds *= 2)); do
			"${psql[@]}" -c 'select pg_stat_statements_reset()' >/dev/null
			record_time --user-data postgres -p "$server" -- \
				"${bench[@]}" -M $mode -t $rounds -f "$tmp/two.sql" postgres
			queries | grep ' SELECT count' | grep -v '^[0-9]* \[null\]' |
				sort -k 3 >"$tmp/queries"
			awk '{ n += $1 } END { exit n >= 800 }' "$tmp/queries" || break
		done
		"${psql[@]}" -At -F ' ' -c "select calls, queryid, query from pg_stat_statements
			where query ~ '^SELECT count.*generate_series'" | sort -k 3 >"$tmp/truth"

		same "$1, $mode: one row for each statement, with its id" \
			"$(cut -d ' ' -f 2- "$tmp/truth")" "$(cut -d ' ' -f 2- "$tmp/queries")"
		# shellcheck disable=SC2046
		near "$1, $mode" $(cut -d ' ' -f 1 "$tmp/truth" "$tmp/queries")

		"${perf_record[@]}" -q -o "$data" -e "$commit_event" -c 1 --user-data postgres \
			-p "$server" -- "${bench[@]}" -M $mode -t 5 -f "$tmp/insert.sql" postgres \
			>/dev/null
		same "$1, $mode: a commit is of its statement" \
			'20 "INSERT INTO orders VALUES ($1, $2)" '"$client" \
			"$(values | sed 's/^sql="INSERT.* query=//; s/ query_id=[^ ]*//' | tally)"
	done
}

# Next to the running server of check(). One session holds a row that another wants.
with_waits() {
	local update="select timed('update locked set n = n + 1');"

	# The backend says itself for how many nanoseconds it was off the CPU.
	"${psql[@]}" <<-'SQL'
		create table locked as select 0 as n;
		create function off_cpu() returns numeric language sql as $$
			select 1e9 * extract(epoch from timeofday()::timestamptz) -
			       1e7 * (field[14]::int + field[15]::int)
			from string_to_array(pg_read_file('/proc/self/stat'), ' ') field $$;
		create function timed(work text) returns bigint language plpgsql as $$
			declare start numeric := off_cpu();
			begin execute work; return off_cpu() - start; end $$;
	SQL
	printf '%s\n' "$update" "select abs(timed('select pg_sleep(0.6)'));" >"$tmp/second.sql"
	printf '%s\n' 'begin;' 'select from locked for update;' \
		"\\! ${psql[*]} -At -f $tmp/second.sql >$tmp/times &" \
		"do \$\$ begin while not exists (select from pg_locks where not granted) loop" \
		'perform pg_sleep(0.05); end loop; perform pg_sleep(1.8); end $$;' 'commit;' \
		>"$tmp/first.sql"

	# shellcheck disable=SC2016
	record_waits --user-data postgres -p "$server" -- bash -c '"$@"
		until [ "$(wc -l <"$0")" = 2 ]; do sleep 0.2; done' "$tmp/times" \
		"${psql[@]}" -f "$tmp/first.sql"
	# shellcheck disable=SC2046
	shares "$1, a row lock and a sleep" $(cat "$tmp/times") -- \
		"$(waited "sql=$update")" "$(waited 'query=select abs(timed($1))')"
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

	# The copy is new to perf, and gets its statement once perf has bound it.
	rm -f "$tmp/err"
	# shellcheck disable=SC2016
	{ await "$tmp/err" "^user data: sql = .* in $copy\$" >&2; echo "$long"; } |
		"${perf_record[@]}" -v -o "$data" -e "$event" -e "$probe" -c 1 -a \
		--user-data postgres -- \
		bash -c '"${@:1:11}" >/dev/null && "${@:12}" >/dev/null 2>&1' - \
		"${psql[@]}" -c "$short" \
		"${owner[@]}" "$copy" --single -F -D "$tmp/db2" postgres 2>"$tmp/err"
	same "$1, two installations" "${expected%\"}\\n\"" "$(statements "$data")"
	event=$probe remove_probe
}

check() {
	local bin=${1%/*} dir=$tmp/db recorder server session holder
	local psql=("$bin/psql" -X -q -h "$dir" -U test -d postgres)
	local options=(-e "$event" -c 1 --user-data postgres)

	if ! add_probe "$1" || ! event=$commit_event add_probe "$1" timeofday; then
		skip "cannot add a uprobe"
		return
	fi

	# Backends swap the events that they have inherited, and the exit of one can then take
	# a probe out of another. That does not happen while the whole system has the probe.
	start_waiting holder perf stat -a -o /dev/null -e "$event,$commit_event" -- \
		sh -c 'echo >&2; read x'
	holder=$pid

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

	echo >"$tmp/holder.in"
	wait $holder
	remove_probe
	event=$commit_event remove_probe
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
