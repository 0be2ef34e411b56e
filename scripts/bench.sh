#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make bench [STOCK=1] [PROFILE=distro] [PMU=MODEL]
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"

[[ $profile != debug ]] || die "the benchmark would measure the checks of PROFILE=debug; use fast or distro"
with_stock=$(number STOCK 0)
[[ $profile == fast ]] || ((!with_stock)) || die "STOCK=1 needs PROFILE=fast, which the unpatched kernel has"
[[ -z $pmu ]] || ((!with_stock)) || die "STOCK=1 measures nothing that needs a PMU; leave out PMU="
# Whole machines and runtimes are measured on one kernel only.
with_programs=0
[[ -n $cross || $profile != fast || -n $pmu ]] || with_programs=1

count_instructions() {
	guest --name bench --icount --append tsc=reliable --timeout 1800 -- "$1" | sed '1s/    ns/instr./'
}

read_newer
prepare
build_kernel
((!with_stock)) || build_stock_kernel
build_perf
((!with_programs)) || build_bench_programs
unlock

echo "Guest instructions, not cycles, on the patched $arch kernel ($profile):"
if [[ -n $pmu ]]; then
	echo "The whole cost of a sample, with the interrupt and perf record, on the $pmu model:"
	count_instructions "$(printf '%q' "$top/scripts/bench-pebs.sh")"
	exit
fi
count_instructions user-data-bench

if ((with_stock)); then
	printf '\nOn the unpatched kernel:\n'
	kernel_image=$stock_image count_instructions "user-data-bench plain bpf-32 bpf-640 stack-32"
fi

printf '\nThe whole cost of a sample by the CPU clock, with the interrupt and perf record:\n'
count_instructions "$(printf '%q' "$top/scripts/bench-timer.sh")"
[[ -n $cross ]] || echo "For PEBS beside a timer and a uprobe, run 'make bench PMU=icelake'."

# Run a copy of the program, since the guest's clock runs on while it waits for the host's files.
printf '\nWhat a binding adds to a fork and to an exec:\n'
count_instructions "cp $out/tools/user-data-bench-fork /tmp && /tmp/user-data-bench-fork"

printf '\nThe longest stall of a CPU, in thousands of instructions:\n'
count_instructions "cp $out/tools/user-data-bench-stall /tmp && /tmp/user-data-bench-stall >/tmp/out; cat /tmp/out"

((with_programs)) || exit 0

printf '\nFollowing the processes of a machine, in guest time:\n'
guest --name bench --icount --append tsc=reliable --timeout 3600 -- \
	"$(printf '%q ' /usr/bin/python3 -u "$top/scripts/bench_machine.py" "$out/perf-programs" "$out/gofmt")"

printf '\nLeaving perf running at 19 Hz, in guest instructions:\n'
guest --name bench --icount --append tsc=reliable --timeout 3600 -- \
	"$(printf '%q ' /usr/bin/python3 -u "$top/scripts/bench_fleet.py" "$out/perf-programs")"

printf '\nRecording the waits of two processes that play ping-pong, in guest instructions:\n'
guest --name bench --icount --append tsc=reliable --timeout 3600 -- \
	"$(printf '%q ' /usr/bin/python3 -u "$top/scripts/bench_waits.py" "$out/perf-programs")"

printf '\nWhat each preset adds to a sample, in guest instructions and bytes:\n'
guest --name bench --icount --append tsc=reliable --timeout 3600 -- \
	"$(printf '%q ' /usr/bin/python3 -u "$top/scripts/bench_runtimes.py" "$out/perf-programs" "${newer[@]}")"

printf "\nThe whole cost of an interpreter's stack, beside other profilers, in guest instructions:\n"
interpreters=(/usr/bin/{python3,ruby,php})
if command -v micromamba >/dev/null; then
	need_conda "$build_dir/pythons/3.13" python=3.13
	need_conda "$build_dir/peers" ruby=3.4 austin py-spy rbspy
	interpreters=("$build_dir"/{pythons/3.13/bin/python3,peers/bin/ruby} "${interpreters[@]}")
else
	echo "Without micromamba, this has only Debian's interpreters, and the peers that are in PATH."
fi
PATH=$PATH:$build_dir/peers/bin guest --name bench --icount --append tsc=reliable --timeout 3600 -- \
	"$(printf '%q ' /usr/bin/python3 -u "$top/scripts/bench_peers.py" "${interpreters[@]}")"

printf '\nSamples of real programs, by the CPU clock:\n'
guest --name bench --timeout 1800 -- "$(printf '%q ' "$top/scripts/bench-programs.sh" "$out/gofmt")"

if grep -qw perf_user_data_output /proc/kallsyms; then
	printf '\nReal time, on the patched kernel that this machine runs:\n'
	((!EUID)) || exec sudo "$out/tools/user-data-bench"
	"$out/tools/user-data-bench"
fi
