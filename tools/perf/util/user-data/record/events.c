// SPDX-License-Identifier: GPL-2.0
/* This file decides which events carry user data, and adds it to their attrs. */
#include <errno.h>
#include <string.h>
#include <linux/string.h>

#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/string2.h"
#include "util/strlist.h"
#include "user-data/feature.h"
#include "user-data/wait.h"
#include "user-data/record/events.h"
#include "user-data/record/message.h"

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

static bool has_stacks(const struct userdata_schema *schema)
{
	const struct userdata_declaration *declaration;

	for (unsigned int i = 0; (declaration = userdata_schema__declaration(schema, i)); i++) {
		if (declaration->type == USERDATA_TYPE_STACK)
			return true;
	}
	return false;
}

void user_data_events__configure(struct evlist *evlist, struct strlist *patterns,
				 const struct userdata_session *session)
{
	struct userdata_schema *schema = userdata_session__schema(session);
	struct perf_event_attr wanted = { };
	struct evsel *evsel;

	userdata_session__fill_attr(session, &wanted);
	evlist__for_each_entry(evlist, evsel) {
		struct perf_event_attr *attr = &evsel->core.attr;

		if (!is_chosen(patterns, evsel))
			continue;

		/* The evsel has to learn of each new bit before its attr has that bit. */
		if (wanted.sample_type & PERF_SAMPLE_USER_DATA)
			evsel__set_sample_bit(evsel, USER_DATA);
		if (wanted.sample_type & PERF_SAMPLE_REGS_USER)
			evsel__set_sample_bit(evsel, REGS_USER);
		userdata_session__fill_attr(session, attr);

		/* Only with this does the reader of a pipe wait a round for the layout. */
		if (userdata_attr__has_bindings(attr))
			evsel__set_sample_bit(evsel, TIME);

		/* A stack is shown where a call chain would be. -g gives that more depth. */
		if (has_stacks(schema)) {
			evsel__set_sample_bit(evsel, CALLCHAIN);
			attr->sample_max_stack = 1;
		}

		/* Some kernels refuse the kernel's frames even with exclude_kernel. */
		if (!perf_event_paranoid_check(1))
			attr->exclude_callchain_kernel = 1;

		evsel__set_user_data(evsel, schema);
	}
}
