// SPDX-License-Identifier: GPL-2.0
/* The registers of a sample, and the values that are taken from them. */
#include "value-profile/regs.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/evsel.h"
#include "util/perf_regs.h"
#include "util/sample.h"
#include "user-data/report/names.h"

struct sample_value sample_value__integer(u64 bits, bool is_signed)
{
	return (struct sample_value){
		.kind = is_signed && (s64)bits < 0 ? SAMPLE_VALUE_NEGATIVE : SAMPLE_VALUE_DECIMAL,
		.bits = bits,
	};
}

int sample_value__cmp(const struct sample_value *a, const struct sample_value *b)
{
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	if (a->kind == SAMPLE_VALUE_NAME)
		return strcmp(a->name, b->name);
	return (a->bits > b->bits) - (a->bits < b->bits);
}

/* Print a floating-point number as user data is printed. */
static int scnprintf_real(const struct sample_value *value, char *buf, size_t size)
{
	struct userdata_value real = { .type = USERDATA_TYPE_FLOAT, .num = value->bits };
	union { u32 bits; float val; } single = { .bits = value->bits };
	char text[USERDATA_TEXT_SIZE];

	if (value->kind == SAMPLE_VALUE_FLOAT)
		real.real = userdata_widen(single.val);
	userdata_value__text(&real, USERDATA_QUOTE_NEVER, "", text);
	return scnprintf(buf, size, "%s", text);
}

int sample_value__scnprintf(const struct sample_value *value, char *buf, size_t size)
{
	static const char * const missing[] = {
		[SAMPLE_VALUE_NONE]		= "-",
		[SAMPLE_VALUE_NO_DWARF]		= "[no debug info]",
		[SAMPLE_VALUE_NOT_RECORDED]	= "[not recorded]",
		[SAMPLE_VALUE_LATE]		= "[read too late]",
		[SAMPLE_VALUE_OPTIMIZED_OUT]	= "[optimized out]",
		[SAMPLE_VALUE_UNSUPPORTED]	= "[unsupported type]",
	};

	switch (value->kind) {
	case SAMPLE_VALUE_NAME:
		return scnprintf_user_data_name(buf, size, "", value->name);
	case SAMPLE_VALUE_NEGATIVE:
		return scnprintf(buf, size, "%" PRId64, (s64)value->bits);
	case SAMPLE_VALUE_DECIMAL:
		return scnprintf(buf, size, "%" PRIu64, value->bits);
	case SAMPLE_VALUE_HEX:
		return scnprintf(buf, size, "0x%" PRIx64, value->bits);
	case SAMPLE_VALUE_FLOAT:
	case SAMPLE_VALUE_DOUBLE:
		return scnprintf_real(value, buf, size);
	case SAMPLE_VALUE_NONE ... SAMPLE_VALUE_UNSUPPORTED:
	default:
		return scnprintf(buf, size, "%s", missing[value->kind]);
	}
}

/*
 * Where the kernel calls perf itself, as at a tracepoint or a context switch, it
 * fills in only the few registers that a call chain needs.
 */
static bool has_kernel_regs(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (attr->type == PERF_TYPE_TRACEPOINT)
		return strstarts(evsel__name(evsel), "probe:");
	return attr->type != PERF_TYPE_SOFTWARE ||
	       (attr->config != PERF_COUNT_SW_CONTEXT_SWITCHES &&
		attr->config != PERF_COUNT_SW_CPU_MIGRATIONS &&
		attr->config != PERF_COUNT_SW_CGROUP_SWITCHES &&
		attr->config != PERF_COUNT_SW_BPF_OUTPUT);
}

struct regs_dump *perf_sample__ip_regs(struct perf_sample *sample, struct evsel *evsel)
{
	struct regs_dump *intr = perf_sample__regs(sample, /*intr=*/true);

	if (sample->cpumode == PERF_RECORD_MISC_USER)
		return intr ?: perf_sample__regs(sample, /*intr=*/false);
	if (sample->cpumode == PERF_RECORD_MISC_KERNEL && has_kernel_regs(evsel))
		return intr;
	return NULL;
}

u64 evsel__sampled_regs(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	return (attr->sample_type & PERF_SAMPLE_REGS_INTR ? attr->sample_regs_intr : 0) |
	       (attr->sample_type & PERF_SAMPLE_REGS_USER ? attr->sample_regs_user : 0);
}

static int find_perf_name(struct evsel *evsel, const char *name)
{
	for (int id = 0; id < (int)PERF_SAMPLE_REGS_CACHE_SIZE; id++) {
		const char *known = evsel__reg_name(evsel, id);

		if (known && strcmp(known, "unknown") && !strcasecmp(name, known))
			return id;
	}
	return -ENOENT;
}

int evsel__find_reg(struct evsel *evsel, const char *name, unsigned int *size)
{
	static const char * const aliases[][2] = {
		{ "fp", "bp" }, { "fp", "x29" }, { "x30", "lr" }, { "ip", "pc" }, { "pc", "ip" },
	};
	char first, full[8];
	size_t len;
	int id;

	name += *name == '%' || *name == '$';
	first = tolower(*name);
	len = strlen(name);

	*size = 8;
	id = find_perf_name(evsel, name);
	for (size_t i = 0; id < 0 && i < ARRAY_SIZE(aliases); i++) {
		if (!strcasecmp(name, aliases[i][0]))
			id = find_perf_name(evsel, aliases[i][1]);
	}
	if (id >= 0 || len < 2 || len >= sizeof(full))
		return id;

	if ((first == 'r' || first == 'e') && isalpha(name[1]))		/* rdx, edx */
		scnprintf(full, sizeof(full), "%s", name + 1);
	else if (first == 'r' && tolower(name[len - 1]) == 'd')		/* r8d */
		scnprintf(full, sizeof(full), "%.*s", (int)len - 1, name);
	else if (first == 'w')						/* w2 */
		scnprintf(full, sizeof(full), "x%s", name + 1);
	else
		return -ENOENT;

	if (first != 'r' || !isalpha(name[1]))
		*size = 4;
	return find_perf_name(evsel, full);
}
