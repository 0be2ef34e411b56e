# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# These are the Debian packages that the rig needs. Source this file after lib.sh.

build_packages=(
	bc bison build-essential debian-archive-keyring flex git libdw-dev
	libelf-dev liblzma-dev libpfm4-dev libslang2-dev libssl-dev libtraceevent-dev
	libzstd-dev pkg-config python3 python3-dev python3-setuptools rsync
	universal-ctags xz-utils zlib1g-dev
)
x86_64_packages=(qemu-system-x86)
arm64_packages=(clang g++-aarch64-linux-gnu lld qemu-system-arm)
runtime_packages=(default-jdk-headless golang-go musl-tools php-cli postgresql ruby)
perf_test_packages=(
	"${runtime_packages[@]}" chromium clang curl dwz gdb gunicorn libc++-dev libc++abi-dev libc6-dbg
	libcap2-bin libdebuginfod1 libfcgi-bin linux-perf iproute2 lld php-fpm python3-dbg
	python3-uvicorn strace systemd uwsgi-core uwsgi-plugin-python3
)
deb_packages=(
	asciidoctor clang cpio debhelper dwarves kmod libbabeltrace-dev libdebuginfod-dev
	libnuma-dev libopencsd-dev libperl-dev llvm xmlto
)
qemu_packages=(libattr1-dev libcap-ng-dev libglib2.0-dev libpixman-1-dev meson ninja-build)
lint_packages=(flake8 mypy python3-git python3-ply shellcheck sparse)

apt_install() {
	"${as_root[@]}" apt-get update
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y --no-install-recommends "$@"
}

# need_packages NAME...: install missing packages. On other systems than Debian, the user has to.
need_packages() {
	local name missing=() as_root=()

	command -v dpkg-query >/dev/null || return 0

	for name; do
		[[ $(dpkg-query -W -f '${db:Status-Status}\n' "$name" 2>/dev/null) == installed* ]] ||
			missing+=("$name")
	done
	((${#missing[@]})) || return 0

	if ((EUID)); then
		as_root=(sudo)
		{ command -v sudo >/dev/null && sudo -v; } ||
			die "packages are missing; as root, run: apt-get install ${missing[*]}"
	fi
	step "Installing ${missing[*]}" packages apt_install "${missing[@]}"
}

conda_create() {
	rm -rf "$1"
	micromamba create -q -y -p "$1" --override-channels -c conda-forge "${@:2}"
	touch "$1/.complete"
}

# need_conda PREFIX SPEC...: have these packages of conda-forge under PREFIX. This takes micromamba.
need_conda() {
	[[ -f $1/.complete ]] || step "Installing ${*:2}" conda conda_create "$@"
}

need_build_packages() {
	local -n more=${arch}_packages

	[[ $(uname -m) == x86_64 ]] || die "the test rig needs an x86-64 host; 'make apply' works on any"
	need_packages "${build_packages[@]}" "${more[@]}"
}
