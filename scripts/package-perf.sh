# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Package perf, the demo and the selftests. Source this file after compile.sh and package.sh.

# The package installs under this directory, so that it does not conflict with linux-perf.
deb_prefix=/usr/lib/perf-user-data

# add_programs PREFIX
add_programs() {
	mkdir -p "$1"/{bin,libexec/perf-selftests}
	cp "$out"/tools/{bind-string,count-by-tls,demo-server,user-data-bench} "$1/bin"
	# The demo has to be a single file, so put the functions that it sources into it.
	sed -e "/^source .*guest-lib/{r $top/scripts/guest-lib.sh" -e 'd}' "$top/scripts/demo-guest.sh" |
		install /dev/stdin "$1/bin/user-data-demo"
	find "$out/selftests" -maxdepth 1 -type f -executable -exec cp -t "$1/libexec/perf-selftests" {} +
}

# make_perf_tarball DIR: the tarball is for /usr/local, where the lean perf looks for its scripts
make_perf_tarball() {
	local dir=$1/tools

	add_programs "$dir"
	mkdir "$dir/libexec/perf-core"
	cp "$out/perf/perf" "$dir/bin"
	cp -r "$tree/tools/perf/scripts" "$dir/libexec/perf-core"

	tar -czf "$1/perf-user-data-$base-$arch.tar.gz" --owner=0 --group=0 -C "$dir" bin libexec
	rm -r "$dir"
}

# install_complete_perf ROOT: build a perf with the features of Debian's perf for this base.
install_complete_perf() {
	local dir=$out/perf-complete name options=(
		"${perf_options[@]}" CORESIGHT=1 USE_ASCIIDOCTOR=1 KBUILD_BUILD_TIMESTAMP="$(date -uR)"
		prefix="$deb_prefix" ETC_PERFCONFIG=/etc/perfconfig DESTDIR="$1"
	)
	local libraries=(debuginfod dw lzma numa opencsd python slang stdc++ traceevent zstd)

	if [[ -n $cross ]]; then
		# Leave out Perl and the Python module, which would be built with the host's flags.
		options+=(NO_LIBPERL=1 LANG_BINDINGS= PYTHON_CONFIG="$sysroot/usr/bin/${cross}python3-config")
	fi
	make_in "$dir" -C "$tree/tools/perf" O="$dir" JOBS="$jobs" "${options[@]}" install-tools install-man
	[[ -n $cross ]] || install -Dm644 -t "$1$deb_prefix/lib/python" "$dir"/python/perf*.so

	# perf's build leaves out what it does not find, and succeeds.
	grep -qx CONFIG_PERF_BPF_SKEL=y "$dir/.config-detected" || die "perf was built without BPF"
	for name in "${libraries[@]}"; do
		[[ $(readelf -d "$dir/perf") == *"[lib$name"* ]] || die "perf was built without lib$name"
	done
}

# add_service ROOT: nothing enables it, not even 'systemctl preset-all' on a new machine.
add_service() {
	local source=$top/scripts/service

	install -Dm644 -t "$1/usr/lib/systemd/system" "$source"/perf-user-data*
	install -Dm644 /dev/stdin "$1/usr/lib/systemd/system-preset/90-perf-user-data.preset" \
		<<<"disable perf-user-data.service"
	install -D -t "$1$deb_prefix/libexec" "$source/profiles"
	install -Dm644 "$source/default" "$1/etc/default/perf-user-data"
	install -Dm644 /dev/stdin "$1/DEBIAN/conffiles" <<<"/etc/default/perf-user-data"
}

# make_perf_deb DIR
make_perf_deb() {
	local root=$1/root prefix=$1/root$deb_prefix depends

	mkdir -p "$root"/usr/{bin,share/man/man1}
	install_complete_perf "$root"
	add_programs "$prefix"
	add_service "$root"
	rm "$prefix/bin/trace"
	"${cross}strip" "$prefix/bin/perf"
	install -Dm644 "$top/LICENSE" "$root/usr/share/doc/perf-user-data/copyright"

	ln -sr "$prefix/bin/perf" "$root/usr/bin/perf-user-data"
	ln -sr "$prefix/bin/user-data-demo" "$root/usr/bin"
	# perf's scripts run "perf", and look here first.
	ln -sr "$prefix/bin/perf" "$prefix/libexec/perf-core"
	# Link only the new pages. linux-perf has the others' names, and 'perf help' still finds ours.
	gzip -9n "$prefix"/share/man/man1/*
	ln -sr "$prefix"/share/man/man1/perf-{user-data,value-profiling}.1.gz "$root/usr/share/man/man1"

	depends=$(library_dependencies "$prefix"/bin/{perf,count-by-tls,demo-server,user-data-bench})
	build_deb "$root" perf-user-data "$depends, python3:any" <<-END
		Recommends: man-db
		Suggests: curl, systemd
		Section: devel
		Description: perf that splits a profile by request, query or any variable
		 The command is perf-user-data. Its option --user-data needs a kernel with
		 PERF_SAMPLE_USER_DATA. This package can be installed beside linux-perf.
	END
}
