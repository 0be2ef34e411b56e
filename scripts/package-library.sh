# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Package libuserdata. Source this file after compile.sh and package.sh.

# add_library_licence ROOT PACKAGE
add_library_licence() {
	cat <(echo 'You may use libuserdata under either of these two licences.') \
		"$tree"/LICENSES/preferred/{LGPL-2.1,BSD-2-Clause} |
		install -Dm644 /dev/stdin "$1/usr/share/doc/$2/copyright"
}

# make_library_debs DIR: one package has the shared library, and the other has the rest.
make_library_debs() {
	local dev=$1/dev shared=$1/shared libdir=usr/lib/$arch-linux-gnu

	libdir=${libdir/arm64/aarch64}
	compile_library "$tree" "$out/library" DESTDIR="$dev" prefix=/usr libdir="/$libdir" \
		install install_doc
	gzip -9n "$dev"/usr/share/man/man*/*

	mkdir -p "$shared"/{DEBIAN,"$libdir"}
	mv "$dev/$libdir"/libuserdata.so.* "$shared/$libdir"
	"${cross}strip" --strip-unneeded "$shared/$libdir"/libuserdata.so.*.*
	echo 'libuserdata 1 libuserdata1' >"$shared/DEBIAN/shlibs"
	echo 'activate-noawait ldconfig' >"$shared/DEBIAN/triggers"

	add_library_licence "$shared" libuserdata1
	build_deb "$shared" libuserdata1 "$(library_dependencies "$shared/$libdir"/libuserdata.so.*.*)" <<-END
		Section: libs
		Description: library that puts a program's variables into perf samples
		 libuserdata finds a variable or a runtime's context in running programs,
		 has the kernel copy it into each sample, and turns samples into values.
	END

	add_library_licence "$dev" libuserdata-dev
	build_deb "$dev" libuserdata-dev "libuserdata1 (= $deb_version), libdw-dev, libelf-dev" <<-END
		Section: libdevel
		Description: library that puts a program's variables into perf samples (development files)
		 This package has the header, the static library, the pkg-config file, the
		 man pages and an example.
	END
}
