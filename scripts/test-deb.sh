#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test-deb: boot the packaged kernel, and run the packaged programs on it.
source "$(dirname "$0")/lib.sh"
source "$top/scripts/results.sh"
source "$top/scripts/packages.sh"

[[ -z $pmu ]] || die "the packages are tested without a model of a PMU: leave out PMU="
BASE=$base ARCH=$arch PROFILE=$profile CONFIG='' "$top/scripts/deb.sh" >/dev/null
need_packages linux-perf man-db

unpacked=$(mktemp -d)
trap 'rm -rf "$unpacked"' EXIT
packages=$out/packages
dpkg-deb -x "$packages"/linux-image-*.deb "$unpacked"
dpkg-deb -x "$packages"/perf-user-data_*.deb "$unpacked/deb"

# From here on, only the contents of the packages are used.
kernel_image=$(echo "$unpacked"/boot/vmlinuz-*)
out=$unpacked
ln -s deb/usr/lib/perf-user-data/libexec/perf-selftests "$out/selftests"
cd "$out" || exit

new_results deb
alongside in_guest packages -- packages "$packages"
alongside in_guest selftests -- selftests "$(basename -a selftests/{sample,user_data}_* |
	grep -vxE 'user_data_(lsm|bind_lsm|mte|stress)' | xargs)"
report
