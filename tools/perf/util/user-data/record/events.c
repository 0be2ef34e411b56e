// SPDX-License-Identifier: GPL-2.0
/* Which events carry user data, and what that adds to their attrs. */
#include <errno.h>
#include <string.h>
#include <linux/string.h>

#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/string2.h"
#include "util/strlist.h"
#include "user-data/format/desc.h"
#include "user-data/format/error.h"
#include "user-data/format/sample.h"
#include "user-data/format/wait.h"
#include "user-data/plan/fields.h"
#include "user-data/record/events.h"

static bool can_carry(struct evsel *evsel)
{
	return !evsel__is_dummy_event(evsel) && !evsel__is_aux_event(evsel) &&
	       !strstarts(evsel__name(evsel), "ftrace:function");
}

/* "cycles" is also "cycles:u" and "cycles/period=1000/". */
static bool has_name(struct evsel *evsel, const char *pattern)
{
	const char *name = evsel__name(evsel);

	return strglobmatch(name, pattern) ||
	       (strstarts(name, pattern) && strchr(":/", name[strlen(pattern)]));
}

static bool is_chosen(struct strlist *patterns, struct evsel *evsel)
{
	struct str_node *pattern;

	/* The members of a group whose leader samples for them have its layout. */
	if (evsel__leader(evsel)->sample_read)
		evsel = evsel__leader(evsel);

	if (!patterns || evsel__samples_waits(evsel))
		return can_carry(evsel);

	strlist__for_each_entry(pattern, patterns) {
		if (has_name(evsel, pattern->s))
			return can_carry(evsel);
	}
	return false;
}

int user_data_events__check(struct evlist *evlist, struct strlist *patterns)
{
	struct str_node *pattern;
	struct evsel *evsel;
	bool any = false;

	if (!patterns) {
		evlist__for_each_entry(evlist, evsel)
			any |= is_chosen(patterns, evsel);

		if (!any)
			pr_refusal("--user-data: none of the events can carry user data\n");
		return any ? 0 : -EINVAL;
	}

	strlist__for_each_entry(pattern, patterns) {
		any = false;
		evlist__for_each_entry(evlist, evsel)
			any |= has_name(evsel, pattern->s) && is_chosen(patterns, evsel);

		if (!any) {
			pr_refusal("--user-data: %s '%s'\n",
				   "no event that can carry user data is called", pattern->s);
			return -EINVAL;
		}
	}
	return 0;
}

void user_data_events__configure(struct evlist *evlist, struct strlist *patterns,
				 const struct user_data_fields *fields, struct user_data_desc *desc,
				 bool stacks)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		struct perf_event_attr *attr = &evsel->core.attr;

		if (!is_chosen(patterns, evsel))
			continue;

		if (fields->all[0].base) {
			memcpy(attr->sample_user_data, fields->all, sizeof(fields->all));
			attr->size = sizeof(*attr);
			evsel__set_sample_bit(evsel, USER_DATA);
		}

		if (fields->regs) {
			attr->sample_regs_user |= fields->regs;
			evsel__set_sample_bit(evsel, REGS_USER);
		}

		/* Only with this does the reader of a pipe wait a round for the layout. */
		if (perf_event_attr__has_bindings(attr))
			evsel__set_sample_bit(evsel, TIME);

		/* A stack is shown where a call chain would be. -g gives that more depth. */
		if (stacks) {
			evsel__set_sample_bit(evsel, CALLCHAIN);
			attr->sample_max_stack = 1;
		}

		evsel__set_user_data(evsel, desc);
	}
}
