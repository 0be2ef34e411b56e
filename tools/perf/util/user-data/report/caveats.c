// SPDX-License-Identifier: GPL-2.0
/* Saying which time a profile of waits lacks: that of lost samples, and that of parked work. */
#include <string.h>
#include <linux/time64.h>

#include "util/event.h"
#include "util/strbuf.h"
#include "user-data/wait.h"
#include "user-data/report/caveats.h"
#include "user-data/report/wall-clock.h"

/* What the records of the current session have shown. */
static struct losses {
	bool	has_lost;
	u64	waiting, running;
} losses;

static struct strbuf text;

void user_data_caveats__begin(void)
{
	losses = (struct losses) { };
	strbuf_release(&text);
}

void user_data_caveats__track(struct evsel *evsel, const union perf_event *event)
{
	const struct user_data_lost_time *lost = (const void *)event;

	losses.has_lost |= event->header.type == PERF_RECORD_LOST;
	if (event->header.type != PERF_RECORD_LOST_SAMPLES || !evsel ||
	    !(event->header.misc & USER_DATA_MISC_LOST_TIME) || event->header.size < sizeof(*lost))
		return;

	if (evsel__samples_waits(evsel))
		losses.waiting += lost->time;
	else if (evsel__samples_running(evsel))
		losses.running += lost->time;
}

void user_data_caveats__end(struct evlist *evlist)
{
	struct evsel *waits = evlist ? evlist__samples_waits(evlist) : NULL;

	if (!waits)
		return;

	if (losses.waiting || losses.running)
		strbuf_addf(&text, "Records were lost, so %.3f s of waiting and %s%.3f s %s\n",
			    (double)losses.waiting / NSEC_PER_SEC, losses.running ? "about " : "",
			    (double)losses.running / NSEC_PER_SEC,
			    "of running are unaccounted for. Record with larger buffers (-m).");
	else if (losses.has_lost)
		strbuf_addstr(&text,
			      "Records were lost, so an unknown time is unaccounted for.\n");

	evsel__describe_parked(waits, &text);
}

const char *user_data_caveats__text(void)
{
	return text.len ? text.buf : "";
}

void user_data_caveats__fprintf(FILE *fp)
{
	for (const char *line = user_data_caveats__text(); *line; line = strchr(line, '\n') + 1)
		fprintf(fp, "# %.*s\n", (int)strcspn(line, "\n"), line);
}
