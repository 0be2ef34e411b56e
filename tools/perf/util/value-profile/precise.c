// SPDX-License-Identifier: GPL-2.0
/* Keep a recording from mixing the two moments of a precise sample; see moment.c. */
#include "value-profile/precise.h"

#include <stdlib.h>
#include <string.h>
#include <api/fs/fs.h>
#include <linux/string.h>

#include "util/callchain.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/parse-regs-options.h"
#include "util/record.h"
#include "value-profile/moment.h"

/* IBS notes no registers, and nor does adaptive PEBS where it cannot note XMM registers. */
static bool hardware_notes_regs(void)
{
	char *name;
	size_t len;
	bool fixed;

	if (precise_only_regs(available_intr_regs()))
		return true;
	if (sysfs__read_str("bus/event_source/devices/cpu/caps/pmu_name", &name, &len))
		return false;

	fixed = pebs_format_is_fixed(strim(name));
	free(name);
	return fixed;
}

bool default_event_is_precise(const struct record_opts *opts,
			      const struct callchain_param *callchain, bool user_data)
{
	enum perf_call_graph_mode mode = callchain->enabled ? callchain->record_mode :
							      CALLCHAIN_NONE;

	if (!host_is_x86())
		return true;
	/* The user has named registers that only a precise event has. */
	if (precise_only_regs(opts->sample_intr_regs) && !is_all_intr_regs(opts->sample_intr_regs))
		return true;
	if (user_data || mode == CALLCHAIN_DWARF)
		return false;
	/* A chain of frame pointers starts at the interrupt, and not at the noted registers. */
	if (opts->sample_intr_regs || opts->sample_user_regs)
		return mode != CALLCHAIN_FP && hardware_notes_regs();
	return true;
}

static bool has_register_base(const struct perf_event_attr *attr)
{
	for (int i = 0; i < PERF_USER_DATA_MAX_FIELDS; i++) {
		if (attr->sample_user_data[i].base == PERF_USER_DATA_BASE_REG)
			return true;
	}
	return false;
}

static bool evsel__warn_precise(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	bool regs = attr->sample_type & (PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER);
	bool stack = attr->sample_type & PERF_SAMPLE_STACK_USER;
	bool base = has_register_base(attr);

	regs = regs && !hardware_notes_regs();
	if (!regs && !stack && !base)
		return false;

	ui__warning("%s is a precise event: memory is read some instructions too late.\n%s%s%s%s",
		    evsel__name(evsel),
		    regs ? "  On this machine, so are the registers.\n" : "",
		    stack ? "  Call chains can end early or have a wrong caller,\n"
			    "  and arg: shows no parameter that is in memory.\n" : "",
		    base ? "  User data at a register can be what later code put there.\n" : "",
		    "For samples of one moment, use the default event, or -e cycles.\n");
	return true;
}

void evlist__warn_precise(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_precise(evsel) && host_is_x86() && evsel__warn_precise(evsel))
			return;
	}
}
