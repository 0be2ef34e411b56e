# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Get the kernel source: $stock is unpatched, and $tree has the series applied.
# Source this file after lib.sh. A directory gets its final name only when it is
# complete, so an interrupted run leaves nothing that the next run would trust.

# shellcheck source=scripts/debian.sh
source "$top/scripts/debian.sh"

unpack_debian() {
	local package=linux-source-$base

	download_for_base "$package"
	dpkg-deb --fsys-tarfile linux-source-*.deb |
		tar -xO "./usr/src/$package.tar.xz" |
		xz -d -T0 | tar -x --no-same-owner --strip-components=1 -C linux
}

unpack() {
	cd "$work/partial" || return
	if [[ -z $kernel_src ]]; then
		unpack_debian
	elif [[ -f $kernel_src ]]; then
		tar -xf "$kernel_src" --no-same-owner --strip-components=1 -C linux
	elif [[ -e $kernel_src/.git ]]; then
		git -C "$kernel_src" archive HEAD | tar -x --no-same-owner -C linux
	else
		cp -a --reflink=auto "$kernel_src/." linux
		[[ ! -e linux/.config ]] || make -C linux mrproper
	fi
}

# Print a text that changes whenever the source does. The source is then copied again.
source_identity() {
	if [[ -z $kernel_src ]]; then
		echo "linux-source-$base"
	elif [[ -e $kernel_src/.git ]]; then
		git -C "$kernel_src" rev-parse 'HEAD^{tree}'
	else
		find "$kernel_src" -type f -printf '%P %s %T@\n' | sort | sha1sum
	fi
}

need_stock() {
	local identity

	if [[ -n $kernel_src ]]; then
		[[ -e $kernel_src ]] || die "KERNEL_SRC=$kernel_src does not exist"
		[[ -f $kernel_src ]] || series check-tree "$kernel_src"
	elif ! command -v apt-get >/dev/null; then
		die "without apt, set KERNEL_SRC to a Linux $base tree or tarball from kernel.org"
	fi

	identity=$(source_identity)
	[[ -d $stock && $(cat "$work/identity" 2>/dev/null) == "$identity" ]] && return

	rm -rf "$work"
	mkdir -p "$work/partial/linux" "$logs"
	step "Getting the source of Linux $base" source unpack
	series check-tree "$work/partial/linux" --name "${kernel_src:-linux-source-$base}"
	mv "$work/partial/linux" "$stock"
	rm -rf "$work/partial"
	echo "$identity" >"$work/identity"
}

# need_stocks: get the unpatched source of every base, and list them in the array $stocks.
# With KERNEL_SRC, there is only the source of this base.
need_stocks() {
	local each

	stocks=()
	if [[ -n $kernel_src ]]; then
		need_stock
		stocks=("$stock")
		return
	fi
	for each in "$top"/patches/*/series; do
		each=$(basename "${each%/series}")
		base=$each work=$build_dir/$each stock=$build_dir/$each/stock logs=$build_dir/$each/$arch/logs \
			need_stock
		stocks+=("$build_dir/$each/stock")
	done
}

need_tree() {
	need_stock
	if [[ ! -d $tree ]]; then
		rm -rf "$tree.partial"
		step "Copying the source" copy cp -a --reflink=auto "$stock" "$tree.partial"
		mv "$tree.partial" "$tree"
	fi
	series sync "$stock" "$tree"
}
