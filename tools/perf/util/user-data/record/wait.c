// SPDX-License-Identifier: GPL-2.0
/*
 * --off-cpu with --user-data. The kernel samples a wait when the wait ends, so perf has to ask
 * for the waits that outlast a file or a period of recording.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <internal/xyarray.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "perf-sys.h"
#include "util/cgroup.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/record.h"
#include "util/sample.h"
#include "util/strbuf.h"
#include "util/synthetic-events.h"
#include "user-data/wait.h"
#include "user-data/record/clock.h"
#include "user-data/record/message.h"
#include "user-data/record/unwanted.h"
#include "user-data/record/wait.h"

/* By default, a thread gets a sample for this much of its short waits, or for more. */
#define MIN_PERIOD	NSEC_PER_MSEC
/* How often in a row the rings may be found half full. Only a stuck reader gets near that. */
#define MAX_DRAINS	100000

/**
 * struct user_data_waits - the recording of waits
 * @evlist: all the events
 * @evsel: the first that samples waits; there is one for each cgroup
 * @opts: of the recording
 * @output: of the recording
 * @lost: by the index of an event, the lost time that has been written
 * @warned: what user_data_waits__warn() has said
 */
struct user_data_waits {
	struct evlist			*evlist;
	struct evsel			*evsel;
	const struct record_opts	*opts;
	struct user_data_output		output;
	u64				*lost;
	struct strbuf			warned;
};

/* The one that has been configured. */
static struct user_data_waits *active;

static const struct perf_event_attr wait_attr = {
	.size		= sizeof(wait_attr),
	.type		= PERF_TYPE_SOFTWARE,
	.config		= PERF_COUNT_SW_OFF_CPU,
	.disabled	= 1,
	.exclude_kernel	= 1,
};

static const char *objection(const struct record_opts *opts)
{
	struct perf_event_attr attr = wait_attr;
	int fd;

	if (opts->overwrite)
		return "with --overwrite, a wait could be longer than the time that is kept";

	fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0)
		close(fd);
	return fd < 0 && errno == ENOENT ? "this kernel has no PERF_COUNT_SW_OFF_CPU" : NULL;
}

static bool has_event(struct evlist *evlist, const struct cgroup *cgroup)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__samples_waits(evsel) && evsel->cgrp == cgroup)
			return true;
	}
	return false;
}

static int add_event(struct user_data_waits *waits, struct cgroup *cgroup)
{
	struct perf_event_attr attr = wait_attr;
	struct evsel *evsel = evsel__new(&attr);

	if (!evsel)
		return -ENOMEM;

	evsel->name = strdup(OFFCPU_EVENT);
	evsel->cgrp = cgroup__get(cgroup);
	/* A wait that has begun on a CPU of -C can end on any other. */
	evsel->core.system_wide = waits->opts->target.cpu_list;
	evlist__add(waits->evlist, evsel);

	waits->evsel = waits->evsel ?: evsel;
	return evsel->name ? 0 : -ENOMEM;
}

struct user_data_waits *user_data_waits__new(struct evlist *evlist, struct record_opts *opts)
{
	const char *why = objection(opts);
	struct user_data_waits *waits = why ? NULL : zalloc(sizeof(*waits));
	struct evsel *evsel;

	if (!waits)
		goto refuse;

	waits->evlist = evlist;
	waits->opts = opts;
	evlist__for_each_entry(evlist, evsel) {
		if (!has_event(evlist, evsel->cgrp) && add_event(waits, evsel->cgrp))
			goto refuse;
	}

	waits->lost = calloc(evlist__nr_entries(evlist), sizeof(*waits->lost));
	if (!waits->lost)
		goto refuse;

	opts->sample_identifier = true;
	opts->sample_cpu = true;
	opts->sample_time = true;
	opts->sample_time_set = true;
	return waits;

refuse:
	pr_refusal("--off-cpu with --user-data: %s\n", why ?: "out of memory");
	user_data_waits__delete(waits);
	return NULL;
}

