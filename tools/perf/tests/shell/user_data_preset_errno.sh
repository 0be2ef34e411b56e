#!/bin/bash
# perf record user data preset: errno
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
needs_kernel

for libc in glibc static i386 musl musl-static; do
	have "preset-errno-$libc" || continue
	record --user-data errno "$progs/preset-errno-$libc"
	same "$libc" $'3 errno=2\n1 errno=9' "$(marks | tally)"
done

finish
