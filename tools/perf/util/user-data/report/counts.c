// SPDX-License-Identifier: GPL-2.0
/* Counting how many samples of an event have each value, and why the others do not. */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "user-data/report/counts.h"
#include "user-data/report/names.h"
#include "user-data/report/value.h"
#include "user-data/report/wall-clock.h"

struct user_data_counts {
	u64	samples[USERDATA_MAX_VALUES][USERDATA_STATE_MAX];
};

void evsel__count_user_data(struct evsel *evsel, struct perf_sample *sample)
{
	const struct userdata_schema *schema = evsel__user_data(evsel);
	struct userdata_reader *reader;

	/* The members of a sampling leader would count its sample again. */
	if (!schema || (evsel != sample->user_data.evsel && !user_data_wall_clock))
		return;

	if (!evsel->user_data_counts)
		evsel->user_data_counts = zalloc(sizeof(*evsel->user_data_counts));

	reader = evsel->user_data_counts ? perf_sample__user_data_reader(sample) : NULL;
	for (unsigned int i = 0; reader && userdata_schema__declaration(schema, i); i++)
		evsel->user_data_counts->samples[i][userdata_reader__state(reader, i)]++;
}

/* Would the counts of value @i, which @d declares, tell the user nothing? */
static bool goes_without_saying(const struct user_data_counts *counts, unsigned int i,
				const struct userdata_declaration *d)
{
	const u64 *samples = counts->samples[i];

	if (!d->by_layout || (!d->is_labels && !d->is_extra))
		return false;

	for (unsigned int earlier = 0; d->is_extra && earlier < i; earlier++) {
		if (!memcmp(counts->samples[earlier], samples, sizeof(counts->samples[i])))
			return true;
	}

	/* Such a value is declared whether or not any program has it. */
	return !samples[USERDATA_OK] && !samples[USERDATA_NULL] && !samples[USERDATA_FAULT] &&
	       !samples[USERDATA_CUT] && !samples[USERDATA_SKIPPED];
}

int evsel__scnprintf_user_data_counts(struct evsel *evsel, const char *prefix, char *buf,
				      size_t size)
{
	const struct userdata_declaration *d;
	struct evsel *member;
	int n = 0;

	/* A group is shown under its leader, which need not have any samples. */
	if (!evsel->user_data_counts && evsel__is_group_event(evsel)) {
		for_each_group_member(member, evsel) {
			if (member->user_data_counts)
				return evsel__scnprintf_user_data_counts(member, prefix, buf, size);
		}
	}
	if (!evsel->user_data_counts)
		return 0;

	for (int i = 0; (d = userdata_schema__declaration(evsel__user_data(evsel), i)); i++) {
		const u64 *samples = evsel->user_data_counts->samples[i];

		if (goes_without_saying(evsel->user_data_counts, i, d))
			continue;

		n += scnprintf_user_data_name(buf + n, size - n, n ? "; " : prefix, d->name);
		for (int state = 0; state < USERDATA_STATE_MAX; state++) {
			if (state == USERDATA_OK || samples[state])
				n += scnprintf(buf + n, size - n, "%c %" PRIu64 " %s",
					       state ? ',' : ':', samples[state],
					       userdata_state__name(state));
		}
	}
	return n;
}
