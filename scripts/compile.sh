# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# These functions compile each part. Source this file after lib.sh.

# shellcheck source=scripts/packages.sh
source "$top/scripts/packages.sh"
# shellcheck source=scripts/source.sh
source "$top/scripts/source.sh"
# shellcheck source=scripts/pmu/qemu.sh
source "$top/scripts/pmu/qemu.sh"

# These options give the same perf on every machine, whatever else is installed there.
perf_options=(
	NO_BABELTRACE2=1 NO_CAPSTONE=1 NO_JVMTI=1 NO_LIBCRYPTO=1 NO_LIBLLVM=1 NO_LIBUNWIND=1
	NO_RUST=1 NO_SDT=1 NO_SHELLCHECK=1 PYTHON=/usr/bin/python3
)
# Every build of perf has these options too, except that for the .deb.
lean_perf_options=(
	BUILD_BPF_SKEL=0 NO_JEVENTS=1 NO_LIBBABELTRACE=1 NO_LIBBPF=1 NO_LIBDEBUGINFOD=1 NO_LIBNUMA=1
	NO_LIBPERL=1 NO_PERF_READ_VDSO32=1 NO_PERF_READ_VDSOX32=1 prefix=/usr/local
)
# A perf that only reads and writes perf.data needs no Python or TUI.
small_perf_options=(NO_LIBPYTHON=1 NO_SLANG=1)

for_arch=(ARCH="$arch" CROSS_COMPILE="$cross")
# The tools that need libraries find those of another architecture through these options.
for_libraries=()
if [[ -n $sysroot ]]; then
	lean_perf_options+=("${small_perf_options[@]}")
	for_libraries=("${for_arch[@]}" CC="${cross}gcc --sysroot=$sysroot" CXX="${cross}g++ --sysroot=$sysroot"
		PKG_CONFIG=pkg-config PKG_CONFIG_SYSROOT_DIR="$sysroot"
		PKG_CONFIG_LIBDIR="$sysroot/usr/lib/${cross%-}/pkgconfig")
	perf_options+=("${for_libraries[@]}")
fi

# make_in DIR ARGS...: run make for outputs in DIR. A build that is killed can
# leave half a file that looks up to date, so remove the last files that it wrote.
make_in() {
	local dir=$1 newest status=0

	shift
	mkdir -p "$dir"
	if [[ -e $dir/.building ]]; then
		newest=$(find "$dir" -type f -printf '%Ts\n' | sort -n | tail -n1)
		find "$dir" -type f -newermt "@$((newest - 10))" ! -name .config -delete
	fi
	touch "$dir/.building"
	make -j"$jobs" "$@" || status=$?
	((status >= 128)) || rm -f "$dir/.building"
	return "$status"
}

# start_config SOURCE OUT: write the configuration into which the profile's fragments are merged.
start_config() {
	if [[ $profile != distro* ]]; then
		make -C "$1" O="$2" "${for_arch[@]}" tinyconfig
		return
	fi

	[[ -f $2/debian.config ]] || (debian_config "$2/debian.config")
	cp "$2/debian.config" "$2/.config"
	make -C "$1" O="$2" "${for_arch[@]}" mod2noconfig
}

# configure_kernel SOURCE OUT
configure_kernel() {
	local wanted lost fragments=("$top"/scripts/config/{guest,"guest-$arch","${profile%-rt}"}.config)

	[[ $profile == distro* ]] || fragments+=("$top"/scripts/config/tiny{,"-$arch"}.config)
	wanted=$(grep -hE '^(# )?CONFIG_' "${fragments[@]}")
	[[ -f $2/.config && $(cat "$2/wanted.config" 2>/dev/null) == "$wanted" ]] && return

	rm -f "$2/wanted.config"
	start_config "$1" "$2"
	(cd "$2" && "$1/scripts/kconfig/merge_config.sh" -m .config <(echo "$wanted"))
	make -C "$1" O="$2" "${for_arch[@]}" olddefconfig
	if [[ $1 != "$stock" ]] && lost=$(grep ^CONFIG_ <<<"$wanted" | grep -vxFf "$2/.config"); then
		die "these options could not be set: ${lost//$'\n'/ }"
	fi
	echo "$wanted" >"$2/wanted.config"
}

