#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test-stock [PMU=MODEL]: the test of each fix must fail on the unpatched kernel, and
# perf must say that this kernel lacks the feature.
source "$(dirname "$0")/lib.sh"
source "$top/scripts/compile.sh"
source "$top/scripts/results.sh"

# Each case is written PROGRAM:TEST. With a PMU, it can end in :SKID.
if [[ -z $pmu ]]; then
	cases=(sample_framing:global.{full_dump_and_regs_intr,full_dump_and_aux,empty_dump})
	cases+=(sample_framing:{global.dump_cut_at_task_size,deep_callchain.is_counted_as_lost})
	if [[ $arch == x86_64 ]]; then
		cases+=(sample_regs:{global.nmi_in_system_call,entry.syscall.nmi_has_no_stale_registers})
	else
		cases+=(sample_page_walk:large_folio.code_page_size)
	fi
elif [[ $pmu == *-nobaseline ]]; then
	cases=(pebs_kernel:entering.syscall.{call_chain,regs_intr,segments} pebs_regs:steps.single.regs_intr)
else
	cases=(pebs_switch:global.{large_pebs_ends,records_before_exec,records_before_exit})
	cases+=(pebs_switch:{yielding.{cpu,each_task}.single_records,global.closed_before_the_interrupt}:1000-20000)
	cases+=(pebs_kernel:entering.{syscall.call_chain,syscall.segments,interrupt.regs_intr})
	[[ $pmu != skylake ]] || cases+=(pebs_regs:steps.single.regs_user)
fi
failure='WARNING:|BUG:|rcu: INFO|lockup|did not finish|^# (a |register |no sample|[0-9]+ of |.*Expected|.*not true)'

prepare
build_all
build_perf_test_programs
build_stock_kernel
unlock

# Test the backported fix only on a point release that lacks it.
[[ -n $pmu || $(series list "$stock") != *its-own-sample-data* ]] ||
	cases+=(sample_framing:global.two_software_events)

kernel_image=$stock_image
new_results stock
expect fixes.tap
printf 'TAP version 13\n1..%d\n' ${#cases[@]} >"$results/fixes.tap"

# Each case gets a guest of its own, since some of them make this kernel warn or hang.
for i in "${!cases[@]}"; do
	IFS=: read -r program name its_skid <<<"${cases[i]}"
	log=$results/$program-$name.log verdict="not ok"

	skid=${its_skid:-$skid} guest --name "stock-$name" --timeout 300 -- \
		"$out/selftests/$program -r $name" >"$log" 2>&1 || true
	if grep -q "RUN .*$name" "$log" && cause=$(grep -m1 -E "$failure" "$log"); then
		verdict=ok
	fi
	say "$name: ${cause:-did not fail}"
	echo "$verdict $((i + 1)) $name fails without the series" >>"$results/fixes.tap"
done

cd "$tree/tools/perf" || exit
PERF_USER_DATA_PROGS=$out/perf-programs in_guest perf -- perf_unpatched_kernel
report
