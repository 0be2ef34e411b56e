#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test-pythons: run the library's tests with each version of CPython that its table has.
source "$(dirname "$0")/lib.sh"
source "$top/scripts/packages.sh"

command -v micromamba >/dev/null || die "this needs micromamba, to install the Pythons of conda-forge"

mkdir -p "$logs"
prefixes=
mapfile -t minors < <(grep -oP '^\[\K\d+' "$top/tools/lib/userdata/runtimes/python/offsets.h")
for minor in "${minors[@]}"; do
	prefix=$build_dir/pythons/3.$minor
	need_conda "$prefix" "python=3.$minor"
	prefixes+=${prefixes:+:}$prefix
done

BASE=$base ARCH=$arch TESTS=library-host NEWER=$prefixes "$top/scripts/test.sh"
