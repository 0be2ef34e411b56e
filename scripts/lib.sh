# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The other scripts source this file for their settings, paths and progress output.

set -euo pipefail

say() {
	printf '%s\n' "$*" >&2
}

die() {
	say "error: $*"
	exit 1
}

# setting NAME DEFAULT: print the variable in lower case and without blanks.
setting() {
	local value=${!1:-$2}

	value=${value//[[:space:]]/}
	printf '%s' "${value,,}"
}

# number NAME DEFAULT: print the variable, which must be a whole number.
number() {
	local value

	value=$(setting "$1" "$2")
	[[ $value =~ ^([0-9]{1,15}|0x[0-9a-f]{1,12})$ ]] || die "$1=${!1} is not a whole number"
	[[ $value == 0x* ]] && echo $((value)) || echo $((10#$value))
}

# absolute PATH: also expands the ~ of VAR=~/dir, which make and some shells do not.
absolute() {
	realpath -m -- "${1/#\~\//$HOME/}"
}

# read_newer: set the array $newer to the install prefixes that NEWER lists.
read_newer() {
	local i

	IFS=: read -ra newer <<<"${NEWER:-}"
	for i in "${!newer[@]}"; do
		newer[i]=$(absolute "${newer[i]}")
		[[ -d ${newer[i]}/bin ]] || die "NEWER: ${newer[i]} has no bin directory"
	done
}

top=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
base=$(setting BASE 7.3)
arch=$(setting ARCH x86_64)
profile=$(setting PROFILE fast)
build_dir=$(absolute "${BUILD_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/perf-user-data}")
only=$(setting ONLY '')
kernel_src=${KERNEL_SRC:+$(absolute "$KERNEL_SRC")}

[[ -f $top/patches/$base/series ]] ||
	die "BASE=$base is not supported; there is a series for: $(cd "$top/patches" && echo [0-9]*)"
case $arch in
x86_64 | x86-64 | amd64 | x86) arch=x86_64 image=bzImage boot=arch/x86/boot cross= ;;
arm64 | aarch64) arch=arm64 image=Image boot=arch/arm64/boot cross=aarch64-linux-gnu- ;;
*) die "ARCH=$arch is not supported; use x86_64 or arm64" ;;
esac
[[ $profile =~ ^(fast|debug|distro|distro-rt)$ ]] ||
	die "PROFILE=$profile is unknown; use fast, debug, distro or distro-rt"
[[ $only =~ ^(kernel|)$ ]] ||
	die "ONLY=$only is unknown; use ONLY=kernel, or leave it out to get the whole series"
[[ -z $only || ${0##*/} =~ ^(apply|build|test)\.sh$ ]] ||
	die "ONLY=kernel is for 'make apply', 'make build' and 'make test'; leave it out here"
[[ $build_dir != *[[:space:]:,]* ]] ||
	die "the kernel cannot be built under '$build_dir': set BUILD_DIR to a path without spaces, colons or commas"

# Each source has a directory of its own, so that switching rebuilds nothing.
work=$build_dir/$base${kernel_src:+-$(sha1sum <<<"$kernel_src" | cut -c1-8)}
stock=$work/stock
tree=$work/tree
out=$work/$arch
kernel_out=$out/kernel-$profile
kernel_image=$kernel_out/$boot/$image
stock_image=$out/kernel-stock/$boot/$image
# A guest that cannot run the host's programs gets Debian's from this directory.
sysroot=${cross:+$build_dir/sysroot-$arch}
logs=$out/logs
share=$build_dir/share
jobs=$(nproc)

# shellcheck source=scripts/pmu/settings.sh
source "$top/scripts/pmu/settings.sh"

# Our variables mean other things to the kernel's makefiles.
unset MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES ARCH BASE PROFILE CROSS_COMPILE ONLY PMU SKID
export PYTHONDONTWRITEBYTECODE=1

series() {
	python3 "$top/scripts/series.py" --base "$base" --only "$only" "$@"
}

# guest ARGS...: run a command in the guest. guest.py describes the arguments.
guest() {
	[[ -z $pmu ]] || set -- --pmu "$pmu_qemu" "$(pmu_cpu)" "$@"
	PERF_GUEST_PMU=$pmu PERF_EXEC_PATH=${PERF_EXEC_PATH:-$tree/tools/perf} \
		python3 "$top/scripts/guest.py" --arch "$arch" --kernel "$kernel_image" \
		--sysroot "$sysroot" --path "$out/perf:$out/tools" --share "$share" --logs "$logs" "$@"
}

# Keep other builds out of BUILD_DIR until unlock or exit. Descriptor 9 holds the lock.
lock() {
	mkdir -p "$logs"
	exec 9>"$build_dir/lock"
	flock -n 9 || {
		say "Waiting for another build in $build_dir"
		flock 9
	}
}

unlock() {
	exec 9>&-
}

heartbeat() {
	local start=$SECONDS

	while sleep 1 && kill -0 $$ 2>/dev/null; do
		(((SECONDS - start) % 60)) ||
			say "  ... $(((SECONDS - start) / 60)) min:$(tail -n1 "$1" | tr -s ' ' | cut -c1-70)"
	done
}

# step TITLE LOG COMMAND...: run the command quietly. If it fails, show the cause and stop.
step() {
	local title=$1 log=$logs/$2.log start=$SECONDS pid status

	shift 2
	say "$title"
	: >"$log"
	heartbeat "$log" >/dev/null 9>&- &
	pid=$!
	# In an "if" or before "||", the shell would ignore errors inside the command's functions.
	set +e
	(
		set -e
		"$@"
	) >>"$log" 2>&1 </dev/null
	status=$?
	set -e
	kill "$pid" 2>/dev/null || true

	if ((status)); then
		grep -E -m5 -A4 '(error|Error|ERROR)[: ]|^E: |undefined reference' "$log" >&2 ||
			tail -n20 "$log" >&2
		title=${title%% (*}
		die "${title,} failed; the whole log is $log"
	fi
	((SECONDS - start < 20)) || say "  done in $((SECONDS - start)) s"
}
