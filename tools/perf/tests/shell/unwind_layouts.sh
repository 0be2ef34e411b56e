#!/bin/bash
# DWARF call chains through programs and libraries of each layout
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_args.sh
. "$(dirname "$0")/lib/user_data_args.sh"

perf check feature -q dwarf-unwind || skip "perf is built without an unwinder"

# check PROGRAM MODE LIBRARY...: each library has to give its two chains.
check() {
	local libraries=("${@:3}") chains

	record data -B -e page-faults:u -c 1 --call-graph dwarf,1024 -- "$progs/$1" "$2" \
		"${libraries[@]/#/$progs/}"
	chains=$(perf script -i "$tmp/data" --no-inline -F ip,sym,dso 2> /dev/null | awk -v RS= '
		$2 == "touch" && / touch .* relay .* visit .* main / { touch++ }
		$3 ~ /vdso/ && / ask_time .* relay .* visit .* main / { vdso++ }
		END { print touch + 0, vdso + 0 }')
	same "$*" ${#libraries[@]} "${chains% *}"
	# The vdso of arm64 has no call frame information.
	[ "$(uname -m)" != x86_64 ] || same "$*: vdso" ${#libraries[@]} "${chains#* }"
}

for prog in "$progs"/unwind-*; do
	check "${prog##*/}" keep libunwind-plain.so
done

all=("$progs"/libunwind-*.so)
all=("${all[@]##*/}")
check unwind-plain keep "${all[@]}"
check unwind-plain twice "${all[@]}"
check unwind-plain replace libunwind-plain.so libunwind-other.so "${all[@]}"

exit $err
