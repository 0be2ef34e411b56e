#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make demo [NEWER=PREFIX] [PMU=MODEL]
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"

build_machine() {
	local sources=$top/scripts/demo-machine

	mkdir -p "$out/demo"
	musl-gcc -O1 -Wall -o "$out/demo/writer" "$sources/writer.c"
	musl-gcc -O1 -Wall -DBYSTANDER -o "$out/demo/bystander" "$sources/writer.c"
	GOCACHE=$out/perf-programs/.go go build -o "$out/demo/service" "$sources/service.go"
}

# Debian has one version of Python. The container gets another version if NEWER has one.
python=/usr/bin/python3
read_newer
for prefix in "${newer[@]}"; do
	[[ ! -x $prefix/bin/python3 ]] || python=$prefix/bin/python3
done

command=$(printf %q "$top/scripts/demo-guest.sh")
prepare
build_all
# A guest of another architecture has no Python or PostgreSQL.
if [[ -z $cross ]]; then
	need_packages golang-go musl-tools postgresql
	step "Building the programs of the demo" demo-programs build_machine
	command+=" && taskset 1 $(printf '%q ' "$top/scripts/demo-machine/guest.sh" "$out/demo" "$python")"
fi
[[ -z $pmu ]] || command+=" && taskset 1 $(printf %q "$top/scripts/demo-pebs.sh")"
unlock

say "Booting the patched kernel"
# The demo stays on one CPU, since emulated CPUs take turns and miss timers while they wait.
guest --name demo --timeout 1800 -- "taskset 1 $command"