void user_data_waits__delete(struct user_data_waits *waits)
{
	if (!waits)
		return;

	active = NULL;
	user_data_unwanted__end();
	strbuf_release(&waits->warned);
	free(waits->lost);
	free(waits);
}

/* Each wait from --off-cpu-thresh on must get its own sample. A low -F asks for a low cost. */
static u64 choose_period(const struct record_opts *opts)
{
	u64 period = opts->freq ? NSEC_PER_SEC / opts->freq / 10 : 0;

	period = max_t(u64, period, MIN_PERIOD);
	return min_t(u64, period, opts->off_cpu_thresh_ns) ?: 1;
}

static void set_weight(struct evsel *evsel)
{
	evsel__reset_sample_bit(evsel, WEIGHT_STRUCT);
	evsel__set_sample_bit(evsel, WEIGHT);
}

static void config_event(struct evsel *evsel, const struct record_opts *opts)
{
	struct perf_event_attr *attr = &evsel->core.attr;

	attr->freq = 0;
	attr->sample_period = choose_period(opts);
	attr->exclude_kernel = !perf_event_paranoid_check(1);
	evsel__set_sample_bit(evsel, PERIOD);
	/* The address is that of a futex, and the weight is the length of the wait. */
	evsel__set_sample_bit(evsel, ADDR);
	set_weight(evsel);

	attr->branch_sample_type = 0;
	evsel__reset_sample_bit(evsel, BRANCH_STACK);
}

/* A timer misses the time of the samples themselves, and is shared by threads that take turns. */
static void config_clock(struct evsel *evsel, const struct record_opts *opts)
{
	/* The thread's clock also counts the time that these leave out. */
	if (opts->target.cpu_list || evsel->core.attr.exclude_user)
		return;

	evsel->core.attr.config1 |= PERF_SW_CLOCK_RUN_TIME;
	set_weight(evsel);
}

void user_data_waits__config(struct user_data_waits *waits, const struct user_data_output *output)
{
	struct evsel *evsel;

	if (!waits)
		return;

	evlist__for_each_entry(waits->evlist, evsel) {
		if (evsel__samples_waits(evsel))
			config_event(evsel, waits->opts);
		else if (evsel__is_clock(evsel))
			config_clock(evsel, waits->opts);
	}

	active = waits;
	waits->output = *output;
	user_data_unwanted__begin(waits->opts);
}

void user_data_waits__warn(struct user_data_waits *waits)
{
	size_t before;

	if (!waits)
		return;

	before = waits->warned.len;
	evsel__describe_parked(waits->evsel, &waits->warned);
	if (waits->warned.len > before)
		pr_warning("Warning: %s", waits->warned.buf + before);
}

static int sample_ongoing(struct user_data_waits *waits, int fd)
{
	int err = ioctl(fd, PERF_EVENT_IOC_SAMPLE_WAITS, 0);

	for (int i = 0; err && errno == EAGAIN && i < MAX_DRAINS; i++) {
		if (waits->output.drain(waits->output.arg))
			return -1;
		err = ioctl(fd, PERF_EVENT_IOC_SAMPLE_WAITS, PERF_SAMPLE_WAITS_CONTINUE);
	}

	if (err)
		pr_err("--off-cpu: cannot sample the waits that are going on: %m\n");
	return err;
}

#define for_each_fd(evsel, cpu, thread)								\
	for (int cpu = 0; (evsel)->core.fd && cpu < xyarray__max_x((evsel)->core.fd); cpu++)	\
		for (int thread = 0; thread < xyarray__max_y((evsel)->core.fd); thread++)

static int fd_of(struct evsel *evsel, int cpu, int thread)
{
	return *(int *)xyarray__entry(evsel->core.fd, cpu, thread);
}