# compile_kernel SOURCE OUT TARGETS...
compile_kernel() {
	local source profiled=()

	configure_kernel "$1" "$2"
	# With CONFIG_GCOV_KERNEL, only the files that the series adds are profiled.
	for source in "$top"/kernel/events/*.c; do
		[[ $source == *_test.c ]] || profiled+=("GCOV_PROFILE_$(basename "$source" .c).o=y")
	done
	make_in "$2" -C "$1" O="$2" "${for_arch[@]}" "${profiled[@]}" "${@:3}"
}

# compile_perf SOURCE OUT OPTIONS...
compile_perf() {
	make_in "$2" -C "$1/tools/perf" O="$2" JOBS="$jobs" "${perf_options[@]}" \
		"${lean_perf_options[@]}" "${@:3}" "$2/perf"
}

compile_perf_module() {
	make_in "$out/perf" -C "$tree/tools/perf" O="$out/perf" JOBS="$jobs" "${perf_options[@]}" \
		"${lean_perf_options[@]}" "$out/perf/python/perf$(/usr/bin/python3-config --extension-suffix)"
}

# compile_library SOURCE OUT OPTIONS_AND_TARGETS...
compile_library() {
	make_in "$2" -C "$1/tools/lib/userdata" O="$2" "${for_arch[@]}" \
		CC="${cross}gcc${sysroot:+ --sysroot=$sysroot}" "${@:3}"
}

compile_programs() {
	local options=("${for_arch[@]}" "KHDR_INCLUDES=-isystem $kernel_out/usr/include")

	make_in "$out/tools" -C "$tree/tools/user_data" O="$out/tools" "${options[@]}"
	make_in "$out/selftests" -C "$tree/tools/testing/selftests/perf_events" \
		OUTPUT="$out/selftests" "${options[@]}"
}

# prepare: take the lock, and have the tools and the patched source ready
prepare() {
	lock
	need_build_packages
	need_tree
	need_sysroot
	[[ -z $pmu ]] || need_pmu
}

# first_time FILE MINUTES: if FILE is not built yet, say how long that will take.
first_time() {
	[[ -f $1 ]] || echo " (about $2 CPU-minutes the first time)"
}

build_kernel() {
	local minutes=20

	[[ $profile != distro* ]] || minutes=50
	step "Building the kernel$(first_time "$kernel_image" $minutes)" kernel \
		compile_kernel "$tree" "$kernel_out" "$image" headers
	step "Building the example and the selftests" programs compile_programs
}

build_stock_kernel() {
	profile=fast step "Building the unpatched kernel$(first_time "$stock_image" 20)" kernel-stock \
		compile_kernel "$stock" "$out/kernel-stock" "$image"
}

build_perf() {
	step "Building perf$(first_time "$out/perf/perf" 3)" perf compile_perf "$tree" "$out/perf"
}

# Build libuserdata and its tests, and install it under $out/installed.
build_library() {
	[[ -n $cross ]] || need_packages "${runtime_packages[@]}"
	step "Building libuserdata" library \
		compile_library "$tree" "$out/library" prefix="$out/installed" libdir="$out/installed/lib" \
		install tests
}

# Build the programs that 'perf test' profiles, and the unpatched perf that it compares with.
build_perf_test_programs() {
	# The package gcc-multilib, without a version, would conflict with the cross compilers.
	[[ -n $cross ]] || need_packages "${perf_test_packages[@]}" "gcc-$(gcc -dumpversion)-multilib"
	command -v rustc >/dev/null || need_packages rustc
	step "Building the unpatched perf$(first_time "$out/perf-stock/perf" 2)" perf-stock \
		compile_perf "$stock" "$out/perf-stock" "${small_perf_options[@]}" DEBUG=1 EXTRA_CFLAGS=-g2 WERROR=0
	[[ -n $cross ]] || step "Building perf's Python module" perf-module compile_perf_module
	step "Building the programs for perf's tests" perf-programs \
		make_in "$out/perf-programs" -C "$tree/tools/perf/tests/shell/user_data" \
		O="$out/perf-programs" CC="${cross}gcc${sysroot:+ --sysroot=$sysroot}"
}

# Build what bench-programs.sh, bench_machine.py and bench_runtimes.py need.
build_bench_programs() {
	need_packages "${runtime_packages[@]}"
	build_perf
	# Debian's gofmt is stripped, so build one that has its symbols.
	step "Building gofmt" gofmt env GOCACHE="$out/perf-programs/.go" go build -o "$out/gofmt" cmd/gofmt
	step "Building the programs to follow" perf-programs \
		make -C "$tree/tools/perf/tests/shell/user_data" O="$out/perf-programs" \
		"$out/perf-programs/"{actor-linked,fleet-0,fleet-go,ping-pong,preset-go,Preset.class}
}

build_all() {
	build_kernel
	[[ -n $only ]] || build_perf
}
