#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make lint-configs: the touched files compile in other configurations.
export ARCH=x86_64 PROFILE=fast
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"

x86=(kernel/events/ kernel/trace/trace_event_perf.o arch/x86/events/ arch/x86/kernel/perf_regs.o
	arch/x86/kernel/nmi.o fs/exec.o fs/proc/base.o kernel/fork.o kernel/ptrace.o mm/mmap.o)

# variant TITLE 'MAKE OPTIONS' 'scripts/config OPTIONS' EXPECTED_CONFIG TARGETS...
variant() {
	step "Building $1" lint-configs build_variant "${@:2}"
}

build_variant() {
	local dir=$out/variant make edits

	read -ra make <<<"make -j$jobs -C $tree O=$dir $1"
	read -ra edits <<<"$2"
	rm -rf "$dir"
	mkdir -p "$dir"
	cp "$kernel_out/.config" "$dir"
	"$tree/scripts/config" --file "$dir/.config" -e WERROR "${edits[@]}"
	"${make[@]}" olddefconfig
	if [[ $3 == !* ]]; then
		! grep "^CONFIG_${3#!}=" "$dir/.config" || die "the configuration has ${3#!}"
	else
		grep "^CONFIG_$3=" "$dir/.config" || die "the configuration lacks $3"
	fi
	"${make[@]}" "${@:4}"
	rm -rf "$dir"
}

prepare
need_packages clang-19 g++-aarch64-linux-gnu
step "Configuring the kernel" config configure_kernel "$tree" "$kernel_out"

variant "for i386, which does not opt in" ARCH=i386 "-d 64BIT" '!PERF_USER_DATA' "${x86[@]}"
variant "without the feature" ARCH=x86_64 "-d PERF_USER_DATA" '!PERF_USER_DATA' "${x86[@]}"
variant "without the KUnit tests" ARCH=x86_64 "-d KUNIT" '!PERF_USER_DATA_KUNIT_TEST' "${x86[@]}"
# x86 cannot do without perf events.
variant "for arm64, without PERF_EVENTS" "ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-" \
	"-d PERF_EVENTS" '!PERF_EVENTS' kernel/fork.o kernel/sched/core.o arch/arm64/kernel/ptrace.o fs/exec.o \
	mm/mmap.o
variant "with clang" "ARCH=x86_64 CC=clang-19" "" CC_IS_CLANG "${x86[@]}"
echo "All configurations build"
