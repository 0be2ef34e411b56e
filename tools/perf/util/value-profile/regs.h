/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_VALUE_PROFILE_REGS_H
#define __PERF_VALUE_PROFILE_REGS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct evsel;
struct perf_sample;
struct regs_dump;

/* Values sort in the order of their kinds. */
enum sample_value_kind {
	SAMPLE_VALUE_NONE,
	SAMPLE_VALUE_NO_DWARF,
	SAMPLE_VALUE_NOT_RECORDED,
	SAMPLE_VALUE_LATE,
	SAMPLE_VALUE_OPTIMIZED_OUT,
	SAMPLE_VALUE_UNSUPPORTED,
	SAMPLE_VALUE_NAME,
	SAMPLE_VALUE_NEGATIVE,
	SAMPLE_VALUE_DECIMAL,
	SAMPLE_VALUE_HEX,
	SAMPLE_VALUE_FLOAT,
	SAMPLE_VALUE_DOUBLE,
};

/**
 * struct sample_value - the value of a register or parameter, or why it has none
 * @kind: The reason why there is no value, or else how to print it.
 * @bits: The bits of a number, or 0 if there is no value.
 * @name: For SAMPLE_VALUE_NAME, the name of an enumerator. It is valid until
 *	sample_args__exit().
 */
struct sample_value {
	enum sample_value_kind kind;
	union {
		u64 bits;
		const char *name;
	};
};

#define SAMPLE_VALUE_LEN 256

/* Each message about SAMPLE_VALUE_LATE ends with this advice. */
#define SAMPLE_VALUE_LATE_ADVICE "  Record with an event that is not precise, such as -e cycles."

struct sample_value sample_value__integer(u64 bits, bool is_signed);
int sample_value__cmp(const struct sample_value *a, const struct sample_value *b);
int sample_value__scnprintf(const struct sample_value *value, char *buf, size_t size);

/*
 * Returns the registers of the code that was sampled, or NULL. If the kernel was running, the
 * user registers are of no use for that.
 */
struct regs_dump *perf_sample__ip_regs(struct perf_sample *sample, struct evsel *evsel);

/* Returns the registers that samples of @evsel have, as a mask of perf register numbers. */
u64 evsel__sampled_regs(struct evsel *evsel);

/*
 * Returns the perf number of the register @name, or -ENOENT. This takes the assembler's names
 * as well as perf's. *@size gets 4 if the name means the low half, as "edx" does, or else 8.
 */
int evsel__find_reg(struct evsel *evsel, const char *name, unsigned int *size);

#endif /* __PERF_VALUE_PROFILE_REGS_H */
