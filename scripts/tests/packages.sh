#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# packages.sh PACKAGES UNPACKED_DEB: install perf in the guest, and use it as
# its user would. Prints TAP.
set -u

packages=$1 unpacked=$2 here=$(dirname "$(realpath "$0")")
export PATH=/usr/bin:/usr/sbin
unset PERF_EXEC_PATH

installs_beside_linux_perf() {
	if native; then
		dpkg -i "$packages"/perf-user-data_*.deb
		dpkg -S /usr/bin/perf | grep ^linux-perf:
	else
		cp -a "$unpacked/usr/." /usr
	fi
	perf-user-data version
}

has_the_features_of_linux_perf() {
	local name

	for name in bpf bpf_skeletons debuginfod dwarf libelf libnuma libopencsd libpfm4 \
		libpython libslang libtraceevent lzma zlib zstd; do
		perf-user-data check feature "$name"
	done
}

# The x86 guest has no PMU, so perf is shown that of a Skylake.
knows_vendor_events() {
	local pmu=sys/bus/event_source/devices/cpu

	if ! native; then
		perf-user-data list --raw-dump | grep -ow l1d_cache_refill_rd
		return
	fi
	mkdir -p $pmu/format
	echo 4 >$pmu/type
	echo config:0-7 >$pmu/format/event
	echo config:8-15 >$pmu/format/umask
	SYSFS_PATH=$PWD/sys PERF_CPUID=GenuineIntel-6-55-4 perf-user-data list --raw-dump |
		grep -ow mem_inst_retired.all_loads
}

# A guest of another architecture has no compiler, so there only the files are checked.
library_builds_the_example() {
	if ! native; then
		dpkg-deb -c "$packages"/libuserdata1_*.deb | grep libuserdata.so.1
		return
	fi
	dpkg -i "$packages"/libuserdata{1,-dev}_*.deb
	man libuserdata-schema | grep userdata_schema__store
	"$here/../../tools/lib/userdata/tests/guest/example.sh" /usr
}

has_man_pages() {
	test -s /usr/share/man/man1/perf-user-data.1.gz
	test -s /usr/share/man/man1/perf-value-profiling.1.gz
	native || return 0
	man perf-user-data | grep postgres
	perf-user-data help record | grep -e --user-data
}

# The demo stays on one CPU, for the reason that demo.sh gives.
runs_the_demo() {
	taskset 1 user-data-demo >demo 2>&1 || { cat demo; return 1; }
	cat demo
	if grep -i error demo; then return 1; fi
}

# The script runs "perf", and must get ours although linux-perf's is in PATH.
runs_its_own_scripts() {
	perf-user-data record -g --user-data request_id -o perf.data -- \
		/usr/lib/perf-user-data/bin/demo-server
	perf-user-data script report stackcollapse -- --root request_id >folded
	grep -m1 request_id folded
}

tarball_runs_the_demo() {
	tar -xf "$packages"/perf-user-data-*.tar.gz -C /usr/local --no-overwrite-dir
	taskset 1 /usr/local/bin/user-data-demo
}

# A guest of another architecture cannot run the host's dpkg or man.
native() {
	[[ $(uname -m) == x86_64 ]]
}

tests=(
	installs_beside_linux_perf has_the_features_of_linux_perf knows_vendor_events
	has_man_pages runs_the_demo runs_its_own_scripts tarball_runs_the_demo
	library_builds_the_example
)

cd "$(mktemp -d)" || exit
printf 'TAP version 13\n1..%d\n' ${#tests[@]}
for i in "${!tests[@]}"; do
	(
		set -e
		"${tests[i]}"
	) 2>&1 | sed 's/^/# /'
	((PIPESTATUS[0])) && printf 'not '
	echo "ok $((i + 1)) ${tests[i]}"
done
