#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# record-released.sh ARCHIVE PROGRAMS: in a guest that has a release's perf first
# in PATH, record files with it, and keep what it shows of them for released.py.
# PROGRAMS is where the programs of perf's tests were built.
set -euo pipefail

archive=$1
# The files are to hold no name of the machine that has made them.
cp -r "$2" /mnt/programs
cp "$(command -v perf)" /mnt/perf
hostname guest
mkdir /mnt/files
cd /mnt/files

record() {
	env -i /mnt/perf record -q -N --no-bpf-event "$@"
}

faults=(-e page-faults:u -c 1 -d)
labels=(/mnt/programs/labels 1 /mnt/programs/labels-twin 1)

for how in file pipe; do
	each() {
		local name=$1.$how.data

		shift
		if [[ $how == file ]]; then
			record -o "$name" "$@" >/dev/null
		else
			record -o - "$@" >"$name"
		fi
	}

	each plain "${faults[@]}" "${labels[@]}"
	each variable "${faults[@]}" --user-data label "${labels[@]}"
	each compressed -z "${faults[@]}" -e minor-faults:u --user-data label \
		--user-data-event 'page-faults*' "${labels[@]}"
	each register "${faults[@]}" --user-data 'sp=%sp:x64' "${labels[@]}"
	each otel "${faults[@]}" --user-data otel /mnt/programs/preset-otel-le tls_v1
	each types "${faults[@]}" --user-data=shop::{brief,lengthy,no_view,stage,none,'sizes[1]'} \
		--user-data 'shop::shared->price' /mnt/programs/types-cxx-libcxx
	each optimized "${faults[@]}" --user-data={level,power} /mnt/programs/types-optimized
	each waits -e dummy --off-cpu --user-data tag /mnt/programs/waiter split
done

for name in *.data; do
	fields=comm,tid,time,event,addr,ip,udata
	[[ $name != plain.* ]] || fields=${fields%,*}
	[[ $name != waits.* ]] || fields=${fields/addr/period}
	echo "$fields" >"${name%.data}.txt"
	/mnt/perf script -F "$fields" -i "$name" >>"${name%.data}.txt"
done
tar -cJf "$archive" --owner=0 --group=0 -- *
