#!/bin/bash
# perf record takes DWARF from the right files, or says why it cannot
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/user_data_record.sh
. "$(dirname "$0")/lib/user_data_record.sh"
# shellcheck source=lib/user_data_types.sh
. "$(dirname "$0")/lib/user_data_types.sh"
needs_kernel

# copy NAME [PROGRAM]: sets $exe
copy() {
	mkdir "$tmp/$1"
	exe=$tmp/$1/server
	cp "$progs/types-${2:-c}" "$exe"
}

# needs PROGRAM
needs() {
	command -v "$1" >/dev/null || { skip "no $1"; return 1; }
}

right=(delta -1 'hidden->id' 2 phase EXEC)

copy stale
mkdir "$tmp/stale/.debug"
objcopy --only-keep-debug "$progs/types-c-other" "$tmp/stale/.debug/server"
values "$exe" "${right[@]}"
strip -g "$exe"
bad "$exe" 'hidden->id' 'those that are there are of another build'
values "$exe" delta 4294967295 && told "no DWARF for 'delta' .* so it is read as unsigned"

copy link c-noid
objcopy --only-keep-debug "$exe" "$exe.debug"
objcopy --strip-all --add-gnu-debuglink="$exe.debug" "$exe"
values "$exe" "${right[@]}"
objcopy --only-keep-debug "$progs/types-c-other" "$exe.debug"
bad "$exe" delta 'It is stripped'

if needs dwz; then
	copy dwz
	cp "$exe" "$exe.twin"
	dwz -m "$tmp/common" -M "$tmp/common" "$exe" "$exe.twin"
	values "$exe" "${right[@]}" length_first '"/a/b"' '((conn_t *)opaque)->id' 42
	mv "$tmp/common" "$tmp/common.right"
	bad "$exe" delta 'dwz has moved part of it to .*/common, which is missing'
	cp "$progs/types-c-other" "$tmp/common"
	bad "$exe" delta 'which is of another build'
	values "$exe" delta:s32 -1
	mv "$tmp/common.right" "$tmp/common"
	shared=$exe
fi

# either PATTERN: the right values if this libdw can read them, or else that reason
either() {
	if "${perf_record[@]}" -o /dev/null --user-data delta "$exe" 2>/dev/null; then
		values "$exe" "${right[@]}"
	else
		bad "$exe" delta "$1" 'hidden->id' "$1"
	fi
}

copy zstd
if objcopy --compress-debug-sections=zstd "$exe"; then
	either 'compressed with zstd'
else
	skip "objcopy has no zstd"
fi

# Without its .dwo files, which are found by their names.
copy dwp c-split
sed -i 's/\.dwo\x00/.old\x00/g' "$exe"
bad "$exe" delta 'it is split, and .*\.old is missing'
if needs dwp; then
	dwp -o "$exe.dwp" "$progs"/types-c-split*.dwo
	either 'it is in .*/server.dwp, .* needs libdw 0.191'
fi

# publish FILE: as a debuginfod server has it
publish() {
	local dir

	dir=$tmp/served/buildid/$(readelf -n "$1" 2>/dev/null | sed -n 's/.*Build ID: //p')
	mkdir -p "$dir"
	mv "$1" "$dir/debuginfo"
}

if [ -n "$shared" ] && needs python3; then
	objcopy --only-keep-debug "$shared" "$tmp/debug"
	publish "$tmp/debug"
	publish "$tmp/common"
	strip "$shared"
	python3 -um http.server -b 127.0.0.1 -d "$tmp/served" 0 >"$tmp/server" 2>&1 &
	background+=($!)
	await "$tmp/server" 'Serving HTTP'

	DEBUGINFOD_URLS=$(grep -o 'http://[0-9.:]*' "$tmp/server")
	export DEBUGINFOD_URLS DEBUGINFOD_CACHE_PATH=$tmp/cache no_proxy=127.0.0.1
	bad "$shared" delta 'It is stripped'
	same "no request without --debuginfod" 0 "$(grep -c GET "$tmp/server")"
	perf_record+=(--debuginfod)
	values "$shared" "${right[@]}"
	unset 'perf_record[-1]'
fi

finish
