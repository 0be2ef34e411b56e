# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Make a Debian package of a directory. Source this file after lib.sh.

# library_dependencies FILE...: list the packages of the libraries that these files need.
library_dependencies() (
	local options=()

	[[ -z $sysroot ]] || options=(-L"$sysroot/.shlibs" -l"$sysroot/usr/lib/${cross%-}")
	mkdir -p "$out/shlibdeps/debian"
	cd "$out/shlibdeps" && touch debian/control
	dpkg-architecture -a "${arch/x86_64/amd64}" -c dpkg-shlibdeps -O "${options[@]}" "$@" |
		sed 's/^shlibs:Depends=//'
)

# build_deb ROOT NAME DEPENDS: replace ROOT with a package of version $deb_version next to it.
# The standard input has the remaining fields of the control file.
build_deb() {
	mkdir -p "$1/DEBIAN"
	cat - /dev/fd/3 3<&0 >"$1/DEBIAN/control" <<-END
		Package: $2
		Version: $deb_version
		Architecture: ${arch/x86_64/amd64}
		Maintainer: ${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>
		Installed-Size: $(du -sk "$1" | cut -f1)
		Depends: $3
		Priority: optional
	END
	chmod -R u+w,go=rX "$1"
	dpkg-deb --root-owner-group --build "$1" "${1%/*}"
	rm -r "$1"
}
