// SPDX-License-Identifier: GPL-2.0
/*
 * --off-cpu with --user-data: the event, and the marks that tell a reader where the
 * switch records may be incomplete. A thread whose return to a CPU is missing would
 * otherwise seem to wait on.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/utsname.h>
#include <linux/bits.h>
#include <linux/zalloc.h>

#include "perf-sys.h"
#include "util/cgroup.h"
#include "util/cpumap.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/mmap.h"
#include "util/mutex.h"
#include "util/parse-events.h"
#include "util/record.h"
#include "util/sample.h"
#include "util/strbuf.h"
#include "util/synthetic-events.h"
#include "user-data/record/message.h"
#include "user-data/wait.h"
#include "user-data/record/clock.h"
#include "user-data/record/wait.h"

/* A ring with this much room has not lost a switch record. */
#define SLACK	256

/**
 * struct user_data_waits - the recording of waits
 * @evlist: all the events
 * @evsel: the first that samples waits; there is one for each cgroup
 * @opts: of the recording
 * @is_x86: otherwise, arm64
 * @write: where marks go
 * @arg: for that
 * @disabled: what @evsel was at the last mark
 * @tails: by CPU, how far its ring had been read one round ago
 * @tracer_clock: for user_data_waits__excuse()
 * @lock: between that thread and the main one
 * @excuses: marks that are yet to be written
 */
struct user_data_waits {
	struct evlist			*evlist;
	struct evsel			*evsel;
	const struct record_opts	*opts;
	bool				is_x86;
	user_data_writer		write;
	void				*arg;
	bool				disabled;
	u64				*tails;
	struct user_data_clock		tracer_clock;
	struct mutex			lock; /* for @excuses */
	struct strbuf			excuses;
};

/* The one that has been configured. */
static struct user_data_waits *active;

struct mark {
	struct perf_record_throttle	record;
	__u64				sample_id[6];
};

static bool may_sample_switches(void)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_DUMMY,
		.disabled	= 1,
	};
	int fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd >= 0 ? !close(fd) : errno != EACCES && errno != EPERM;
}

static const char *objection(const struct record_opts *opts)
{
	if (opts->target.cpu_list)
		return "a wait can end on any CPU: leave out -C, and give it to perf report";
	if (opts->overwrite)
		return "with --overwrite, the end of a wait can be gone without a trace";
	if (opts->target.per_thread)
		return "it needs a buffer for each CPU: leave out --per-thread";
	/* perf would fall back to an event that never fires. */
	if (!may_sample_switches())
		return "a thread leaves the CPU in the kernel, and you may not sample there.\n"
		       "That takes CAP_PERFMON, or 'sysctl kernel.perf_event_paranoid=1'.";
	return NULL;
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
	struct evsel *evsel;

	if (parse_event(waits->evlist, "context-switches/name=" OFFCPU_EVENT "/"))
		return -ENOMEM;

	evsel = evlist__last(waits->evlist);
	evsel->cgrp = cgroup__get(cgroup);
	evsel__set_sample_bit(evsel, IP);
	evsel__set_sample_bit(evsel, TID);
	evsel__set_sample_bit(evsel, TIME);
	evsel__set_sample_bit(evsel, PERIOD);
	evsel__set_sample_bit(evsel, REGS_USER);
	waits->evsel = waits->evsel ?: evsel;
	return 0;
}

struct user_data_waits *user_data_waits__new(struct evlist *evlist, struct record_opts *opts)
{
	const char *why = objection(opts);
	struct user_data_waits *waits = why ? NULL : zalloc(sizeof(*waits));
	struct utsname uts = { };
	struct evsel *evsel;

	if (!waits)
		goto refuse;

	waits->evlist = evlist;
	waits->opts = opts;
	/* The registers are the kernel's, whatever perf was built for. */
	waits->is_x86 = !uname(&uts) && strstr(uts.machine, "86");
	waits->tails = calloc(cpu__max_cpu().cpu, sizeof(*waits->tails));
	mutex_init(&waits->lock);
	if (!waits->tails || strbuf_init(&waits->excuses, 0))
		goto refuse;

	evlist__for_each_entry(evlist, evsel) {
		if (!has_event(evlist, evsel->cgrp) && add_event(waits, evsel->cgrp))
			goto refuse;
	}

	/* The other events tell how long the ring of a CPU had room. */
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
	user_data_clock__exit(&waits->tracer_clock);
	strbuf_release(&waits->excuses);
	mutex_destroy(&waits->lock);
	free(waits->tails);
	free(waits);
}

