#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make lint-series: apply the patches one by one, and after each build what it can affect.
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"

scratch=$out/each-patch
src=$scratch/src
headers="KHDR_INCLUDES=-isystem $scratch/kernel/usr/include"

# These are the parts of the kernel that the series touches.
objects=(kernel/events/ kernel/trace/trace_event_perf.o kernel/{fork,ptrace}.o fs/exec.o
	fs/proc/base.o mm/mmap.o)
if [[ $arch == x86_64 ]]; then
	objects+=(arch/x86/events/ arch/x86/kernel/{nmi,perf_regs}.o)
else
	objects+=(arch/arm64/mm/contpte.o)
fi

# touches PATTERN [EXCEPTION]: tell whether the patch touches a file that matches only PATTERN.
touches() {
	grep -E "$1" <<<"$touched" | grep -vE "${2:-^$}" >/dev/null
}

make_kernel() {
	make -j"$jobs" -C "$src" O="$scratch/kernel" "${for_arch[@]}" "$@"
}

configure() {
	make_kernel KCONFIG_ALLCONFIG="$kernel_out/.config" alldefconfig
}

# symbols NM_OPTION...: list the global symbols of the kernel's objects.
symbols() {
	(cd "$scratch/kernel" && find "${objects[@]}" -name '*.o' -exec "${cross}nm" -gj "$@" {} +) | sort -u
}

# The kernel is not linked, which would take a whole build. Instead, note which symbols
# the objects lack after each patch. It is an error if a later patch supplies one.
build_kernel_objects() {
	make_kernel "${objects[@]}"
	symbols --defined-only >"$scratch/defined"
	if awk 'NR == FNR { defined[$1]; next } $1 in defined { print "error: " $2 " already needs " $1 }' \
		"$scratch/defined" "$scratch/lacking" | grep .; then
		return 1
	fi
	symbols --undefined-only | comm -23 - "$scratch/defined" | sed "s|$| ${1##*/}|" >"$scratch/lacking"
}

build_patched_perf() {
	local options=(DEBUG=1 EXTRA_CFLAGS=-g0)

	# perf would probe for its libraries again after each patch, which takes longer than most builds.
	if [[ ! -f $scratch/features ]] || touches '^tools/(build/|perf/Makefile\.config)'; then
		make_in "$scratch/perf" -C "$src/tools/perf" O="$scratch/perf" JOBS="$jobs" "${perf_options[@]}" \
			"${lean_perf_options[@]}" "${options[@]}" FEATURE_DUMP_COPY="$scratch/features" feature-dump
	fi
	compile_perf "$src" "$scratch/perf" "${options[@]}" FEATURES_DUMP="$scratch/features"
}

build_patch() {
	local touched

	touched=$(sed -n 's|^diff --git a/\S* b/||p' "$1" | sed -E '/(^|\/)Documentation\/|^MAINTAINERS$/d')
	# Preparing $tree has shown that each change lands in the right place with so little context.
	GIT_CEILING_DIRECTORIES=$scratch git -C "$src" apply -C1 "$1"

	if touches '(^|/)Kconfig'; then
		configure
	fi
	if touches '(^|/)uapi/' '^tools/'; then
		make_kernel headers
	fi
	if touches . '^tools/'; then
		build_kernel_objects "$1"
	fi
	if touches '^tools/(lib|include|build)/' && [[ -f $src/tools/lib/userdata/Makefile ]]; then
		make_in "$scratch/userdata" -C "$src/tools/lib/userdata" O="$scratch/userdata" "${for_libraries[@]}"
	fi
	# Scripts and the programs of the shell tests are no part of perf's binary.
	if touches '^tools/(perf|include|lib|build)/' '^tools/perf/(tests/shell/|scripts/.*\.py$)'; then
		build_patched_perf
	fi
	if touches '^tools/perf/tests/shell/user_data/'; then
		make_in "$scratch/perf-programs" -C "$src/tools/perf/tests/shell/user_data" \
			O="$scratch/perf-programs" CC="${cross}gcc${sysroot:+ --sysroot=$sysroot}"
	fi
	if touches '^tools/testing/'; then
		make_in "$scratch/selftests" -C "$src/tools/testing/selftests/perf_events" \
			OUTPUT="$scratch/selftests" "${for_arch[@]}" "$headers"
	fi
	if touches '^tools/user_data/'; then
		make_in "$scratch/tools" -C "$src/tools/user_data" O="$scratch/tools" "${for_arch[@]}" "$headers"
	fi
}

prepare
step "Configuring the kernel" config configure_kernel "$tree" "$kernel_out"
unlock

rm -rf "$scratch"
mkdir -p "$scratch/kernel"
touch "$scratch/lacking"
# git apply replaces a file instead of writing to it, so hard links to the unpatched files are safe.
cp -al "$stock" "$src"
step "Configuring the unpatched kernel" each-patch configure
step "Installing the kernel's headers" each-patch make_kernel headers

while read -r patch; do
	step "Building ${patch##*/}" each-patch build_patch "$patch"
done < <(series list "$stock")

rm -rf "$scratch"
echo "Each patch builds"
