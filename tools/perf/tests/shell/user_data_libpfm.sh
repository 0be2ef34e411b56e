#!/bin/bash
# user data: events encoded by libpfm4
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_args.sh
. "$(dirname "$0")/lib/user_data_args.sh"

[ -x "$progs/libpfm" ] || skip "libpfm4's development files are not installed"

"$progs/libpfm"
case $? in
0)	;;
2)	skip "the event cannot be opened here" ;;
*)	fail "the libpfm4 client" ;;
esac

if ! perf check feature -q libpfm4; then
	[ $err = 0 ] && skip "perf is built without libpfm4"
	exit $err
fi

case $(uname -m) in
x86_64)	count=DX job=r12 ;;
*)	count=x2 job=x20 ;;
esac

record pfm --pfm-events perf::PAGE-FAULTS:u -c 1 -I --user-data request_id \
	--user-data "name=+0(+8(%$job)):string" -- "$progs/libpfm" faults
perf script -i "$tmp/pfm" -F ip,sym,iregs,udata | awk '$2 == "fault"' > "$tmp/out"

same "samples" 50 "$(wc -l < "$tmp/out")"
i=0
while read -r line; do
	for want in "$(printf '%s:0x%x' $count $((0x1122334455660000 + i)))" \
		    "request_id=$((7000 + i))" 'name="checkout"'; do
		[[ "$line " == *" $want "* ]] || fail "no $want in $line"
	done
	i=$((i + 1))
done < "$tmp/out"

exit $err
