/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_VALUE_PROFILE_MOMENT_H
#define __PERF_VALUE_PROFILE_MOMENT_H

#include <stdbool.h>

struct evsel;
struct perf_sample;

/**
 * enum sample_moment - when the registers of a sample were taken
 * @SAMPLE_MOMENT_UNKNOWN: This has not been worked out yet. No function returns it.
 * @SAMPLE_MOMENT_INTERRUPT: At the interrupt, as were its address and its memory.
 * @SAMPLE_MOMENT_BEFORE: Before the instruction at its address ran.
 * @SAMPLE_MOMENT_AFTER: After that instruction ran.
 * @SAMPLE_MOMENT_LATE: At the interrupt, but its address is an earlier one.
 *
 * In the last three cases, the program ran on before memory was read.
 */
enum sample_moment {
	SAMPLE_MOMENT_UNKNOWN,
	SAMPLE_MOMENT_INTERRUPT,
	SAMPLE_MOMENT_BEFORE,
	SAMPLE_MOMENT_AFTER,
	SAMPLE_MOMENT_LATE,
};

enum sample_moment perf_sample__moment(struct perf_sample *sample, struct evsel *evsel);

/* Do the PEBS records of the Intel PMU with this caps/pmu_name always have registers? */
bool pebs_format_is_fixed(const char *pmu_name);

#endif /* __PERF_VALUE_PROFILE_MOMENT_H */