static int cut_event(struct user_data_waits *waits, struct evsel *evsel)
{
	if (!evsel__samples_waits(evsel) || evsel->disabled)
		return 0;

	for_each_fd(evsel, cpu, thread) {
		int fd = fd_of(evsel, cpu, thread);

		if (fd >= 0 && sample_ongoing(waits, fd))
			return -1;
	}
	return 0;
}

int user_data_waits__cut(struct user_data_waits *waits)
{
	struct evsel *evsel;

	if (!waits)
		return 0;

	evlist__for_each_entry(waits->evlist, evsel) {
		if (cut_event(waits, evsel))
			return -1;
	}
	return 0;
}

/* @record is followed by room for the members of sample_id_all. */
static int write_record(struct user_data_waits *waits, struct evsel *evsel,
			struct perf_event_header *record, u64 time)
{
	struct perf_sample where = { .time = time, .pid = -1, .tid = -1 };

	where.id = evsel->core.id[0];
	where.stream_id = where.id;
	record->size += perf_event__synthesize_id_sample((void *)record + record->size,
							 evsel->core.attr.sample_type, &where);
	return waits->output.write(waits->output.arg, record, record->size);
}

static bool has_run_time(struct evsel *evsel)
{
	return evsel__is_clock(evsel) && (evsel->core.attr.config1 & PERF_SW_CLOCK_RUN_TIME);
}

/* The clock of a thread runs on, so a reader has to know where samples have stopped. */
static void mark_pause(struct user_data_waits *waits, struct evsel *evsel)
{
	struct {
		struct perf_record_throttle	record;
		__u64				sample_id[6];
	} mark = {
		.record.header.type	= PERF_RECORD_THROTTLE,
		.record.header.size	= sizeof(mark.record),
		.record.time		= user_data_clock__now(waits->opts),
		.record.id		= evsel->core.id[0],
		.record.stream_id	= evsel->core.id[0],
	};

	write_record(waits, evsel, &mark.record.header, mark.record.time);
}

void evsel__before_disable(struct evsel *evsel)
{
	if (active && active->evlist == evsel->evlist)
		cut_event(active, evsel);
}

void evsel__after_disable(struct evsel *evsel)
{
	if (active && active->evlist == evsel->evlist && has_run_time(evsel) && !evsel->disabled &&
	    evsel->core.ids)
		mark_pause(active, evsel);
}

/* The kernel counts lost waits in nanoseconds, and lost samples of a clock one by one. */
static u64 read_lost_time(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct perf_counts_values values;
	u64 lost = 0;

	for_each_fd(evsel, cpu, thread) {
		if (!perf_evsel__read(&evsel->core, cpu, thread, &values))
			lost += values.lost;
	}

	if (evsel__samples_waits(evsel))
		return lost;
	return lost * (attr->freq ? NSEC_PER_SEC / (attr->sample_freq ?: 1) : attr->sample_period);
}

int user_data_waits__write_lost(struct user_data_waits *waits)
{
	struct evsel *evsel;

	if (!waits)
		return 0;

	user_data_waits__warn(waits);
	evlist__for_each_entry(waits->evlist, evsel) {
		struct {
			struct user_data_lost_time	record;
			__u64				sample_id[6];
		} lost = {
			.record.samples.header = {
				PERF_RECORD_LOST_SAMPLES, USER_DATA_MISC_LOST_TIME,
				sizeof(lost.record)
			},
		};

		if ((!evsel__samples_waits(evsel) && !evsel__is_clock(evsel)) || !evsel->core.ids)
			continue;

		lost.record.time = read_lost_time(evsel) - waits->lost[evsel->core.idx];
		if (!lost.record.time)
			continue;

		waits->lost[evsel->core.idx] += lost.record.time;
		pr_warning("Warning: Lost samples of %s stood for %.3f s.\n", evsel__name(evsel),
			   (double)lost.record.time / NSEC_PER_SEC);
		if (write_record(waits, evsel, &lost.record.samples.header, /*time=*/0))
			return -1;
	}
	return 0;
}
