// SPDX-License-Identifier: GPL-2.0
/*
 * The values of a sample, for every tool that reads a recording. libuserdata makes them of
 * the sample's bytes, and this file adds one that says whether the thread was running,
 * and if not, why.
 *
 * The rest of this folder builds on perf_sample__walk_user_data(). column.c, key-udata.c and
 * sort.c make sort keys of values, and filter.c chooses samples by them. export.c and
 * profile.c prepare them for other programs. stack.c turns an interpreter's frames into a
 * call chain, and wall-clock.c puts the running time next to the waits.
 */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>

#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/sort.h"
#include "user-data/migrate/programs.h"
#include "user-data/report/value.h"
#include "user-data/report/wall-clock.h"
#include "user-data/sample.h"
#include "user-data/text.h"
#include "user-data/wait.h"

static struct userdata_reader *reader;
/* This changes whenever the reader leaves a sample, so a sample is loaded only once. */
static u64 serial = 1;
/* For a recording of the other byte order. */
static struct user_data_copy copy;

const struct userdata_schema *evsel__user_data(struct evsel *evsel)
{
	if (!evsel->user_data && !evsel->unnamed_user_data &&
	    userdata_attr__nr_fields(&evsel->core.attr))
		evsel->unnamed_user_data = userdata_schema__of_fields(&evsel->core.attr);
	return evsel->user_data ?: evsel->unnamed_user_data;
}

int perf_event__learn_user_data(const union perf_event *event, bool swapped)
{
	const struct perf_user_data_record *record;

	serial++;
	record = perf_event__user_data_record(event, swapped, &copy);
	if (!record)
		return 0;

	if (dump_trace)
		perf_user_data_record__dump(record);

	reader = reader ?: userdata_reader__new();
	return !reader || userdata_reader__learn(reader, record, sizeof(*record) + record->size) ?
	       -ENOMEM : 0;
}

struct userdata_reader *perf_sample__user_data_reader(struct perf_sample *sample)
{
	struct evsel *evsel = sample->user_data.evsel;
	const struct userdata_schema *schema;
	const struct regs_dump *regs = NULL;

	if (sample->user_data.serial == serial)
		return reader;

	schema = evsel ? evsel__user_data(evsel) : NULL;
	if (schema && !reader)
		reader = userdata_reader__new();
	if (!schema || !reader)
		return NULL;

	if (evsel->core.attr.sample_type & PERF_SAMPLE_REGS_USER)
		regs = perf_sample__user_regs(sample);

	userdata_reader__load(reader, &(struct userdata_sample) {
		.sz		= sizeof(struct userdata_sample),
		.schema		= schema,
		.attr		= &evsel->core.attr,
		.data		= perf_sample__user_data(sample, &copy),
		.size		= sample->user_data.size,
		.regs		= regs && regs->abi ? (const __u64 *)regs->regs : NULL,
		.other_program	= user_data_programs__others(evsel->user_data_programs,
							     sample->pid),
		.swapped	= evsel->needs_swap,
	});
	sample->user_data.serial = ++serial;
	return reader;
}

bool perf_sample__lacks_user_data_keys(struct perf_sample *sample)
{
	return perf_sample__user_data_reader(sample) &&
	       userdata_reader__keys(reader) == USERDATA_KEYS_UNKNOWN;
}

void user_data_reader__end_session(void)
{
	/* perf diff pairs rows by their names, so a statement needs the same name in each file. */
	if (sort__mode == SORT_MODE__DIFF)
		return;

	userdata_reader__delete(reader);
	reader = NULL;
	serial++;
}

const char *perf_sample__wait_kind(struct perf_sample *sample)
{
	struct evsel *evsel = sample->user_data.evsel;
	const char *lock = NULL;

	if (!(sample->misc & PERF_RECORD_MISC_SWITCH_OUT) || !evsel || !evsel__samples_waits(evsel))
		return NULL;
	if (sample->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
		return "preempted";

	if (sample->addr && perf_sample__user_data_reader(sample))
		lock = userdata_reader__name_futex(reader, sample->addr);
	return lock ?: "blocked";
}

struct wait_walk {
	const struct userdata_schema	*schema;
	userdata_value_fn		fn;
	void				*arg;
};

/* A label of the program must not pose as the kind of the wait. */
static void pass_beside_wait(const struct userdata_value *value, void *arg)
{
	char name[USERDATA_MAX_NAME + sizeof("." USER_DATA_WAIT_VALUE)];
	struct userdata_value renamed = *value;
	const struct wait_walk *walk = arg;

	if (value->is_label && userdata_value__is_named(value, USER_DATA_WAIT_VALUE)) {
		renamed.name = name;
		renamed.name_len = scnprintf(name, sizeof(name), "%s." USER_DATA_WAIT_VALUE,
					     userdata_schema__declaration(walk->schema,
									  value->index)->name);
	}
	walk->fn(&renamed, walk->arg);
}

void perf_sample__seek_user_data(struct perf_sample *sample, const char *name,
				 userdata_value_fn fn, void *arg)
{
	struct evsel *evsel = sample->user_data.evsel;
	bool running = user_data_wall_clock && evsel && evsel__samples_running(evsel);
	const char *kind = running ? "running" : perf_sample__wait_kind(sample);
	bool waits = running || (evsel && evsel__samples_waits(evsel));

	if (perf_sample__user_data_reader(sample)) {
		struct wait_walk walk = { evsel__user_data(evsel), fn, arg };

		userdata_reader__seek(reader, name, waits ? pass_beside_wait : fn,
				      waits ? &walk : arg);
	}

	if (kind)
		fn(&(struct userdata_value) {
			.name		= USER_DATA_WAIT_VALUE,
			.name_len	= strlen(USER_DATA_WAIT_VALUE),
			.type		= USERDATA_TYPE_STRING,
			.index		= USERDATA_MAX_VALUES,
			.data		= (const u8 *)kind,
			.len		= strlen(kind),
		}, arg);
}

void perf_sample__walk_user_data(struct perf_sample *sample, userdata_value_fn fn, void *arg)
{
	perf_sample__seek_user_data(sample, NULL, fn, arg);
}

enum userdata_state perf_sample__absent_user_data(struct perf_sample *sample, const char *name)
{
	if (!perf_sample__user_data_reader(sample) ||
	    evlist__is_wait_value(sample->user_data.evsel->evlist, name))
		return USERDATA_NOT_RECORDED;
	return userdata_reader__why_absent(reader, name);
}

struct printer {
	FILE	*fp;
	int	printed;
};

static void fprintf_value(const struct userdata_value *value, void *arg)
{
	struct printer *p = arg;
	char text[USERDATA_TEXT_SIZE];

	userdata_value__text(value, USERDATA_QUOTE_ALWAYS, "", text);
	p->printed += fprintf(p->fp, " ");
	p->printed += user_data__fputs(value->name, value->name_len, " =", p->fp);
	p->printed += fprintf(p->fp, "=%s", text);
}

int perf_sample__fprintf_user_data(struct perf_sample *sample, FILE *fp)
{
	struct printer p = { .fp = fp };

	perf_sample__walk_user_data(sample, fprintf_value, &p);
	return p.printed;
}