static void config_event(const struct user_data_waits *waits, struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->core.attr;
	u64 general = waits->is_x86 ? GENMASK_ULL(23, 16) | GENMASK_ULL(11, 0) : GENMASK_ULL(32, 0);

	attr->freq = 0;
	attr->sample_period = 1;
	attr->exclude_kernel = 0;
	/* With --switch-events, another event has them. */
	attr->context_switch |= !waits->opts->record_switch_events;
	evsel__set_sample_bit(evsel, PERIOD);

	/* The sample is shown at the program's instruction, so -I means its registers. */
	attr->sample_regs_user |= attr->sample_regs_intr & general;
	attr->sample_regs_user |= BIT_ULL(waits->is_x86 ? 8 : 32);
	attr->sample_regs_intr = 0;
	evsel__reset_sample_bit(evsel, REGS_INTR);

	attr->branch_sample_type = 0;
	evsel__reset_sample_bit(evsel, BRANCH_STACK);

	evsel->disabled = !attr->enable_on_exec;
}

void user_data_waits__config(struct user_data_waits *waits, user_data_writer write, void *arg)
{
	struct evsel *evsel;

	if (!waits)
		return;

	/* Not evsel__samples_waits(), which --no-period has made false. */
	evsel = waits->evsel;
	evlist__for_each_entry_from(waits->evlist, evsel) {
		if (!strcmp(evsel__name(evsel), OFFCPU_EVENT))
			config_event(waits, evsel);
	}

	active = waits;
	waits->write = write;
	waits->arg = arg;
	waits->disabled = waits->evsel->disabled;
}

static void make_mark(const struct user_data_waits *waits, struct mark *mark, u32 type,
		      struct perf_sample *where)
{
	const struct evsel *evsel = waits->evsel;

	where->id = evsel->core.id[0];
	where->stream_id = where->id;
	where->pid = where->tid;

	mark->record = (struct perf_record_throttle) {
		.header.type	= type,
		.header.size	= sizeof(mark->record) +
				  perf_event__synthesize_id_sample(mark->sample_id,
								   evsel->core.attr.sample_type,
								   where),
		.time		= where->time,
		.id		= where->id,
		.stream_id	= where->id,
	};
}

static int write_mark(struct user_data_waits *waits, u32 type, struct mmap *map)
{
	struct perf_sample where = {
		.time	= user_data_clock__now(waits->opts),
		.tid	= -1,
		.cpu	= map ? map->core.cpu.cpu : 0,
	};
	struct mark mark;

	if (!where.time) {
		pr_warning_once("--off-cpu: cannot read the clock, so waits can be wrong; %s\n",
				"raise the limits on locked memory and open files.");
		return 0;
	}

	make_mark(waits, &mark, type, &where);
	return waits->write(map, waits->arg, &mark, mark.record.header.size);
}

int user_data_waits__sync(struct user_data_waits *waits, bool last)
{
	int err = 0;

	if (!waits || !waits->evsel->core.ids)
		return 0;

	mutex_lock(&waits->lock);
	if (waits->excuses.len)
		err = waits->write(NULL, waits->arg, waits->excuses.buf, waits->excuses.len);
	waits->excuses.len = 0;
	mutex_unlock(&waits->lock);

	/* Also after enabling, which is done for one CPU after the other. */
	if (err || (waits->disabled == waits->evsel->disabled && (!last || waits->disabled)))
		return err;

	waits->disabled = waits->evsel->disabled;
	return write_mark(waits, PERF_RECORD_THROTTLE, NULL);
}

/* Before a control command is acknowledged, or the mark could cut the wait that follows. */
void evlist__sync_waits(struct evlist *evlist)
{
	if (active && active->evlist == evlist)
		user_data_waits__sync(active, /*last=*/false);
}

/*
 * The kernel reports a loss only with the next record of that CPU. By then, a reader
 * may be done with the waits that the lost records had interrupted.
 */
int user_data_waits__drained(struct user_data_waits *waits, struct mmap *map)
{
	u64 *tail, used;

	if (!waits || !map->core.base || map->core.overwrite || map->core.cpu.cpu < 0)
		return 0;

	tail = &waits->tails[map->core.cpu.cpu];
	used = perf_mmap__read_head(&map->core) - *tail;
	*tail = map->core.prev;

	if (used + SLACK <= (u64)map->core.mask)
		return 0;
	return write_mark(waits, PERF_RECORD_UNTHROTTLE, map);
}

void user_data_waits__excuse(struct user_data_waits *waits, pid_t tid)
{
	struct perf_sample where = { .tid = tid };
	struct mark mark;

	if (!waits)
		return;

	mutex_lock(&waits->lock);
	where.time = user_data_clock__read(&waits->tracer_clock, waits->opts);
	make_mark(waits, &mark, PERF_RECORD_THROTTLE, &where);
	if (where.time)
		strbuf_add(&waits->excuses, &mark, mark.record.header.size);
	mutex_unlock(&waits->lock);
}
