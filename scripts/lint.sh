#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make lint [PMU=MODEL]
export BASE=7.3 ARCH=x86_64 PROFILE=fast
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"

shopt -s globstar
passed=0 failed=0

# check TITLE COMMAND...: count the result, and go on after a failure so that all are shown.
check() {
	local title=$1

	shift
	say "$title"
	if "$@"; then
		passed=$((passed + 1))
	else
		failed=$((failed + 1))
		say "FAIL $title"
	fi
}

# files PATTERN: list this repository's source files whose names match.
files() {
	find .ci scripts kernel tools selftests Documentation -type f -name "$1" | sort
}

drift() {
	local each

	for each in "${stocks[@]}"; do
		series check-drift "$each" || return
	done
}

# checkpatch OPTION FILE...
checkpatch() {
	local said

	# Run in this repository, checkpatch would mistake a patch that git tracks for a source file.
	# Its SPDX check needs modules that Debian's Python has, so that one comes first in PATH.
	said=$(cd "$stock" && printf '%s\0' "${@:2}" | PATH=/usr/bin:$PATH xargs -0 -n4 -P"$jobs" \
		"$stock/scripts/checkpatch.pl" "$1" --strict --no-signoff --terse --no-summary --show-types \
		--showfile --root="$stock" --ignore FILE_PATH_CHANGES 2>&1) || true
	! grep -vEf <(grep '^[^#]' scripts/checkpatch.ignore) <<<"$said" | grep .
}

trailers() {
	! grep -L '^Assisted-by: LLM$' patches/**/*.patch | grep . &&
		! grep -E '^(Signed-off|Reviewed)-by:' patches/**/*.patch
}

# The library has the licence of libbpf, and all else has that of the kernel.
spdx() {
	local file licence status=0

	while read -r file; do
		licence='GPL-2\.0'
		[[ $file != tools/lib/userdata/* ]] || licence='\(LGPL-2\.1 OR BSD-2-Clause\)'
		grep -qE "SPDX-License-Identifier: $licence" "$file" ||
			{ echo "$file lacks the tag ${licence//\\/}"; status=1; }
	done < <(files '*' | grep -vE '\.(md|png|txt|xz)$')
	return $status
}

shell() {
	files '*.sh' | grep ^scripts | xargs shellcheck -x -P SCRIPTDIR .ci/run scripts/service/profiles &&
		files '*.sh' | grep -v ^scripts | sed "s|^|$tree/|" | xargs shellcheck -x -P SCRIPTDIR -S warning
}

python() {
	files '*.py' | xargs flake8 --max-line-length=100 &&
		files '*.py' | grep -v /tests/ | xargs mypy --strict --ignore-missing-imports \
			--scripts-are-modules --cache-dir "$out/mypy"
}

# Run W=1 and sparse, and count only what they say about the files that the series adds.
kernel_types() {
	local sources=(kernel/events/**/*.c) log
	local objects=("${sources[@]/%.c/.o}" arch/x86/events/intel/ds.o)
	# Debian's sparse does not know this keyword yet.
	local sparse="sparse -D__typeof_unqual__=__typeof__"

	rm -rf "$out/lint"
	mkdir -p "$out/lint"
	cp "$kernel_out/.config" "$out/lint"
	log=$(make -s -j"$jobs" -C "$tree" O="$out/lint" W=1 C=1 CHECK="$sparse" "${objects[@]}" 2>&1) ||
		{ echo "$log"; return 1; }
	! grep -E 'user_data|perf_bindings|ds_(arch_)?test|not up to date' <<<"$log"
}

# Run -Wextra and sparse on the model of a PMU, with the options of QEMU's own build.
model_types() (
	local commands said

	cd "$qemu_dir/build" || return
	commands=$(ninja -t commands qemu-system-x86_64 | grep 'pmu/[a-z]*\.c$' |
		sed 's/^[^ ]*/check/; s/-iquote /-I/g; s/ -MD .* -c / /') || return
	said=$(bash -ec 'check() { gcc -fsyntax-only -Wextra "$@"; sparse "$@"; }; '"$commands" 2>&1) ||
		{ echo "$said"; return 1; }
	! grep -E '^[^ ]*pmu/.*(warning|error):' <<<"$said"
)

program_warnings() {
	rm -rf "$out/lint"
	CFLAGS=-Werror out=$out/lint compile_programs >/dev/null
}

prepare
need_stocks
need_packages "${lint_packages[@]}"
step "Configuring the kernel" lint-headers compile_kernel "$tree" "$kernel_out" headers
cd "$top" || exit

check "The patches match the plain files" drift
check "Postings, includes, and the order of the patches" python3 scripts/structure.py "${stocks[@]}"
check "checkpatch --strict" checkpatch --patch "$top"/patches/**/*.patch
check "checkpatch --strict, for the model of a PMU" checkpatch --file "$top"/scripts/pmu/*/*.[chS]
check "Trailers" trailers
check "SPDX tags" spdx
check "shellcheck" shell
check "flake8 and mypy" python
check "sparse and W=1" kernel_types
[[ -z $pmu ]] || check "sparse and -Wextra, for the model of a PMU" model_types
check "The programs build without warnings" program_warnings

echo "$passed passed, $failed failed"
((!failed))
