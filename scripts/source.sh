# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Getting the kernel source: $stock as it comes, $tree with the series applied.
# Sourced after lib.sh. Everything appears under its final name only when it is
# complete, so an interrupted run leaves nothing that the next would trust.

debian_suite=trixie-backports

debian_mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n1
}

# debian_apt TYPE SUITE ARGS...: apt-get for another suite, with private state
debian_apt() {
	local type=$1 suite=$2 state=$PWD/apt mirror options

	shift 2
	mirror=$(debian_mirror)
	if [[ -z $mirror ]]; then
		# No lists yet: fetch the machine's own, privately.
		mkdir -p "$state/own/partial"
		apt-get -o Dir::State::Lists="$state/own" -o Dir::Cache="$state" update
		mirror=$(APT_CONFIG=<(echo "Dir::State::Lists \"$state/own\";") debian_mirror)
	fi
	[[ -n $mirror ]] ||
		die "apt knows no Debian mirror; set KERNEL_SRC to a Linux $base tree or tarball"

	mkdir -p "$state"/{lists/partial,cache/archives/partial,parts}
	echo "$type [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
		>"$state/sources.list"
	options=(-o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts="$state/parts"
		-o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache" -o Acquire::Retries=3)
	apt-get "${options[@]}" --error-on=any update
	apt-get "${options[@]}" "$@"
}

unpack_debian() {
	debian_apt deb "$debian_suite" download "linux-source-$base"
	dpkg-deb --fsys-tarfile linux-source-*.deb |
		tar -xO "./usr/src/linux-source-$base.tar.xz" |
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

# What KERNEL_SRC holds now; when that changes, it is copied again.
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

	rm -rf "$work/identity" "$work/partial" "$stock" "$tree" "$out"
	mkdir -p "$work/partial/linux"
	step "Getting the source of Linux $base" source unpack
	series check-tree "$work/partial/linux" --name "${kernel_src:-linux-source-$base}"
	mv "$work/partial/linux" "$stock"
	rm -rf "$work/partial"
	echo "$identity" >"$work/identity"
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
