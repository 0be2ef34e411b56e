#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make deb [CONFIG=FILE]
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"
source "$top/scripts/package.sh"
source "$top/scripts/package-library.sh"
source "$top/scripts/package-perf.sh"

config=${CONFIG:+$(absolute "$CONFIG")}
if [[ -n $config ]]; then
	[[ -f $config && -r $config ]] || die "CONFIG=$config cannot be read"
	grep -q "^CONFIG_${arch^^}=y" "$config" ||
		die "CONFIG=$config is not the configuration of an $arch kernel; see ARCH in 'make help'"
fi

configure_from_user() {
	mkdir -p "$1"
	cp "$config" "$1/.config"
	# A distribution's configuration names keys that only the distribution has.
	"$tree/scripts/config" --file "$1/.config" -e PERF_EVENTS --set-str SYSTEM_TRUSTED_KEYS '' \
		--set-str SYSTEM_REVOCATION_KEYS '' --undefine MODULE_SIG_KEY \
		--set-str LOCALVERSION -user-data
	make -C "$tree" O="$1" "${for_arch[@]}" olddefconfig
}

package_kernel() {
	local dir=$kernel_out profiles=

	if [[ -n $config ]]; then
		dir=$out/kernel-custom
		configure_from_user "$dir"
	else
		# The test kernel has no modules to build against it.
		profiles=pkg.linux-upstream.nokernelheaders
	fi

	# The packages appear next to the build directory.
	rm -f "$out"/linux-*.{deb,buildinfo,changes}
	DEB_BUILD_PROFILES=$profiles make_in "$dir" -C "$tree" O="$dir" "${for_arch[@]}" \
		${cross:+DPKG_FLAGS=-d} bindeb-pkg
	mv "$out"/linux-*.deb "$packages"
	rm -f "$out"/linux-*.{buildinfo,changes}
}

prepare
need_packages "${deb_packages[@]}"
build_all

deb_version=$(make -s -C "$tree" kernelversion | tr - '~')-$(date -u +%Y%m%d%H%M)
packages=$out/packages
rm -rf "$packages"
mkdir "$packages"
step "Packaging the kernel${config:+ (hours, for the configuration of a distribution)}" deb package_kernel
step "Packaging libuserdata" library-deb make_library_debs "$packages"
step "Packaging a complete perf$(first_time "$out/perf-complete/perf" 6)" perf-deb make_perf_deb "$packages"
step "Packaging the lean perf" tarball make_perf_tarball "$packages"
printf '%s\n' "$packages"/*
