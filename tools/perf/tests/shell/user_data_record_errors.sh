#!/bin/bash
# perf record explains bad user data (host)
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"

# bad PATTERN PROGRAM EXPRESSION...
bad() {
	local options=("${@:3}")

	refused "$1" "${options[@]/#/--user-data=}" "$progs/$2"
}

bad 'column 9: unknown register' layout-gd 'näme=+8(%foo):u64'
same "the caret" $'    näme=+8(%foo):u64\n            ^' "$(sed -n 2,3p "$tmp/err")"

bad "no symbol 'nope' in .*layout-gd or its libraries" layout-gd nope
bad "no symbol 'nope' in .*layout-static$" layout-static nope
bad 'stripped: install its debug symbols' record-types-stripped request_id
bad "column 8: no DWARF for 'current'" record-types-nodwarf 'current->user'
bad 'may be a pointer or an array' record-types-nodwarf message:string
bad "column 14: 'user' has no member 'age'" record-types 'current->user.age'
bad "not a pointer; use '.id'" record-types 'current->user->id'
bad 'only 3 elements' record-types 'current->grid[3]'
bad 'too small to be a pointer' record-types '+0(calls)'
bad "several static variables are called 'twin'" record-types twin
bad "'main' is a function" record-types main
bad "'pid' is a sort key" record-types pid
bad "two values are called 'id'" record-types id=calls 'current->user.id'
bad 'too many fields' record-types @0x{1..5}0
bad 'too many fields' record-types @0x{1..4}0 request_id
bad 'too many bytes' record-types '@0x10:string[8190]' @0x20
bad 'too many bytes' record-types {a,b,c,d}'=message:string[8192]' e=+1'(@message):string[8192]' \
	{f=+2,g=+3}'(@message):string[8192]'
bad 'too many loads' record-types "+0(+0(current$(printf -- '->next%.0s' {1..31})))"
bad 'must fit in 32 bits' record-types '+0x100000000(@0x10)'
bad "'auto' takes no name or type" record-types auto:u8

# A library is found by its name in /proc/PID/maps, whichever bytes that has.
mkdir "$tmp/bibliothèque"
cp "$progs/layout-gd" "$progs/liblayout-gd.so" "$tmp/bibliothèque"
refused "is a function in $tmp/bibliothèque/liblayout-gd.so" --user-data lib_set \
	"$tmp/bibliothèque/layout-gd"

refused 'give a command, -p PID or --user-data-exe' --user-data request_id -a
refused 'cannot find an executable file' --user-data request_id "$tmp/missing"
refused 'is not an ELF file' --user-data request_id --user-data-exe "$0" touch "$tmp/ran"
refused 'name that with --user-data-exe' --user-data request_id touch "$tmp/ran"
refused "no symbol 'nope'" --user-data nope --user-data-exe "$progs/layout-gd" touch "$tmp/ran"
refused 'needs --user-data' --user-data-exe "$progs/layout-gd" touch "$tmp/ran"
refused "is called 'cycles'" -e cpu-clock --user-data %sp --user-data-event cycles touch "$tmp/ran"
refused 'none of the events' -e dummy --user-data %sp touch "$tmp/ran"

refused 'unknown register' -q --user-data %foo touch "$tmp/ran"
refused "no symbol 'nope'" -q --user-data nope "$progs/layout-gd"
refused 'needs --user-data' --quiet --user-data-exe "$progs/layout-gd" touch "$tmp/ran"

finish
