# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Download Debian packages without installing them. Source this file after lib.sh.

apt_options=()

# private_apt ARGS...: run apt-get with its state in the current directory.
private_apt() {
	mkdir -p apt/{lists/partial,cache/archives/partial}
	apt-get -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt/cache" \
		-o Debug::NoLocking=1 -o Acquire::Retries=3 "${apt_options[@]}" "$@"
}

# use_architecture NAME: make private_apt get packages for NAME, as if none were installed.
use_architecture() {
	apt_options+=(-o APT::Architecture="$1" -o APT::Architectures="$1" -o Dir::State::status=/dev/null)
}

# use_suite SUITE [deb-src]: make private_apt use that suite of the machine's Debian mirror.
use_suite() {
	local mirror

	# shellcheck disable=SC2016
	mirror=$(private_apt indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian')
	[[ -n $mirror ]] ||
		die "apt knows no Debian mirror. Without one, set KERNEL_SRC to a Linux $base tree or tarball, and no PMU"

	mkdir -p apt/parts
	echo "${2:-deb} [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirror%%$'\n'*} $1 main" \
		>apt/sources.list
	apt_options+=(-o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts="$PWD/apt/parts")
	private_apt --error-on=any update
}

# download_for_base PACKAGE: get one of Debian's kernel packages from whichever suite has it.
download_for_base() {
	private_apt update
	private_apt --print-uris download "$1" >/dev/null 2>&1 || use_suite trixie-backports
	private_apt download "$1"
}

# debian_config FILE: write Debian's kernel configuration for $base, $arch and $profile.
debian_config() {
	local name=${arch/x86_64/amd64} pattern

	command -v apt-get >/dev/null || die "PROFILE=$profile needs Debian's apt, for its configuration"
	rm -rf "$1.partial"
	mkdir -p "$1.partial"
	cd "$1.partial" || return

	use_architecture "$name"
	download_for_base "linux-config-$base"
	dpkg-deb -x linux-config-*.deb .

	# The real-time file is config.amd64_rt_amd64 for 6.12; later names have rt-amd64 instead.
	[[ $profile == *-rt ]] && pattern="_rt[-_]$name" || pattern=none_$name
	xz -dc "$(find usr/src -name "config.$name*$pattern.xz")" >config
	mv config "$1"
	rm -rf "$1.partial"
}

sysroot_packages=(
	bash coreutils dash diffutils findutils grep libc6-dev libdw-dev libelf-dev
	liblzma-dev libpfm4-dev libstdc++6 libtraceevent-dev libzstd-dev mawk mount
	procps sed util-linux zlib1g-dev
	# For a test of libc++'s strings
	libc++-dev libc++abi-dev
	# For the perf of the .deb
	libbabeltrace-dev libdebuginfod-dev libnuma-dev libopencsd-dev libpython3-dev
	libslang2-dev libssl-dev
)

unpack_sysroot() {
	local deb link

	mkdir -p "$sysroot.partial"/root/{usr/{bin,lib,sbin},dev,proc,sys}
	cd "$sysroot.partial" || return
	ln -s usr/{bin,lib,sbin} root

	use_architecture "$arch"
	private_apt update
	private_apt install --download-only -y --no-install-recommends "${sysroot_packages[@]}"
	for deb in apt/cache/archives/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --no-same-owner --keep-directory-symlink -C root
		# Note the package's libraries, if it has any, for dpkg-shlibdeps.
		dpkg-deb --info "$deb" shlibs >>root/.shlibs 2>/dev/null || true
	done

	ln -sf mawk root/usr/bin/awk
	# Make absolute links relative, since the linker follows them from outside the sysroot.
	find root/usr/lib -lname '/lib/*' | while read -r link; do
		ln -sfr "root$(readlink "$link")" "$link"
	done
	echo "${sysroot_packages[*]}" >root/.packages
}

need_sysroot() {
	[[ -n $sysroot ]] || return 0

	if [[ $(cat "$sysroot/.packages" 2>/dev/null) != "${sysroot_packages[*]}" ]]; then
		command -v apt-get >/dev/null || die "ARCH=$arch needs Debian's apt, for the guest's programs"
		rm -rf "$sysroot" "$sysroot.partial"
		step "Getting Debian's programs for $arch" sysroot unpack_sysroot
		mv "$sysroot.partial/root" "$sysroot"
		rm -rf "$sysroot.partial"
	fi
	install -C "$top/scripts/guest-init.sh" "$sysroot/init"
}
