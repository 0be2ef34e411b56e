#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test-pythons: run the library's tests with each version of CPython that its table has.
source "$(dirname "$0")/lib.sh"

command -v micromamba >/dev/null || die "this needs micromamba, to install the Pythons of conda-forge"

# install_python VERSION PREFIX
install_python() {
	rm -rf "$2"
	micromamba create -q -y -p "$2" --override-channels -c conda-forge "python=$1"
	touch "$2/.complete"
}

mkdir -p "$logs"
prefixes=
mapfile -t minors < <(grep -oP '^\[\K\d+' "$top/tools/lib/userdata/runtimes/python/offsets.h")
for minor in "${minors[@]}"; do
	prefix=$build_dir/pythons/3.$minor
	[[ -f $prefix/.complete ]] || step "Installing Python 3.$minor" pythons install_python "3.$minor" "$prefix"
	prefixes+=${prefixes:+:}$prefix
done

BASE=$base ARCH=$arch TESTS=library-host NEWER=$prefixes "$top/scripts/test.sh"
