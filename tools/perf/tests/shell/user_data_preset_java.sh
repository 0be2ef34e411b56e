#!/bin/bash
# perf record user data preset: java
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_preset.sh
. "$(dirname "$0")/lib/user_data_preset.sh"
needs_kernel
needs_marks

# check JAVA OPTIONS...
check() {
	record_both --user-data java -- "$@" -D{file,stdout}.encoding=UTF-8 -cp "$progs" Preset

	same "$*, names and ids" "$(grep ^thread_name "$tmp/out")" \
		"$(fields=event values | sed -n 's/^raw_syscalls:sys_exit: *//p')"
	splits "$*" 'long-name-1"' 'long-name-2"'

	# Such as the one that has done the collection. The clock can also catch one in its exit.
	same "$*, threads that run no Java" 'thread_name=[null] thread_id=[null]' \
		"$(fields='comm' values | sed -n 's/^\(VM Thread\|GC Thread#[0-9]*\) *//p' |
		   grep -v -e 'not bound' -e 'no user' | sort -u)"
}

mapfile -t javas < <(newer java)
if [ -x /usr/bin/java ]; then
	javas+=(/usr/bin/java)
else
	skip "no /usr/bin/java"
fi

if have Preset.class; then
	for java in "${javas[@]}"; do
		check "$java"
	done

	for java in $(newer java); do
		check "$java" -XX:-UseCompressedOops -XX:+UseG1GC
		check "$java" -XX:+IgnoreUnrecognizedVMOptions -XX:+UseCompactObjectHeaders \
			-XX:HeapBaseMinAddress=64g
	done
fi

finish
