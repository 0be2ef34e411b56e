// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "nmi.h"
#include "ring.h"
#include "util.h"

static int trigger = -1;

void use_nmis(struct perf_event_attr *attr)
{
	struct perf_event_attr cycles = {
		.type		= PERF_TYPE_HARDWARE,
		.config		= PERF_COUNT_HW_CPU_CYCLES,
		.sample_period	= 200003,
	};
	const char *path = getenv("PERF_NMI_TRIGGER");

	need_root();

	if (!event_errno(&cycles, -1, 0)) {
		attr->type = cycles.type;
		attr->config = cycles.config;
		attr->sample_period = cycles.sample_period;
		return;
	}

	if (!path)
		skip("no PMU to raise NMIs, and no $PERF_NMI_TRIGGER");

	use_tracepoint(attr, "nmi/nmi_handler");
	if (trigger < 0)
		trigger = open(path, O_WRONLY | O_CLOEXEC);
	check(trigger >= 0);
}

void await_nmis(void)
{
	if (trigger >= 0)
		check(write(trigger, "nnnn", 4) == 4);

	usleep(2000);
}
