// SPDX-License-Identifier: GPL-2.0
/*
 * A precise sample on x86 is made of two moments. The hardware notes an instruction,
 * and with PEBS the registers. The interrupt comes some instructions later, and only
 * then does the kernel read the stack and user data.
 */
#include "value-profile/moment.h"

#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/env.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "../../../arch/x86/include/uapi/asm/perf_regs.h"

/* What -I selects on x86-64 if the PMU cannot sample XMM registers. */
#define X86_64_REGS_WITHOUT_XMM	(GENMASK_ULL(PERF_REG_X86_SS, PERF_REG_X86_AX) | \
				 GENMASK_ULL(PERF_REG_X86_R15, PERF_REG_X86_R8))

/* Since Ice Lake and Tremont the format is adaptive, so this list does not grow. */
bool pebs_format_is_fixed(const char *pmu_name)
{
	static const char * const names[] = {
		"core2", "nehalem", "westmere", "sandybridge", "ivybridge", "haswell",
		"broadwell", "skylake", "bonnell", "silvermont", "goldmont", "goldmont_plus",
		"knights-landing",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(pmu_name, names[i]))
			return true;
	}
	return false;
}

/* AMD's IBS notes no registers. */
static bool is_ibs(struct perf_env *env)
{
	return env->cpuid &&
	       (strstarts(env->cpuid, "AuthenticAMD") || strstarts(env->cpuid, "HygonGenuine"));
}

/*
 * Adaptive PEBS notes either all groups of registers or, as in some guests, none. If it notes
 * none, some kernels report the interrupt's registers, but with the record's address in place
 * of the instruction pointer.
 */
static bool is_basic_pebs(struct perf_env *env, const struct perf_event_attr *attr)
{
	const char *pmu_name;

	if (attr->sample_regs_intr != X86_64_REGS_WITHOUT_XMM)
		return false;

	pmu_name = perf_env__find_pmu_cap(env, "cpu", "pmu_name") ?:
		   perf_env__find_pmu_cap(env, "cpu_core", "pmu_name");
	return pmu_name && !pebs_format_is_fixed(pmu_name);
}

static enum sample_moment find_moment(struct evsel *evsel, bool exact)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct perf_env *env;

	/* The events of the IBS PMUs are exact without being asked to. */
	if (!exact && !evsel__is_precise(evsel))
		return SAMPLE_MOMENT_INTERRUPT;

	env = evsel__env(evsel);
	if (strcmp(perf_env__arch(env) ?: "", "x86"))
		return SAMPLE_MOMENT_INTERRUPT;
	if (env && is_ibs(env))
		return exact ? SAMPLE_MOMENT_LATE : SAMPLE_MOMENT_INTERRUPT;
	if (env && is_basic_pebs(env, attr))
		return SAMPLE_MOMENT_LATE;

	/* With one 'p', a record that has registers gives the next instruction's address. */
	if (attr->precise_ip < 2)
		return exact ? SAMPLE_MOMENT_LATE : SAMPLE_MOMENT_BEFORE;
	return exact ? SAMPLE_MOMENT_AFTER : SAMPLE_MOMENT_BEFORE;
}

enum sample_moment perf_sample__moment(struct perf_sample *sample, struct evsel *evsel)
{
	bool exact = sample->misc & PERF_RECORD_MISC_EXACT_IP;

	if (evsel->moments[exact] == SAMPLE_MOMENT_UNKNOWN)
		evsel->moments[exact] = find_moment(evsel, exact);
	return evsel->moments[exact];
}
