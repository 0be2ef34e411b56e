#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test-deb: boot the packaged kernel, and run the packaged programs on it.
source "$(dirname "$0")/lib.sh"
source "$top/scripts/results.sh"

CONFIG='' "$top/scripts/deb.sh" >/dev/null

unpacked=$(mktemp -d)
trap 'rm -rf "$unpacked"' EXIT
dpkg-deb -x "$out"/packages/linux-image-*.deb "$unpacked"
tar -xf "$out"/packages/*.tar.gz -C "$unpacked"

# From here on, nothing of the build is used.
kernel_image=$(echo "$unpacked"/boot/vmlinuz-*)
out=$unpacked
ln -s bin "$out/perf"
ln -s libexec/perf-selftests "$out/selftests"
export PERF_EXEC_PATH=$out/libexec/perf-core
cd "$out" || exit

guest --name demo --timeout 900 -- user-data-demo

new_results deb
in_guest selftests -- selftests "$(cd selftests && echo sample_* user_data_[!s]*)"
report
