#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make deb [CONFIG=FILE]
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"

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

# Laid out for /usr/local, where perf looks for its scripts.
package_tools() {
	local dir=$packages/tools

	mkdir -p "$dir"/{bin,libexec/perf-core,libexec/perf-selftests}
	cp "$out/perf/perf" "$out"/tools/{count-by-tls,demo-server,user-data-bench} "$dir/bin"
	cp "$top/scripts/demo-guest.sh" "$dir/bin/user-data-demo"
	cp -r "$tree/tools/perf/scripts" "$dir/libexec/perf-core"
	find "$out/selftests" -maxdepth 1 -type f -executable -exec cp -t "$dir/libexec/perf-selftests" {} +

	tar -czf "$packages/perf-user-data-$base-$arch.tar.gz" --owner=0 --group=0 -C "$dir" bin libexec
	rm -r "$dir"
}

prepare
need_packages cpio debhelper dwarves kmod
build_all

packages=$out/packages
rm -rf "$packages"
mkdir "$packages"
step "Packaging the kernel${config:+ (hours, for the configuration of a distribution)}" deb package_kernel
step "Packaging perf and the selftests" tarball package_tools
printf '%s\n' "$packages"/*
